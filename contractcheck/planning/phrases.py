"""Values, conditions and counts in words. Nothing that a program or a registry holds can break out of its quotation."""

import json
from collections.abc import Iterable, Sequence

from contractcheck.dataflow.domain.control import Bound, Condition
from contractcheck.dataflow.domain.outputs import KEY_OF
from contractcheck.dataflow.domain.provenance import Opaque, Output, ProgramLiteral, Taint
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.english.words import listing, printable
from contractcheck.lazy import lazy
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.rule import Facts
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, dotted
from contractcheck.shapes.shape import Array, Const, Record

LONGEST_QUOTATION = 500
MOST_CHOICES = 50

_COMPARISONS = {
    **{"==": "is", "is": "is", "!=": "is not", "is not": "is not", "in": "is in", "not in": "is not in"},
    **{"<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least"},
}
_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in", "<": ">=", ">": "<="}
_OPPOSITES |= {right: left for left, right in _OPPOSITES.items()}


def quoted(text: str) -> str:
    shown, rest = printable(text[:LONGEST_QUOTATION]).replace("`", r"\x60"), len(text) - LONGEST_QUOTATION
    return f"`{shown or ' '}`" + (f" (and {rest} more characters)" if rest > 0 else "")


def literal(value: object) -> str:
    return quoted(json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value))


class Phrases:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def how_often(self, bound: Bound, is_sure: bool) -> str:
        if bound.times is None:
            return "any number of times: no limit is known"
        times = {1: "once", 2: "twice"}.get(bound.times, f"{bound.times} times")
        lists = ", ".join(f"for each of {self._place(each)}" for each in bound.per)
        return f"{'' if is_sure else 'at most '}{times} {lists}".rstrip()

    def value(self, values: Sequence[Snapshot]) -> str:
        """For what may be any of these."""
        return listing(dict.fromkeys(each for value in values for each in self._choices(value)), "or", MOST_CHOICES)

    def outputs(self, outputs: Iterable[Output], conjunction: str = "and") -> str:
        return listing(dict.fromkeys(map(self._output, outputs)), conjunction, MOST_CHOICES)

    def condition(self, condition: Condition) -> str:
        match node := self._nodes.get(condition.site):
            case n.ExceptHandler():
                return f"something before line {node.site.span.line} has failed"
            case n.Expression():
                return self._test(node, condition.holds)
            case n.Pattern():
                return f"the value that is looked at matches {quoted(node.site.text)}"
        return f"{quoted(condition.site.text)} {'holds' if condition.holds else 'does not hold'}"

    def tested_by(self, conditions: Iterable[Condition]) -> set[Output]:
        """The fields that the wording of these conditions names."""
        nodes = n.walk(node for each in conditions if isinstance(node := self._nodes.get(each.site), n.Expression))
        return {output for node in nodes for output in self._fields.get(node.site, ())}

    def _choices(self, value: Snapshot) -> list[str]:
        provenance = value.provenance
        constants = [literal(shape.value) for shape in value.shapes if isinstance(shape, Const)]
        if constants and len(constants) == len(value.shapes) and not (provenance.copied and provenance.outputs):
            return constants
        if not provenance.origins and len(value.shapes) == 1 and isinstance(value.shapes[0], Array | Record):
            return [f"{value.kind}, written {quoted(value.site.text)}"]
        literals = sorted(provenance.of_kind(ProgramLiteral), key=lambda each: (each.site.span, repr(each.value)))
        sources = [*map(self._output, provenance.outputs), *(literal(each.value) for each in literals)]
        sources += sorted(f"something not known ({printable(each.reason)})" for each in provenance.of_kind(Opaque))
        sources += ["a guess at a result that misses"] * provenance.has(Taint)
        if provenance.copied and sources:
            return sources
        made_of = listing(dict.fromkeys(sources), most=MOST_CHOICES)
        return [f"worked out{' from ' * bool(made_of)}{made_of}, as {quoted(value.site.text)}"]

    def _output(self, output: Output) -> str:
        path, tool = output.path, quoted(output.call.tool.python_name)
        steps = [index for index, step in enumerate(path) if step in (ANY_ELEMENT, ANY_KEY, KEY_OF)]
        if not steps:
            part = f"the {quoted(dotted(path).removeprefix('.'))} that" if path else "what"
            return f"{part} {tool} returns{self._which(output)}"
        inside, holder = path[steps[-1] + 1 :], self._place(output.call.output(path[: steps[-1]]))
        element = f"{'a key' if path[steps[-1]] == KEY_OF else 'one'} of {holder}"
        return f"the {quoted(dotted(inside).removeprefix('.'))} of {element}" if inside else element

    def _place(self, output: Output) -> str:
        return quoted(str(output)) + self._which(output)

    def _which(self, output: Output) -> str:
        """Tells a call from the others of its tool."""
        site, source = output.call.site, self._facts.analysis.source
        if output.call in self._facts.history.calls:
            return f" (step {site.source.step})"
        if site.source is not source or len({each.site for each in self._facts.graph.calls_of([output.call.tool])}) < 2:
            return ""
        return f" (line {site.span.line})"

    def _test(self, test: n.Expression, holds: bool, is_part: bool = False) -> str:
        match test:
            case n.Unary(operator="not"):
                return self._test(test.operand, not holds, is_part)
            case n.Logical():
                word = " and " if (test.operator == "and") == holds else " or "
                whole = word.join(self._test(each, holds, is_part=True) for each in test.operands)
                return f"({whole})" if is_part else whole
            case n.Compare():
                verb = _COMPARISONS[test.operator if holds else _OPPOSITES[test.operator]]
                return f"{self._operand(test.left)} {verb} {self._operand(test.right)}"
        return f"{self._operand(test)} {'is true or not empty' if holds else 'is false or empty'}"

    def _operand(self, operand: n.Expression) -> str:
        match operand:
            case n.Constant():
                return literal(operand.value)
            case n.CallExpr(function=n.Name(name="len"), arguments=(argument,)):
                return f"the length of {self._operand(argument.value)}"
            case (
                n.Subscript(key=n.Node(site=key))
                | n.Attribute(name_site=key)
                | n.CallExpr(function=n.Attribute(name="get"), arguments=(n.Arg(value=n.Node(site=key)),))
            ) if fields := self._fields.get(key) or self._fields.get(operand.site):
                return self.outputs(fields, "or")
        return quoted(operand.site.text)

    @lazy
    def _nodes(self) -> dict[Site, n.Node]:
        """The outermost node at each site."""
        program = self._facts.analysis.program
        found = [node for node in n.walk(program.body if program else ()) if not isinstance(node, n.Statement | n.Arg)]
        return {node.site: node for node in reversed(found)}

    @lazy
    def _fields(self) -> dict[Site, list[Output]]:
        """The fields of results that are read at each site where nothing else is."""
        found: dict[Site, list[Output]] = {}
        mixed = set()
        for read in self._facts.field_reads:
            provenance = read.subject.provenance
            if not (read.is_declared and provenance.copied and len(provenance.outputs) == len(provenance.origins)):
                mixed.add(read.site)
            found.setdefault(read.site, []).extend(each.below(read.key) for each in provenance.outputs)
        return {site: outputs for site, outputs in found.items() if site not in mixed}
