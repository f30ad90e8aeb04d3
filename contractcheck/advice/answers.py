"""Which parts of an answer have no JSON form."""

from collections.abc import Iterator
from types import GeneratorType

from contractcheck.dataflow.domain.callables import Closure, Partial, ToolFunction
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.program import editing, usage
from contractcheck.program.editing import Edits
from contractcheck.rule.facts import Facts
from contractcheck.rule.remedies import Help, Remedy
from contractcheck.shapes.paths import Path, descendants
from contractcheck.shapes.shape import Array, Const, Scalar, Shape

_COLLECT = "collect it, with `list(...)`"


def unserialisable_parts(value: Snapshot, path: Path = ()) -> Iterator[tuple[Path, str, str, bool]]:
    """Each part with no JSON form: where, what it is, what to write, and whether no host can convert it."""
    faults = [_no_json_form(shape) for shape in value.shapes]
    if faults and all(faults) and faults[0]:
        yield path, *faults[0]
    elif len(value.shapes) == 1:
        for (step,), slot in descendants(value.shapes, depth=1):
            if isinstance(slot, Snapshot):
                yield from unserialisable_parts(slot, (*path, step))


def _no_json_form(shape: Shape) -> tuple[str, str, bool] | None:
    cls = shape.python_type
    if cls is GeneratorType:
        return "an iterator", _COLLECT, True
    if cls is type:
        return "a class", "answer with its `.__name__`", True
    if isinstance(shape, Closure | Partial | ToolFunction):
        return "a function", "call it", True
    if isinstance(shape, Array) and cls not in (list, tuple):
        return shape.describe(), "convert it, with `sorted(...)` or `list(...)`", False
    if isinstance(shape, Const | Scalar) and cls not in (str, int, float, bool, type(None), Exception):
        return Scalar(cls or object).describe(), "convert it to text", False
    return None


def for_unserialisable(answer: Snapshot, path: Path, help: str) -> Help:
    def edits() -> Edits:
        site = usage.written_at(answer.site, path, follows=False)
        return editing.pass_through(site, "list") if site else ()

    return Remedy(help, edits, (answer.site,)) if help == _COLLECT else help


def for_missing_answer(facts: Facts) -> Help:
    """A program that calls tools is taken to end with its answer."""
    host, source = facts.host, facts.analysis.source
    function = "print" if host.answer_ways[0] == "print" else host.answer_function
    if function is None or not facts.calls or host.answer_ways[0] not in ("print", "final_answer", "function"):
        return host.way_to_answer
    return Remedy(
        host.way_to_answer, lambda: editing.show_last(source, function, function in source.mentions), gives_answer=True
    )
