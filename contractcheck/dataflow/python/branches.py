"""`if` statements and conditional expressions, and whether a test with a foregone outcome decides the work."""

from contractcheck.dataflow.domain.provenance import Origins, Output, ProgramLiteral, Step, taints_among
from contractcheck.dataflow.domain.values import NOTHING, Value
from contractcheck.dataflow.engine.machine import Machine, evaluates, executes
from contractcheck.dataflow.facts import ConstantTest, FieldRead
from contractcheck.dataflow.python import syntax
from contractcheck.dataflow.python.conditions import Split, split, tested_provenance
from contractcheck.dataflow.python.names import peek, variable_named
from contractcheck.dataflow.python.subscripts import declared_records, is_sound_result
from contractcheck.program import nodes as n
from contractcheck.shapes.shape import AFTER_FAILURE, Const


def deciders(m: Machine, value: Value) -> Origins:
    """What the outcome of a test depends on. Literals are of no interest there, and a guard on a size is harmless."""
    influences = tested_provenance(m, value).influences
    m.ledger.consumed |= influences
    m.ledger.tested |= influences
    return frozenset(o for o in influences if not isinstance(o, ProgramLiteral) and not m.ledger.is_only_a_size(o))


@executes(n.If)
def _if(m: Machine, node: n.If) -> None:
    outer = m.state.control
    test = split(m, node.test)
    control = weigh(m, node.test, test, node.then, node.otherwise)
    ends = []
    for state, block in ((test.when_true, node.then), (test.when_false, node.otherwise)):
        m.state, state.control = state, outer | control
        m.execute(block)
        ends.append(m.state)
    m.state, other = ends
    both_go_on = m.state.alive and other.alive
    m.state.absorb(other)
    # After an early exit, what follows still depends on the test.
    if both_go_on:
        m.state.control = outer | (m.state.control - control)


def weigh(m: Machine, node: n.Expression, test: Split, then: n.Block, otherwise: n.Block) -> Origins:
    """Blame or excuse the foregone outcomes in a test. Returns what the two sides depend on."""
    control = deciders(m, test.value)
    foregone = taints_among(control)
    if not foregone:
        return control
    sides = [(then, otherwise), (otherwise, then)]
    possible = sides if test.outcome is None else [sides[test.outcome]]
    if syntax.probes_for_failure(node) or any(syntax.gives_up(skipped) for skipped, _ in possible):
        m.ledger.excuse(foregone, "it probes for failure")
    elif any(_has_alternative(m, node, foregone, skipped, taken) for skipped, taken in possible):
        m.ledger.excuse(foregone, "the other branch works with what is declared")
        _forgive_tested_names(m, node, test, foregone)
    elif syntax.only_reports(then + otherwise):
        return control
    else:
        m.ledger.blame(foregone, Step(node.site, "decides the work here"))
        for state in (test.when_true, test.when_false):
            state.off_schema = state.off_schema and AFTER_FAILURE
    return control - foregone


