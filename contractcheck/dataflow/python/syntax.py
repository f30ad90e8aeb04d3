"""Questions about a block of code that its syntax alone answers."""

from collections.abc import Iterator

from contractcheck.program import nodes as n

CHANGING_METHODS = frozenset(
    "add append appendleft clear discard extend insert pop popitem popleft remove setdefault update".split()
)


def returns_nothing(block: n.Block) -> bool:
    """Whether the block leaves its function empty-handed, having stored nothing."""
    match block:
        case (*before, n.Return(value=None | n.Constant(value=None))):
            return all(isinstance(each, n.Evaluate) for each in before) and not names_changed_in(tuple(before))
    return False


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
