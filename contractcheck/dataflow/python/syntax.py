"""Questions about what a block of code is for, answered from its syntax alone."""

from collections.abc import Iterator

from contractcheck.english.failure import speaks_of_failure
from contractcheck.program import nodes as n

_REPORTERS = frozenset({"print", "pprint", "debug", "info", "warning", "warn", "error", "exception", "log"})
CHANGING_METHODS = frozenset(
    "add append appendleft clear discard extend insert pop popitem popleft remove setdefault update".split()
)
_EXITS = frozenset({"exit", "quit", "sys.exit"})


def probes_for_failure(test: n.Expression) -> bool:
    return any(map(speaks_of_failure, constants_in(test)))


def is_report(node: n.Node) -> bool:
    """A print or a log call."""
    if not isinstance(node, n.Evaluate) or not isinstance(node.value, n.CallExpr):
        return False
    return (n.dotted_name(node.value.function) or "").rpartition(".")[2] in _REPORTERS


def only_reports(block: n.Block) -> bool:
    return all(
        is_report(each)
        or (isinstance(each, n.If) and only_reports(each.then + each.otherwise))
        or (isinstance(each, n.For) and only_reports(each.body))
        for each in block
    )


def gives_up(block: n.Block) -> bool:
    """Whether the block ends the run, or leaves its function after nothing but a report."""
    if not block:
        return False
    last = block[-1]
    if isinstance(last, n.Evaluate) and isinstance(last.value, n.CallExpr):
        return n.dotted_name(last.value.function) in _EXITS
    returns_nothing = isinstance(last, n.Return) and (
        last.value is None or (isinstance(last.value, n.Constant) and last.value.value is None)
    )
    return isinstance(last, n.Raise) or (returns_nothing and only_reports(block[:-1]))


def working_parts(block: n.Block) -> Iterator[n.Node]:
    """The nodes of a block outside its prints and raises."""
    for found in n.walk(block, stop=(n.Evaluate, n.Raise)):
        if not isinstance(found, n.Evaluate):
            yield found
        elif not is_report(found):
            yield from n.walk([found])


def names_used_as_data(block: n.Block) -> set[str]:
    parts = list(working_parts(block))
    targets = {target for each in parts if isinstance(each, n.Assign) for target in each.targets}
    return {each.name for each in parts if isinstance(each, n.Name) and each not in targets}


def constants_in(*roots: object) -> list[object]:
    return [found.value for found in n.walk(roots) if isinstance(found, n.Constant)]


def assignments_in(block: n.Block) -> Iterator[tuple[str, n.Expression]]:
    for found in n.walk(block):
        if isinstance(found, n.Assign):
            yield from ((name, found.value) for target in found.targets if (name := n.root_name(target)))


def names_changed_in(block: n.Block) -> set[str]:
    """Variables that the block may rebind, store into, or call a changing method on."""
    changed: list[n.Expression] = []
    for found in n.walk(block):
        if isinstance(found, n.Assign | n.Delete):
            changed += found.targets
        elif isinstance(found, n.AugmentedAssign):
            changed.append(found.target)
        elif isinstance(found, n.Attribute) and found.name in CHANGING_METHODS:
            changed.append(found.owner)
    return {name for each in changed if (name := n.root_name(each))}


def plain_targets(target: n.Expression) -> list[n.Name]:
    if isinstance(target, n.Display):
        return [name for part in target.elements for name in plain_targets(part)]
    return [target] if isinstance(target, n.Name) else []
