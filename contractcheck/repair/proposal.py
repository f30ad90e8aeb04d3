"""What a fix offers for one place in the program."""

from dataclasses import dataclass

from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.program.editing import Edits
from contractcheck.program.source import Site
from contractcheck.shapes.paths import Path, subscripts


@dataclass(frozen=True)
class Proposal:
    """It is ignored if it has no edits, or if `rule` reports no error at `site`."""

    rule: str
    site: Site
    edits: Edits
    description: str
    safe: bool = False
    # The code that the fix answers for, if that is more than `site`: a new error there counts against it.
    scope: Site | None = None


def is_by_keys(value: Snapshot, path: Path) -> bool:
    """Whether subscripts lead there: no step is an object's attribute."""
    return subscripts(path, value.shapes) == subscripts(path)
