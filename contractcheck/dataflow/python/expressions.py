"""The expressions that need no module of their own."""

from collections.abc import Iterator
from datetime import date, datetime

from contractcheck.dataflow.domain.heap import Entries, Items
from contractcheck.dataflow.domain.provenance import ProgramLiteral, Provenance, derived
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, constant, join_all, unknown
from contractcheck.dataflow.engine.machine import Machine, evaluates
from contractcheck.dataflow.facts import Gap
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.calls import as_entries
from contractcheck.dataflow.python.comparisons import compare
from contractcheck.dataflow.python.conditions import evaluate_test
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.iteration import concatenated, iterate
from contractcheck.dataflow.python.names import peek, unbound
from contractcheck.dataflow.python.operators import WIDE_FORMAT, binary, unary
from contractcheck.dataflow.python.payloads import rendered
from contractcheck.dataflow.python.samples import date_text, folded, trial
from contractcheck.dataflow.python.special import as_shown, defines, dispatch, lacks_methods
from contractcheck.dataflow.python.stores import hashed, with_entry
from contractcheck.dataflow.python.subscripts import read_item, read_slice
from contractcheck.dataflow.python.suspended import awaited
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.shape import STR, Scalar


@evaluates(n.Constant)
def _constant(m: Machine, node: n.Constant) -> Value:
    return constant(node.value, Provenance(frozenset({ProgramLiteral(node.site, node.value)})))


@evaluates(n.Unmodelled, n.Starred)
def _unmodelled(m: Machine, node: n.Expression) -> Value:
    reason = f"{node.what if isinstance(node, n.Unmodelled) else 'this syntax'} is not modelled"
    if not isinstance(node, n.Unmodelled) or node.hides_code:
        m.record(Gap(node.site, reason))
    return unknown(reason)


@evaluates(n.Slice)
def _slice(m: Machine, node: n.Slice) -> Value:
    """One of several parts of a subscript."""
    return Value((Scalar(slice),), m.provenance_of(*(m.evaluate(bound) for bound in node.bounds if bound)))


@evaluates(n.Attribute)
def _attribute(m: Machine, node: n.Attribute) -> Value:
    return read_attribute(m, m.evaluate(node.owner), node.name, node.owner.site, node.name_site)


@evaluates(n.Subscript)
def _subscript(m: Machine, node: n.Subscript) -> Value:
    owner = m.evaluate(node.owner)
    if isinstance(node.key, n.Slice):
        bounds = [m.evaluate(bound) if bound else NONE_VALUE for bound in node.key.bounds]
        return read_slice(m, owner, bounds, node.owner.site, node.site)
    return read_item(m, owner, m.evaluate(node.key), node.owner.site, node.key.site)


@evaluates(n.Unary)
def _unary(m: Machine, node: n.Unary) -> Value:
    if node.operator != "not":
        return unary(m, node.operator, m.evaluate(node.operand), node.operand.site, node.site)
    return evaluate_test(m, node)


@evaluates(n.Binary)
def _binary(m: Machine, node: n.Binary) -> Value:
    name = _hyphenated(node) if node.operator == "-" else None
    if name and m.registry.get(name) and not peek(m, name.partition("-")[0]):
        return unbound(m, name, node.site, is_called=True)
    left, right = m.evaluate(node.left), m.evaluate(node.right)
    return binary(m, node.operator, left, right, (node.left.site, node.right.site), node.site)


def _hyphenated(node: n.Expression) -> str | None:
    """`get-user(...)` parses as a subtraction; this gives back the name that was meant."""
    if isinstance(node, n.Binary) and node.operator == "-":
        left, right = _hyphenated(node.left), n.root_name(node.right)
        return left and right and f"{left}-{right}"
    return n.dotted_name(node.value if isinstance(node, n.Await) else node)


