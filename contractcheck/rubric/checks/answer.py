"""The answer derives from a place, is no older than a write, or has a schema."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from contractcheck.dataflow.domain.provenance import Absence, Caught, Output, Step
from contractcheck.dataflow.facts import Emission
from contractcheck.rubric.doubts import FAILS, all_seen, badness, doubted, not_yet, still_to_come
from contractcheck.rubric.flow import Flow
from contractcheck.rubric.references import References
from contractcheck.rubric.tainting import kept_from
from contractcheck.rubric.values import proven_fit, slots_at
from contractcheck.rule import Facts, Outcome, failed, passed, undecided
from contractcheck.shapes.paths import ANY_ELEMENT, dotted
from contractcheck.shapes.schema import Schema


class AnswerCheck:
    def __init__(self, settings: Mapping[str, Any], references: References) -> None:
        self._flow, self._after = Flow(settings, references), references.at("after").calls(settings.get("after", []))
        self._schema = references.at("schema").schema(settings["schema"]) if "schema" in settings else None
        self._never_from = references.at("never_from").places(settings.get("never_from", []))
        self._is_last = settings.get("last", references.version == 1)
        self._is_version_1, self._is_by_model = references.version == 1, references.by_model
        self._only_forbids = list(settings) == ["never_from"]

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        for answer in facts.answers if self._never_from and facts.analysis.is_finished else ():
            yield kept_from(self._never_from, facts, "the answer", answer.value)
        if self._only_forbids:
            yield all_seen(facts)
        elif doubt := still_to_come(facts):
            yield not_yet(facts, "no answer is known to meet it", doubt)
        elif not facts.answers:
            yield failed(facts.last_site, "the program gives no answer", help="end by giving the answer")
        elif not self._is_last and _is_printed(facts):
            yield from self._in_some_print(facts)
        else:
            yield from self._at_each_end(facts)

    def _at_each_end(self, facts: Facts) -> list[Outcome]:
        """One of several ways to end may be for when nothing is found, so the check fails only if it fails for all."""
        ends = {answer: list(self._judge(facts, answer)) for answer in self._main_answers(facts)}
        best = min(map(badness, ends.values()))
        if best < FAILS:
            excused = [] if best or self._is_version_1 else list(filter(_found_nothing, ends))
            return [passed(), *(doubted(each) for answer in ends if answer not in excused for each in ends[answer])]
        last = list(ends.values())[-1]
        if self._is_by_model and _is_printed(facts) and not badness(self._in_some_print(facts)):
            # That only the last print answers is a model's reading of the task.
            return [replace(each, strength="warning") for each in last if each.strength == "error"]
        return last

    def _in_some_print(self, facts: Facts) -> list[Outcome]:
        """An answer may take several prints, so one that meets the check is enough."""
        # A result that is shown raw on the way, as when debugging, is no part of the answer.
        parts = [each for each in _prints(facts) if each in facts.conclusions or not _is_raw(each)]
        return [
            passed(),
            *min((list(self._judge(facts, each)) for each in reversed(parts or facts.answers)), key=badness),
        ]

    def _main_answers(self, facts: Facts) -> list[Emission]:
        if self._is_version_1:
            return _with_data(facts.answers)
        # What a handler shows is a report of the failure.
        usual = [each for each in facts.conclusions if not _is_in_handler(each)] or facts.conclusions
        if any(map(_is_decided, usual)) or not _is_printed(facts):
            return _with_data(usual or facts.answers)
        earlier = [each for each in _prints(facts) if _is_decided(each) and not _is_in_handler(each)]
        return earlier[-1:] or usual or facts.answers

    def _judge(self, facts: Facts, answer: Emission) -> Iterator[Outcome]:
        yield from self._flow.judge(facts, "the answer", answer.value, answer.control)
        if self._schema:
            yield _has_schema(answer, self._schema, self._is_version_1)
        reads = facts.graph.sources_of(answer.value)
        for write, match in self._after.among(facts.reached_calls, facts.graph).items():
            if facts.graph.outdates(write, reads):
                message = f"the answer is from `{reads[0].name}`, which was called before `{write.name}`"
                # The program may have worked the change into the old value.
                if not (match and answer.value.provenance.copied):
                    yield undecided(answer, message)
                else:
                    yield failed(
                        answer,
                        message,
                        help=f"read it after `{write.name}`",
                        label="out of date",
                        before=[Step(reads[0].site, "read here"), Step(write.site, "changed here")],
                    )
                return


def _prints(facts: Facts) -> list[Emission]:
    return [each for each in facts.analysis.emissions if each.channel == "print" and each.is_reached]


def _found_nothing(shown: Emission) -> bool:
    return any(type(each) is Absence for each in shown.control)


def _is_in_handler(shown: Emission) -> bool:
    return any(type(each) is Caught for each in shown.control)


def _is_printed(facts: Facts) -> bool:
    return all(each.channel == "print" for each in facts.answers)


def _is_decided(shown: Emission) -> bool:
    """Unlike a closing "done", a count or a yes is an answer, though it holds no result."""
    constant = shown.value.constant
    has_figures = constant is None or any(map(str.isdigit, str(constant.value)))
    return has_figures or any(type(each) is Output for each in shown.control)


def _is_raw(shown: Emission) -> bool:
    provenance = shown.value.provenance
    shapes = [*shown.value.shapes, *(each for slot in slots_at(shown.value, (ANY_ELEMENT,)) for each in slot.shapes)]
    return provenance.copied and bool(provenance.outputs) and any(shape.python_type is dict for shape in shapes)


def _with_data(answers: list[Emission]) -> list[Emission]:
    """Fixed words such as "none found" are no answer to judge, where there is another."""
    with_data = [answer for answer in answers if answer.value.provenance.outputs]
    return with_data or answers


def _has_schema(answer: Emission, schema: Schema, is_version_1: bool) -> Outcome:
    found, value = proven_fit(answer.value, schema), answer.value
    if found.holds:
        return passed()
    place = f"`{dotted(found.path).lstrip('.')}` of the answer" if found.path else "the answer"
    # Printing makes text of everything, so text that the program composes may show any value.
    may_show_it = (
        answer.channel == "print"
        and any(shape.python_type is str for shape in value.shapes)
        and not (value.provenance.copied and value.provenance.outputs)
    )
    is_number_as_text = (
        answer.channel == "print"
        and not found.path
        and all(s.python_type in (str, int, float) for s in (*value.shapes, *schema.shapes))
        and not value.is_number
    )
    # In print, a bare type tells only one value from a collection, since any of them may be worded.
    is_bare = (
        not is_version_1
        and answer.channel == "print"
        and all(list(node) == ["type"] for variant in schema.variants for node in variant)
    )
    if (
        is_bare
        and may_show_it
        and all(shape.python_type in (str, int, float, bool) for shape in (*value.shapes, *schema.shapes))
    ):
        return passed()
    if not found.fails or may_show_it or is_number_as_text:
        return undecided(answer, f"whether the answer has its schema cannot be told: {found.reason or 'it is text'}")
    return failed(
        answer,
        f"{place} is {found.found}, not {found.expected}",
        help=f"answer with {found.expected}",
        before=value.trail,
        label="answered here",
    )
