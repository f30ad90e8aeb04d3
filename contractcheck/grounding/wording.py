"""What a task asks for, as far as its wording shows.

This is deliberately shallow: only a plain command whose verb is a tool's own counts as a request, while any related
word anywhere counts as support. So it errs towards silence on both sides.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from contractcheck.english.words import stem, stems_of, words_of
from contractcheck.grounding.clauses import Clause, normalised, sentences_of
from contractcheck.grounding.text import places_of
from contractcheck.grounding.verbs import VerbIndex, gist_of, index_of, objects_of, related, verbs_of
from contractcheck.lazy import lazy
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool

Labels = tuple[tuple[str, ...], ...]

_FORBIDDEN = re.compile(
    r"\b(?:don't|do not|never|without)\s+(?:actually\s+)?(\w+)(?:\s+(?:anything|it|them))?(?:\s+yet)?\s*(?:[.,;!]|$)"
)
_REPETITION = re.compile(
    r"\b(?:twice|thrice|times|again|two|three|four|five|both|another|separate|compound\w*|[2-9] \w+s)\b"
)
# A label is in the value's own sentence, and a word with a digit is itself a value.
_LABEL = re.compile(r"\b((?:\w+ ){0,2}[^\W\d]+)[^\w?!.]{1,3}$")
_START, _END = re.compile(r"(?<![\w.-])"), re.compile(r"(?![\w-]|\.\d)")
_IDIOM = re.compile(r"(?:me|us|up|sure|together)\b")
# These name a tool only together with its object.
_NEED_AN_OBJECT = stems_of(
    "create add make set update edit change modify put apply start write place move mark post clear save turn"
)
_ONLY_CHANGES = stems_of("delete trash erase cancel archive rename reschedule email forward refund pay assign restart")


@dataclass(frozen=True)
class Command:
    """A command, and the tools that are named for it."""

    clause: str
    verb: str
    tools: tuple[Tool, ...]


class Wording:
    def __init__(self, task: str, index: VerbIndex) -> None:
        self._task, self._index = task, index
        self._lower = normalised(task)
        self.stems = frozenset(map(stem, words_of(self._lower)))

    def says(self, words: str) -> bool:
        return not self.stems.isdisjoint(stems_of(words))

    def spells(self, name: str) -> bool:
        """Whether a command is a tool's whole name and no more, as "List the open orders" is."""
        return gist_of(" ".join(words_of(name))) in self._gists

    @lazy
    def _gists(self) -> set[tuple[str, ...]]:
        return {gist_of(f"{clause.verb} {clause.rest}") for clause in self._clauses if clause.is_command}

    def labels_of(self, value: object) -> Labels:
        """For each place where the task gives this value, the few words before it."""
        text = str(value)
        return _labels(self._task, text) if 0 < len(text) <= 80 and text in self._task else ()

    @lazy
    def _sentences(self) -> list[list[Clause]]:
        return sentences_of(self._task)

    @lazy
    def _clauses(self) -> list[Clause]:
        return [clause for sentence in self._sentences for clause in sentence]

    def _commands(self, verbs: Iterable[str]) -> list[Clause]:
        wanted = self.stems.intersection(verbs) - self.forbidden
        return [clause for clause in self._clauses if clause.is_command and clause.verb in wanted] if wanted else []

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
            for clause in self._clauses
            if clause.is_command and (tools := self._index.described_as(f"{clause.verb} {clause.rest}"))
        }
        return list((named | described).values())

    @lazy
    def steps(self) -> list[Command]:
        """The commands whose verb is particular enough to start the name of a tool that does not write."""
        return [_request(clause, self._index.steps[clause.verb]) for clause in self._commands(self._index.steps)]

    @lazy
    def plain_change(self) -> str | None:
        """A command that can only mean a change, in a task that asks for no data and a registry that can make it."""
        commands = self._commands(_ONLY_CHANGES & related(frozenset(self._index.writers)))
        return commands[0].text if commands and not self.wants_answer else None

    def _is_about(self, tool: Tool, clause: Clause) -> bool:
        objects = objects_of(tool)
        if _IDIOM.match(clause.rest):
            return False
        if clause.verb in _NEED_AN_OBJECT:
            is_object = objects <= stems_of(" ".join(clause.rest.split()[:8]))
            return bool(objects) and (is_object or _is_target(tool, clause))
        is_only_one = len(self._index.writers[clause.verb]) == 1
        return is_only_one or not objects or clause.verb not in stems_of(tool.name) or bool(objects & self.stems)

    def supports(self, tool: Tool) -> bool:
        """Whether any word of the task points at what the tool does."""
        verbs = verbs_of(tool)
        if any(tool in request.tools for request in self.requests):
            return True
        return not verbs or (bool(related(verbs) & (self.stems - self.forbidden)) and not verbs & self.forbidden)

    @lazy
    def forbidden(self) -> frozenset[str]:
        """Verbs that the task rules out altogether, and uses nowhere else."""
        ruled_out = [stem(word) for word in _FORBIDDEN.findall(self._lower)]
        used = [stem(word) for word in words_of(self._lower)] if ruled_out else []
        return frozenset(verb for verb in ruled_out if used.count(verb) == ruled_out.count(verb))

    @lazy
    def asks_for_repetition(self) -> bool:
        return _REPETITION.search(self._lower) is not None

    @lazy
    def wants_answer(self) -> bool:
        return any(clause.asks_for_data for clause in self._clauses)

    @lazy
    def only_asks(self) -> bool:
        """Whether every sentence asks for data, and no clause of one tells the program to do anything else."""
        if not all(sentence[0].asks_for_data for sentence in self._sentences):
            return False
        return all(clause.asks_for_data or not clause.is_imperative for clause in self._clauses)

    @lazy
    def is_fully_understood(self) -> bool:
        """Whether each clause is a condition, asks for data or is a request, so that none can hide another wish."""
        asked = {request.clause for request in self.requests}
        return all(
            clause.text in asked or clause.asks_for_data or clause.is_detail or clause.verb == "if"
            for clause in self._clauses
        )

    @lazy
    def last_question(self) -> str | None:
        """The task's last sentence from its last clause that asks for data; None if it asks several questions."""
        sentences = [each for each in self._sentences if not each[0].text.lower().startswith(("example", "e.g"))]
        asking = [at for at, clause in enumerate(sentences[-1] if sentences else ()) if clause.asks_for_data]
        if not asking or self._task.count("?") > 1:
            return None
        return re.sub(r"^(?:and|then) ", "", ", ".join(clause.text for clause in sentences[-1][asking[-1] :]))


_wording = lru_cache(maxsize=64)(Wording)


def wording_of(task: str, registry: Registry) -> Wording:
    return _wording(task, index_of(registry))


@lru_cache(maxsize=1024)
def _labels(task: str, text: str) -> Labels:
    places = (at for at in places_of(task, text) if _START.match(task, at) and _END.match(task, at + len(text)))
    before = (_LABEL.search(task[max(0, at - 60) : at]) for at in places)
    return tuple(tuple(found[1].lower().split()) if found else ("",) for found in before)


def _request(clause: Clause, tools: list[Tool]) -> Command:
    """Of several tools with the verb, those whose names the rest of the clause matches best."""
    shared = {tool: len(stems_of(tool.name) & stems_of(clause.rest)) for tool in tools}
    return Command(clause.text, clause.verb, tuple(tool for tool in tools if shared[tool] == max(shared.values())))


def _is_target(tool: Tool, clause: Clause) -> bool:
    """`add_to_cart`, and a clause that goes on "... to my cart"."""
    match words_of(tool.name):
        case (_, "to" | "from" as preposition, target):
            return re.search(rf"\b{preposition} (?:\w+ )?{target}\b", clause.rest) is not None
    return False