@evaluates(n.Compare)
def _compare(m: Machine, node: n.Compare) -> Value:
    left, right = m.evaluate(node.left), m.evaluate(node.right)
    return compare(m, node.operator, left, right, (node.left.site, node.right.site), node.site)


@evaluates(n.Display)
def _display(m: Machine, node: n.Display) -> Value:
    if not any(isinstance(element, n.Starred) for element in node.elements):
        items = Items.of([m.evaluate(element) for element in node.elements])
    else:
        items = concatenated(_spread_elements(m, node))
    if node.cls is set:
        items = as_set(items.map(lambda each: hashed(m, each, node.site)))
    return m.allocate(node.site, node.cls, items)


def _spread_elements(m: Machine, node: n.Display) -> Iterator[Items]:
    for element in node.elements:
        if isinstance(element, n.Starred):
            yield iterate(m, m.evaluate(element.value), element.value.site, "spread with `*`")
        else:
            yield Items.of([m.evaluate(element)])


def as_set(items: Items) -> Items:
    return items if items.exact is not None and len(items.exact) <= 1 else items.subset()


@evaluates(n.DictDisplay)
def _dict(m: Machine, node: n.DictDisplay) -> Value:
    entries = Entries()
    for key, value in node.entries:
        if key is None:
            entries = entries.updated(as_entries(m, m.evaluate(value), value.site, "spread with `**`"))
        else:
            name = hashed(m, m.opened(m.evaluate(key), objects=True), key.site)
            m.recorder.test(name.provenance.origins)
            entries = with_entry(entries, name, m.evaluate(value))
    return m.allocate(node.site, dict, entries)


@evaluates(n.FormattedText)
def _formatted(m: Machine, node: n.FormattedText) -> Value:
    parts = [constant(part) if isinstance(part, str) else _interpolated(m, part) for part in node.parts]
    template = "".join(part if isinstance(part, str) else "{}" for part in node.parts)
    provenance = derived(part.provenance for part in parts).adding(ProgramLiteral(node.site, template))
    if len(parts) == 1:
        return parts[0].with_provenance(provenance)
    texts = folded(lambda *pieces: "".join(pieces), parts)
    return join_all(constant(text, provenance) for text in texts) if texts else Value((STR,), provenance)


def _interpolated(m: Machine, node: n.Interpolation) -> Value:
    value = m.evaluate(node.value)
    spec = m.evaluate(node.spec) if node.spec else constant("")
    if node.conversion:
        value = as_shown(m, value, node.site, ["__str__"] if node.conversion == "s" else [])
        return Value((STR,), rendered(m, value, node.value.site, m.provenance_of(m.opened(value, objects=True), spec)))
    return formatted(m, value, spec, node.value.site)


def formatted(m: Machine, value: Value, spec: Value, site: Site) -> Value:
    if defines(m, value, "__format__"):
        return dispatch(m, value, ["__format__"], site, [spec], lambda rest: formatted(m, rest, spec, site))
    value = m.opened(as_shown(m, value, site), objects=True)
    provenance = rendered(m, value, site, m.provenance_of(value))
    if spec.constant and spec.constant.value and lacks_methods(m, value, "__format__"):
        return fail(m, value, site, f"formatted with `:{spec.constant.value}`")
    written = spec.constant.value if spec.constant else None
    if isinstance(written, str) and not WIDE_FORMAT.search(written):
        if texts := folded(lambda each: format(each, written), [value]):
            return join_all(constant(text, provenance) for text in texts)
        if written and trial(m, lambda each: format(each, written), [value], (TypeError, ValueError)) == []:
            return fail(m, value, site, f"formatted with `:{written}`")
        kinds = {shape.python_type for shape in value.shapes}
        if kinds == {date} or (written and kinds == {datetime}):
            return Value((date_text(written or "%Y-%m-%d"),), provenance)
    return Value((STR,), provenance)


@evaluates(n.Await)
def _await(m: Machine, node: n.Await) -> Value:
    return awaited(m, m.evaluate(node.value), node.site)
