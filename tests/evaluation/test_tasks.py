"""The replies are scripted: these tests show what each method asks and records, not how good it is."""

import json
import re
import shutil
from collections import Counter
from threading import Barrier

import pytest

from contractcheck import InputError, ModelError
from contractcheck.cli import main
from contractcheck.evaluation.comparison import compare_methods
from contractcheck.evaluation.experiment import interleaved
from contractcheck.evaluation.journal import Attempt, open_journal
from contractcheck.evaluation.page import Page
from contractcheck.evaluation.suites import Task
from contractcheck.models.model import Reply, Usage
from tests.support import FIXTURES
from tests.support.scripted_server import serving, writes

QUESTION, SECRET = "What is the total of booking B-7001?", 987654
RIGHT, RAISES = 'print(get_booking("B-7001")["total"])', 'print(get_booking("B-7001")["price"])'
WRONG = 'print(get_booking("B-7001")["total"] * 2)'
SENTENCES = json.dumps({"items": ["It prints the total."]})


def scores(score):
    return json.dumps({"verdicts": [{"item": "total", "verdict": "fail", "repair": "read `total`"}], "score": score})


def judges(verdict):
    return json.dumps({"verdicts": [{"id": "total", "verdict": verdict, "reason": "it is doubled"}]})


class Scripted:
    identity = "scripted"

    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    def complete(self, request):
        self.requests.append(request)
        if isinstance(reply := self.replies.pop(0), BaseException):
            raise reply
        return Reply(reply, Usage(1, 10, 5))


@pytest.fixture
def suite(tmp_path):
    def write(*tasks):
        shutil.copytree(FIXTURES / "ferries", tmp_path, dirs_exist_ok=True)
        base = {"registry": "ferries.pyi", "task": QUESTION, "expected": 111}
        lines = [json.dumps({"id": f"t{number}", **base, **task}) for number, task in enumerate(tasks)]
        (tmp_path / "tasks.jsonl").write_text("\n".join(lines))

    write({})
    return write


@pytest.fixture
def evaluate(tmp_path, suite, monkeypatch):
    monkeypatch.setattr(Page, "as_html", lambda page: "")

    def run(model, methods, *flags, status=0):
        monkeypatch.setattr("contractcheck.cli.commands.eval.model_of", lambda options: model)
        arguments = [str(tmp_path), "--out", str(tmp_path / "out"), "--model", "m", "--methods", methods, *flags]
        assert main(["eval", "tasks", *arguments]) == status
        assert not model.replies
        return status in (2, 130) or json.loads((tmp_path / "out" / "result.json").read_text())

    return run


RUBRIC = json.dumps({"items": [{"id": "total", "text": "It prints the total."}]})
# The replies, from the draft on; the outcome by round; rounds, escalations and executions; what the writer is told.
METHODS = {
    "self-refine": (
        [WRONG, "Do not double it.", RIGHT, "Fine.\n**CORRECT**"],
        "wrong right",
        (1, 2, 0),
        "Do not double",
    ),
    "self-debug": (
        [RAISES, WRONG, "Too much.", RIGHT, "CORRECT"],
        "raises wrong right",
        (2, 2, 3),
        "KeyError: 'price'",
    ),
    "best-of-n": (
        [WRONG, SENTENCES, scores(4), RIGHT, scores(8), RAISES, scores(8), WRONG, "no", "score"],
        *("wrong right right right", (3, 4, 0), ""),
    ),
    "rubric-refine": (
        [WRONG, SENTENCES, scores(4), RAISES, scores(2), RIGHT, scores(10)],
        *("wrong wrong right", (2, 3, 0), "read `total`"),
    ),
    "static-only": ([RAISES, "print(", RIGHT], "raises raises right", (2, 0, 0), "no field `price`"),
    "contractcheck": (
        [WRONG, RUBRIC, judges("fail"), RIGHT, judges("pass")],
        "wrong right",
        (1, 2, 0),
        "it is doubled",
    ),
}


@pytest.mark.parametrize("method", METHODS)
def test_a_method_from_the_shared_draft(evaluate, method):
    replies, outcomes, counts, feedback = METHODS[method]
    result = evaluate(model := Scripted(*replies), method)
    draft, attempt = result["attempts"]
    assert (draft["method"], draft["calls"], draft["programs"]) == ("one-pass", 1, attempt["programs"][:1])
    assert attempt["outcomes"] == outcomes.split() and attempt["answer"] == "111.0"
    assert (attempt["rounds"], attempt["escalations"], attempt["executions"]) == counts
    assert [attempt[key] for key in ("calls", "input_tokens", "output_tokens")] == [
        len(replies) * n for n in (1, 10, 5)
    ]
    first, *later = [request.turns for request in model.requests if request.system == model.requests[0].system]
    assert all(turns[:2] == first[:2] for turns in later)
    assert any(feedback in turns[-1] for turns in later) if feedback else set(later) == {first}


