"""Reads the declared field that a key nearly spells, or that lives one level down.

Safe only for a respelling of a read that raises: a similar name can hold different data.
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.dataflow.facts import FieldRead
from contractcheck.english.spelling import is_respelling, near_misses
from contractcheck.program import editing
from contractcheck.repair.proposal import Proposal, is_by_keys
from contractcheck.rule import Facts
from contractcheck.shapes.paths import ANY_KEY, descendants

RULE = "undeclared-output-field"


def propose(facts: Facts) -> Iterator[Proposal]:
    for read in facts.field_reads:
        if read.is_declared or read.unknown_reason or not isinstance(key := read.key, str):
            continue
        near, holders = near_misses(key, advice.fields_of(read.subject.shapes)), _holders(read)
        if near and not holders:
            yield from _renamed(read, key, near)
        elif len(holders) == 1 and not near:
            yield from _moved_down(read, key, holders[0])


def _renamed(read: FieldRead, key: str, near: list[str]) -> Iterator[Proposal]:
    # The parameter that the value is passed as tells which of several was meant.
    meant = [read.feeds.name] if read.feeds and read.feeds.name in near else near
    if len(meant) == 1:
        safe = read.raises and len(near) == 1 and is_respelling(key, meant[0])
        edits = editing.rename_key(read.site, meant[0])
        if edits and not is_by_keys(read.subject, (meant[0],)):
            edits = (editing.Edit(*editing.extent(read.site), meant[0]),)
        yield Proposal(RULE, read.site, edits, f"read `{meant[0]}` in place of `{key}`", safe)


def _moved_down(read: FieldRead, key: str, holder: str) -> Iterator[Proposal]:
    # A key that is not written out is in a variable, whose other values may live elsewhere.
    as_written, descent = editing.rename_key(read.site, key), editing.descend(read.subject.site, [holder])
    if as_written and descent and is_by_keys(read.subject, (holder, key)):
        edits = descent + as_written if read.access == "attribute" else descent
        yield Proposal(RULE, read.site, edits, f"read `{key}` from `{holder}`")


def _holders(read: FieldRead) -> list[str]:
    """The owner's fields that have the key as a field of their own."""
    paths = (path for path, _ in descendants(read.subject.shapes, depth=2) if path[1:] == (read.key,))
    return list(dict.fromkeys(path[0] for path in paths if isinstance(path[0], str) and path[0] != ANY_KEY))
