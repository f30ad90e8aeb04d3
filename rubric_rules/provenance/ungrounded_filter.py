"""A search is narrowed by a value that the task never gives, while it plainly gives the others.

Why it matters: a wish that nobody made leaves out the right rows, or all of them.
Stays quiet: on a value that the registry lists, on one that shares a word with the task, on what only says how to
sort or show the rows, and when the program also searches without it. A filter of one value, which may be the tool's
own word for what the task says, is only a hint.

Caught:
```py
# registry: archive.pyi
# task: Which is the largest reading room at the branch North?
rooms = search_rooms("North", ["free parking"])  # warn: [ungrounded-filter] "free parking"
print(max(rooms, key=lambda room: room["metres"])["id"])
```

Quiet:
```py
# registry: archive.pyi
# task: Which is the largest reading room with Wi-Fi at the branch North?
rooms = search_rooms("North", ["wifi"])
print(max(rooms, key=lambda room: room["metres"])["id"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.nouns import CRITERIA, NEGATIONS, NOT_CRITERIA
from contractcheck.english.words import stems_of
from contractcheck.grounding.evidence import Ground
from contractcheck.rule import Argument, Effect, Facts, Outcome, ProgramLiteral, ToolCall, hinted, passed, rule, warned


@rule("ungrounded-filter", category="provenance", item="A search is narrowed only by what the task asks for.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments if facts.wording else ():
        if not call.is_reached or call.tool.effect is Effect.WRITE or not _is_filter(call, argument):
            continue
        for literal in _words_in(argument):
            if _is_supported(facts, argument, str(literal.value)):
                yield passed()
                continue
            message = f"the task does not ask for `{advice.literal_text(literal.value)}`, which narrows `{call.name}`"
            if _is_strong(facts, call, argument):
                yield warned(argument, message, help="leave this filter out", label="comes from nowhere")
                break
            yield hinted(argument, message)


def _is_filter(call: ToolCall, argument: Argument) -> bool:
    assert argument.parameter
    stems = stems_of(argument.parameter.name)
    return bool(stems & CRITERIA) and not stems & NOT_CRITERIA and argument.fit is not None and not argument.fit.fails


def _words_in(argument: Argument) -> list[ProgramLiteral]:
    parts = [part.provenance for _, part in argument.value.parts() if part.provenance.copied]
    literals = [each for part in parts for each in part.of_kind(ProgramLiteral)]
    return sorted((each for each in literals if isinstance(each.value, str) and each.value), key=lambda o: str(o.value))


def _is_supported(facts: Facts, argument: Argument, value: str) -> bool:
    assert facts.wording
    if facts.evidence.source_of(value, argument.parameter) is not Ground.NOWHERE:
        return True
    # A tool matches words; it does not know that "no pool" rules a pool out.
    stems = stems_of(value)
    beginnings = {each[:4] for each in stems} & {each[:4] for each in facts.wording.stems}
    return bool(beginnings) and not stems & NEGATIONS


def _is_strong(facts: Facts, call: ToolCall, argument: Argument) -> bool:
    assert argument.parameter and facts.wording
    others = [o for each in call.arguments if each is not argument for o in _words_in(each)]
    gives_others = bool(others) and all(facts.evidence.source_of(o.value) is Ground.TASK for o in others)
    is_a_list = argument.parameter.is_variadic or any(shape.python_type is list for shape in argument.value.shapes)
    falls_back = any(
        other.tool is call.tool and other.control - call.control and other.may_follow(call) for other in facts.calls
    )
    return gives_others and is_a_list and not falls_back and call.invocation in facts.results_acted_on
