"""The form of the grader's reply, and its strict reading. What cannot be read is never a pass."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from contractcheck.english.words import names
from contractcheck.grading.replies import UnusableReply, the_object_with

_VERDICTS = ("pass", "fail", "cannot_tell")


@dataclass(frozen=True)
class GraderVerdict:
    verdict: str
    reason: str
    repair: str
    line: int


def reply_schema() -> dict[str, Any]:
    """The same for every request: a server compiles it once, and it is part of the prefix that is cached."""

    def closed(**properties: object) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}

    text = {"type": "string"}
    entry = closed(
        id=text, reason=text, verdict={**text, "enum": list(_VERDICTS)}, line={"type": "integer"}, repair=text
    )
    return closed(verdicts={"type": "array", "items": entry})


def read_verdicts(text: str, ids: Sequence[str]) -> dict[str, GraderVerdict]:
    """Exactly one verdict for each of `ids`."""
    entries = the_object_with("verdicts", text)["verdicts"]
    verdicts: dict[str, GraderVerdict] = {}
    for entry in entries:
        written = entry.get("verdict") if isinstance(entry, dict) else None
        verdict = re.sub("[ -]", "_", str(written).strip().lower())
        if verdict not in _VERDICTS:
            raise UnusableReply(f"each verdict must be {names(_VERDICTS, 'or')}")
        if entry.get("id") not in ids or entry["id"] in verdicts:
            raise UnusableReply("the reply judges an item twice, or one that was not asked about")
        line = entry["line"] if isinstance(entry.get("line"), int) else 0
        verdicts[entry["id"]] = GraderVerdict(
            verdict, str(entry.get("reason") or ""), str(entry.get("repair") or ""), line
        )
    if missing := [each for each in ids if each not in verdicts]:
        raise UnusableReply(f"the reply has no verdict on {names(missing)}")
    return verdicts