def _has_alternative(m: Machine, test: n.Expression, foregone: Origins, skipped: n.Block, taken: n.Block) -> bool:
    """Whether the skipped side would only have fetched, in another way, something that the program gets anyway."""
    facts = [fact for origin in taints_among(foregone) if (fact := m.ledger.foregone.get(origin.site))]
    keys = {fact.key for fact in facts if isinstance(fact, FieldRead)}
    tested = {name for name in n.names_in(test) if _holds_result(m, name)}
    key_names = {name for name in n.names_in(test) if keys and _holds_key(m, name)}
    carriers = {name for name in tested if (held := peek(m, name)) and foregone & held.provenance.origins}
    tests_kind = any(isinstance(fact, ConstantTest) and fact.other is None and not fact.outcome for fact in facts)
    if tests_kind and not tested & syntax.names_used_as_data(skipped):
        return True

    def rereads(*roots: object) -> bool:
        used = n.names_in(*roots)
        by_key = keys.intersection(syntax.constants_in(*roots)) or used & key_names
        return bool(by_key or used & (tested if tests_kind else carriers))

    def draws_on_results(value: n.Expression) -> bool:
        return any(_holds_result(m, name) or m.registry.get(name) for name in n.names_in(value) - carriers)

    if any(name in carriers and draws_on_results(value) for name, value in syntax.assignments_in(taken)):
        return True
    if not rereads(skipped):
        return False
    taken_names = n.names_in(taken) if syntax.only_reports(skipped) else syntax.names_used_as_data(taken)
    if any(_holds_result(m, name) for name in taken_names - carriers):
        return True
    if any(
        rereads(value)
        and not any(map(m.registry.get, n.names_in(value)))
        and (held := peek(m, name))
        and (is_sound_result(held) or declared_records(m, held))
        for name, value in syntax.assignments_in(skipped)
    ):
        return True
    function = m.frames[-1].function
    if function is None or not skipped or not isinstance(skipped[-1], n.Return):
        return False
    others = [part.value for part in n.walk(function.body) if isinstance(part, n.Return) and part is not skipped[-1]]
    return any(value and draws_on_results(value) for value in others)


def _holds_key(m: Machine, name: str) -> bool:
    held = peek(m, name)
    return held is not None and any(isinstance(shape, Const) and shape.python_type is str for shape in held.shapes)


def _holds_result(m: Machine, name: str) -> bool:
    held = peek(m, name)
    return held is not None and (held.provenance.has(Output) or bool(declared_records(m, held)))


def _forgive_tested_names(m: Machine, node: n.Expression, test: Split, foregone: Origins) -> None:
    """On the side that is never taken, a variable no longer holds the default that stood in for the field."""
    for state in (test.when_true, test.when_false):
        m.state = state
        for name in n.names_in(node) if state.off_schema else ():
            if (held := peek(m, name)) and foregone & held.provenance.origins:
                m.state.cells[variable_named(m, name)] = m.failure(held.provenance.without(foregone))


@evaluates(n.Conditional)
def _conditional(m: Machine, node: n.Conditional) -> Value:
    test = split(m, node.test)
    control = deciders(m, test.value)
    foregone = taints_among(control)
    outer, ends, values = m.state.control, [], []
    for state, side in ((test.when_true, node.then), (test.when_false, node.otherwise)):
        m.state, state.control = state, outer | (control - foregone)
        value = m.evaluate(side) if state.alive else NOTHING
        values.append(value if m.state.alive else NOTHING)
        ends.append(m.state)
    m.state = ends[0]
    m.state.absorb(ends[1])
    m.state.control = outer
    if foregone and test.outcome is not None:
        taken = values[not test.outcome]
        if syntax.probes_for_failure(node.test) or _is_alternative(m, node, test.outcome, taken, foregone):
            m.ledger.excuse(foregone, "the other branch works with what is declared")
            return taken.under(control - foregone)
        return taken.with_provenance(taken.provenance._replace(origins=taken.provenance.origins | foregone)).under(
            control
        )
    return values[0].join(values[1]).under(control)


def _is_alternative(m: Machine, node: n.Conditional, outcome: bool, taken: Value, foregone: Origins) -> bool:
    """Whether the skipped side only has another way to the same, as in `r["a"] if "a" in r else r["b"]`."""
    skipped = node.otherwise if outcome else node.then
    facts = [m.ledger.foregone.get(origin.site) for origin in taints_among(foregone)]
    if isinstance(skipped, n.Constant):  # It picks the key to read.
        return any(isinstance(fact, FieldRead) and fact.key == skipped.value for fact in facts)
    tests_kind = any(isinstance(fact, ConstantTest) and fact.other is None for fact in facts)
    is_wrapped = isinstance(node.then if outcome else node.otherwise, n.Display) and m.provenance_of(taken).has(Output)
    return (is_sound_result(taken) or is_wrapped) and (tests_kind or bool(n.names_in(node.test) & n.names_in(skipped)))
