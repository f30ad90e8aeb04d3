"""What a tool's name says that it does, and to what."""

import re
from collections import defaultdict
from functools import lru_cache
from weakref import WeakKeyDictionary

from contractcheck.english.words import stem, stems_of, words_of
from contractcheck.grounding.clauses import ASKS_FOR_DATA
from contractcheck.registry.effects import WRITE_VERBS, Effect, described_verb, named_verb
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool

# Used only to stay silent: any of these in a task is support for a tool that is named with another of its line.
_RELATED = [
    stems_of(line)
    for line in """\
create add make open new file raise start register submit log schedule book place set write draft put post save record
create add insert append invite
delete remove cancel drop clear trash discard erase purge void revoke archive rid wipe clean scrap kill take
remove unfollow unsubscribe
update edit change set modify adjust rename mark move turn switch fix bump raise lower make put patch replace correct
update move reschedule
send message email mail tell notify reply forward post ping text remind say share write answer know comment thank ask
buy purchase order place book reserve checkout sell get
pay charge transfer send settle bill move capture
fund deposit add top put
close resolve complete finish done
start activate enable turn switch restart reboot run engage
stop deactivate disable turn switch terminate shut pause
assign give hand reassign
copy duplicate backup back
move rename put archive
fill put add top refill
login authenticate""".splitlines()
]
MOST_LOOK_ALIKES = 50

_FILLERS = stems_of("to from by for of in on with the a all new api tool")
_GENERAL = (ASKS_FOR_DATA | WRITE_VERBS | _FILLERS) - stems_of("translate convert decode")
_CHANGES_ANYTHING = stems_of("update edit change modify patch set mark")
_SESSION = stems_of("login logout authenticate auth connect disconnect session navigate select cd chdir")


class VerbIndex:
    """A registry's tools by their verbs: those that write, and those that take a value through a named step."""

    def __init__(self, registry: Registry) -> None:
        writers: defaultdict[str, list[Tool]] = defaultdict(list)
        steps: defaultdict[str, list[Tool]] = defaultdict(list)
        self._described: dict[tuple[str, ...], list[Tool]] = {}
        self._by_word: dict[str, list[Tool]] = {}
        self._look_alikes: dict[Tool, list[Tool]] = {}
        self._near: dict[frozenset[str], list[Tool]] = {}
        for tool in registry:
            own = stems_of(tool.name)
            for word in own:
                self._by_word.setdefault(word, []).append(tool)
            for key in (own, *(own - {word} for word in own)):
                self._near.setdefault(key, []).append(tool)
            if tool.effect is Effect.WRITE and len(gist := gist_of(tool.description.partition(".")[0])) > 1:
                self._described.setdefault(gist, []).append(tool)
            first = stem("".join(words_of(tool.name.rpartition(".")[2])[:1]))
            if tool.effect is Effect.WRITE or _is_its_own_verb(tool):
                for verb in verbs_of(tool):
                    writers[verb].append(tool)
            elif tool.parameters and first not in _GENERAL:
                steps[first].append(tool)
        self.writers, self.steps = dict(writers), dict(steps)

    def described_as(self, command: str) -> list[Tool]:
        return self._described.get(gist_of(command), [])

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


def gist_of(phrase: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words_of(phrase[:200]) if word not in ("the", "a", "an"))


_INDEXES: WeakKeyDictionary[Registry, VerbIndex] = WeakKeyDictionary()


def index_of(registry: Registry) -> VerbIndex:
    if registry not in _INDEXES:
        _INDEXES[registry] = VerbIndex(registry)
    return _INDEXES[registry]


def verbs_of(tool: Tool) -> frozenset[str]:
    return _verbs(tool.name, tool.description)


@lru_cache(maxsize=8192)
def _verbs(name: str, description: str) -> frozenset[str]:
    """A name of one word is taken for a verb, whatever the word."""
    words = words_of(name.rpartition(".")[2])
    own = named_verb(name) or (stem(words[0]) if len(words) == 1 else None)
    described = described_verb(description)
    return frozenset(verb for verb in (own, described if described in WRITE_VERBS else None) if verb)


def objects_of(tool: Tool) -> frozenset[str]:
    return stems_of(tool.name) - verbs_of(tool) - _FILLERS


def related(verbs: frozenset[str]) -> frozenset[str]:
    return verbs.union(*(group for group in _RELATED if group & verbs))


def is_general(stems: frozenset[str]) -> bool:
    """Whether one of these is a word that any task may use, whichever tool it needs."""
    return not _GENERAL.isdisjoint(stems)


def is_generic(tool: Tool) -> bool:
    """Whether the tool can do many things, as `update_ticket` can close one."""
    return not verbs_of(tool) or bool(verbs_of(tool) & _CHANGES_ANYTHING)


def opens_a_session(tool: Tool) -> bool:
    """Logging in, or going somewhere, is a means to the task and needs no mention in it."""
    return bool(_SESSION & stems_of(tool.name))


def _is_its_own_verb(tool: Tool) -> bool:
    """A tool whose description opens with its name, as a verb, and that acts on something by its id."""
    if tool.effect is not Effect.UNKNOWN or not any("id" in stems_of(each.name) for each in tool.parameters):
        return False
    return bool(re.search(rf"(?:^|[.:]\s+){re.escape(tool.name)}s? (?:a|an|the)\b", tool.description, re.IGNORECASE))
