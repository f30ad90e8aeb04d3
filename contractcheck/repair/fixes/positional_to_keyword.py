"""Names positional arguments: for a host that wants keywords, and for the one parameter left that needs its keyword.

Safe where the names are certain: a Python signature gives the order, or one value goes to the one required parameter.
"""

from collections.abc import Iterator

from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import names
from contractcheck.program import editing
from contractcheck.repair.proposal import Proposal
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    for call in facts.calls:
        if any(argument.is_spread and argument.keyword is None for argument in call.arguments):
            continue
        if call.wanted_style == "keywords" and not call.surplus and not call.repeated:
            yield from _name_all(call)
        elif len(call.surplus) == 1 and not call.open_reason:
            yield from _name_surplus(call)


def _name_all(call: ToolCall) -> Iterator[Proposal]:
    positional = [(each.site, each.parameter.name) for each in call.arguments if each.parameter and not each.keyword]
    rewrites = [editing.pass_by_keyword(site, name) for site, name in positional]
    named = [name for _, name in positional]
    required = [parameter.name for parameter in call.tool.parameters if parameter.required]
    is_certain = call.tool.is_async is not None or len(call.tool.parameters) == 1 or named == required[:1] == required
    if all(rewrites):
        edits = tuple(edit for rewrite in rewrites for edit in rewrite)
        yield Proposal("calling-convention", call.site, edits, f"pass {names(named)} by keyword", is_certain)


def _name_surplus(call: ToolCall) -> Iterator[Proposal]:
    """Unsafe, since the value may as well be one too many."""
    given, site = {argument.parameter for argument in call.arguments}, call.surplus[0].site
    free = [parameter.name for parameter in call.tool.parameters if parameter.takes_keyword and parameter not in given]
    if len(free) == 1:
        yield Proposal("surplus-argument", site, editing.pass_by_keyword(site, free[0]), f"pass `{free[0]}` by keyword")
