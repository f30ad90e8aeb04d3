"""A plan, and how it is laid out. The attribute names are the keys of its JSON; backticks mark quotations."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from contractcheck.english.words import clipped, counted

VERSION = 1
UNFOLLOWED, WRITES, READS = "Could not be followed", "Writes, in order", "Reads"


class Entry(NamedTuple):
    title: str
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlannedCall:
    tool: str
    # The first sentence of the tool's description.
    description: str
    # "write", "read" or "unknown". A guess rests on the wording of the tool's name or description.
    effect: str
    effect_is_guessed: bool
    # For a call within an imported file or an earlier step's function, the line that leads there.
    line: int
    # At most `times`, for each element of each of `per`. `times` is None where no limit is known.
    times: int | None
    per: tuple[str, ...]
    how_often: str
    conditions: tuple[str, ...]
    # By parameter: the value, or where it comes from.
    arguments: dict[str, str]
    notes: tuple[str, ...]

    @property
    def entry(self) -> Entry:
        guess = "a write, to judge by its wording" if self.effect_is_guessed else ""
        mark = "may write: its effect is not known" if self.effect == "unknown" else guess
        about = f": {self.description}" if self.description else ""
        details = (
            f"How often: {self.how_often}",
            *(f"Only if: {each}" for each in self.conditions),
            *(f"`{name}`: {source}" for name, source in self.arguments.items()),
            *(f"Note: {note}" for note in self.notes),
        )
        return Entry(f"`{self.tool}` (line {self.line}{'; ' * bool(mark)}{mark}){about}", details)

    @property
    def brief(self) -> str:
        given = "; ".join(f"`{name}`: {source}" for name, source in self.arguments.items())
        guess = "; a read, to judge by its wording" if self.effect_is_guessed else ""
        return clipped(f"`{self.tool}` (line {self.line}{guess}), {self.how_often}{', with ' * bool(given)}{given}")


@dataclass(frozen=True)
class Unfollowed:
    """A part of the program that may call tools which the plan does not show."""

    line: int
    reason: str


@dataclass(frozen=True)
class Plan:
    # In the program's order. A tool whose effect is unknown is among the writes.
    writes: tuple[PlannedCall, ...] = ()
    reads: tuple[PlannedCall, ...] = ()
    unfollowed: tuple[Unfollowed, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def is_complete(self) -> bool:
        return not self.unfollowed

    @property
    def may_write(self) -> bool:
        return bool(self.writes or self.unfollowed)

    @property
    def headline(self) -> str:
        sure = sum(call.effect == "write" for call in self.writes)
        parts = [counted(sure, "write")] if sure else []
        if unsure := len(self.writes) - sure:
            parts.append(f"{counted(unsure, 'call')} that may write")
        repeats = any(call.times != 1 or call.per for call in self.writes)
        found = " and ".join(parts) + (", which can repeat" if repeats else "")
        if self.is_complete:
            return f"Plan: {found or 'no tool that writes is called'}."
        return f"INCOMPLETE plan: {found or 'no write is seen'}, but the program may do more than is shown."

    @property
    def sections(self) -> list[tuple[str, list[Entry]]]:
        """What every format shows below the headline."""
        reads = Counter(call.brief for call in self.reads)
        sections = {
            UNFOLLOWED: [Entry(f"line {each.line}: {each.reason}") for each in self.unfollowed],
            WRITES: [call.entry for call in self.writes],
            READS: [Entry(brief + (f" ({count} such calls)" if count > 1 else "")) for brief, count in reads.items()],
            "Notes": [Entry(note) for note in self.notes],
        }
        return [(title, entries) for title, entries in sections.items() if entries]

    def text(self) -> str:
        lines = [self.headline]
        for title, entries in self.sections:
            lines += ["", f"{title}:", *_listed(title, entries, "  ", "")]
        return "\n".join(lines)

    def markdown(self) -> str:
        lines = [f"**{self.headline}**"]
        for title, entries in self.sections:
            escaped = [Entry(_escaped(each.title), tuple(map(_escaped, each.details))) for each in entries]
            lines += ["", f"#### {title}", "", *_listed(title, escaped, "", "- ")]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {"version": VERSION, "is_complete": self.is_complete, "may_write": self.may_write, **asdict(self)}

    def __str__(self) -> str:
        return self.text()


def _listed(title: str, entries: list[Entry], margin: str, bullet: str) -> Iterator[str]:
    for number, entry in enumerate(entries, 1):
        mark = f"{number}. " if title == WRITES else "- "
        yield margin + mark + entry.title
        yield from (margin + " " * len(mark) + bullet + detail for detail in entry.details)


def _escaped(sentence: str) -> str:
    """Quotations become code spans, in which Markdown reads nothing."""
    return re.sub(r"(`[^`]+`)|[\\`*_\[\]<>&|~$]", lambda found: found[1] or f"\\{found[0]}", sentence)
