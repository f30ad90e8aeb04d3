"""What is left to analyse at the program's end: work that has not ended or begun, and functions that nothing calls."""

from contractcheck.dataflow.domain.callables import Closure
from contractcheck.dataflow.domain.heap import Box
from contractcheck.dataflow.domain.state import State
from contractcheck.dataflow.domain.suspension import Journal
from contractcheck.dataflow.domain.values import Value, constant, join_all
from contractcheck.dataflow.engine import runs
from contractcheck.dataflow.engine.machine import Machine
from contractcheck.dataflow.engine.recorder import Recorder
from contractcheck.dataflow.facts import FieldRead, ToolCall, UnboundName
from contractcheck.dataflow.python.escapes import call_blindly
from contractcheck.dataflow.python.members import members_of
from contractcheck.dataflow.python.names import no_such_tool
from contractcheck.dataflow.python.special import dispatch
from contractcheck.dataflow.python.statements import interrupted
from contractcheck.dataflow.python.suspended import do_the_rest
from contractcheck.dataflow.python.tool_names import setting
from contractcheck.program import nodes as n

# The special methods that the library calls on whatever it is given.
_UNARY = frozenset({"__str__", "__repr__", "__hash__", "__bool__", "__len__", "__del__"})
_COMPARING = frozenset({"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"})


def finish_work(m: Machine, end: State, start: State, journal: Journal) -> State:
    """Returns the state at the end, with what work that is still going on may yet do."""
    if not m.notes.places:
        return end
    m.state = end
    runs.conclude(m)
    end = m.state
    # In a session, the next step may still run it.
    if not m.world.is_session or any(not work.is_generator for work in m.notes.unstarted):
        do_the_rest(m, lambda: interrupted(start, journal, []))
    return end


def analyse_uncalled(m: Machine, start: State, journal: Journal) -> None:
    """A function that nothing calls may still be what the host runs."""
    m.is_dormant = True
    unseen = _called_unseen(m, start, journal) if m.world.has_classes else set()
    m.notes.entered -= unseen
    while uncalled := [closure for function, closure in m.notes.defined.items() if function not in m.notes.entered]:
        # It may be called at any point, so it may see whatever was ever stored.
        anytime = interrupted(start, journal, [])
        # A method that others use is best seen with what they pass it.
        used = (
            {part.name for part in n.walk(m.program.body) if isinstance(part, n.Attribute)} if m.notes.methods else ()
        )
        for closure in sorted(
            uncalled, key=lambda each: each.function in m.notes.methods and each.function.name in used
        ):
            if (function := closure.function) not in m.notes.entered:
                m.notes.entered.add(function)
                m.state = anytime.copy()
                if function in m.notes.hidden or function in unseen:
                    reason = f"no call of `{function.name}` is seen, yet Python or a library may make one"
                    call_blindly(m, closure, reason)
                elif function.site.source.path is None:  # What is left of an imported file has its own check.
                    call_blindly(m, closure, f"nothing in the program calls `{function.name}`", is_run=False)


def suspect_strangers(m: Machine) -> None:
    """What is asked for real tools, and also for a name that no tool has, is probably asked for an invented one."""
    routes = [fact.route for fact in m.recorder.facts if isinstance(fact, ToolCall)] if m.notes.strangers else []
    holders = {route.assumption or setting("dispatcher", route.dispatcher or "") for route in routes}
    reported = {fact.site for fact in m.recorder.facts if isinstance(fact, UnboundName) and fact.is_tool}
    for site, name, holder in m.notes.strangers:
        if holder in holders and site not in reported and site.source is m.program.source:
            m.recorder.facts += no_such_tool(m, name, site, holder)


def _called_unseen(m: Machine, start: State, journal: Journal) -> set[n.Function]:
    """The special methods that may run where they are not followed, unless nothing in them can go wrong."""
    anytime, found = interrupted(start, journal, []), set()
    m.state = anytime
    for definition in m.world.lost:
        methods = join_all(held for name, held in members_of(m, definition).items() if name.startswith("__"))
        found |= {each.function for each in methods.shapes if isinstance(each, Closure)} - m.notes.entered
    for box in list(m.notes.touched):
        assert box.definition is not None
        for name, member in members_of(m, box.definition).items():
            method = member.shapes[0]
            is_implicit = name in _UNARY or name in _COMPARING or name == "__format__"
            if is_implicit and isinstance(method, Closure) and (box, name) not in m.notes.served:
                m.state = anytime.copy()
                if not _is_harmless(m, box, name, method.function):
                    found.add(method.function)
    return found


def _is_harmless(m: Machine, box: Box, name: str, function: n.Function) -> bool:
    """Try the method on its object, with a record that is thrown away."""
    recorder, m.recorder, own = m.recorder, Recorder(), Value((box,))
    try:
        operands = [] if name in _UNARY else [own] if name in _COMPARING else [constant("")]
        dispatch(m, own, [name], function.site, operands)
        facts = runs.latest_facts(m.recorder.settled([], may_have_taints=False, may_go_on=False))
        return all(isinstance(fact, FieldRead) and fact.is_declared for fact in facts)
    finally:
        m.recorder = recorder
