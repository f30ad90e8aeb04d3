"""Joins paths where they meet.

A path that a missed guess rules out is walked all the same, to learn what the guess was for. Where it meets the real
path, the two are compared, value by value. If the real value is data that stands where the guessed data would have,
the program has recovered. Any other difference is the guess's doing, and the real value carries its taint.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from contractcheck.dataflow.domain.control import in_common
from contractcheck.dataflow.domain.heap import Box, Entries, Items
from contractcheck.dataflow.domain.provenance import (
    NO_TAINTS,
    Absence,
    Omission,
    Origin,
    Origins,
    Output,
    Taint,
    Taints,
    bounded,
)
from contractcheck.dataflow.domain.snapshots import whole_provenance
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import Value, is_settled, join_all, placeholder, recover
from contractcheck.shapes.shape import Const


def merge(first: State, others: Iterable[State]) -> State:
    """The join of several states, made in place in one of them."""
    states = [first, *others]
    if len(states) > 1:
        states.sort(key=lambda state: not state.is_real)
        for other in states[1:]:
            absorb(states[0], other)
    return states[0]


def absorb(state: State, other: State, widen: bool = False) -> bool:
    """Make `state` the join of both. Returns whether anything that it knew has grown."""
    if not other.alive:
        return False
    if not state.alive or (other.is_real and not state.is_real):
        former = state.copy()
        for name in State.__slots__:
            setattr(state, name, getattr(other, name))
        state.cells = other.cells.copy()
        absorb(state, former, widen)
        return True
    contrast = _Contrast(state, other) if state.is_real and not other.is_real else None
    grown, only_mine, only_theirs = False, _absences(state, other), _absences(other, state)
    differing = [(cell, theirs) for cell, theirs in other.cells.items() if state.cells.get(cell) is not theirs]
    differing += [(cell, other.get(cell)) for cell in state.cells.keys() - other.cells.keys()]
    for cell, theirs in differing:
        if theirs is None:
            continue
        if contrast and (kept := contrast.held(mine := state.get(cell), theirs)) is not None:
            state.cells[cell] = kept
            grown |= mine is not None and kept is not mine
            continue
        if (only_mine or only_theirs) and isinstance(theirs, Value) and isinstance(mine := state.get(cell), Value):
            state.cells[cell] = _unless_replaced(mine, theirs, only_mine)
            theirs = _unless_replaced(theirs, mine, only_theirs)
        grown |= state.absorb_cell(cell, theirs, widen)
    if contrast:
        state.guarded_by -= other.ruled_out_by
    else:
        state.off_schema = state.off_schema and other.off_schema
        state.ruled_out_by |= other.ruled_out_by
        state.guarded_by |= other.guarded_by
    if not (contrast and other.ruled_out_by):
        state.control = bounded(state.control | other.control)
        state.surely_called &= other.surely_called
    state.condition = in_common(state.condition, other.condition)
    state.forks = max(state.forks, other.forks)
    state.printed |= other.printed
    state.maybe_called |= other.maybe_called
    return grown


def _absences(state: State, other: State) -> list[Origin]:
    return [origin for origin in state.control - other.control if type(origin) is Absence]


def _unless_replaced(value: Value, other: Value, control: list[Origin]) -> Value:
    """What a missed guess left is no longer its doing if it only stays where a declared field beside it is empty."""
    if not control or value.provenance.has(Output) or other.provenance.taints:
        return value
    replaced = frozenset(taint for taint in value.provenance.taints if taint.empty_siblings(control))
    recover(replaced, [output for taint in replaced for output in taint.empty_siblings(control)])
    return value.with_provenance(value.provenance.without(replaced)) if replaced else value


def outcome_of_paths(paths: Sequence[tuple[State, Value]]) -> Value:
    """The value of something that comes out differently on each of these paths. Their states are not yet merged."""
    real = [(state, value) for state, value in paths if state.is_real]
    joined = join_all(value for state, value in real or paths if state.alive)
    for state, value in paths if real and len(real) < len(paths) else ():
        if state.alive and not state.is_real:
            kept = _Contrast(real[0][0], state, tuple(each for each, _ in real[1:])).held(joined, value)
            joined = joined.join(value) if kept is None else kept
    return joined


@dataclass
class _Contrast:
    """Compares what the real path holds with what one that is ruled out does."""

    real: State
    unreal: State
    further_real: tuple[State, ...] = ()

    @property
    def taints(self) -> Taints:
        return self.unreal.ruled_out_by

    def held(self, mine: Any, theirs: Any) -> Any:
        """What a variable or a box holds after the paths have met; None if that is just the join of both."""
        if not self.taints:
            # Caution that the schema makes needless, such as a test for a failure, must not blur a missed guess.
            if not isinstance(mine, Value):
                return mine if getattr(mine, "ruled_out_by", None) else None
            # Declared data is no missed guess for having a mark that both paths have.
            shared = theirs.provenance.taints if mine.provenance.has(Output) else NO_TAINTS
            return mine if mine.provenance.taints - shared else None
        if mine is None:
            return placeholder(self.taints) if isinstance(theirs, Value) else None
        if isinstance(mine, Value):
            return self._value(mine, theirs)
        if isinstance(mine, Items) and isinstance(theirs, Items):
            return self._items(mine, theirs)
        return self._entries(mine, theirs) if isinstance(mine, Entries) and isinstance(theirs, Entries) else mine

    def _value(self, mine: Value, theirs: Value) -> Value:
        is_same = mine.provenance is theirs.provenance and set(theirs.shapes) <= set(mine.shapes)
        if is_same or (mine.constant is not None and mine.constant == theirs.constant and not theirs.provenance.taints):
            return mine
        if data := self._data_in(mine):
            if self._is_guessed(theirs) or self._looks_deeper(data, theirs):
                recover(self.taints, data)
                return mine
            if data == whole_provenance(self.unreal, theirs).outputs:
                return mine
        elif (
            (mine.unknown and not is_settled(mine.unknown) and self._is_guessed(theirs))
            or (self._is_a_guessed_key(theirs) and any(shape.python_type is str for shape in mine.shapes))
            or (self._only_tests_kind and not self._is_empty(mine))
        ):
            return mine
        return mine.under(self.taints)

    def _items(self, mine: Items, theirs: Items) -> Items:
        if mine.element is theirs.element and mine.bound == theirs.bound:
            return mine
        if not mine.element.shapes or mine.element.is_placeholder:
            if not theirs.element.shapes:
                return mine
            element = mine.element.join(placeholder(self.taints))
            return mine if element is mine.element else Items(None, element)
        if not theirs.element.shapes:
            marks: Origins = frozenset() if self._only_tests_kind else self.taints
        elif self._value(mine.element, theirs.element) is mine.element:
            return mine
        else:
            marks = self._omissions if self._is_guessed(theirs.element) else self.taints
        return mine if marks <= mine.element.provenance.control else mine.map(lambda each: each.under(marks))

    def _entries(self, mine: Entries, theirs: Entries) -> Entries:
        lacking = {key: value for key, value in theirs.fields.items() if key not in mine.fields}
        fields: dict[Hashable, Value] = {}
        for key, value in mine.fields.items():
            if key in theirs.fields:
                fields[key] = self._value(value, theirs.fields[key])
            else:
                fields[key] = value if lacking or self._only_tests_kind else value.under(self.taints)
        for key, value in lacking.items() if mine.is_closed else ():
            fields[key] = placeholder(self._omissions if self._is_guessed(value) else self.taints)
        rest = self._items(Items(None, mine.rest), Items(None, theirs.rest)).element
        if rest is mine.rest and all(value is mine.fields.get(key) for key, value in fields.items()):
            return mine
        optional = mine.optional | (fields.keys() - mine.fields.keys())
        return replace(
            mine, fields=fields, optional=optional, rest=rest, rest_key=mine.rest_key if mine.rest_key.shapes else rest
        )

    @property
    def _omissions(self) -> Origins:
        return frozenset(map(Omission, self.taints))

    @property
    def _only_tests_kind(self) -> bool:
        return all(taint.tests_kind for taint in self.taints)

    def _data_in(self, value: Value) -> list[Output]:
        """The declared data that a real value is made of, or that chooses among its constants."""
        found = [whole_provenance(state, value) for state in (self.real, *self.further_real)]
        if any(each.has(Taint) for each in found) and not value.provenance.has(Output):
            return []
        outputs = [output for each in found for output in each.outputs]
        if outputs or self._is_empty(value) or value.constant:
            return [] if value.provenance.has(Taint) else outputs
        return [origin for origin in value.provenance.control if isinstance(origin, Output)]

    def _is_guessed(self, value: Value) -> bool:
        return self._only_tests_kind or bool(whole_provenance(self.unreal, value).taints)

    def _looks_deeper(self, data: list[Output], theirs: Value) -> bool:
        """Whether a record that lacks the guessed key is given up for a declared part of it."""
        record = theirs.provenance.outputs if theirs.provenance.copied else []
        is_probed = all(each.is_a_guess and each.use.subject.provenance.outputs == record for each in self.taints)
        return is_probed and all(output.is_within(record) for output in data)

    def _is_a_guessed_key(self, value: Value) -> bool:
        return any(taint.key is not None and value.constant == Const(taint.key) for taint in self.taints)

    def _is_empty(self, value: Value) -> bool:
        if value.constant:
            return not value.constant.value
        contents = [self.real.get(shape) if isinstance(shape, Box) else None for shape in value.shapes]
        return all(
            isinstance(content, Items | Entries) and not any(part.shapes for part in content.values())
            for content in contents
        )
