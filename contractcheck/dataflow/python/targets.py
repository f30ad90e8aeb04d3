"""Assignment, in all its forms."""

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.provenance import Step
from contractcheck.dataflow.domain.values import Value, unknown
from contractcheck.dataflow.engine.machine import Machine, evaluates, executes
from contractcheck.dataflow.python.attributes import store_attribute
from contractcheck.dataflow.python.iteration import iterate, unpack
from contractcheck.dataflow.python.names import bind_name, peek, variable_named
from contractcheck.dataflow.python.operators import binary
from contractcheck.dataflow.python.stores import remove_item, store_item
from contractcheck.program import nodes as n
from contractcheck.program.source import Site

_IN_PLACE: dict[tuple[type, str], str] = {
    (list, "+"): "list.extend",
    (set, "|"): "set.update",
    (dict, "|"): "dict.update",
}


def assign(m: Machine, target: n.Expression, value: Value, site: Site, verb: str = "becomes") -> None:
    if isinstance(target, n.Name):
        bind_name(m, target, value, Step(site, f"{verb} `{target.name}`"))
    elif isinstance(target, n.Display):
        star = next((at for at, part in enumerate(target.elements) if isinstance(part, n.Starred)), None)
        parts = unpack(m, value, site, target.site, len(target.elements), star)
        for part, held in zip(target.elements, parts, strict=True):
            assign(m, part.value if isinstance(part, n.Starred) else part, held, site, "a part becomes")
    elif isinstance(target, n.Attribute):
        store_attribute(m, m.evaluate(target.owner), target.name, value, target.owner.site, target.name_site)
    elif isinstance(target, n.Subscript):
        owner = m.evaluate(target.owner)
        if isinstance(target.key, n.Slice):
            _store_slice(m, owner, iterate(m, value, site))
        else:
            store_item(m, owner, m.evaluate(target.key), value, target.owner.site)
        if m.opened(owner).unknown:
            remember_in(m, target.owner, value)


def remember_in(m: Machine, owner: n.Expression, value: Value) -> None:
    """A store into an unknown value cannot be followed, but the variable that holds it now depends on more."""
    if (name := n.root_name(owner)) and (held := peek(m, name)) and held.unknown:
        m.store(variable_named(m, name), held.under(m.provenance_of(value).influences | m.state.control))


def _store_slice(m: Machine, owner: Value, added: Items) -> None:
    for box in owner.shapes:
        if isinstance(box, Box) and isinstance(content := m.content(box), Items):
            m.update(box, (content + added).some())


@executes(n.Assign)
def _assign(m: Machine, node: n.Assign) -> None:
    value = m.evaluate(node.value)
    if m.is_reached and not value.provenance.copied:
        m.notes.assigned[node] = value
    for target in node.targets:
        assign(m, target, value, node.value.site)


@evaluates(n.Walrus)
def _walrus(m: Machine, node: n.Walrus) -> Value:
    value = m.evaluate(node.value)
    assign(m, node.target, value, node.value.site)
    return value


@executes(n.AugmentedAssign)
def _augmented(m: Machine, node: n.AugmentedAssign) -> None:
    old, operand = m.evaluate(node.target), m.evaluate(node.value)
    methods = {_IN_PLACE.get((shape.python_type or object, node.operator)) for shape in old.shapes}
    if len(methods) == 1 and (method := methods.pop()):
        m.call(Value((Library(method),)), [Passed(old, node.target.site), Passed(operand, node.value.site)], node.site)
        return
    new = binary(m, node.operator, old, operand, (node.target.site, node.value.site), node.site)
    for box in old.shapes:
        # Other names for a mutable container see the change too.
        if isinstance(box, Box) and box.cls is not tuple and not box.is_object:
            for made in new.shapes:
                if isinstance(made, Box) and made.cls is box.cls:
                    m.update(box, m.content(made), surely=False)
    assign(m, node.target, new, node.site)


@executes(n.Delete)
def _delete(m: Machine, node: n.Delete) -> None:
    for target in node.targets:
        if isinstance(target, n.Subscript):
            owner = m.opened(m.evaluate(target.owner))
            remove_item(m, owner, unknown("a slice") if isinstance(target.key, n.Slice) else m.evaluate(target.key))
        elif isinstance(target, n.Name):
            m.store(variable_named(m, target.name), variable_named(m, target.name).initial or unknown("it was deleted"))
