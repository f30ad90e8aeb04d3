"""Takes the rows out of an envelope that holds just one collection.

Unsafe: a loop over the keys, or their count, raises nothing and may be what was meant.
"""

from collections.abc import Iterator

from contractcheck.dataflow.facts import Mistake
from contractcheck.program import editing
from contractcheck.repair.proposal import Proposal, is_by_keys
from contractcheck.rule import Facts
from contractcheck.shapes.paths import dotted, rows_inside


def propose(facts: Facts) -> Iterator[Proposal]:
    for misuse in facts.misuses(Mistake.ENVELOPE_AS_ROWS):
        paths = set(rows_inside(misuse.subject.shapes))
        if len(paths) == 1 and is_by_keys(misuse.subject, path := paths.pop()):
            edits = editing.descend(misuse.subject.site, map(str, path))
            yield Proposal("envelope-as-rows", misuse.site, edits, f"take the rows from `{dotted(path)[1:]}`")
