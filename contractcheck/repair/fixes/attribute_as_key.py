"""Writes `r["k"]` for `r.k`, where `r` is a dict that has the field.

Safe: the attribute raises, and the name is exact.
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.dataflow.facts import Mistake
from contractcheck.program import editing
from contractcheck.repair.proposal import Proposal, is_by_keys
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    for misuse in facts.misuses(Mistake.WRONG_KIND):
        subject, key = misuse.subject, misuse.key
        if isinstance(key, str) and key in advice.fields_of(subject.shapes) and is_by_keys(subject, (key,)):
            edits = editing.rename_key(misuse.site, key)
            yield Proposal("wrong-kind-of-value", misuse.site, edits, f"use `{key}` as a key", safe=True)
