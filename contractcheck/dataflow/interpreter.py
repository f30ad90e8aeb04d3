"""Runs the interpreter over a program, or over the steps of a session."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from contractcheck.dataflow.analysis import Analysis
from contractcheck.dataflow.domain.merging import merge
from contractcheck.dataflow.domain.state import Cell, State
from contractcheck.dataflow.domain.suspension import Journal
from contractcheck.dataflow.engine.machine import BudgetSpent, Machine
from contractcheck.dataflow.engine.memory import ModuleFinder as ModuleFinder
from contractcheck.dataflow.engine.memory import World
from contractcheck.dataflow.engine.runs import latest_facts
from contractcheck.dataflow.facts import Emission, Gap, ToolCall, UnreadVariable
from contractcheck.dataflow.python.answers import answers_of
from contractcheck.dataflow.python.escapes import call_blindly
from contractcheck.dataflow.python.leftovers import analyse_uncalled, finish_work, suspect_strangers
from contractcheck.dataflow.python.statements import interrupted
from contractcheck.dataflow.reaching import Reaching, Watcher
from contractcheck.discovery import modules_in
from contractcheck.hosts.host import Host
from contractcheck.program import nodes as n
from contractcheck.program.parsing import Refusal
from contractcheck.registry.registry import Registry

MOST_CELLS_COPIED = 64


class Interpretation(NamedTuple):
    """A step's analysis, with what the step would leave behind."""

    analysis: Analysis
    world: World
    start: State
    end: State
    journal: Journal


class Interpreter:
    """Analyses steps that share one namespace. `run` changes nothing; `commit` makes a step part of the past."""

    def __init__(
        self, registry: Registry, host: Host, is_session: bool = False, find_module: ModuleFinder | None = None
    ) -> None:
        _load_semantics()
        self._world = World(registry, host, is_session, find_module)

    def commit(self, step: Interpretation, has_raised: bool) -> None:
        """`step` must have been run since the last commit."""
        analysis, self._world, start, end, journal = step
        if not self._world.host.keeps_state:
            self._world.called = (end.maybe_called, end.surely_called)
            self.restart()
            return
        if has_raised or not end.alive:
            end = interrupted(start, journal, analysis.calls)
        self._world.cells.update(end.cells)
        self._world.called = (end.maybe_called, end.surely_called)

    def restart(self) -> None:
        """Forgets all but which calls were made."""
        kept = self._world
        self._world = World(kept.registry, kept.host, kept.is_session, invocations=kept.invocations, called=kept.called)

    def __copy__(self) -> "Interpreter":
        other = object.__new__(Interpreter)
        vars(other).update(vars(self), _world=replace(self._world, cells=dict(self._world.cells)))
        return other

    def watch(self, program: n.Module) -> tuple[Reaching, Reaching]:
        """What is seen to reach each expression; and what may, if callers that are not seen count too."""
        m = Watcher(self._world.for_a_step(), program)
        start, journal = m.state.copy(), Journal()
        m.journals.append(journal)
        seen = Reaching()
        try:
            _run_top_level(m)
            analyse_uncalled(m, start, journal)
            seen = m.so_far()
            if m.may_miss_callers:
                anytime = interrupted(start, journal, [])
                for closure in list(m.notes.defined.values()):
                    m.state = anytime.copy()
                    call_blindly(m, closure, "code that is not seen may call it")
        except (BudgetSpent, RecursionError):
            return seen, Reaching()
        return seen, m.so_far()

    def run(self, program: n.Module | Refusal) -> Interpretation:
        world = self._world.for_a_step()
        if isinstance(program, Refusal):
            if program.kind == "limit":
                world.hidden_names = "a step that was too large to analyse may define it"
            unchanged = State(world.cells, world.called)
            return Interpretation(Analysis(program.site.source, program), world, unchanged, unchanged, [])
        m = Machine(world, program)
        start, journal = m.state.copy(), Journal()
        m.journals.append(journal)
        try:
            end = _run_top_level(m)
            end = finish_work(m, end, start, journal)
            answers = answers_of(m, end)
            analyse_uncalled(m, start, journal)
            suspect_strangers(m)
            m.recorder.facts += _unread_variables(m)
        except (BudgetSpent, RecursionError) as error:
            reason = str(error) if isinstance(error, BudgetSpent) else "the program nests too deeply to follow"
            m.recorder.facts.append(Gap(m.anchor or program.body[0].site, f"{reason}, so the rest is not checked"))
            m.recorder.abandon_coroutines()
            world.hidden_names = "a step that was not analysed to its end may define it"
            end, answers = start.ended(), []
        if m.notes.places:
            m.recorder.facts = list(latest_facts(m.recorder.facts))
        is_finished = not world.is_session or _is_final(answers)
        facts = tuple(m.recorder.settled(answers, may_have_taints=bool(world.cells), may_go_on=not is_finished))
        analysis = Analysis(
            program.source,
            program,
            facts,
            [fact for fact in facts if isinstance(fact, ToolCall)],
            tuple(m.recorder.emissions.values()),
            tuple(answers),
            m.recorder.consumed,
            m.recorder.anchors,
            m.notes.uses_results,
            is_finished,
            frozenset(m.notes.discarded),
            m.recorder.tested,
            m.notes.has_cut_recursion,
            world.is_session,
            frozenset(m.recorder.emissions[key] for key in end.printed if key in m.recorder.emissions),
            cut_short=frozenset(m.notes.cut_short),
            picked_apart=frozenset(m.notes.picked_apart),
            has_leaked_variables=world.has_leaked_variables,
        )
        return Interpretation(analysis, world, start, end, journal)


def _run_top_level(m: Machine) -> State:
    """Each branch and loop copies the state's cells, so a long program's are set aside, as an earlier step's are."""
    of_session, set_aside = m.state.earlier, dict[Cell[Any], Any]()
    for statement in m.program.body:
        m.execute((statement,))
        state = m.state
        if len(state.cells) > MOST_CELLS_COPIED and not m.exits:
            state.earlier = state.earlier if set_aside else dict(of_session)
            state.earlier.update(state.cells)
            set_aside.update(state.cells)
            state.cells = {}
    end = merge(m.state, m.exits)
    end.earlier, end.cells = of_session, set_aside | end.cells
    return end


def _is_final(answers: Iterable[Emission]) -> bool:
    return any(answer.channel == "final_answer" for answer in answers)


def _unread_variables(m: Machine) -> Iterator[UnreadVariable]:
    for node, value in m.notes.assigned.items():
        target = node.targets[0]
        if (
            isinstance(target, n.Name)
            and target.name not in m.notes.names_read
            and node.site.source is m.program.source
        ):
            # A line that was not walked may still read it.
            mentions = [
                part for part in n.walk(m.program.body) if isinstance(part, n.Name) and part.name == target.name
            ]
            if len(mentions) == len(node.targets) == 1:
                yield UnreadVariable(
                    target.site, target.name, m.freeze(value, node.value.site), frozenset(n.names_in(node.value))
                )


@cache
def _load_semantics() -> None:
    """Each module of this package registers the nodes and the library functions that it gives a meaning to."""
    for _ in (*modules_in(f"{__package__}.python"), *modules_in(f"{__package__}.library")):
        pass
