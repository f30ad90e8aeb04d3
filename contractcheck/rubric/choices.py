"""`chosen_by` and `only_if`: a result decides a value or a call, though it need not flow into it."""

from collections.abc import Iterable, Mapping
from typing import Any

from contractcheck.dataflow.domain.provenance import Opaque, Origin, Output, ProgramLiteral, Taint
from contractcheck.dataflow.facts import ToolCall
from contractcheck.english.words import names
from contractcheck.program import nodes as n
from contractcheck.rubric.constants import has_equal_form, is_among, may_be_folded
from contractcheck.rubric.doubts import blind_spot
from contractcheck.rubric.extremes import Extremes
from contractcheck.rubric.references import BadCheck, Names, References
from contractcheck.rule import Facts, Outcome, failed, passed, undecided
from contractcheck.rule.outcomes import Place
from contractcheck.shapes.shape import literal_text


class Choice:
    def __init__(self, settings: Names | Mapping[str, Any], references: References) -> None:
        given = settings if isinstance(settings, Mapping) else {"field": settings}
        kinds = [key for key in ("field", "least", "greatest") if key in given]
        if len(kinds) != 1 or len(given) > (2 if kinds == ["field"] else 1):
            raise BadCheck(references.path, "give `least`, or `greatest`, or a `field` with `equals` or `against`")
        self._kind, self._places = kinds[0], references.places(given[kinds[0]])
        self._value, self._must_equal = given.get("equals", given.get("against")), "equals" in given
        self._fields = {each.path[-1] for each in self._places.paths if each.path}

    def judge(self, facts: Facts, what: str, at: Place, influences: set[Origin], call: ToolCall | None) -> Outcome:
        literals = [each.value for each in influences if isinstance(each, ProgramLiteral)]
        if self._value is not None and self._is_asked_for(facts, influences):
            return passed()
        if not self._places.hold(influences, facts.graph, within=True):
            message = f"{what} does not depend on {self._places}"
            if doubt := self._hidden(facts, influences, literals, call):
                return undecided(at, f"{message} as far as can be seen, but {doubt}")
            return failed(at, message, help=self._help, label="decided without it")
        if self._kind != "field":
            return self._is_extreme(facts, what, at)
        return passed() if self._value is None else self._is_compared(facts, what, at, call)

    @property
    def _help(self) -> str:
        if self._kind != "field":
            return f"take the element with the {self._kind} {self._places}"
        against = "" if self._value is None else f" against {names([literal_text(self._value)])}"
        return f"test {self._places}{against} first"

    def _is_asked_for(self, facts: Facts, influences: set[Origin]) -> bool:
        """The tool may do the filtering, when it is given the value."""
        producers = {each.call for each in influences if type(each) is Output and each.call.tool in self._places.tools}
        given = (each.value for one in producers for call in facts.graph.calls_at(one) for each in call.arguments)
        return any(each.constant and is_among(self._value, [each.constant.value]) for each in given)

    def _hidden(
        self, facts: Facts, influences: set[Origin], literals: list[object], call: ToolCall | None
    ) -> str | None:
        """Why the place may decide all the same."""
        graph = facts.graph
        if any(isinstance(each, Taint) for each in influences):
            return "it depends on an operation that fails"
        if doubt := min((each.reason for each in influences if isinstance(each, Opaque)), default=blind_spot(facts)):
            return doubt
        if any(each.tool in self._places.tools for each in facts.history.calls):
            return "the model may have read that in what an earlier step printed"
        if any(field in literals for field in self._fields) and self._places.hold(influences, graph):
            return "a tool is asked to go by that field"
        is_bare = call and not (call.control or call.conditions or call.loops or self._places.hold(influences, graph))
        if not is_bare and self._places.hold(facts.analysis.tested, graph, within=True) is not False:
            return "the program tests it elsewhere"
        if self._places.hold(influences, graph, within=True) is None:
            return "a call's arguments are not known"
        # A whole record may be compared, searched or handed to a tool.
        wholes = self._places.among(influences, graph)
        if wholes and any(field in _constants(facts) for field in self._fields):
            return "the program reads that field elsewhere"
        return "the program searches a value as text" if wholes and _searches_as_text(facts) else None

    def _is_extreme(self, facts: Facts, what: str, at: Place) -> Outcome:
        assert facts.analysis.program is not None
        try:
            extremes = Extremes(facts.analysis.program)
            sought = {found for field in self._fields for found in extremes.sought(field)}
        except RecursionError:
            sought = set()
        if sought == {self._kind == "greatest"}:
            return passed()
        if len(sought) != 1 or facts.history.steps:
            return undecided(at, f"{what} depends on {self._places}, but whether on the {self._kind} cannot be told")
        other = "least" if self._kind == "greatest" else "greatest"
        return failed(at, f"{what} goes by the {other} {self._places}, not the {self._kind}", help=self._help)

    def _is_compared(self, facts: Facts, what: str, at: Place, call: ToolCall | None) -> Outcome:
        value, constants = names([literal_text(self._value)]), _constants(facts)
        if call and self._must_equal and self._is_ruled_out(facts, call):
            return failed(at, f"{what} is reached only where {self._places} is not {value}", help="invert the test")
        if (
            isinstance(self._value, bool)
            or is_among(self._value, constants)
            or has_equal_form(self._value, constants, facts.task)
        ):
            return passed()
        message = f"{what} depends on {self._places}, which is not compared with {value}"
        # A program may rule out all the other values, convert this one to another unit, or take it from a result.
        tested = {
            each.value
            for each in facts.analysis.tested
            if isinstance(each, ProgramLiteral) and type(each.value) in (int, float)
        }
        if (
            self._must_equal
            or not tested
            or not all(each in (0, 1) or is_among(each, [facts.task]) for each in tested)
            or facts.history.steps
            or may_be_folded(self._value, constants, facts.task)
        ):
            return undecided(at, f"{message} as it stands")
        return failed(at, message, help=self._help)

    def _is_ruled_out(self, facts: Facts, call: ToolCall) -> bool:
        holds = {each.site: each.holds for each in call.conditions}
        for test in n.walk(facts.analysis.program.body if facts.analysis.program and holds else ()):
            if isinstance(test, n.Compare) and test.site in holds and test.operator in ("==", "!="):
                written = [each.value for each in n.walk([test]) if isinstance(each, n.Constant)]
                if self._value in written and not self._fields.isdisjoint(written):
                    return holds[test.site] != (test.operator == "==")
        return False


