"""Assignment, in all its forms."""

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import Box, Items
from contractcheck.dataflow.domain.provenance import Step
from contractcheck.dataflow.domain.values import Value, unknown
from contractcheck.dataflow.engine.machine import Machine, evaluates, executes
from contractcheck.dataflow.python.attributes import store_attribute
from contractcheck.dataflow.python.escapes import change_unseen
from contractcheck.dataflow.python.foreign import special
from contractcheck.dataflow.python.iteration import iterate, unpack
from contractcheck.dataflow.python.names import bind_name, peek, variable_named
from contractcheck.dataflow.python.operators import binary
from contractcheck.dataflow.python.special import OPERATOR_METHODS, defines, dispatch
from contractcheck.dataflow.python.stores import remove_item, store_item
from contractcheck.dataflow.python.subscripts import read_item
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
        if m.opened(owner, objects=True).unknown:
            remember_in(m, target.owner, value)


def remember_in(m: Machine, owner: n.Expression, value: Value) -> None:
    """A store into an unknown value cannot be followed, but the variable that holds it now depends on more."""
    if (name := n.root_name(owner)) and (held := peek(m, name)) and held.unknown:
        m.store(variable_named(m, name), held.under(m.provenance_of(value).influences | m.state.control))


def _store_slice(m: Machine, owner: Value, added: Items) -> None:
    change_unseen(m, owner)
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
    left, right = (Passed(m.evaluate(each), each.site) for each in (node.target, node.value))
    if new := augment(m, node.operator, left, right, node.site):
        assign(m, node.target, new, node.site)


def augment(m: Machine, symbol: str, left: Passed, right: Passed, site: Site) -> Value | None:
    """The new value; None if it is the old one, changed in place."""
    old, operand = left.value, right.value
    if defines(m, old, name := OPERATOR_METHODS[symbol][0].replace("__", "__i", 1)):
        return dispatch(m, old, [name], site, [operand])
    methods = {_IN_PLACE.get((shape.python_type or object, symbol)) for shape in old.shapes}
    if len(methods) == 1 and (method := methods.pop()):
        m.call(Value((Library(method),)), [left, right], site)
        return None
    if symbol in "+|":
        change_unseen(m, old.narrowed(shape for shape in old.shapes if not isinstance(shape, Box)))
    new = binary(m, symbol, old, operand, (left.site, right.site), site)
    for box in old.shapes:
        # Other names for a mutable container see the change too.
        if isinstance(box, Box) and box.cls is not tuple and not box.is_object:
            for made in new.shapes:
                if isinstance(made, Box) and made.cls is box.cls:
                    m.update(box, m.content(made), surely=False)
    return new


@executes(n.Delete)
def _delete(m: Machine, node: n.Delete) -> None:
    for target in node.targets:
        if isinstance(target, n.Subscript):
            key = unknown("a slice") if isinstance(target.key, n.Slice) else m.evaluate(target.key)
            _delete_item(m, Passed(m.evaluate(target.owner), target.owner.site), Passed(key, target.key.site))
        elif isinstance(target, n.Name):
            m.store(variable_named(m, target.name), variable_named(m, target.name).initial or unknown("it was deleted"))


def _delete_item(m: Machine, owner: Passed, key: Passed) -> None:
    if special(m, "__delitem__", owner, key.site, key):
        return
    change_unseen(m, owner.value)
    opened = m.opened(owner.value)
    if not any((entries := m.entries(shape)) and entries.factory for shape in opened.shapes):
        read_item(m, opened, key.value, owner.site, key.site)
    remove_item(m, opened, key.value)
