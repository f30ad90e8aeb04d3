"""Comprehensions and generator expressions. A generator's work is analysed where it is written."""

from dataclasses import dataclass, field, replace

from contractcheck.dataflow.domain.control import Count
from contractcheck.dataflow.domain.heap import ITERATOR, Entries, Items
from contractcheck.dataflow.domain.provenance import NO_ORIGINS, Origins, taints_among
from contractcheck.dataflow.domain.state import State, merge
from contractcheck.dataflow.domain.values import NOTHING, Value, join_all
from contractcheck.dataflow.engine.machine import Loop, Machine, evaluates
from contractcheck.dataflow.python import syntax
from contractcheck.dataflow.python.branches import deciders
from contractcheck.dataflow.python.conditions import split
from contractcheck.dataflow.python.functions import activation
from contractcheck.dataflow.python.iteration import iterate
from contractcheck.dataflow.python.loops import for_each
from contractcheck.dataflow.python.stores import with_entry
from contractcheck.dataflow.python.targets import assign
from contractcheck.program import nodes as n

_CLASSES = {"list": list, "set": set, "generator": ITERATOR}


@dataclass
class _Collected:
    keys: list[Value] = field(default_factory=list)
    elements: list[Value] = field(default_factory=list)
    is_exact: bool = True
    at_most: Count = None
    # What decided which elements there are.
    control: Origins = NO_ORIGINS


@evaluates(n.Comprehension)
def _comprehension(m: Machine, node: n.Comprehension) -> Value:
    first = m.evaluate(node.clauses[0].iterable)
    collected, outer = _Collected(), m.state.control
    with activation(m, node.site, m.scope, node.own_names):
        _run_clause(m, node, 0, first, collected)
    m.state.control = outer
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
        m.ledger.tested |= key.provenance.origins
        entries = with_entry(entries, key, element)
    if not collected.is_exact:
        entries = replace(entries, optional=frozenset(entries.fields))
    return m.allocate(node.site, dict, entries).under(collected.control)


def _run_clause(m: Machine, node: n.Comprehension, depth: int, iterable: Value, collected: _Collected) -> None:
    clause = node.clauses[depth]
    items = iterate(m, iterable, clause.iterable.site)
    control = deciders(m, m.opened(iterable))
    collected.control |= control
    collected.at_most = None if depth else items.bound

    def iteration(element: Value) -> None:
        m.state.control |= control - taints_among(control)
        assign(m, clause.target, element, clause.iterable.site, "each element becomes")
        skipped = [_filter(m, test, collected) for test in clause.filters if m.state.alive]
        if m.state.alive and depth + 1 < len(node.clauses):
            _run_clause(m, node, depth + 1, m.evaluate(node.clauses[depth + 1].iterable), collected)
        elif m.state.alive:
            collected.keys.append(m.opened(m.evaluate(node.key)) if node.key else NOTHING)
            collected.elements.append(m.evaluate(node.element))
        m.state = merge(m.state, skipped)

    m.loops.append(Loop(clause.site))
    ran_for_each = for_each(m, items, clause.site, iteration)
    m.loops.pop()
    collected.is_exact &= ran_for_each


def _filter(m: Machine, node: n.Expression, collected: _Collected) -> State:
    """Go on in the state that passes the filter, and return the one that does not."""
    test = split(m, node)
    control = deciders(m, test.value)
    if taints_among(control) and syntax.probes_for_failure(node):
        control -= taints_among(control)
    collected.control |= control
    collected.is_exact &= not (test.when_true.alive and test.when_false.alive)
    m.state = test.when_true
    m.state.control |= control - taints_among(control)
    return test.when_false
