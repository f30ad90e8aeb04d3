"""Ways from a tool's result down to its scalars, and the parameters that those scalars can feed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from contractcheck.english.words import stem, words_of
from contractcheck.registry.contracts import FROM_TASK, ValueContract, general, parse_path
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.paths import ANY_ELEMENT, ANY_KEY, Path
from contractcheck.shapes.shape import Array, Record, Slot
from contractcheck.testing.values.arms import Arm, arms_of, fault_in
from contractcheck.testing.writing.guards import can_tell_apart
from contractcheck.testing.writing.literals import is_name

MOST_STEPS = 6
MOST_ROUTES = 80


class Move(Enum):
    FIELD, POSITION, ELEMENT, VALUE, PARSE = range(5)


@dataclass(frozen=True)
class Hop:
    # The alternative that the value must be before this step can be taken.
    arm: Arm
    move: Move
    key: object
    slot: Slot


@dataclass(frozen=True)
class Route:
    tool: Tool
    steps: tuple[Hop, ...]
    leaf: Arm

    @property
    def path(self) -> Path:
        return tuple(step.key for step in self.steps if step.move is not Move.PARSE)

    @property
    def names(self) -> list[tuple[str, ...]]:
        """What a parameter for this scalar would be called: `id` in `orders` is also `order_id`."""
        keys = [str(step.key) for step in self.steps if step.move is Move.FIELD]
        if not keys:
            return []
        own = stems(keys[-1])
        owners = [stems(name)[-1:] for name in (*keys[-2:-1], self.tool.name)]
        return [owner + own for owner in owners] if own == ("id",) else [own]


def stems(name: str) -> tuple[str, ...]:
    return tuple(map(stem, words_of(name)))


def routes_of(tool: Tool, can_parse: bool) -> list[Route]:
    """The shortest first."""
    found: list[Route] = []
    queue: deque[tuple[tuple[Hop, ...], Slot]] = deque([((), tool.output)] if tool.output else [])
    for _ in range(10 * MOST_ROUTES):
        if not queue or len(found) >= MOST_ROUTES:
            break
        steps, slot = queue.popleft()
        arms = arms_of(slot)
        for arm in (arm for arm in arms if can_tell_apart(arm, arms)):
            if arm.is_scalar and not arm.parsed:
                found.append(Route(tool, steps, arm))
            elif len(steps) < MOST_STEPS:
                queue += (((*steps, step), step.slot) for step in _steps(arm) if can_parse or not arm.parsed)
    return found


def _steps(arm: Arm) -> Iterator[Hop]:
    match arm.shape:
        case Record(fields=fields, class_name=str()):
            yield from (Hop(arm, Move.FIELD, key, slot) for key, slot in fields.items() if is_name(str(key)))
        case Record(fields=fields, rest=rest):
            yield from (Hop(arm, Move.FIELD, key, slot) for key, slot in fields.items())
            if rest and not fields:
                yield Hop(arm, Move.VALUE, ANY_KEY, rest)
        case Array(prefix=prefix, rest=rest, min_length=length, cls=cls):
            yield from (Hop(arm, Move.POSITION, index, slot) for index, slot in enumerate(prefix[:length]))
            if rest and not prefix and cls is not set:
                yield Hop(arm, Move.ELEMENT, ANY_ELEMENT, rest)
        case _ if arm.parsed:
            yield Hop(arm, Move.PARSE, None, arm.parsed)


def always_fits(given: Arm, parameter: Parameter) -> bool:
    """Whether the parameter takes every value of that scalar."""
    if given.choices:
        return not any(fault_in(value, parameter.schema) for value in given.choices)
    return any(
        (wanted.cls is given.cls or (wanted.cls, given.cls) == (float, int))
        and given.is_scalar
        and not wanted.choices
        and not wanted.parsed
        and wanted.constraints.items() <= given.constraints.items()
        and "allOf" not in wanted.constraints
        for wanted in arms_of(parameter.schema)
    )


def contract_of(tool: Tool, parameter: Parameter) -> ValueContract:
    return tool.contract.parameters.get((parameter.name,), ValueContract())


def kind_of(route: Route) -> str | None:
    return route.tool.contract.outputs.get(general(route.path), ValueContract()).kind


def may_come_from_task(tool: Tool, parameter: Parameter) -> bool:
    contracts = [each for path, each in tool.contract.parameters.items() if path[:1] == (parameter.name,)]
    return all(not each.sources or FROM_TASK in each.sources for each in contracts)


def keeps_contract(route: Route, contract: ValueContract) -> bool:
    place = (*parse_path(route.tool.name), *general(route.path))
    is_from_source = not contract.sources or any(general(parse_path(each)) == place for each in contract.sources)
    return is_from_source and (contract.kind is None or kind_of(route) == contract.kind)
