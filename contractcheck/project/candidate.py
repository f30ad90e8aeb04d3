"""One thing to check, with what its file or record says about it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from contractcheck.hosts.host import Host
from contractcheck.project.context import Header, registry_beside, task_beside
from contractcheck.registry.sources import relative_to


@dataclass(frozen=True)
class Candidate:
    id: Any
    # The whole text of a file, a notebook's JSON included; or the `code` of a batch's record.
    code: str | list[str]
    # The file or batch, as it was named; None for standard input.
    path: str | None = None
    # Written by the party being gated, so it counts only where it is trusted.
    header: Header = field(default_factory=Header)
    is_notebook: bool = False
    # A batch's record: its line, and its own keys, which override the flags.
    record_line: int | None = None
    task: str | None = None
    registry: tuple[str, ...] | None = None
    rubric: Path | None = None
    host: Host | None = None
    observations: tuple[str | None, ...] = ()

    @property
    def place(self) -> str:
        """How a message names the candidate."""
        return f"{self.path}:{self.record_line}" if self.record_line else str(self.id)

    def nearby_task(self, *, trust_header: bool) -> str | None:
        """For when nothing else gives one: the header's, or that of a file beside the program."""
        if trust_header and self.header.task:
            return self.header.task
        return task_beside(Path(self.path)) if self.path and not self.record_line else None

    def nearby_registry(self, *, trust_header: bool) -> tuple[str | Path, ...]:
        """For when nothing else gives one: the header's, or a file beside the program."""
        if trust_header and self.header.registry:
            return tuple(relative_to(Path(self.path or "").parent, each) for each in self.header.registry)
        return registry_beside(Path(self.path)) if self.path and not self.record_line else ()
