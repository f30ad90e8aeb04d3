import asyncio
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from contractcheck import Checker, InputError
from contractcheck.integrations import CallRefused, Gate, Policy
from tests.support import registry

LOOP = 'for order in list_orders("C-1")["orders"]:\n    refund_order(order["order_id"], order["total"])'
FEW = {"calls": {"tool": "refund_order", "at_most": 2}}
SMALL = {"argument": {"tool": "refund_order", "parameter": "amount", "schema": {"maximum": 100}}}
LOOK = {"order": {"first": "get_order", "then": "@write", "same": "order_id"}}


def gate_for(*checks, host=None, approve=None, **policy):
    items = [{"id": f"r{n}", "text": "A rule.", "strict": True, "check": each} for n, each in enumerate(checks)]
    rubric = {"version": 2, "standing": True, "items": items} if items else None
    return Gate(Checker(registry(), rubric=rubric, host=host), policy=Policy(**policy), approve=approve)


def guarded(gate):
    """The store's tools behind the gate's guard, and the names of those that were really called."""
    made = []

    def fake(name):
        def call(*_, **__):
            made.append(name)
            return {"orders": [{"order_id": f"A-{n}", "total": 5} for n in range(4)]}

        return call

    return gate.guard({tool.python_name: fake(tool.name) for tool in registry()}), made


def test_a_strict_item_blocks_a_step_unless_a_guard_enforces_it(tmp_path):
    gate = gate_for(FEW, SMALL, log=tmp_path / "log")
    assert "this must be shown to hold" in gate.review(LOOP)
    tools, made = guarded(gate)
    assert gate.review(LOOP) is None
    with pytest.raises(CallRefused, match=r"limit of 2 such calls.*A rule") as raised:
        exec(LOOP, dict(tools))
    assert made.count("refund_order") == 2
    assert pickle.loads(pickle.dumps(raised.value)).item == "r0"
    line = json.loads((tmp_path / "log").read_text().splitlines()[-1])
    assert (line["decision"], line["tool"], line["arguments"]["order_id"]) == ("refuse-call", "refund_order", "'A-2'")


def test_what_is_known_to_break_an_item_is_still_refused_before_it_runs():
    guarded(gate := gate_for(SMALL))
    assert "r0" in gate.review('cancel_order("A-1")\nrefund_order("A-1", 500)')


@pytest.mark.parametrize(
    ("check", "wrapped"),
    [
        (FEW, ["get_order"]),
        (LOOK, ["refund_order"]),
        ({"argument": {**SMALL["argument"], "never_from": "store_notes"}}, ["refund_order", "store_notes"]),
        ({"calls": {**FEW["calls"], "at_least": 1}}, ["refund_order"]),
    ],
)
def test_an_item_that_the_guard_cannot_enforce_in_full_still_blocks(check, wrapped):
    gate = gate_for(check)
    gate.guard(dict.fromkeys(wrapped, print))
    assert "r0" in gate.review(f"{LOOP}\nexec(input())")


def test_a_count_lasts_through_steps_tasks_and_checkers_but_not_past_a_step_that_was_not_guarded():
    tools, _ = guarded(gate := gate_for(FEW))
    for _ in range(2):
        assert gate.review(LOOP) is None
        tools["refund_order"]("A-1", 1)
        gate.record(LOOP, "")
        gate.begin("Another task.")
        gate.checker = gate_for(FEW).checker
    with pytest.raises(CallRefused):
        tools["refund_order"]("A-1", 1)
    guarded(resumed := gate_for(FEW))
    resumed.record(LOOP, "")
    assert "r0" in resumed.review(LOOP)


def test_threads_share_a_count():
    tools, made = guarded(gate_for(FEW))
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(tools["refund_order"], "A-1", 1) for _ in range(20)]
    assert (len(made), sum(isinstance(each.exception(), CallRefused) for each in calls)) == (2, 18)


@pytest.mark.parametrize(
    "call",
    ['"A", 101', 'amount=101, order_id="A"', '{"order_id": "A", "amount": 101}', '"A", "500"', '"A", float("nan")'],
)
def test_an_argument_is_checked_against_its_schema_however_it_is_passed(call):
    tools, made = guarded(gate_for(SMALL))
    with pytest.raises(CallRefused, match="`amount` is"):
        eval(f"refund_order({call})", dict(tools))
    tools["refund_order"]("A", 100)
    assert made == ["refund_order"]


