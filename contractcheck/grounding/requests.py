"""Reads a task for the actions that it asks for, and matches them with tools that write.

This is deliberately shallow: only a plain imperative whose verb is a tool's own counts as a request, while any
related word anywhere counts as support. So it errs towards silence on both sides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from contractcheck.grounding.numbers import numbers_in
from contractcheck.registry.effects import READ_VERBS, WRITE_VERBS, Effect, described_verb, named_verb
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.words import stem, stems_of, words_of

_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|‘[^’]*’|`[^`]*`|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w)")  # noqa: RUF001
_ASIDE = re.compile(r"\([^()]*\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")
_CLAUSE_END = re.compile(r",\s+|\s+(?=(?:and|then|but)\s)|\s[-—–]+\s")  # noqa: RUF001
_LEAD_IN = re.compile(
    r"(?:(?:and|then|but|please|also|first|next|finally|now|just|afterwards|otherwise|either way|go ahead and"
    r"|(?:can|could|would|will) you|i (?:want|need|would like)(?: you)? to|i'd like(?: you)? to)\s+)*"
)
# What follows these is someone else's message or someone else's job.
_REPORTED = re.compile(
    r"\b(?:saying|says|said|asking|telling|that reads)\b|\b(?:ask|tell|remind)s? (?!me\b)[^,]*?\b(?:to|that)\b|: "
)
_QUESTION = re.compile(r"(?:what|which|who|whose|when|where|why|how|is|are|was|were|do|does|did|has|have|am|should)\b")
_OBJECT_START = re.compile(
    r"(?:the|a|an|my|our|his|her|their|its|it|them|that|this|those|these|all|each|every|any|both|to|on|with|as|me)\b|[^a-z]|$"
)
_FORBIDDEN = re.compile(
    r"\b(?:don't|do not|never|without)\s+(?:actually\s+)?(\w+)(?:\s+(?:anything|it|them))?(?:\s+yet)?\s*(?:[.,;!]|$)"
)
_PHRASES = (
    (re.compile(r"\b(?:log|sign)(?: me| back)? ?(?:in(?:to)?|on)\b"), "login"),
    (re.compile(r"\b(?:log|sign)(?: me)? ?(?:out|off)\b"), "logout"),
)
_RELATED = tuple(
    map(
        stems_of,
        (
            "create add make open new file raise start register submit log schedule book place set write draft put post save insert append record invite",
            "delete remove cancel drop clear trash discard erase purge void revoke archive rid wipe clean scrap kill unfollow unsubscribe",
            "update edit change set modify adjust rename mark move turn switch fix bump raise lower make reschedule put patch replace correct",
            "send message email mail tell notify reply forward post ping text remind say share write answer know comment thank ask contact",
            "buy purchase order place book reserve checkout sell get",
            "pay charge transfer send settle bill move capture",
            "fund deposit add top put",
            "close resolve complete finish done",
            "start activate enable turn switch restart reboot run engage",
            "stop deactivate disable turn switch terminate shut pause",
            "assign give hand reassign",
            "copy duplicate backup back",
            "move rename put archive",
            "fill put add top refill",
            "login authenticate",
        ),
    )
)
_ASKS_FOR_DATA = READ_VERBS | stems_of(
    "print tell give report answer say output name work sum round use sort determine identify assess provide"
)
_ONLY_CHANGES = stems_of("delete trash erase cancel archive rename reschedule email forward refund pay assign restart")
_PARTICULAR = stems_of("translate convert decode")
# Opening or closing a session is a means to the task, and needs no mention in it.
_SESSION = stems_of("login logout authenticate auth connect disconnect session directory navigate select")
_GENERIC = stems_of(
    "create add make set update edit change modify put apply start write place move mark post clear save turn"
)
_FILLERS = stems_of("to from by for of in on with the a all new api tool")
_REPETITION = re.compile(
    r"\b(?:twice|thrice|times|again|two|three|four|five|both|another|separate|compound\w*|[2-9] \w+s)\b"
)
_TRANSFORMERS: WeakKeyDictionary[Registry, dict[str, list[Tool]]] = WeakKeyDictionary()
_WRITERS: WeakKeyDictionary[Registry, dict[str, list[Tool]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Request:
    """A clause that asks for a write, and the tools that are named for it."""

    clause: str
    verb: str
    tools: tuple[Tool, ...]


@lru_cache(maxsize=8192)
def _verbs_of(name: str, description: str) -> frozenset[str]:
    """A name with no known verb may itself be one."""
    words = words_of(name.rpartition(".")[2])
    own = named_verb(name) or (stem(words[0]) if len(words) == 1 else None)
    described = described_verb(description)
    return frozenset(verb for verb in (own, described if described in WRITE_VERBS else None) if verb)


def verbs_of(tool: Tool) -> frozenset[str]:
    return _verbs_of(tool.name, tool.description)


def objects_of(tool: Tool) -> frozenset[str]:
    return stems_of(tool.name) - verbs_of(tool) - _FILLERS


def related(verbs: frozenset[str]) -> frozenset[str]:
    return verbs.union(*(group for group in _RELATED if group & verbs))


def is_generic(tool: Tool) -> bool:
    """Whether the tool can do many things, as `update_ticket` can close one."""
    return not verbs_of(tool) or bool(verbs_of(tool) & stems_of("update edit change modify patch set mark"))


def opens_a_session(tool: Tool) -> bool:
    return bool(_SESSION & stems_of(tool.name)) or (len(tool.name) <= 2 and bool(_SESSION & stems_of(tool.description)))


def _writers(registry: Registry) -> dict[str, list[Tool]]:
    if registry not in _WRITERS:
        index: dict[str, list[Tool]] = {}
        for tool in registry:
            is_own_verb = (
                tool.effect is Effect.UNKNOWN and described_verb(tool.description) is None and _opens_description(tool)
            )
            for verb in verbs_of(tool) if tool.effect is Effect.WRITE or is_own_verb else ():
                index.setdefault(verb, []).append(tool)
        _WRITERS[registry] = index
    return _WRITERS[registry]


def _names_as_target(tool: Tool, rest: str) -> bool:
    """`add_to_cart`, and a clause that ends "... to my cart"."""
    words = words_of(tool.name)
    return (
        len(words) == 3
        and re.search(rf"\b{words[1]} (?:\w+ )?{words[2]}\b", rest) is not None
        and words[1] in ("to", "from")
    )


def is_general(stems: frozenset[str]) -> bool:
    """Whether one of these is a word that any task may use, whichever tool it needs."""
    return bool(stems & (_ASKS_FOR_DATA | WRITE_VERBS | _FILLERS) - _PARTICULAR)


def _transformers(registry: Registry) -> dict[str, list[Tool]]:
    if registry not in _TRANSFORMERS:
        index: dict[str, list[Tool]] = {}
        for tool in registry:
            verb = stem("".join(words_of(tool.name.rpartition(".")[2])[:1]))
            if tool.effect is not Effect.WRITE and tool.parameters and not is_general(frozenset({verb})):
                index.setdefault(verb, []).append(tool)
        _TRANSFORMERS[registry] = index
    return _TRANSFORMERS[registry]


def _opens_description(tool: Tool) -> bool:
    """A tool that is named for an unlisted verb, and acts on something by its id."""
    return any(stems_of(parameter.name) & stems_of("id") for parameter in tool.parameters) and bool(
        re.search(rf"(?:^|[.:]\s+){re.escape(tool.name)}s? (?:a|an|the)\b", tool.description, re.IGNORECASE)
    )


class Wording:
    """One task, as far as its wording shows what it wants."""

    def __init__(self, task: str, registry: Registry) -> None:
        self._registry = registry
        text = task.replace("\u2019", "'")
        self._plain = _QUOTED.sub(lambda quoted: '"..."' + ("." if quoted[0][-2] in ".!?" else ""), text)
        self._lower = self._normalised(text)
        self.stems = frozenset(map(stem, words_of(self._lower)))

    @staticmethod
    def _normalised(text: str) -> str:
        text = text.lower()
        for phrase, word in _PHRASES:
            text = phrase.sub(word, text)
        return text

    def says(self, words: str) -> bool:
        return not self.stems.isdisjoint(stems_of(words))

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for sentence in _SENTENCE_END.split(_ASIDE.sub("", self._plain).strip()) if sentence]

    @cached_property
    def requests(self) -> list[Request]:
        writers = _writers(self._registry)
        found = []
        for sentence, clause, verb, rest in self._imperatives() if writers.keys() & self.stems else ():
            named = [tool for tool in writers.get(verb, ()) if self._is_about(tool, verb, rest, sentence)]
            if named and verb not in self.forbidden:
                best = max(len(objects_of(tool) & stems_of(rest)) for tool in named)
                found.append(
                    Request(clause, verb, tuple(t for t in named if len(objects_of(t) & stems_of(rest)) == best))
                )
        return found

    @cached_property
    def plain_change(self) -> str | None:
        """A clause that can only mean a change, in a task that asks for no data and a registry that can make it."""
        possible = related(frozenset(_writers(self._registry)))
        changes = (clause for _, clause, verb, _ in self._imperatives() if verb in _ONLY_CHANGES and verb in possible)
        return None if self.wants_answer else next(changes, None)

    @cached_property
    def steps(self) -> list[Request]:
        """Clauses whose verb is particular enough to be the first word of the name of a tool that does not write."""
        found = []
        for _, clause, verb, rest in self._imperatives() if self.stems & _transformers(self._registry).keys() else ():
            named = _transformers(self._registry).get(verb, [])
            best = max((len(stems_of(tool.name) & stems_of(rest)) for tool in named), default=0)
            if tools := tuple(tool for tool in named if len(stems_of(tool.name) & stems_of(rest)) == best):
                found.append(Request(clause, verb, tools))
        return found

    @cached_property
    def asks_for_repetition(self) -> bool:
        return _REPETITION.search(self._lower) is not None

    def _imperatives(self) -> Iterator[tuple[str, str, str, str]]:
        """The sentence, the clause, its verb's stem and what follows the verb."""
        for sentence in self.sentences:
            if _QUESTION.match(sentence.lower()) or re.search(
                r"\bor\b.*\bor\b|\beither\b(?! way)|\binstead\b", sentence.lower()
            ):
                continue
            cut = _REPORTED.search(sentence.lower())
            is_negated = False
            for at, clause in enumerate(_CLAUSE_END.split(sentence[: cut.start() + 1] if cut else sentence)):
                lowered = self._normalised(clause)
                is_negated |= re.search(
                    r"n't\b|\b(?:not|never|without|no need)\b", lowered
                ) is not None and not lowered.startswith("if")
                lead_in = _LEAD_IN.match(lowered)
                word, _, rest = lowered[lead_in.end() if lead_in else 0 :].partition(" ")
                word = word.rstrip(".!?;")
                is_bare = word.isalpha() and not re.search(r"[^s]s$|ing$|ed$", word)
                is_named = any(each[:1].isupper() for each in clause.split()[-len(rest.split()) :][:1])
                if (
                    is_bare
                    and not is_negated
                    and (at == 0 or is_named or _OBJECT_START.match(rest) or numbers_in(rest.partition(" ")[0]))
                ):
                    yield sentence, clause.strip().rstrip(".!?;"), stem(word), rest

    def _is_about(self, tool: Tool, verb: str, rest: str, sentence: str) -> bool:
        objects = objects_of(tool)
        if re.match(r"(?:me|us|up|sure|together)\b", rest):
            return False
        if verb in _GENERIC:
            return bool(objects) and (objects <= stems_of(" ".join(rest.split()[:8])) or _names_as_target(tool, rest))
        return (
            not objects
            or verb not in stems_of(tool.name)
            or bool(objects & self.stems)
            or len(_writers(self._registry)[verb]) == 1
        )

    @cached_property
    def forbidden(self) -> frozenset[str]:
        """Verbs that the task rules out altogether, and uses nowhere else."""
        ruled_out = [stem(word) for word in _FORBIDDEN.findall(self._normalised(self._plain))]
        used = [stem(word) for word in words_of(self._lower)]
        return frozenset(verb for verb in ruled_out if used.count(verb) == ruled_out.count(verb))

    @cached_property
    def only_asks(self) -> bool:
        """Whether every clause is a question, or tells the program to look something up or to report it."""
        if any(verb for _, _, verb, _ in self._imperatives() if verb in WRITE_VERBS):
            return False
        return all(self._asks(sentence) for sentence in self.sentences)

    @cached_property
    def wants_answer(self) -> bool:
        return any(self._asks(clause) for sentence in self.sentences for clause in _CLAUSE_END.split(sentence))

    @cached_property
    def is_fully_understood(self) -> bool:
        """Whether each sentence asks for data or for a write that a tool is named for, so that none can hide another."""
        asked = {request.clause for request in self.requests}
        clauses = [
            clause.strip().rstrip(".!?;") for sentence in self.sentences for clause in _CLAUSE_END.split(sentence)
        ]
        return all(clause in asked or self._asks(clause) or clause.lower().startswith("if ") for clause in clauses)

    @cached_property
    def last_question(self) -> str | None:
        """The end of the task, from the last clause that asks for data; None if other sentences ask for data too."""
        sentences = [sentence for sentence in self.sentences if not sentence.lower().startswith(("example", "e.g"))]
        asking = [sentence for sentence in sentences if any(map(self._asks, _CLAUSE_END.split(sentence)))]
        if (
            not asking
            or sum(sentence.endswith("?") for sentence in self.sentences) > 1
            or asking[-1] is not sentences[-1]
        ):
            return None
        starts = [0, *(found.end() for found in _CLAUSE_END.finditer(asking[-1]))]
        asks_at = [start for start in starts if self._asks(asking[-1][start:])]
        question = asking[-1][asks_at[-1] :] if asks_at else None
        return question and re.sub(r"^(?:and|then) ", "", question.rstrip(".?!"))

    def _asks(self, text: str) -> bool:
        lowered = text.lower()
        if _QUESTION.match(lowered):
            return not re.search(r"\b(?:if|then)\b", lowered)
        lead_in = _LEAD_IN.match(lowered)
        first, _, rest = lowered[lead_in.end() if lead_in else 0 :].partition(" ")
        if first in ("tell", "give", "say", "answer", "return", "get", "check", "name", "use"):
            return first in ("say", "answer", "name") or (
                bool(re.match(r"(?:me|us|the|its|their|how|whether|if)\b", rest)) and first != "use"
            )
        return stem(first) in _ASKS_FOR_DATA

    def supports(self, tool: Tool) -> bool:
        """Whether any word of the task points at what the tool does."""
        verbs = verbs_of(tool)
        return not verbs or (bool(related(verbs) & (self.stems - self.forbidden)) and not verbs & self.forbidden)
