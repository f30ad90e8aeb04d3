"""A file or a folder is opened whose name is in neither the task nor any output, and that the program did not create.

Why it matters: a guessed name is seldom there, so the call fails, or acts on another file.
Stays quiet: on a name that the program makes up for something new, on a pattern, and when the program first asks
whether the file is there or is ready for the call to fail. A customary name such as `README.md`, or one that the task
gives without its extension, is only a hint.

Caught:
```py
# registry: archive.pyi
# task: What is the day rate? It is in one of the files in /office.
print(read_file("/office/prices.json"))  # warn: [ungrounded-path] "`prices.json`"
```

Quiet:
```py
# registry: archive.pyi
# task: What is the day rate? It is in one of the files in /office.
for name in list_folder("/office"):
    print(read_file(f"/office/{name}"))
```
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_

from contractcheck.advice import nodes
from contractcheck.english import files
from contractcheck.english.text import places_of
from contractcheck.english.verbs import EDITING, UNDOING, named_verb
from contractcheck.english.words import stems_of, words_of
from contractcheck.grounding.evidence import Ground
from contractcheck.rule import (
    Argument,
    Effect,
    Facts,
    Outcome,
    Output,
    ProgramLiteral,
    Snapshot,
    ToolCall,
    hinted,
    passed,
    rule,
    warned,
)

# Each unknown name is looked for in every write before it, so a very long program is read only so far.
MOST_REPORTED = 24


@rule("ungrounded-path", category="provenance", item="Every file that is opened is named by the task or by a result.")
def check(facts: Facts) -> Iterator[Outcome]:
    reported: set[str] = set()
    made = _Made(facts)
    for call, argument in facts.arguments if facts.task else ():
        if len(reported) > MOST_REPORTED:
            return
        if not call.is_reached or not _must_exist(call, argument):
            continue
        for path in (each for _, part in argument.value.parts() for each in _paths_in(part)):
            if not files.is_file_name(path) and not _is_about_files(call):
                continue
            unknown = [part for part in files.parts_of(path) if not (_is_known(facts, part) or made.before(call, part))]
            if not unknown or _is_a_probe(facts, call):
                yield passed()
                continue
            guessed = [part for part in unknown if not _is_likely(facts, part)]
            name = (guessed or unknown)[-1]
            message = f"the name `{name}` is in neither the task nor any output, and the program does not create it"
            if not guessed:
                yield hinted(argument, message)
            elif name not in reported and argument.site.text not in reported:
                reported |= {name, argument.site.text}
                remedy = "take the name from the task, or list the folder and pick from what is there"
                yield warned(argument, message, help=remedy, label="comes from nowhere")


def _is_about_files(call: ToolCall) -> bool:
    return bool(stems_of(f"{call.tool.name} {call.tool.description}") & files.FILES)


def _must_exist(call: ToolCall, argument: Argument) -> bool:
    if stems_of(argument.name) & files.SOURCES:
        return files.names_file(argument.name) or (len(stems_of(argument.name)) == 1 and _is_about_files(call))
    if not files.names_file(argument.name) or stems_of(call.tool.name) & files.PROBING:
        return False
    is_first = argument is next(each for each in call.arguments if files.names_file(each.name))
    changes = named_verb(call.tool.name) in UNDOING | (EDITING - stems_of("set update"))
    return call.tool.effect is Effect.READ or (changes and is_first)


def _paths_in(value: Snapshot) -> list[str]:
    """The path itself; or, where a result goes into it, the file's name that the program puts at its end."""
    literals = [each.value for each in value.provenance.of_kind(ProgramLiteral) if isinstance(each.value, str)]
    if value.constant:
        found = [value.constant.value] if literals and not value.provenance.has(Output) else []
    elif value.provenance.copied:
        found = literals if len(literals) == len(value.provenance.origins) else []
    else:
        ends = [each.rpartition("/")[2] for each in literals]
        found = [end for end in ends if files.is_file_name(end) and value.site.text.rstrip("\"')").endswith(end)]
    return sorted(each for each in found if isinstance(each, str) and not any(c in each for c in "*?[\n:"))


def _is_known(facts: Facts, part: str) -> bool:
    source = facts.evidence.source_of(part)
    if source is Ground.REGISTRY:  # Its prose has many a word that could name a folder.
        is_path = files.is_file_name(part) or f"/{part.casefold()}" in facts.registry.text
        source = source if is_path or facts.history.observed.has_gaps else Ground.NOWHERE
    return source is not Ground.NOWHERE


class _Made:
    """The names that calls which may write are given, in this step or an earlier one."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._makers: dict[str, int] = {}

    def before(self, call: ToolCall, part: str) -> bool:
        if part not in self._makers:
            whole, ends, calls = self._index
            self._makers[part] = reduce(or_, (calls[bisect_right(ends, at)] for at in places_of(whole, part)), 0)
        return bool(self._makers[part] & call.maybe_after & ~(1 << call.invocation.number))

    @cached_property
    def _index(self) -> tuple[str, list[int], list[int]]:
        """All the texts as one, where each ends, and the bit set of the invocations that are given each."""
        texts = defaultdict[str, int](int)
        for maker in self._facts.graph.all_calls:
            for argument in maker.arguments if maker.tool.effect is not Effect.READ else ():
                for _, value in () if _must_exist(maker, argument) else argument.value.parts():
                    literals = (each.value for each in value.provenance.of_kind(ProgramLiteral))
                    for each in (value.constant and value.constant.value, *literals):
                        texts[str(each)] |= 1 << maker.invocation.number
        return "\n".join(texts), list(accumulate(len(text) + 1 for text in texts)), list(texts.values())


def _is_a_probe(facts: Facts, call: ToolCall) -> bool:
    """Whether the program is ready for the file not to be there, or may have made it by other means."""
    if call.in_try and not any(isinstance(each, nodes.Raise) for each in nodes.walk(call.in_try[-1].handlers)):
        return facts.graph.count_of(call.tool) > 1 or bool(call.loops)
    tested = {each.call.tool for each in call.control if isinstance(each, Output) and each in facts.analysis.tested}
    looks = any(stems_of(tool.name) & (files.FILES | files.PROBING) or len(tool.name) < 4 for tool in tested)
    return looks or facts.is_incomplete or "open" in facts.name_counts


def _is_likely(facts: Facts, part: str) -> bool:
    """Whether the task gives it but for its extension, or as one of a series."""
    assert facts.evidence.task
    task, (bare, _, extension) = facts.evidence.task, part.rpartition(".") if "." in part else (part, "", "")
    series = bare.rstrip("0123456789-_")
    # One word of a task may well stand in a name that is made up.
    spellings = [bare] if len(words_of(bare)) > 1 else [f"{bare} {each}" for each in (extension, "file") if each]
    is_of_series = series not in (bare, "") and series.casefold() in task.folded
    # A folder may be named as the task calls it; so may a file, where the task shows how files are named.
    words = {each for each in stems_of(bare) if not each.isdigit()}
    follows_pattern = (not extension or f".{extension}" in task.folded) and words <= stems_of(task.text)
    return files.is_customary(part) or follows_pattern or is_of_series or any(map(task.has_text, spellings))