@pytest.mark.parametrize("method", METHODS)
def test_nothing_that_a_model_is_shown_depends_on_the_expected_answer(tmp_path, suite, evaluate, method):
    evaluate(right := Scripted(*METHODS[method][0]), method)
    suite({"expected": SECRET})
    shutil.rmtree(tmp_path / "out")
    assert evaluate(wrong := Scripted(*METHODS[method][0]), method)["attempts"][1]["outcomes"][-1] == "wrong"
    assert right.requests == wrong.requests


@pytest.mark.parametrize(
    ("review", "rounds"),
    [
        ("No errors are present, so the response is: CORRECT.", 0),
        ("It is fine.\nCorrect", 0),
        ("It is NOT CORRECT.", 1),
        ("INCORRECT", 1),
        ("CORRECT\nBut it must print the price.", 1),
        ("Only the first line is correct.", 1),
    ],
)
def test_a_review_approves_by_its_last_word(evaluate, review, rounds):
    model = Scripted(RIGHT, review, *[WRONG] * rounds)
    assert evaluate(model, "self-refine", "--max-rounds", "1")["attempts"][1]["rounds"] == rounds


def test_a_deterministic_fix_counts_in_the_first_pass(evaluate):
    _, attempt = evaluate(Scripted('print(get_booking("B-7001").total)'), "static-only")["attempts"]
    assert (attempt["outcomes"], attempt["calls"]) == (["right"], 1)


def test_a_repair_that_brings_no_program_is_a_round(evaluate):
    _, attempt = evaluate(Scripted(RAISES, "", ""), "static-only")["attempts"]
    assert (attempt["outcomes"], attempt["rounds"], attempt["calls"]) == (["raises"], 1, 3)


def test_patience_and_unusable_rubrics_end_a_method(evaluate):
    replies = [WRONG, "no", "rubric", SENTENCES, scores(5), RIGHT, scores(5), "no", "rubric"]
    result = evaluate(Scripted(*replies), "best-of-n,rubric-refine,contractcheck", "--patience", "1")
    assert [each["outcomes"] for each in result["attempts"]] == [["wrong"], ["wrong"], ["wrong", "wrong"], ["wrong"]]


@pytest.mark.parametrize(
    ("method", "replies", "outcomes"),
    [
        ("self-refine", [WRONG, "Bad.", WRONG, "Bad."], "wrong wrong"),
        ("static-only", [RAISES] * 4, "raises raises raises raises"),
        ("best-of-n", [WRONG, SENTENCES, scores(4), RIGHT], "wrong wrong"),
    ],
)
def test_every_method_keeps_to_the_budget_of_calls(evaluate, method, replies, outcomes):
    flags = ["--max-calls", "4", "--max-rounds", "9", "--patience", "9"]
    _, attempt = evaluate(Scripted(*replies), method, *flags)["attempts"]
    assert (attempt["calls"], attempt["outcomes"]) == (4, outcomes.split())


def test_unsafe_fixes_and_candidates_are_passed_on(evaluate):
    replies = RAISES, 'print(get_booking("B-7001")["qq"])', RIGHT.replace("total", "totals")
    _, attempt = evaluate(Scripted(*replies), "static-only", "--unsafe-fixes", "--candidates", "2")["attempts"]
    assert (attempt["outcomes"], attempt["rounds"], attempt["calls"]) == (["raises", "right"], 1, 3)


