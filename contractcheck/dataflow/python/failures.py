"""Records operations that fail, that have a fixed outcome, or that cannot be judged."""

from collections.abc import Hashable

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.provenance import NO_TAINTS, KeyOf, Output, Provenance, Taint, Taints, taints_among
from contractcheck.dataflow.domain.snapshots import reachable
from contractcheck.dataflow.domain.values import RAISED, Value, is_settled
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import BROAD, Failure, FieldRead, Mistake, Misuse, ResultUse
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import NONE, Scalar

_BASES = {"KeyError": "LookupError", "IndexError": "LookupError"} | dict.fromkeys(
    ("JSONDecodeError", "ValidationError"), "ValueError"
)


def fail(
    m: Machine,
    subject: Value,
    subject_site: Site,
    action: str,
    site: Site | None = None,
    *,
    mistake: Mistake = Mistake.WRONG_KIND,
    exception: str = "TypeError",
    key: Hashable = None,
    remedy: str | None = None,
) -> Value:
    """Record that `subject` cannot be used so, and give the value that stands for the failure."""
    site = site or subject_site
    provenance = m.provenance_of(subject)
    if m.state.off_schema or not subject.shapes:
        return m.failure(provenance)
    is_text = all(shape.python_type is str for shape in subject.shapes)
    keys = [each for each in subject.provenance.of_kind(KeyOf) if is_text and each.site in m.notes.loops_over_keys]
    # The mistake may be the one that made this value.
    if len(keys) == 1 and (key is not None or mistake is Mistake.WRONG_UNPACKING):
        earlier = frozenset({m.recorder.taint(m.notes.loops_over_keys[keys[0].site], NO_TAINTS, tests_kind=True)})
    else:
        earlier = subject.provenance.taints if subject.constant else taints_among(subject.provenance.origins)
    if earlier:
        m.record(Failure(site, action, earlier, _hand_over(m, exception, earlier)))
        return m.failure(provenance)
    if is_json_text(subject) and mistake is Mistake.WRONG_KIND and remedy is None:
        mistake = Mistake.UNPARSED_JSON
    misuse = Misuse(site, m.freeze(subject, subject_site), mistake, action, key, remedy, raises=True)
    m.notes.forks_before[misuse] = m.state.forks
    return raise_from(m, misuse, exception, provenance)


def raise_from(m: Machine, use: ResultUse, exception: str, provenance: Provenance) -> Value:
    """Record a use that surely raises. If a handler takes over, what follows in its `try` never runs."""
    taint = m.recorder.taint(use, m.state.guarded_by, tests_kind=not isinstance(use, FieldRead))
    use.caught_by, use.control = _hand_over(m, exception, frozenset({taint})), m.state.control
    m.record(use)
    return m.failure(provenance.adding(taint) if isinstance(use, FieldRead) else provenance)


def handler_for(m: Machine, exception: str) -> tuple[n.Try, n.ExceptHandler] | None:
    """The handler that takes the exception and does not raise again."""
    for statement in reversed(m.tries):
        handler = next((each for each in statement.handlers if catches(each, exception)), None)
        if handler and not (handler.body and isinstance(handler.body[-1], n.Raise)):
            return statement, handler
    return None


def catches(handler: n.ExceptHandler, exception: str) -> bool:
    return not handler.catches or not {exception, _BASES.get(exception), *BROAD}.isdisjoint(handler.catches)


def _hand_over(m: Machine, exception: str, taints: Taints) -> tuple[str, ...] | None:
    """What the handler that takes over catches, if there is one."""
    if found := handler_for(m, exception):
        m.notes.caught[found[0]] = m.notes.caught.get(found[0], NO_TAINTS) | taints
        m.state.ruled_out_by |= taints
    return found[1].catches if found else None


def doubt(m: Machine, subject: Value, subject_site: Site, action: str) -> None:
    """Record a use of a tool's result whose kind is not known."""
    note_null(m, subject, subject_site, action)
    shape = subject.unknown
    if shape and shape is not RAISED and not is_settled(shape) and not m.state.off_schema and subject.may_be_a_result:
        snapshot = m.freeze(subject, subject_site)
        m.record(Misuse(subject_site, snapshot, Mistake.WRONG_KIND, action, unknown_reason=shape.reason))


def note_null(m: Machine, subject: Value, site: Site, action: str) -> None:
    """Record a use that raises if a nullable part of a result is null."""
    if len(subject.shapes) > 1 and subject.provenance.copied and NONE in subject.shapes and m.is_reached:
        is_nullable = any(NONE in output.declared for output in subject.provenance.of_kind(Output))
        handler = handler_for(m, "TypeError") or handler_for(m, "AttributeError")
        if is_nullable and not handler:
            m.record(Misuse(site, m.freeze(subject, site), Mistake.MAYBE_NULL, action))


def leave_open(m: Machine, argument: Passed, action: str, reason: str, is_whole: bool = False) -> None:
    """Record that a part of a result, with fields or elements of its own, goes to code that may read any of them.

    With `is_whole`, the doubt is about the value itself, whatever its kind.
    """
    for part in reachable(m.state, [argument.value]) if not m.state.off_schema else ():
        is_unknown = (shape := part.unknown) is not None and not is_settled(shape)
        if part.provenance.has(Output) and (
            is_whole or is_unknown or any(isinstance(each, Box) for each in part.shapes)
        ):
            subject = m.freeze(argument.value, argument.site)
            m.record(Misuse(argument.site, subject, Mistake.WRONG_KIND, action, unknown_reason=reason))
            return


def foresee(m: Machine, use: ResultUse, provenance: Provenance, tests_kind: bool = False) -> Provenance:
    """Mark a value as fixed by the schema. The mark travels with it to whatever it reaches."""
    if m.state.off_schema or not m.state.alive or (provenance.has(Taint) and not isinstance(use, FieldRead)):
        return provenance
    m.note_anchor(use.site)
    use.control = m.state.control
    return provenance.adding(m.recorder.taint(use, m.state.guarded_by | provenance.taints, tests_kind))


def is_json_text(value: Value) -> bool:
    return any(isinstance(shape, Scalar) and shape.parsed for shape in value.shapes)
