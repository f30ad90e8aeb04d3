"""Records operations that fail or cannot be judged, unless the program has shown that it expects the failure."""

from collections.abc import Hashable
from dataclasses import replace

from contractcheck.dataflow.domain.provenance import KeyOf, Output, Provenance, Step, Taint, taints_among
from contractcheck.dataflow.domain.values import Value, is_settled
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.facts import Consequential, Mistake, Misuse
from contractcheck.dataflow.python import syntax
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import Scalar

_BROAD = frozenset({"Exception", "BaseException"})
_BASES = {"KeyError": "LookupError", "IndexError": "LookupError"}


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
    # The mistake may be the one that made this value.
    consequence = Step(site, f"{action} here, which raises")
    is_text = all(shape.python_type is str for shape in subject.shapes)
    keys = [each for each in subject.provenance.of_kind(KeyOf) if is_text and each.site in m.ledger.loops_over_keys]
    if len(keys) == 1 and (key is not None or mistake is Mistake.WRONG_UNPACKING):
        excuse = handler_excuse(m, subject, exception)
        m.record(replace(m.ledger.loops_over_keys[keys[0].site], consequence=consequence, excuse=excuse))
        return m.failure(provenance)
    if earlier := taints_among(subject.provenance.origins):
        m.ledger.blame(earlier, consequence)
        return m.failure(provenance)
    if is_json_text(subject) and mistake is Mistake.WRONG_KIND and remedy is None:
        mistake = Mistake.UNPARSED_JSON
    excuse = handler_excuse(m, subject, exception)
    misuse = Misuse(site, mistake, m.freeze(subject, subject_site), action, key, remedy, raises=True, excuse=excuse)
    m.ledger.forks_before[misuse] = m.state.forks
    m.record(misuse)
    m.state.alive &= excuse is None  # The handler takes over.
    return m.failure(provenance)


def doubt(m: Machine, subject: Value, subject_site: Site, action: str) -> None:
    """Record a use of a tool's result whose kind is not known."""
    shape = subject.unknown
    if shape and not is_settled(shape) and not m.state.off_schema and subject.provenance.has(Output):
        snapshot = m.freeze(subject, subject_site)
        m.record(Misuse(subject_site, Mistake.WRONG_KIND, snapshot, action, unknown_reason=shape.reason))


def foresee(m: Machine, fact: Consequential, provenance: Provenance) -> Provenance:
    """Mark a value as fixed by the schema. It becomes a finding only if it reaches something that matters."""
    if m.state.off_schema or not m.state.alive or provenance.has(Taint):
        return provenance
    m.note_anchor(fact.site)
    return provenance.adding(m.ledger.foresee(fact))


def is_json_text(value: Value) -> bool:
    return any(isinstance(shape, Scalar) and shape.parsed for shape in value.shapes)


def handler_excuse(m: Machine, subject: Value, exception: str, tries_several: bool = False) -> str | None:
    """Why an enclosing `try` makes this failure harmless. A handler that only hides it is no excuse."""
    for statement in reversed(m.tries):
        for handler in statement.handlers:
            is_specific = exception in handler.catches or _BASES.get(exception) in handler.catches
            if not is_specific and handler.catches and _BROAD.isdisjoint(handler.catches):
                continue
            if handler.body and isinstance(handler.body[-1], n.Raise):
                break
            if _uses_same_result(m, subject, syntax.names_used_as_data(handler.body) | _converted_in_place(m)):
                return "a handler falls back on the same result"
            only_shows = is_specific and syntax.only_reports(statement.body)
            if only_shows and _uses_same_result(m, subject, n.names_in(handler.body)):
                return "a handler shows the same result in another way"
            is_only_a_test = (
                isinstance(m.statement, n.Evaluate) and len(statement.body) > 1 and _answers_a_question(statement)
            )
            if is_only_a_test:
                return "the failure is what the function tests for"
            goes_on = tries_several or not subject.provenance.has(Output) or isinstance(statement.body[0], n.Return)
            if is_specific and (goes_on or _has_fallback(handler.body)):
                return f"a handler for `{exception}` has a fallback"
            return None
    return None


def _answers_a_question(statement: n.Try) -> bool:
    last = statement.body[-1]
    return isinstance(last, n.Return) and isinstance(last.value, n.Constant) and isinstance(last.value.value, bool)


def _has_fallback(block: n.Block) -> bool:
    return not syntax.gives_up(block) and any(
        isinstance(part, n.Assign | n.Return | n.CallExpr) for part in syntax.working_parts(block)
    )


def _converted_in_place(m: Machine) -> set[str]:
    """When `r = convert(r)` or `found = r["other"]` fails, the variable still holds what it held."""
    if not isinstance(m.statement, n.Assign):
        return set()
    return {target.name for target in m.statement.targets if isinstance(target, n.Name)}


def _uses_same_result(m: Machine, subject: Value, names: set[str]) -> bool:
    calls = {output.call for output in subject.provenance.of_kind(Output)}
    for name in names:
        variable = m.scope.local(name) or m.world.module.variables.get(name)
        held = m.state.get(variable) if variable else None
        if (
            variable
            and held
            and m.state.has_stored(variable)
            and (held.shapes == subject.shapes or any(o.call in calls for o in held.provenance.of_kind(Output)))
        ):
            return True
    return False
