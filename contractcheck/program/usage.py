"""What stands around a place in a program's text, and how the value there is used, by syntax alone."""

from collections.abc import Hashable, Iterable, Iterator
from weakref import WeakKeyDictionary

import libcst as cst

from contractcheck.program.source import Site, Source

_REPEATING = (cst.FunctionDef, cst.Lambda, cst.For, cst.While, cst.BaseComp)
_OVER_MANY = frozenset(
    "sum min max sorted len list set tuple any all enumerate zip map filter reversed join mean median Counter".split()
)
# A variable with more mentions is not followed, so that many findings on one variable cost no more each.
_MOST_MENTIONS = 200

_HAS_HANDLER: WeakKeyDictionary[Source, bool] = WeakKeyDictionary()


def parent_of(site: Site) -> cst.CSTNode | None:
    return site.source.parent_of(site.node) if site.node else None


def ancestry(site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    """Each node with its parent, from the site outwards."""
    child = site.node
    while child and (parent := site.source.parent_of(child)):
        yield child, parent
        child = parent


def continues(child: cst.CSTNode, parent: cst.CSTNode) -> bool:
    """Whether `parent` is `child[...]`, `child.name` or `child(...)`."""
    if isinstance(parent, cst.Call):
        return parent.func is child
    return isinstance(parent, cst.Subscript | cst.Attribute) and parent.value is child


def may_run_again(site: Site) -> bool:
    return any(isinstance(parent, _REPEATING) for _, parent in ancestry(site))


def is_top_level(site: Site) -> bool:
    return not any(isinstance(parent, cst.FunctionDef) for _, parent in ancestry(site))


def may_be_caught(site: Site) -> bool:
    """Whether what is raised here may be caught. A function may be called under any handler of the program."""
    in_function = False
    for child, parent in ancestry(site):
        in_function |= isinstance(parent, cst.FunctionDef | cst.Lambda | cst.GeneratorExp)
        if isinstance(parent, cst.Try | cst.TryStar | cst.With) and child is parent.body and _catches(parent):
            return True
    return in_function and _has_handler(site.source)


def _has_handler(source: Source) -> bool:
    if source not in _HAS_HANDLER:
        _HAS_HANDLER[source] = any(map(_catches, source.nodes))
    return _HAS_HANDLER[source]


def _catches(node: cst.CSTNode) -> bool:
    match node:
        case cst.Try() | cst.TryStar():
            return bool(node.handlers)
        # Tasks and threads keep an exception to themselves, and `hasattr` takes one for a no.
        case cst.Name():
            return node.value in ("return_exceptions", "create_task", "ensure_future", "submit", "Thread", "property")
    # A context manager may swallow the exception, as `suppress` does.
    return isinstance(node, cst.With)


def is_changed_in_place(site: Site, changing_methods: Iterable[str]) -> bool:
    """Whether the value, or a part of it, is stored into, deleted from or changed by one of the methods."""
    for child, parent in ancestry(site):
        if isinstance(parent, cst.Attribute) and parent.attr.value in changing_methods:
            return True
        if not continues(child, parent):
            return getattr(parent, "target", None) is child
    return False


def is_looped_over_in_pairs(site: Site) -> bool:
    loop = parent_of(site)
    return isinstance(loop, cst.For | cst.CompFor) and len(getattr(loop.target, "elements", ())) == 2


def read_from(owner: Site) -> Site | None:
    """The whole of `owner["k"]`, `owner.k` or `owner.get("k")`, unless it is stored into."""
    read = parent_of(owner)
    if not isinstance(read, cst.Subscript | cst.Attribute) or read.value is not owner.node:
        return None
    user = owner.source.parent_of(read)
    if user is None or getattr(user, "target", None) is read:
        return None
    return Site(owner.source, user if getattr(user, "func", None) is read else read)


def uses_as_many(site: Site) -> set[str]:
    """The functions of many values that are given this one, and "for" if it is looped over; through a variable too."""
    parent, node = parent_of(site), site.node
    if isinstance(parent, cst.Assign):
        node = parent.targets[0].target
    mentions = site.source.mentions.get(node.value, [])[:_MOST_MENTIONS] if isinstance(node, cst.Name) else [site.node]
    return {use for each in mentions if each and (use := _use_as_many(Site(site.source, each)))}


def _use_as_many(site: Site) -> str | None:
    parent = parent_of(site)
    if isinstance(parent, cst.For | cst.CompFor):
        return "for" if parent.iter is site.node else None
    if isinstance(parent, cst.Arg) and parent.star == "*":
        return "for"
    call = site.source.parent_of(parent) if isinstance(parent, cst.Arg) else None
    if not isinstance(call, cst.Call):
        return None
    name = getattr(getattr(call.func, "attr", call.func), "value", None)
    is_one_of_several = name in ("min", "max") and sum(not each.keyword for each in call.args) > 1
    return name if name in _OVER_MANY and not is_one_of_several else None


def awaited_at(site: Site) -> Site:
    return Site(site.source, site.node.expression) if isinstance(site.node, cst.Await) else site


def member_asked_of(site: Site) -> str | None:
    parent = parent_of(site)
    return parent.attr.value if isinstance(parent, cst.Attribute) and parent.value is site.node else None


def callee_around(argument: Site) -> Site:
    calls = (parent for _, parent in ancestry(argument) if isinstance(parent, cst.Call))
    return next((Site(argument.source, call.func) for call in calls), argument)


def written_at(site: Site, path: Iterable[Hashable], follows: bool) -> Site | None:
    """Where a part of a value is written out. With `follows`, also in a variable that has no other use."""
    node = _behind(site) if follows else site.node
    for step in path:
        if isinstance(node, cst.Dict):
            entries = [each for each in node.elements if isinstance(each, cst.DictElement)]
            node = next((each.value for each in reversed(entries) if literal_of(each.key) == (step,)), None)
        elif isinstance(node, cst.List | cst.Tuple) and isinstance(step, int) and step < len(node.elements):
            is_in_place = all(isinstance(each, cst.Element) for each in node.elements[: step + 1])
            node = node.elements[step].value if is_in_place else None
        else:
            return None
        node = _behind(Site(site.source, node)) if node and follows else node
    return Site(site.source, node) if node else None


def compared_literal(test: Site, value: object, follows: bool) -> Site | None:
    """Where a comparison or a pattern has this value written out."""
    pending, found = [test.node], []
    while pending:
        node = pending.pop()
        node = _behind(Site(test.source, node)) if node and follows else node
        if isinstance(node, cst.Comparison):
            pending += [node.left, *(each.comparator for each in node.comparisons)]
        elif isinstance(node, cst.List | cst.Tuple | cst.Set):
            pending += [each.value for each in node.elements]
        elif isinstance(node, cst.MatchValue):
            pending.append(node.value)
        elif node and literal_of(node) == (value,):
            found.append(Site(test.source, node))
    return found[0] if len(found) == 1 else None


def literal_of(node: cst.CSTNode | None) -> tuple[object] | None:
    return (node.evaluated_value,) if isinstance(node, cst.SimpleString | cst.Integer | cst.Float) else None


def _behind(site: Site) -> cst.CSTNode | None:
    """What a variable was assigned, if this is its only use; otherwise the node itself."""
    value, uses = _assignment_of(site)
    return value if value and len(uses) == 1 else site.node


def _assignment_of(site: Site) -> tuple[cst.BaseExpression | None, list[Site]]:
    """The value of a variable's one assignment, and its other mentions."""
    mentions = site.source.mentions.get(site.node.value, []) if isinstance(site.node, cst.Name) else []
    values, uses = [], []
    for name in (Site(site.source, each) for each in mentions[:_MOST_MENTIONS]):
        target = parent_of(name)
        statement = site.source.parent_of(target) if isinstance(target, cst.AssignTarget) else None
        if isinstance(statement, cst.Assign) and len(statement.targets) == 1:
            values.append(statement.value)
        else:
            uses.append(name)
    return values[0] if len(values) == 1 and len(mentions) <= _MOST_MENTIONS else None, uses


def text_used_as_data(site: Site) -> Site | None:
    """The value of the variable's one assignment, if every other use is one that text would not bear."""

    def is_as_data(use: Site) -> bool:
        parent = parent_of(use)
        is_attribute = isinstance(parent, cst.Attribute) and not hasattr(str, parent.attr.value)
        return use.node is site.node or is_attribute or _key_at(use) is not None

    value, uses = _assignment_of(site)
    return Site(site.source, value) if value and all(map(is_as_data, uses)) else None


def keys_read_from(site: Site) -> set[str]:
    """The keys that are read from this value, on the spot or through the variable that it is assigned to."""
    parent = parent_of(site)
    if isinstance(parent, cst.Assign) and isinstance(target := parent.targets[0].target, cst.Name):
        return _keys_of_variable(site.source, target)
    return {key} if (key := _key_at(site)) else set()


def keys_read_from_rows(site: Site) -> set[str]:
    """As `keys_read_from`, for an element of this value."""
    parent = parent_of(site)
    if isinstance(parent, cst.For | cst.CompFor) and isinstance(parent.target, cst.Name):
        return _keys_of_variable(site.source, parent.target)
    return keys_read_from(Site(site.source, parent)) if isinstance(parent, cst.Subscript) else set()


def _keys_of_variable(source: Source, name: cst.Name) -> set[str]:
    return {key for each in source.mentions[name.value][:_MOST_MENTIONS] if (key := _key_at(Site(source, each)))}


def _key_at(owner: Site) -> str | None:
    """The `k` of `owner["k"]` or `owner.get("k")`."""
    parent, key = parent_of(owner), None
    if isinstance(parent, cst.Subscript) and parent.value is owner.node:
        key = getattr(parent.slice[0].slice, "value", None)
    elif isinstance(parent, cst.Attribute) and parent.attr.value == "get":
        call = owner.source.parent_of(parent)
        key = call.args[0].value if isinstance(call, cst.Call) and call.args else None
    written = literal_of(key)
    return written[0] if written and isinstance(written[0], str) else None


def imports_before(site: Site, module: str) -> bool:
    """Whether a plain import at the top level comes first."""
    imports = (each for each in _mentions(site.source, module) if _is_plain_import(each))
    at_top = (each for each in imports if not any(isinstance(p, cst.BaseSuite) for _, p in ancestry(each)))
    return any(each.span < site.span for each in at_top)


def rebinds_module(source: Source, module: str) -> bool:
    """Whether the name is anything but the module: imported, and asked for its members."""
    return not all(
        _is_plain_import(each) or isinstance(parent_of(each), cst.Attribute | cst.ImportFrom)
        for each in _mentions(source, module)
    )


def _mentions(source: Source, name: str) -> Iterator[Site]:
    return (Site(source, each) for each in source.mentions.get(name, ()))


def _is_plain_import(name: Site) -> bool:
    alias = parent_of(name)
    is_alias = isinstance(alias, cst.ImportAlias) and not alias.asname
    return is_alias and alias is not None and isinstance(name.source.parent_of(alias), cst.Import)
