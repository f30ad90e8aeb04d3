"""Writes `r["k"]` for `r.k`, where `r` is a dict that has the field.

Safe: the attribute raises, and the name is exact.
"""

from collections.abc import Iterator

from contractcheck.program import editing
from contractcheck.repair.fixes._proposal import Proposal
from contractcheck.rule import Facts, Mistake, advice


def propose(facts: Facts) -> Iterator[Proposal]:
    for misuse in facts.misuses(Mistake.WRONG_KIND):
        if isinstance(key := misuse.key, str) and key in advice.fields_of(misuse.subject.shapes):
            edits = editing.rename_key(misuse.site, key)
            yield Proposal("wrong-kind-of-value", misuse.site, edits, f"use `{key}` as a key", safe=True)
