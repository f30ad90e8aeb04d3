"""The answer rests on no tool result.

Why it matters: a number typed in, or recalled from general knowledge, looks like any other answer.
Stays quiet: without a task, on a confirmation or a remark that states no figure, when a result decides which answer
is given, when an earlier step printed the value, and when the task dictates the answer. An answer that the program
works out by itself from the task's own values is only a hint; so is one that repeats what the task had it write.

Caught:
```py
# task: What is the total of order A-1?
print(get_order("A-1"))
final_answer(59.90)  # warn: [ungrounded-answer]
```

Quiet:
```py
# task: Has order A-1 been shipped?
if get_order("A-1")["status"] == "shipped":
    print("yes")
else:
    print("no")
```
"""

import re
from collections.abc import Iterable, Iterator

from contractcheck.english.numbers import figures_in
from contractcheck.english.tasks import COUNTING
from contractcheck.grounding.evidence import Ground
from contractcheck.rule import (
    Effect,
    Emission,
    Facts,
    Opaque,
    Outcome,
    Output,
    ProgramLiteral,
    hinted,
    passed,
    rule,
    warned,
)

_MESSAGE = "the answer rests on no tool result"
# A whole number up to this may have been counted off what was printed.
_LARGEST_COUNT = 20


@rule("ungrounded-answer", category="provenance", item="The answer rests on what the tools return.")
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.wording is None or not facts.conclusions or not len(facts.registry) or facts.is_incomplete:
        return
    influences = [
        origin for answer in facts.conclusions for origin in answer.value.provenance.influences | answer.control
    ]
    if (
        any(isinstance(origin, Output | Opaque) for origin in influences)
        or facts.conclusions[-1].value.provenance.taints
    ):
        yield passed()
        return
    answer = facts.conclusions[-1]
    if not facts.analysis.is_finished or not _states_something(facts, answer):
        return
    literals = [each.value for each in answer.value.provenance.of_kind(ProgramLiteral)]
    is_worked_out = any(not part.provenance.copied and len(literals) > 1 for _, part in answer.value.parts())
    written = str(answer.value.constant.value) if answer.value.constant else answer.value.site.text
    dictation = facts.wording.dictation_of(written)
    # A write that fails raises, so the answer for success may be the only one that is left to give.
    may_be_dictated = (
        dictation == "on a condition" or bool(dictation and facts.writes) or _repeats_a_write(facts, answer)
    )
    was_shown = facts.history.steps and (facts.history.observed.has_gaps or not _is_new_figure(facts, literals))
    if dictation == "always" or was_shown:
        yield passed()
    elif may_be_dictated or (is_worked_out and not _is_new_figure(facts, literals, everywhere=True)):
        yield hinted(answer, _MESSAGE)
    else:
        yield warned(
            answer, _MESSAGE, help="compute the answer from what the tools return", label="written into the program"
        )


def _repeats_a_write(facts: Facts, answer: Emission) -> bool:
    return any(answer.value.is_same_as(each.value) for call in facts.writes for each in call.arguments)


def _states_something(facts: Facts, answer: Emission) -> bool:
    """A confirmation after a write states nothing; nor does a closing remark after the data has been printed."""
    assert facts.wording
    figures = _figures(each.value for each in answer.value.provenance.of_kind(ProgramLiteral))
    is_text = all(shape.python_type in (str, bool, type(None)) for shape in answer.value.shapes)
    if any(tool.effect is not Effect.READ for tool in facts.tools_called) and (facts.writes or facts.history.tools):
        is_new = any(facts.evidence.source_of(figure) is Ground.NOWHERE and figure > 1 for figure in figures)
        is_bare_number = answer.value.constant is not None and not is_text
        if any(tool.effect is Effect.WRITE for tool in facts.tools_called) or not facts.wording.wants_answer:
            return facts.wording.wants_answer and (is_bare_number or is_new) and not facts.wording.says(COUNTING)
    shows_data = any(isinstance(o, Output) for each in facts.analysis.emissions for o in each.value.provenance.origins)
    is_remark = (
        is_text
        and answer.channel == "print"
        and shows_data
        and not any(facts.evidence.source_of(f, exactly=True) is Ground.NOWHERE for f in figures)
    )
    # One bare word that is no remark, such as a name or a code, is an answer.
    word = str(answer.value.constant.value) if answer.value.constant else ""
    is_bare_word = bool(re.fullmatch(r"\w*[a-z][A-Z\d]\w*", word)) and not facts.writes
    return is_bare_word or (not is_remark and (facts.wording.wants_answer or not is_text or not facts.calls))


def _figures(values: Iterable[object]) -> list[float]:
    numbers = [value for value in values if isinstance(value, int | float | str) and not isinstance(value, bool)]
    return [figure for value in numbers for figure in figures_in(str(value).replace(",", ""))]


def _is_new_figure(facts: Facts, literals: list[object], everywhere: bool = False) -> bool:
    """Whether a figure, or every figure, is in nothing that the program's author has seen."""
    figures = [figure for figure in _figures(literals) if figure > _LARGEST_COUNT or figure % 1]
    is_new = [facts.evidence.source_of(figure) is Ground.NOWHERE for figure in figures]
    return bool(is_new) and (all(is_new) if everywhere else any(is_new))
