"""Through the real SDK, against a scripted server."""

import asyncio

import pytest

from contractcheck import Checker, arefine, refine
from tests.support import registry, rules_of
from tests.support.models import FAULTY, ITEM, OPEN, SOUND, TASK, drafts_rubric, model_at, section
from tests.support.scripted_server import judges, says, serving, writes

CONTRACTS = Checker(registry()).rubric()
TWO_CALLS = f'print(loyalty.points("C-7")["count"])\n{SOUND}'


def refined(*replies, rubric=CONTRACTS, task=TASK, **options):
    with serving(*replies) as server:
        return refine(Checker(registry(), rubric=rubric), task, model=model_at(server), **options), server.requests


def test_findings_are_fed_back_and_the_repair_is_checked_again():
    seen = []
    result, requests = refined(writes(SOUND), code=FAULTY, on_evaluation=seen.append)
    assert (result.status, result.code, result.review, seen) == ("satisfied", SOUND + "\n", [], result.rounds)
    assert [(each.written_by, rules_of(each.report), each.usage.calls) for each in result.rounds] == [
        ("caller", [ITEM], 0),
        ("model", [], 1),
    ]
    assert "declares no field `price`" in section(requests[0], "findings")
    assert (result.usage.input_tokens, result.usage.output_tokens) == (10, 5)


def test_a_sound_program_is_left_alone_and_none_is_drafted_after_the_rubric():
    result, requests = refined(code=SOUND)
    assert (result.status, result.code, requests) == ("satisfied", SOUND, [])
    result, requests = refined(drafts_rubric({"calls": {"tool": "get_order"}}), says(SOUND), rubric=None)
    assert (result.code, result.usage.calls) == (SOUND + "\n", 2)
    assert section(requests[1], "requirements") == "- It holds."


def test_static_only_repair_asks_for_programs_and_nothing_else():
    result, requests = refined(writes(FAULTY), writes(OPEN), code=FAULTY, rubric=None, static_only=True)
    assert (result.status, result.report.verdict, len(requests)) == ("satisfied", "undecided", 2)
    assert [each.is_best for each in result.rounds] == [True, False, True]


def test_a_draft_in_tags_like_the_prompts_is_unwrapped():
    result, _ = refined(says(f"<tool-7cd1>\n{SOUND}\n</tool-7cd1>\n"))
    assert (result.status, result.code) == ("satisfied", SOUND + "\n")


def test_deterministic_fixes_come_before_any_model():
    result, requests = refined(code='print(get_order("A-1").total)  # kept')
    assert (result.status, result.code, requests) == ("satisfied", SOUND + "  # kept", [])
    assert [(each.written_by, len(each.fixes)) for each in result.rounds] == [("caller", 0), ("fixes", 1)]


def test_undecided_items_are_graded_before_the_repair():
    replies = judges({"rubric-1": "fail"}, repair="round it"), writes(SOUND), judges({"rubric-1": "pass"})
    result, requests = refined(*replies, code=FAULTY, rubric=["It is rounded."])
    assert result.status == "satisfied"
    assert "round it" in section(requests[1], "findings")
    assert "declares no field" in section(requests[1], "findings")


@pytest.mark.parametrize(
    ("options", "stopped_by", "repairs"),
    [
        ({"max_rounds": 3, "patience": 9}, "rounds", 3),
        ({"patience": 2}, "patience", 2),
        ({"token_budget": 15}, "tokens", 1),
    ],
)
def test_a_limit_ends_with_the_best_candidate_and_what_to_look_at(options, stopped_by, repairs):
    result, requests = refined(
        writes(f"{FAULTY}\n{FAULTY}"), writes("print("), writes("print("), code=FAULTY, **options
    )
    assert (result.status, result.stopped_by, result.code, len(requests)) == (
        "max_iterations_reached",
        stopped_by,
        FAULTY,
        repairs,
    )
    assert "line 1: `get_order()` declares no field `price`" in result.review


@pytest.mark.parametrize(
    ("repair", "why"),
    [
        ("pass", "it calls no tool"),
        (SOUND, "it deletes the call of `loyalty.points`"),
        ('loyalty.points("C-7")\nget_order("A-1")\nprint("Done.")', "it no longer shows any result"),
        (
            f'try:\n    n = loyalty.points("C-7")["count"]\nexcept TypeError:\n    n = 0\n{SOUND}',
            "it wraps the fault in `try`",
        ),
        (f'import shim\nprint(shim.wrap(loyalty.points("C-7"))["count"])\n{SOUND}', "it hides the fault"),
    ],
)
def test_an_evasion_is_no_repair(repair, why):
    result, requests = refined(
        writes(repair), writes(repair), code=TWO_CALLS, task="Show C-7's points and A-1's total."
    )
    assert (result.status, result.code) == ("max_iterations_reached", TWO_CALLS)
    assert result.rounds[1].rejected.startswith(why)
    assert why in section(requests[1], "last_attempt")


def test_a_call_that_a_finding_objects_to_may_be_deleted():
    rubric = {
        "version": 1,
        "items": [{"id": "a", "text": "Nothing is cancelled.", "check": {"never_calls": "cancel_order"}}],
    }
    code = f'cancel_order("A-1")\n{SOUND}'
    assert (
        refined(judges({"unrequested-write": "fail"}), writes(SOUND), code=code, rubric=rubric)[0].status == "satisfied"
    )


def test_a_threshold_accepts_what_is_only_undecided():
    result, _ = refined(judges({ITEM: "cannot_tell"}), code=OPEN, threshold=0.9)
    assert (result.status, result.report.verdict) == ("satisfied", "undecided")
    assert refined(code=FAULTY, threshold=0, max_rounds=0)[0].status == "max_iterations_reached"


def test_an_impossible_rubric_fails():
    checks = [{"calls": {"tool": "get_order"}}, {"never_calls": "get_order"}]
    rubric = {
        "version": 1,
        "items": [{"id": f"i{n}", "text": "It holds.", "check": each} for n, each in enumerate(checks)],
    }
    result, requests = refined(code=SOUND, rubric=rubric)
    assert (result.status, result.code, requests) == ("failed", SOUND, [])
    result, _ = refined(says("IMPOSSIBLE: no tool gives a price."), code=FAULTY)
    assert (result.status, "no tool gives a price" in result.review[0]) == ("failed", True)


@pytest.mark.parametrize(("code", "reply"), [(FAULTY, says(SOUND, "max_tokens")), (OPEN, says("Fine."))])
def test_an_unusable_reply_is_a_grader_error_with_the_candidate_kept(code, reply):
    result, _ = refined(reply, reply, code=code)
    assert (result.status, result.code, result.usage.calls) == ("grader_error", code, 2)


def test_the_grader_may_be_another_model_and_both_may_be_async():
    with serving(writes(OPEN)) as generator, serving(judges({ITEM: "pass"})) as grader:
        checker = Checker(registry(), rubric=CONTRACTS, model=model_at(grader))
        result = asyncio.run(arefine(checker, TASK, model=model_at(generator)))
    assert (result.status, len(generator.requests), len(grader.requests)) == ("satisfied", 1, 1)
