"""Whether a program looks for the least or for the greatest of a field. Provenance says only that the field decides."""

from collections.abc import Iterator
from dataclasses import fields

from contractcheck.english.extremes import picks_greatest
from contractcheck.program import nodes as n


class Extremes:
    def __init__(self, program: n.Module) -> None:
        self._nodes = list(n.walk(program.body))
        self._parents = {
            child: node
            for node in self._nodes
            for child in n.walk([getattr(node, part.name) for part in fields(node)], stop=n.Node)
        }
        self._followed: set[tuple[str, bool, bool]] = set()

    def sought(self, field: object) -> set[bool]:
        """True for each search for the greatest, and False for each for the least."""
        self._followed.clear()
        mentions = (
            node
            for node in self._nodes
            if (isinstance(node, n.Constant) and node.value == field)
            or (isinstance(node, n.Attribute) and node.name == field)
        )
        return {found for node in mentions for found in self._value(node, False)}

    def _value(self, node: n.Node, negated: bool) -> Iterator[bool]:
        """Follows the field's value outwards, to what compares it."""
        match parent := self._parents.get(node):
            case n.Unary(operator="-"):
                yield from self._value(parent, not negated)
            case n.Binary(operator=operator, right=right):
                yield from self._value(parent, negated ^ (operator in ("-", "/") and node is right))
            case n.Arg():
                yield from self._passed(parent, negated)
            case n.Compare(operator="<" | "<=" | ">" | ">=" as operator):
                if self._replaces_best(parent, node):
                    yield negated ^ (operator[0] == ">") ^ (node is parent.right)
            case n.Assign(targets=targets, value=value) if node is value:
                yield from self._variable(n.root_name(targets[0]), negated, is_sorted=False)
            case n.AugmentedAssign(operator="+", target=target, value=value) if node is value:
                yield from self._variable(n.root_name(target), negated, is_sorted=False)
            case n.Return():
                yield from self._returned(parent, negated)
            case n.Display(cls=cls, elements=elements) if (
                cls is not tuple or node is elements[0] or not self._is_key(parent)
            ):
                yield from self._value(parent, negated)
            case n.Comprehension(element=element) if node is element:
                yield from self._value(parent, negated)
            case n.Subscript() | n.Attribute() | n.CallExpr() | n.Starred() | n.Logical() | n.Conditional():
                yield from self._value(parent, negated)

    def _passed(self, argument: n.Arg, negated: bool) -> Iterator[bool]:
        call = self._parents[argument]
        if not isinstance(call, n.CallExpr):
            return
        name, keywords = getattr(call.function, "name", ""), {each.keyword: each.value for each in call.arguments}
        owner = n.root_name(call.function) if isinstance(call.function, n.Attribute) else None
        if "key" in keywords and argument.keyword != "key":
            if (turns := _by_position(keywords["key"])) is None:
                return
            negated ^= turns
        if name == "abs":
            return
        if (greatest := picks_greatest(name)) is not None:
            # `max(price, 0)` only sets a floor.
            if not any(isinstance(each.value, n.Constant) and not each.keyword for each in call.arguments[1:]):
                yield greatest ^ negated
        elif name in ("sorted", "sort"):
            reverse = keywords.get("reverse")
            if reverse is None or isinstance(reverse, n.Constant):
                descends = negated ^ bool(reverse and reverse.value)
                yield from self._variable(owner, descends, True) if name == "sort" else self._sorted(call, descends)
        elif name == "append":
            yield from self._variable(owner, negated, is_sorted=False)
        else:
            yield from self._value(call, negated)

    def _returned(self, statement: n.Node, negated: bool) -> Iterator[bool]:
        function = next((each for each in self._around(statement) if isinstance(each, n.Function)), None)
        if function and isinstance(self._parents.get(function), n.Define):
            yield from self._variable(function.name, negated, is_sorted=False)
        elif function:
            yield from self._value(function, negated)

    def _sorted(self, node: n.Node, descends: bool) -> Iterator[bool]:
        """Follows a sorted list, to the end of it that is taken."""
        match parent := self._parents.get(node):
            case n.Subscript(key=n.Slice(bounds=(None, None, step))) if step:
                yield from self._sorted(parent, descends ^ _is_negative(step))
            case n.Subscript(key=n.Slice(bounds=(None, end, None))) if end and not _is_negative(end):
                yield descends
            case n.Subscript(key=n.Slice(bounds=(start, None, None))) if start and _is_negative(start):
                yield not descends
            case n.Subscript(key=key) if isinstance(key, n.Constant) or _is_negative(key):
                yield descends ^ _is_negative(key)
            case n.Assign(targets=(n.Name(name=name),), value=value) if node is value:
                yield from self._variable(name, descends, is_sorted=True)
            case n.Arg() if isinstance(call := self._parents[parent], n.CallExpr):
                if (called := n.dotted_name(call.function)) == "next":
                    yield descends
                elif called in ("iter", "list", "reversed"):
                    yield from self._sorted(call, descends ^ (called == "reversed"))
            case n.Attribute(name="reverse"):
                yield from (True, False)

    def _variable(self, name: str | None, flipped: bool, is_sorted: bool) -> Iterator[bool]:
        if name and (name, flipped, is_sorted) not in self._followed:
            self._followed.add((name, flipped, is_sorted))
            for use in (node for node in self._nodes if isinstance(node, n.Name) and node.name == name):
                yield from self._sorted(use, flipped) if is_sorted else self._value(use, flipped)

    def _replaces_best(self, test: n.Compare, side: n.Node) -> bool:
        """Whether `side` is a candidate that takes the place of the other side when the test holds."""
        branch = next((each for each in self._around(test) if not isinstance(each, n.Logical)), None)
        body = n.walk(branch.then) if isinstance(branch, n.If) else ()
        assigned = n.names_in(*(each.targets for each in body if isinstance(each, n.Assign)))
        other = test.left if side is test.right else test.right
        return assigned.isdisjoint(n.names_in(side)) and not assigned.isdisjoint(n.names_in(other))

    def _is_key(self, node: n.Node) -> bool:
        """In a tuple that a function gives to sort by, the later elements only break ties."""
        return isinstance(self._parents.get(node), n.Return)

    def _around(self, node: n.Node) -> Iterator[n.Node]:
        while parent := self._parents.get(node):
            yield (node := parent)


def _by_position(key: n.Expression) -> bool | None:
    """For a key such as `lambda pair: pair[1]`: whether it negates. None for any other."""
    match key:
        case n.Function(body=(n.Return(value=n.Expression() as value),)):
            return _by_position(value)
        case n.Display(elements=(first, *_)):
            return _by_position(first)
        case n.Unary(operator="-", operand=operand):
            return None if (inner := _by_position(operand)) is None else not inner
        case n.Subscript(owner=n.Name(), key=n.Constant(value=int())):
            return False
    return None


def _is_negative(node: n.Node) -> bool:
    if isinstance(node, n.Constant):
        return isinstance(node.value, int) and node.value < 0
    return isinstance(node, n.Unary) and node.operator == "-"