def test_rubrics_are_written_once_and_then_used_with_no_judging_call(tmp_path, suite, evaluate, monkeypatch, capsys):
    suite({"id": "../a/b", "expected": SECRET})
    items = [{"id": "total", "text": "It is the total.", "check": {"answer": {"from": "get_booking.total"}}}]
    strong = Scripted(json.dumps({"items": [*items, {"id": "plain", "text": "It is polite."}]}))
    monkeypatch.setattr("contractcheck.cli.commands.eval.model_of", lambda options: strong)
    folder = tmp_path / "rubrics"
    for _ in range(2):
        assert main(["eval", "rubrics", str(tmp_path), "--model", "m", "--out", str(folder)]) == 0
    assert [path.name for path in folder.iterdir()] == ["..%2Fa%2Fb.yaml"] and str(SECRET) not in str(strong.requests)
    cheap = Scripted(RIGHT.replace("total", "passengers"), RIGHT)
    _, attempt = evaluate(cheap, "contractcheck", "--rubrics", str(folder))["attempts"]
    assert (attempt["programs"][-1].strip(), attempt["calls"], attempt["escalations"]) == (RIGHT, 2, 0)
    suite({"id": "../a/b", "task": "Cancel it."})
    evaluate(Scripted(), "contractcheck", "--rubrics", str(folder), status=2)
    assert "is not the text of the task" in capsys.readouterr().err


def test_trials_can_run_side_by_side(suite, evaluate):
    suite({}, {})
    both = Barrier(2)

    class Waiting(Scripted):
        def complete(self, request):
            both.wait(timeout=60)
            return super().complete(request)

    assert evaluate(Waiting(RIGHT, RIGHT), "one-pass", "--jobs", "2")["counts"]["tasks_done"] == 2


def test_a_killed_run_goes_on_and_can_be_widened(tmp_path, evaluate):
    evaluate(Scripted(RAISES, KeyboardInterrupt()), "static-only", status=130)
    with (tmp_path / "out" / "journal.jsonl").open("a") as journal:
        journal.write('{"task": "t0", "tri')
    first = evaluate(Scripted(RIGHT), "static-only")
    assert [each["outcomes"] for each in first["attempts"]] == [["raises"], ["raises", "right"]]
    assert evaluate(Scripted(), "static-only") == first
    assert evaluate(Scripted(), "static-only", "--trials", "2", "--minutes", "0")["attempts"] == first["attempts"]
    wider = evaluate(Scripted(RIGHT), "static-only", "--trials", "2")
    assert wider["multi_step"]["methods"]["one-pass"]["success"]["mean"] == 0.5


def test_other_settings_are_refused(tmp_path, suite, evaluate, capsys):
    evaluate(Scripted(RIGHT), "one-pass")
    kept = (tmp_path / "out" / "journal.jsonl").read_bytes()
    suite({"expected": 5})
    with (tmp_path / "tools.py").open("a") as tools:
        tools.write("RATES = {}\n")
    evaluate(Scripted(), "one-pass", "--max-rounds", "1", status=2)
    assert "other settings (`max_rounds`, `tasks` and `tools`)" in capsys.readouterr().err
    assert (tmp_path / "out" / "journal.jsonl").read_bytes() == kept


def test_the_run_of_another_release_gives_its_report_but_does_not_continue(tmp_path, evaluate, capsys):
    first = evaluate(Scripted(RIGHT), "one-pass")
    header, attempts = (path := tmp_path / "out" / "journal.jsonl").read_text().split("\n", 1)
    (header := json.loads(header))["settings"] |= {"contractcheck": "0.1.0", "tasks": "another digest"}
    path.write_text(f"{json.dumps(header)}\n{attempts}")
    again = evaluate(Scripted(), "one-pass", "--minutes", "0")
    assert (again["attempts"], again["settings"]["contractcheck"]) == (first["attempts"], "0.1.0")
    evaluate(Scripted(), "one-pass", "--trials", "2", status=2)
    assert "began with release 0.1.0" in capsys.readouterr().err


HEADER = '{"format": "contractcheck-eval-journal", "version": 1, "settings": {}}\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER.replace("1", "2"), "has version 2; this release reads 1"),
        (HEADER + '{"task": 1}\n', ":2: not an attempt"),
        (HEADER + "{\n", ":2:2: not valid JSON"),
        ('{"my": "notes"}', "not a journal"),
    ],
)
def test_a_file_that_is_no_usable_journal_is_left_alone(tmp_path, text, message):
    (path := tmp_path / "journal.jsonl").write_text(text)
    with pytest.raises(InputError, match=message), open_journal(path, {}):
        pass
    assert path.read_text() == text


def test_a_torn_header_is_written_again_and_a_second_run_is_kept_out(tmp_path):
    (path := tmp_path / "journal.jsonl").write_text(HEADER[:20])
    with open_journal(path, {}), pytest.raises(InputError, match="another run"), open_journal(path, {}):
        pass
    assert path.read_text() == HEADER


