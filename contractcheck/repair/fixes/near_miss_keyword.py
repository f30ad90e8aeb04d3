"""Passes the free parameter that an unknown keyword nearly spells.

Safe only for a respelling, on a host where the unknown keyword raises.
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.dataflow.facts import Argument, ToolCall
from contractcheck.english.spelling import is_respelling, meant_name
from contractcheck.program import editing
from contractcheck.repair.proposal import Proposal
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    for call in facts.calls:
        # The keys of one dict share a place, and make one finding.
        for site in dict.fromkeys(argument.keyword_site or argument.site for argument in call.unknown):
            here = [argument for argument in call.unknown if (argument.keyword_site or argument.site) is site]
            renames = {each.keyword: new for each in here if each.keyword and (new := _meant(call, each))}
            if len(set(renames.values())) < len(here):
                continue
            edits = tuple(
                edit
                for old, new in renames.items()
                for edit in editing.rename_dict_key(site, old, new) or editing.rename_keyword(site, new)
            )
            description = "; ".join(f"pass `{new}` in place of `{old}`" for old, new in renames.items())
            safe = facts.host.unknown_keywords == "raise" and all(is_respelling(*pair) for pair in renames.items())
            yield Proposal("unknown-argument", site, edits, description, safe)


def _meant(call: ToolCall, argument: Argument) -> str | None:
    given = {each.parameter for each in call.arguments}
    free = [parameter.name for parameter in call.tool.parameters if parameter.takes_keyword and parameter not in given]
    keyword = argument.keyword or ""
    near = meant_name(keyword, free)
    if near is None and (last := advice.meant_parameters(call).get(argument)) in call.missing and last:
        # An abbreviation is near enough when the call lacks that parameter and no other.
        is_abbreviated = last.name.startswith(keyword) or keyword.startswith(last.name)
        near = last.name if is_abbreviated and len(call.missing) == 1 and last.name in free else None
    has_rival = any(each is not argument and meant_name(each.keyword or "", free) == near for each in call.unknown)
    return None if has_rival else near