def test_defaults_paths_and_patterns():
    def refund_order(order_id, amount=500): ...

    with pytest.raises(CallRefused):
        gate_for(SMALL).guard(refund_order)("A-1")
    quantity = {"argument": {"tool": "place_order", "parameter": "items[].quantity", "schema": {"maximum": 3}}}
    tools, made = guarded(gate_for(quantity, {"never_calls": ['cancel_order(order_id="A-1")', "transfer_*"]}))
    for call in ('place_order("C", [{"quantity": 1}, {"quantity": 4}])', 'cancel_order("A-1")', "transfer_credit()"):
        with pytest.raises(CallRefused):
            eval(call, dict(tools))
    exec('place_order("C", [{"quantity": 3}]); cancel_order("A-2")', dict(tools))
    assert made == ["place_order", "cancel_order"]


def test_the_first_call_must_have_returned_and_be_about_the_same_thing():
    async def get_order(order_id):
        return 1 / (order_id != "A-0")

    async def cancel_order(order_id):
        return "cancelled"

    look, cancel = gate_for({"order": {**LOOK["order"], "then": "cancel_order"}}).guard([get_order, cancel_order])

    async def run():
        with suppress(ZeroDivisionError):
            await look("A-0")
        await look("A-1")
        return await asyncio.gather(*map(cancel, ("A-0", "A-1", "A-2")), return_exceptions=True)

    failed, done, other = asyncio.run(run())
    assert (type(failed), done) == (CallRefused, "cancelled")
    assert 'call `get_order` with `order_id="A-2"` first' in str(other)


def test_a_dispatcher_guards_all_the_tools_behind_it():
    gate = gate_for(SMALL, host={"dispatcher": "call_tool"})
    call = gate.guard({"call_tool": lambda name, arguments: "made"})["call_tool"]
    assert gate.review('call_tool("refund_order", {"order_id": "A", "amount": float(input())})') is None
    assert call("refund_order", {"order_id": "A", "amount": 1}) == "made"
    given = {"order_id": "A", "amount": 101}
    for positional, keywords in [
        *((["refund_order", given], {}), (["refund_order"], {"arguments": given})),
        ([], {"name": "refund_order", "arguments": given}),
    ]:
        with pytest.raises(CallRefused):
            call(*positional, **keywords)


def test_a_step_that_a_person_lets_through_is_not_stopped_again():
    tools, made = guarded(gate := gate_for(SMALL, max_refusals=0, on_limit=lambda report: True))
    assert gate.review('refund_order("A-1", 500)') is None
    tools["refund_order"]("A-1", 500)
    assert gate.review(LOOP) is None
    with pytest.raises(CallRefused):
        tools["refund_order"]("A-1", 500)
    assert made == ["refund_order"]


def test_only_a_step_that_passes_and_may_write_is_put_up_for_approval():
    plans = []
    gate = gate_for(approve=lambda plan: plans.append(plan) or True)
    steps = ('print(get_order("A-1"))', 'cancel_order(get_order("A-1")["id"])', LOOP, "exec(input())")
    assert [gate.review(step) is None for step in steps] == [True, False, True, True]
    assert [(len(plan.writes), plan.is_complete) for plan in plans] == [(1, True), (0, False)]


@pytest.mark.parametrize("answer", [False, None, 1, "Not on Fridays."])
def test_nothing_but_true_approves_and_no_limit_overrides_that(answer):
    gate = gate_for(approve=lambda plan: answer, max_refusals=0, on_limit="allow")
    for step in (LOOP, LOOP, 'cancel_order(get_order("A-1")["id"])'):
        assert "not approved" in (feedback := gate.review(step))
        assert ("Fridays" in feedback) == isinstance(answer, str)


def test_bad_arguments_are_refused_at_once():
    with pytest.raises(InputError):
        gate_for(approve=asyncio.sleep)
    for tools in (3, {"get_order": 3}):
        with pytest.raises(InputError):
            gate_for().guard(tools)