def test_an_outage_is_no_failed_task(suite, evaluate):
    suite(*[{}] * 6)
    down = ModelError("the server is down")
    result = evaluate(Scripted(RAISES, down, RIGHT, down, down, down), "static-only", status=3)
    assert (result["counts"]["tasks_done"], len(result["unfinished"])) == (1, 4)
    assert result["multi_step"]["methods"]["one-pass"]["success"]["mean"] == 1


@pytest.mark.parametrize(
    ("tasks", "flags", "message"),
    [
        ([{"expected": None}], [], "tasks.jsonl:1: the task has no `expected`"),
        ([{"id": 1}, {"id": 1}], [], "tasks.jsonl:2: another task has the id `1`"),
        ([{"doubtful": "ambiguous"}], [], "every task is marked `doubtful`"),
        ([{"registry": str(FIXTURES / "registries" / "freight.pyi")}], [], "does not give barcode"),
        ([{}], ["--rubrics", "nowhere"], "t0.yaml: the task `t0` has no rubric"),
        ([{}], ["--cache", "replies"], "--cache would give every sample the same reply"),
    ],
)
def test_bad_input_is_refused_before_the_model_is_asked(suite, evaluate, capsys, tasks, flags, message):
    suite(*tasks)
    evaluate(Scripted(), "one-pass", *flags, status=2)
    assert message in capsys.readouterr().err


def task(id, family="f", is_single_step=False):
    return Task(id, "", None, None, family, None, is_single_step)


def test_a_partial_run_has_its_share_of_each_family():
    tasks = [task(f"{family}{n}", family) for family, size in (("a", 12), ("b", 6), ("c", 6)) for n in range(size)]
    assert Counter(each.family for each in interleaved(tasks, 0)[:8]) == {"a": 4, "b": 2, "c": 2}
    assert interleaved(tasks, 0) == interleaved(tasks, 0) != interleaved(tasks, 1)


def test_the_summary_pairs_by_task_and_keeps_single_steps_apart():
    rows = [
        *[("a", 0, "wrong", "wrong right"), ("a", 1, "right", "right"), ("b", 0, "raises", "right")],
        *[("c", 0, "right", "right right wrong"), ("single", 0, "right", "right")],
    ]
    made = [
        Attempt(id, trial, method, [], outcomes.split(), None, None, outcomes.count(" "), 0, 0, 1, 0, 0, 0)
        for id, trial, *both in rows
        for method, outcomes in zip(("one-pass", "contractcheck"), both, strict=True)
    ]
    made.append(Attempt("b", 1, "one-pass", [], ["right"], None, None, 0, 0, 0, 1, 0, 0, 0))
    tasks = [task("a"), task("b"), task("c"), task("single", is_single_step=True), task("not begun")]
    result = compare_methods(tasks, {each.key: each for each in made}, ["one-pass", "contractcheck"], 2, 2)
    assert result["counts"] == {"tasks": 5, "tasks_done": 4, "trials_done": 5} and result["single_step"]["tasks"] == 1
    baseline, ours = result["multi_step"]["methods"].values()
    # By task, one pass has 1/2, 0 and 1, and ours 1, 1 and 0.
    assert (baseline["success"], ours["success"]) == ({"mean": 0.5, "error": 0.2887}, {"mean": 0.6667, "error": 0.3333})
    assert [each["mean"] for each in ours["success_by_round"]] == [0.8333, 1, 0.6667]
    assert (ours["first_pass_success"]["mean"], ours["rounds"]["mean"]) == (0.8333, 0.8333)
    [paired] = result["multi_step"]["comparisons"]
    assert (paired["difference"]["mean"], paired["better"], paired["worse"], paired["p"]) == (0.1667, 2, 1, 1)


def test_a_whole_run_against_a_server(tmp_path, suite, capsys):
    suite({}, {"doubtful": "ambiguous"})
    with serving(writes(RAISES), writes(RIGHT)) as server:
        flags = ["--model", "m", "--base-url", server.url, "--methods", "static-only", "--out", str(tmp_path)]
        flags += ["--reply-seconds", "77"]
        assert main(["eval", "tasks", str(tmp_path), *flags, "--max-tokens", "99"]) == 0
    assert server.headers[0]["x-stainless-read-timeout"] == "77"
    assert [request["max_tokens"] for request in server.requests] == [99, 99]
    shown = capsys.readouterr().out
    assert "1 more are marked doubtful" in shown and re.search(r"static-only +1\.00 +0\.00 +1 +0 +0\n", shown)
    assert (tmp_path / "report.html").read_text().count("data:image/svg+xml") == 2
