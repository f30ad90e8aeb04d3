"""Which tools a task asks for, as far as its wording shows.

This is deliberately shallow: only a plain command whose verb is a tool's own counts as a request, while any related
word anywhere counts as support. So it errs towards silence on both sides.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from contractcheck.english.clauses import Clause
from contractcheck.english.labels import number_after
from contractcheck.english.tasks import TaskText
from contractcheck.english.verbs import FILLERS, GENERAL, LIGHT_WRITES, STRONG_WRITES, related
from contractcheck.english.words import stems_of, words_of
from contractcheck.grounding.verbs import VerbIndex, index_of, objects_of, verbs_of
from contractcheck.lazy import lazy
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Parameter, Tool

# A command names its object within so many words.
_OBJECT_REACH = 8


@dataclass(frozen=True)
class Command:
    """A command, and the tools that are named for it."""

    clause: str
    verb: str
    tools: tuple[Tool, ...]


class Wording(TaskText):
    def __init__(self, task: str, index: VerbIndex) -> None:
        super().__init__(task)
        self._index = index

    def _commands(self, verbs: Iterable[str]) -> list[Clause]:
        wanted = self.stems.intersection(verbs) - self.forbidden
        return [clause for clause in self.clauses if clause.is_command and clause.verb in wanted] if wanted else []

    @lazy
    def requests(self) -> list[Command]:
        """The commands that a tool which writes is named for, or that repeat its description."""
        writers = self._index.writers
        options = [
            (each, [t for t in writers[each.verb] if self._is_about(t, each)]) for each in self._commands(writers)
        ]
        named = {clause.text: _request(clause, tools) for clause, tools in options if tools}
        described = {
            clause.text: Command(clause.text, clause.verb, tuple(tools))
            for clause in (self.clauses if self._index.has_described_writes else ())
            if clause.is_command and (tools := self._index.described_as(f"{clause.verb} {clause.rest}"))
        }
        return list((named | described).values())

    @lazy
    def steps(self) -> list[Command]:
        """The commands whose verb is particular enough to start the name of a tool that does not write."""
        options = [
            (each, [tool for tool in self._index.steps[each.verb] if _takes_object_of(tool, each)])
            for each in self._commands(self._index.steps)
        ]
        return [_request(clause, tools) for clause, tools in options if tools]

    @lazy
    def quantities(self) -> list[tuple[Tool, Parameter, str]]:
        """The numbers that it states under the name of a parameter of a tool that does not write."""
        return [
            (tool, parameter, number)
            for tool, parameter in self._index.quantities_among(self.stems)
            if len(words_of(parameter.name)) > 1 or self.says(stems_of(tool.name) - GENERAL)
            if (number := number_after(words_of(parameter.name), self._task))
        ]

    def stems_outside(self, command: Command) -> frozenset[str]:
        return frozenset().union(*(stems_of(each.text) for each in self.clauses if each.text != command.clause))

    @lazy
    def plain_change(self) -> str | None:
        """A command that can only mean a change, in a task that asks for no data and a registry that can make it."""
        commands = self._commands(STRONG_WRITES & related(frozenset(self._index.writers)))
        return commands[0].text if commands and not self.wants_answer else None

    def _is_about(self, tool: Tool, clause: Clause) -> bool:
        objects = objects_of(tool)
        if clause.is_idiom:
            return False
        if clause.verb in LIGHT_WRITES:
            is_object = objects <= stems_of(" ".join(clause.rest.split()[:_OBJECT_REACH]))
            return bool(objects) and (is_object or clause.has_target_of(tool.name))
        is_only_one = len(self._index.writers[clause.verb]) == 1
        return is_only_one or not objects or clause.verb not in stems_of(tool.name) or bool(objects & self.stems)

    def supports(self, tool: Tool) -> bool:
        """Whether any word of the task points at what the tool does."""
        verbs = verbs_of(tool)
        if any(tool in request.tools for request in self.requests):
            return True
        return not verbs or (bool(related(verbs) & (self.stems - self.forbidden)) and not verbs & self.forbidden)

    @lazy
    def is_fully_understood(self) -> bool:
        """Whether each clause is a condition, asks for data or is a request, so that none can hide another wish."""
        asked = {request.clause for request in self.requests}
        return all(
            clause.text in asked or clause.asks_for_data or clause.is_detail or clause.verb == "if"
            for clause in self.clauses
        )


_wording = lru_cache(maxsize=64)(Wording)


def wording_of(task: str, registry: Registry) -> Wording:
    return _wording(task, index_of(registry))


def _takes_object_of(tool: Tool, clause: Clause) -> bool:
    """A shared verb is not enough: "record these expenses" is no request for `record_payment`."""
    objects = stems_of(tool.name) - {clause.verb} - FILLERS
    return not clause.is_idiom and (not objects or clause.names_no_object or bool(objects & stems_of(clause.rest)))


def _request(clause: Clause, tools: list[Tool]) -> Command:
    """Of several tools with the verb, those whose names the rest of the clause matches best."""
    shared = {tool: len(stems_of(tool.name) & stems_of(clause.rest)) for tool in tools}
    return Command(clause.text, clause.verb, tuple(tool for tool in tools if shared[tool] == max(shared.values())))
