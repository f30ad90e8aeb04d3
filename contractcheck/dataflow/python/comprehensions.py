"""Comprehensions and generator expressions. A generator that is kept for later is analysed when it is read."""

from dataclasses import dataclass, field, replace

from contractcheck.dataflow.domain.callables import Passed
from contractcheck.dataflow.domain.control import Count
from contractcheck.dataflow.domain.heap import ITERATOR, Entries, Items
from contractcheck.dataflow.domain.merging import merge
from contractcheck.dataflow.domain.provenance import NO_ORIGINS, NO_TAINTS, Absence, Origins, Taints
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.values import NOTHING, Value, join_all, placeholder, recover
from contractcheck.dataflow.engine.machine import Machine, evaluates
from contractcheck.dataflow.engine.memory import Loop
from contractcheck.dataflow.python.conditions import split
from contractcheck.dataflow.python.functions import activation, keep_scope
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.key_searches import note_keys
from contractcheck.dataflow.python.loops import for_each, range_of
from contractcheck.dataflow.python.stores import hashed, with_entry
from contractcheck.dataflow.python.suspended import deferred, is_kept
from contractcheck.dataflow.python.targets import assign
from contractcheck.program import nodes as n

_CLASSES = {"dict": dict, "list": list, "set": set, "generator": ITERATOR}


@dataclass
class _Collected:
    # What had ruled the comprehension itself out, or let it run.
    ruled_out_by: Taints
    guarded_by: Taints
    keys: list[Value] = field(default_factory=list)
    elements: list[Value] = field(default_factory=list)
    is_exact: bool = True
    at_most: Count = None
    # What decided which elements there are, and the guesses that kept some out.
    control: Origins = NO_ORIGINS
    missed: Taints = NO_TAINTS


@evaluates(n.Comprehension)
def _comprehension(m: Machine, node: n.Comprehension) -> Value:
    first = m.evaluate(node.clauses[0].iterable)
    if node.kind == "generator" and is_kept(m, node.site):
        keep_scope(m)
        return deferred(
            m,
            None,
            "generator",
            node.site,
            [Passed(first, node.site)],
            lambda m, given: _built(m, node, given[0].value),
            True,
        )
    return _built(m, node, first)


def _built(m: Machine, node: n.Comprehension, first: Value) -> Value:
    collected, outer = _Collected(m.state.ruled_out_by, m.state.guarded_by), m.state.control
    with activation(m, node.site, m.scope, node.own_names):
        _run_clause(m, node, 0, first, collected)
    m.state.control = outer
    if collected.missed and not collected.elements:
        missing = placeholder(collected.missed)
        content = Entries(rest_key=missing, rest=missing) if node.kind == "dict" else Items(None, missing)
        return m.allocate(node.site, _CLASSES[node.kind], content)
    recover(collected.missed, m.provenance_of(*collected.elements).outputs if collected.missed else [])
    if node.kind != "dict":
        is_exact = collected.is_exact and node.kind != "set"
        items = (
            Items.of(collected.elements)
            if is_exact
            else Items.any_number_of(join_all(collected.elements), collected.at_most)
        )
        return m.allocate(node.site, _CLASSES[node.kind], items).under(collected.control)
    entries = Entries()
    for key, element in zip(collected.keys, collected.elements, strict=True):
        m.recorder.test(key.provenance.origins)
        entries = with_entry(entries, key, element)
    if not collected.is_exact:
        entries = replace(entries, optional=frozenset(entries.fields))
    return m.allocate(node.site, dict, entries).under(collected.control)


def _run_clause(m: Machine, node: n.Comprehension, depth: int, iterable: Value, collected: _Collected) -> None:
    clause = node.clauses[depth]
    items = iterate(m, iterable, clause.iterable.site)
    control = range_of(m, iterable, items)
    collected.control |= control
    collected.at_most = None if depth else items.bound

    def iteration(element: Value) -> None:
        outer = m.state.control = m.state.control | control
        assign(m, clause.target, element, clause.iterable.site, "each element becomes")
        note_keys(m, clause.target)
        skipped = [_filter(m, test, collected) for test in clause.filters if m.state.alive]
        if m.state.alive and depth + 1 < len(node.clauses):
            _run_clause(m, node, depth + 1, m.evaluate(node.clauses[depth + 1].iterable), collected)
        elif m.state.alive:
            _collect(m, node, collected)
        m.state = merge(m.state, skipped)
        m.state.control = outer

    m.loops.append(Loop(clause.site))
    ran_for_each = for_each(m, items, clause.site, iteration)
    m.loops.pop()
    collected.is_exact &= ran_for_each


def _collect(m: Machine, node: n.Comprehension, collected: _Collected) -> None:
    missed = m.state.ruled_out_by - collected.ruled_out_by
    key, element = m.opened(m.evaluate(node.key), objects=True) if node.key else NOTHING, m.evaluate(node.element)
    if node.key:
        key = hashed(m, key, node.key.site)
    elif node.kind == "set":
        element = hashed(m, element, node.element.site)
    collected.missed |= missed
    if not missed:
        collected.keys.append(key)
        collected.elements.append(element)
        collected.control |= {taint for taint in m.state.guarded_by - collected.guarded_by if not taint.tests_kind}


def _filter(m: Machine, node: n.Expression, collected: _Collected) -> State:
    """Go on in the state that passes the filter, and return the one that does not."""
    outer = m.state.control
    _, _, m.state, skipped = split(m, node)
    collected.control |= {origin for origin in m.state.control - outer if not isinstance(origin, Absence)}
    collected.is_exact &= not all(
        each.alive and each.ruled_out_by <= collected.ruled_out_by for each in (m.state, skipped)
    )
    return skipped
