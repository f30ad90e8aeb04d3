"""Passes the field of a record that has the parameter's name, or is its only field, in place of the whole record.

Unsafe: a tool that does not validate may accept the record.
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.program import editing
from contractcheck.repair.proposal import Proposal, is_by_keys
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    for _, argument in facts.arguments:
        parameter, found = argument.parameter, argument.fit
        if parameter and found and found.fails and not found.path and not argument.is_spread:
            fields = advice.fields_of(argument.value.shapes)
            meant = [parameter.name] if parameter.name in fields else fields
            if len(meant) == 1 and is_by_keys(argument.value, tuple(meant)):
                edits = editing.descend(argument.site, meant)
                yield Proposal("output-mismatch", argument.site, edits, f"pass the field `{meant[0]}`")
