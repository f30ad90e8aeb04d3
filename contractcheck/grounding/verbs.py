"""What a tool's name says that it does, and to what."""

from collections import defaultdict
from functools import lru_cache
from weakref import WeakKeyDictionary

from contractcheck.english.nouns import ID, is_placeholder
from contractcheck.english.verbs import EDITING, FILLERS, GENERAL, SESSION, is_used_as_verb, verbs_in
from contractcheck.english.words import content_stems, stem, stems_of, words_of
from contractcheck.registry.effects import Effect
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Parameter, Tool

MOST_LOOK_ALIKES = 50


class VerbIndex:
    """A registry's tools by their verbs: those that write, and those that take a value through a named step."""

    def __init__(self, registry: Registry) -> None:
        writers: defaultdict[str, list[Tool]] = defaultdict(list)
        steps: defaultdict[str, list[Tool]] = defaultdict(list)
        self._described: dict[tuple[str, ...], list[Tool]] = {}
        self._by_word: dict[str, list[Tool]] = {}
        self._look_alikes: dict[Tool, list[Tool]] = {}
        self._near: dict[frozenset[str], list[Tool]] = {}
        self._quantities: dict[str, list[tuple[Tool, Parameter]]] = {}
        for tool in registry:
            own = stems_of(tool.name)
            for word in own:
                self._by_word.setdefault(word, []).append(tool)
            for key in (own, *(own - {word} for word in own)):
                self._near.setdefault(key, []).append(tool)
            if tool.effect is Effect.WRITE and len(phrase := content_stems(tool.description.partition(".")[0])) > 1:
                self._described.setdefault(phrase, []).append(tool)
            for each in tool.parameters if tool.effect is not Effect.WRITE else ():
                if each.required and words_of(each.name) and not is_placeholder(each.name):
                    self._quantities.setdefault(stem(words_of(each.name)[-1]), []).append((tool, each))
            first = stem("".join(words_of(tool.name.rpartition(".")[2])[:1]))
            if tool.effect is Effect.WRITE or _is_its_own_verb(tool):
                for verb in verbs_of(tool):
                    writers[verb].append(tool)
            elif tool.parameters and first not in GENERAL:
                steps[first].append(tool)
        self.writers, self.steps = dict(writers), dict(steps)
        self.has_described_writes = bool(self._described)

    def described_as(self, command: str) -> list[Tool]:
        return self._described.get(content_stems(command), [])

    def quantities_among(self, stems: frozenset[str]) -> list[tuple[Tool, Parameter]]:
        """The numbers that tools which do not write need, and whose whole names are among these words."""
        near = (
            pair
            for word in sorted(stems & self._quantities.keys())
            for pair in self._quantities[word][:MOST_LOOK_ALIKES]
        )
        return [
            (tool, each)
            for tool, each in near
            if stems_of(each.name) <= stems and all(shape.python_type in (int, float) for shape in each.schema.shapes)
        ]

    def sharing_a_word(self, name: str, most: int) -> list[Tool]:
        """The rarest words count first."""
        groups = sorted((self._by_word.get(word, []) for word in sorted(stems_of(name))), key=len)
        return list(dict.fromkeys(tool for group in groups for tool in group[:most]))[:most]

    def look_alikes(self, tool: Tool) -> list[Tool]:
        """The tools with the same parameters whose names have one word more, one less, or one other."""
        if tool not in self._look_alikes:
            self._look_alikes[tool] = self._find_look_alikes(tool)
        return self._look_alikes[tool]

    def _find_look_alikes(self, tool: Tool) -> list[Tool]:
        own, takes = stems_of(tool.name), [parameter.name for parameter in tool.parameters]
        keys = (own, *(own - {word} for word in sorted(own)))
        near = dict.fromkeys(other for key in keys if key for other in self._near.get(key, [])[:MOST_LOOK_ALIKES])
        return [other for other in near if other is not tool and [each.name for each in other.parameters] == takes]


INDEXES: WeakKeyDictionary[Registry, VerbIndex] = WeakKeyDictionary()


def index_of(registry: Registry) -> VerbIndex:
    if registry not in INDEXES:
        INDEXES[registry] = VerbIndex(registry)
    return INDEXES[registry]


def verbs_of(tool: Tool) -> frozenset[str]:
    return verbs_in(tool.name, tool.description)


@lru_cache(maxsize=1024)
def objects_of(tool: Tool) -> frozenset[str]:
    return stems_of(tool.name) - verbs_of(tool) - FILLERS


def is_generic(tool: Tool) -> bool:
    """Whether the tool can do many things, as `update_ticket` can close one."""
    return not verbs_of(tool) or bool(verbs_of(tool) & EDITING)


def opens_a_session(tool: Tool) -> bool:
    """Logging in, or going somewhere, is a means to the task and needs no mention in it."""
    return bool(SESSION & stems_of(tool.name))


def _is_its_own_verb(tool: Tool) -> bool:
    """A tool whose description opens with its name, as a verb, and that acts on something by its id."""
    if tool.effect is not Effect.UNKNOWN or not any(stems_of(each.name) >= ID for each in tool.parameters):
        return False
    return is_used_as_verb(tool.name, tool.description)