def deciders_of(facts: Facts, call: ToolCall) -> set[Origin]:
    """All that decides whether the call is made, and for which elements."""
    data = facts.graph.upstream(origin for each in call.arguments for origin in each.value.provenance.origins)
    behind = (other for each in data if type(each) is Output for other in facts.graph.calls_at(each.call))
    control: Iterable[Origin] = (
        origin
        for each in (call, *behind)
        for origins in (each.control, *(argument.value.provenance.control for argument in each.arguments))
        for origin in origins
    )
    return facts.graph.upstream(control, with_control=True) | {each for each in data if isinstance(each, Opaque)}


def _searches_as_text(facts: Facts) -> bool:
    nodes = list(n.walk(facts.analysis.program.body if facts.analysis.program else ()))
    calls = (each for each in nodes if isinstance(each, n.CallExpr) and len(each.arguments) > 0)
    whole = (each.function for each in calls if isinstance(each.arguments[0].value, n.Name))
    is_searched = any(isinstance(each, n.Compare) and "in" in each.operator for each in nodes)
    return is_searched and any(getattr(each, "name", None) in ("str", "repr", "dumps") for each in whole)


def _constants(facts: Facts) -> list[object]:
    nodes = n.walk(facts.analysis.program.body if facts.analysis.program else ())
    return [
        each.value if isinstance(each, n.Constant) else each.name
        for each in nodes
        if isinstance(each, n.Constant | n.Attribute)
    ]
