"""The feedback of the methods that have no analysis: a model's critique, and a model's rubric and score."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from contractcheck.evaluation.bench import Bench
from contractcheck.grading.replies import UnusableReply, ask, the_object_with
from contractcheck.models.model import Request
from contractcheck.models.prompts import DATA_NOTICE, quoted, sections, tools_section

TOP_SCORE = 10
_CORRECT = "CORRECT"
# A small model often puts the word at the end of a sentence, and not on a line of its own.
_APPROVAL = re.compile(rf"(^\W*(?i:{_CORRECT})|(?<!(?i:not) )\b{_CORRECT})\W*\Z", re.MULTILINE)

_REVIEW = f"""\
Now review that program against the task and the tools, and write no code. In at most three sentences, say what is \
wrong and how to fix it. If nothing is wrong, end your reply with a line that holds only the word {_CORRECT}."""

_RUBRIC_WRITER = """\
You write the rubric against which Python programs for one task are judged before they run. Make each item one \
sentence, specific to this task and these tools, that holds of every correct program. Cover four things: which tools \
are called, and in what order; the shape of each tool's output, and of the answer; each call's signature; and where \
each argument's value comes from.

Reply with one JSON object and nothing else: {"items": ["...", "..."]}"""

_SCORER = f"""\
You judge a Python program that calls tools against a rubric, without running it. Give each item a reason and a \
verdict, and for a "fail" say what to write instead. Then score the program from 1 to {TOP_SCORE}. Only a program that \
passes every item gets {TOP_SCORE}.

Reply with one JSON object and nothing else:
{{"verdicts": [{{"item": "...", "reason": "...", "verdict": "pass", "repair": ""}}], "score": 1}}"""

T = TypeVar("T")


@dataclass(frozen=True)
class Scored:
    code: str
    # 0 if the model gave no usable score.
    score: float
    feedback: str


def critique(bench: Bench, code: str, execution: str | None = None) -> str | None:
    """None if the model sees nothing wrong, or says nothing usable."""
    bench.escalations += 1
    question = f"When it ran:\n{quoted(execution)}\n\n{_REVIEW}" if execution else _REVIEW
    text = ask(bench.judge, bench.brief.about(code, question), str.strip).value
    return None if not text or _APPROVAL.search(text) else text


def write_rubric(bench: Bench) -> str | None:
    return _ask(bench, _RUBRIC_WRITER, _read_rubric)


def score(bench: Bench, rubric: str, code: str) -> Scored:
    bench.escalations += 1
    return Scored(code, *_ask(bench, _SCORER, _read_score, rubric=rubric, program=code) or (0, ""))


def _ask(bench: Bench, role: str, read: Callable[[str], T], **parts: str | None) -> T | None:
    context = tools_section(bench.runner.registry, bench.task)
    request = Request(f"{role}\n\n{DATA_NOTICE}", sections(task=bench.task, **parts), context=context)
    return ask(bench.judge, request, read).value


def _read_rubric(text: str) -> str:
    items = the_object_with("items", text)["items"]
    if not items or not all(isinstance(item, str) for item in items):
        raise UnusableReply("`items` must be a list of sentences")
    return "\n".join(f"- {item}" for item in items)


def _read_score(text: str) -> tuple[float, str]:
    reply = the_object_with("verdicts", text)
    given = reply.get("score")
    if not isinstance(given, int | float) or not 1 <= given <= TOP_SCORE:
        raise UnusableReply(f"`score` must be a number from 1 to {TOP_SCORE}")
    failed = [each for each in reply["verdicts"] if isinstance(each, dict) and each.get("verdict") != "pass"]
    lines = ["- " + " ".join(str(each.get(key) or "") for key in ("item", "reason", "repair")) for each in failed]
    return given, "\n".join([f"Scored {given} of {TOP_SCORE}.", *lines])
