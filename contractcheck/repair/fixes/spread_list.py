"""Spreads a list with `*` for a tool that takes `*args`.

Unsafe: such a tool often accepts the list, and some handle it as intended.
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.program import editing
from contractcheck.repair.proposal import Proposal
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    for _, argument in facts.arguments:
        if advice.is_unspread(argument):
            description = f"spread `{argument.value.code}` with `*`"
            yield Proposal("unspread-arguments", argument.site, editing.spread(argument.site), description)
