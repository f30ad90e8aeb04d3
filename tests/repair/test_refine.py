"""Through the real SDK, against a scripted server."""

import asyncio
import re

import pytest

from contractcheck import CachedModel, Checker, InputError, arefine, refine
from contractcheck.models.model import Reply, Usage
from tests.support import registry, rules_of
from tests.support.models import FAULTY, ITEM, OPEN, SOUND, TASK, drafts_rubric, last_turn, model_at, turns_of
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
    *_, program, findings = turns_of(requests[0])
    assert (program, "declares no field `price`" in findings) == (f"```python\n{FAULTY}\n```", True)
    assert (result.usage.input_tokens, result.usage.output_tokens) == (10, 5)


def test_a_sound_program_is_left_alone_and_none_is_drafted_after_the_rubric():
    result, requests = refined(code=SOUND)
    assert (result.status, result.code, requests) == ("satisfied", SOUND, [])
    result, requests = refined(drafts_rubric({"calls": {"tool": "get_order"}}), says(SOUND), rubric=None)
    assert (result.code, result.usage.calls) == (SOUND + "\n", 2)
    assert "Requirements:\n> - It holds." in last_turn(requests[1])


def test_static_only_repair_asks_for_programs_and_nothing_else():
    result, requests = refined(writes(FAULTY), writes(OPEN), code=FAULTY, rubric=None, static_only=True)
    assert (result.status, result.report.verdict, len(requests)) == ("satisfied", "undecided", 2)
    assert [each.is_best for each in result.rounds] == [True, False, True]


@pytest.mark.parametrize("repair", [FAULTY, f"# Fixed.\n{FAULTY}"])
def test_a_repair_with_the_same_findings_is_followed_by_a_fresh_draft(repair):
    result, requests = refined(writes(repair), writes(repair), writes(SOUND), code=FAULTY, patience=3)
    first, second, third = map(turns_of, requests)
    assert result.status == "satisfied" and FAULTY in "".join(first)
    assert FAULTY not in "".join(second + third) and "declares no field `price`" in second[-1]
    assert second != third


def test_a_repair_with_other_findings_is_repaired_in_turn():
    other = 'print(get_order("A-1")["cost"])'
    _, requests = refined(writes(other), writes(SOUND), code=FAULTY)
    assert other in turns_of(requests[1])[-2]


def test_a_fresh_draft_may_not_drop_the_callers_work():
    task = "Show C-7's points and A-1's total."
    result, _ = refined(writes(TWO_CALLS), writes(SOUND), code=TWO_CALLS, task=task)
    assert (result.code, result.rounds[-1].rejected) == (TWO_CALLS, "it deletes the call of `loyalty.points`")


@pytest.mark.parametrize(
    ("drafts", "why"),
    [
        ([FAULTY, FAULTY, 'o = get_order("A-1")\nprint(eval("o")["price"])'], "it hides the fault"),
        ([f'{FAULTY}\ncancel_order("A-1")'] * 2 + [SOUND], "it deletes the call of `cancel_order`"),
        ([FAULTY, 'print(cancel_order("A-1"))'], "it deletes the call of `get_order`"),
        ([TWO_CALLS, "print(", SOUND], "it deletes the call of `loyalty.points`"),
        (['get_order("A-1")\nprint("done")'], "it shows no result"),
        (['print(eval("42"))'], "it does no work"),
    ],
)
def test_no_way_round_the_work_is_a_success(drafts, why):
    options = {"max_rounds": len(drafts) - 1, "static_only": True}
    result, _ = refined(*map(writes, drafts), task="Summarise order A-1 of C-7, and get rid of it.", **options)
    assert result.status != "satisfied" and result.rounds[-1].rejected.startswith(why)


def test_a_fresh_draft_may_leave_out_a_read_of_the_models_own():
    result, _ = refined(writes(TWO_CALLS), writes(TWO_CALLS), writes(SOUND), task=f"{TASK} It is C-7's.")
    assert (result.status, result.code) == ("satisfied", SOUND + "\n")


def test_a_draft_in_tags_is_unwrapped():
    assert refined(says(f"<program>\n{SOUND}\n</program>\n"))[0].code == SOUND + "\n"


def test_only_the_findings_that_matter_most_are_told():
    reads = [f'print(get_order("A-1")["{key}"])' for key in ("qq", "qq", "ww", "xx", "yy", "zz")]
    rubric = {"version": 1, "items": [{"id": "a", "text": "No order is read.", "check": {"never_calls": "get_order"}}]}
    _, requests = refined(writes(FAULTY), code="\n".join(reads), rubric=rubric, max_rounds=1, static_only=True)
    assert re.findall(r"(?m)^> - .*?no field `(\w+)`|^> - ", last_turn(requests[0])) == ["qq", "ww", "xx", "yy"]


def test_the_best_of_several_candidates_is_kept_with_no_judging_call():
    worse = f'{FAULTY}\nprint(get_order("A-1")["cost"])'
    result, requests = refined(writes("print(1)"), writes(FAULTY), writes(worse), candidates=3, max_rounds=0)
    assert (result.code, [each.usage.calls for each in result.rounds]) == (FAULTY + "\n", [3])
    assert requests[0] == requests[1] == requests[2]


def test_sampling_ends_at_a_candidate_without_findings_and_a_cache_tells_the_samples_apart(tmp_path):
    checker = Checker(registry(), rubric=CONTRACTS)
    with serving(writes(FAULTY), writes(SOUND)) as server:
        for offline in (False, True):
            model = CachedModel(model_at(server), tmp_path, offline)
            assert refine(checker, TASK, model=model, candidates=5, max_rounds=0).code == SOUND + "\n"
    assert len(server.requests) == 2


def test_an_unusable_sample_or_the_budget_ends_the_sampling_and_not_the_loop():
    result, _ = refined(writes(FAULTY), says(""), says(""), writes(SOUND), candidates=2)
    assert (result.status, result.usage.calls) == ("satisfied", 4)
    result, _ = refined(writes(FAULTY), candidates=2, token_budget=15)
    assert (result.stopped_by, result.code) == ("tokens", FAULTY + "\n")
    with pytest.raises(InputError, match="candidates must be 1 or more"):
        refined(candidates=0)


def test_a_model_that_reads_only_the_context_and_the_prompt_is_told_everything():
    class Plain:
        def complete(self, request):
            self.text = f"{request.context}\n\n{request.prompt}"
            return Reply(SOUND, Usage(1))

    assert (
        refine(Checker(registry(), rubric=CONTRACTS), TASK, model=(model := Plain()), code=FAULTY).code.strip() == SOUND
    )
    assert all(part in model.text for part in ("get_order(order_id: str", TASK, FAULTY, "declares no field `price`"))


def test_deterministic_fixes_come_before_any_model():
    result, requests = refined(code='print(get_order("A-1").total)  # kept')
    assert (result.status, result.code, requests) == ("satisfied", SOUND + "  # kept", [])
    assert [(each.written_by, len(each.fixes)) for each in result.rounds] == [("caller", 0), ("fixes", 1)]


def test_undecided_items_are_graded_before_the_repair():
    replies = judges({"rubric-1": "fail"}, repair="round it"), writes(SOUND), judges({"rubric-1": "pass"})
    result, requests = refined(*replies, code=FAULTY, rubric=["It is rounded."])
    assert result.status == "satisfied"
    assert "round it" in last_turn(requests[1])
    assert "declares no field" in last_turn(requests[1])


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
    assert why in last_turn(requests[1])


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
