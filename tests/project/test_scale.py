"""Streaming, processes, threads and pickling. How fast and how small they are is for benchmarks/scale.py."""

import json
import os
import pickle
import runpy
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, islice
from threading import Barrier, Lock
from time import sleep

import pytest

from contractcheck import AnthropicModel, CachedModel, Checker, OpenAIModel, load_registry
from contractcheck.models.model import Reply, Usage
from contractcheck.project.workers import CHUNKS_AHEAD, LARGEST_CHUNK, in_processes
from contractcheck.rule import failed, rule
from tests.support import FIXTURES, ROOT, STORE
from tests.support.cli import FAULTY, OPEN, SOUND, TASK, WARNED, batch_of, lay_out, reports_of, run_fixture  # noqa: F401
from tests.support.models import drafts_rubric, model_at
from tests.support.scripted_server import SILENCE, judges, serving

DEMO = FIXTURES / "demo"
PROGRAMS = [(DEMO / "sound.py").read_text(), (DEMO / "faulty.py").read_text(), FAULTY, OPEN, WARNED, 'print("\\d", ']
MIXED = [
    {"id": 0, "code": FAULTY},
    {"id": "steps", "code": ["print(1)", 'cancel_order("A-5")'], "observations": ["A-5"], "task": "Cancel it."},
    {"id": "host", "code": "await get_order('A-1')", "host": {"async_tools": False}},
    {"id": "own", "code": PROGRAMS[1], "registry": str(STORE), "rubric": str(DEMO / "rubric.yaml")},
]


@rule("no-notes", category="routing")
def no_notes(facts):
    return [failed(call, "notes", help="do without") for call in facts.calls if call.name == "store_notes"]


class Grader:
    """Writes a rubric of one item, and passes it. It answers only when `together` are waiting."""

    def __init__(self, together):
        self.barrier, self.lock = Barrier(together), Lock()
        self.rubrics = self.at_once = self.most_at_once = 0

    def complete(self, request):
        if request.schema is None:
            self.rubrics += 1
            sleep(0.05)  # Time for other threads to want the same rubric.
            return Reply(json.dumps({"items": [{"id": "kind", "text": "It is kind."}]}), Usage())
        with self.lock:
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        self.barrier.wait(60)
        sleep(0.02)  # Time for a request beyond the limit to show.
        with self.lock:
            self.at_once -= 1
        return Reply(json.dumps({"verdicts": [{"id": "kind", "verdict": "pass"}]}), Usage())


def test_jobs_change_nothing_in_the_output(run, tmp_path):
    deep = '{"code": "1", "id": ' + "[" * 600 + "]" * 600 + "}\n"
    settings = 'baseline = "known.json"\nseverity = {call = "warning"}\nallow-ignore-comments = true'
    ignoring = "# contractcheck: ignore[unknown-tool]\n" + SOUND
    records = batch_of(*MIXED, *PROGRAMS * 4, ignoring) + "{oops\n"
    lay_out(tmp_path, {"b.jsonl": records, "p.py": FAULTY, "contractcheck.toml": settings, "deep.jsonl": deep})
    run("check", "p.py", "--update-baseline")
    arguments = ("check", "b.jsonl", "p.py", "--format", "jsonl", "--statistics")
    assert run(*arguments, "--jobs", "2") == run(*arguments)
    assert "nested too deeply" in run("check", "deep.jsonl", "--jobs", "2").err


def test_an_endless_stream_is_read_only_a_little_ahead_of_its_results():
    source = count()
    with closing(in_processes(abs, source, 2, failure=max)) as results:
        assert list(islice(results, 3000)) == list(range(3000))
    assert next(source) <= 3000 + 2 * CHUNKS_AHEAD * LARGEST_CHUNK


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_requests_overlap_up_to_the_limit_and_a_task_gets_one_rubric(run, tmp_path, monkeypatch, jobs):
    grader = Grader(together=3)
    monkeypatch.setattr("contractcheck.cli.commands.check.model_of", lambda _: grader)
    records = [{"id": number, "code": FAULTY if number % 4 == 0 else SOUND} for number in range(12)]
    (tmp_path / "b.jsonl").write_text(batch_of(*records))
    done = run("check", "b.jsonl", *TASK, "--model", "m", "--concurrency", "3", "--jobs", jobs, "--format", "jsonl")
    expected = [(number, "static" if number % 4 == 0 else "model") for number in range(12)]
    assert [(report["id"], report["items"][-1]["decided_by"]) for report in reports_of(done)] == expected
    assert (grader.most_at_once, grader.rubrics) == (3, 1)


def started(tmp_path, code, *flags):
    (tmp_path / "b.jsonl").write_text(batch_of(code) * 50_000)
    command = [sys.executable, "-m", "contractcheck", "check", "b.jsonl", "-r", STORE, "--format", "jsonl", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        command,
        cwd=tmp_path,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job has it ignored.
        **pipes,
    )


@pytest.mark.parametrize(("jobs", "ending", "status"), [("1", "pipe", 141), ("2", "pipe", 141), ("2", "Ctrl-C", 130)])
def test_a_closed_pipe_or_an_interrupt_ends_the_run_quietly(tmp_path, jobs, ending, status):
    with started(tmp_path, SOUND, "--jobs", jobs) as process:
        assert json.loads(process.stdout.readline())["verdict"] == "pass"
        if ending == "pipe":
            process.stdout.close()
        else:
            os.killpg(process.pid, signal.SIGINT)
            process.stdout.read()
        # Workers share this pipe, so it ends only when they all have.
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_an_interrupt_does_not_wait_for_the_model(tmp_path):
    with (
        serving(*[SILENCE] * 8) as server,
        started(tmp_path, OPEN, "--model", "m", "--base-url", server.url) as process,
    ):
        while not server.requests and process.poll() is None:
            sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        assert (*process.communicate(timeout=60), process.returncode) == (b"", b"", 130)


def demo_checker(**options):
    return Checker(load_registry(STORE), rubric=DEMO / "rubric.yaml", extra_rules=[no_notes], **options)


def test_threads_that_share_a_new_checker_get_the_reports_that_one_thread_does():
    expected = list(map(demo_checker(model=Grader(1)).check, PROGRAMS))
    filters, interval = list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(3):
            checker = demo_checker(model=Grader(1))
            with ThreadPoolExecutor(8) as threads:
                assert list(threads.map(checker.check, PROGRAMS * 4)) == expected * 4
    finally:
        sys.setswitchinterval(interval)
    assert warnings.filters == filters


def test_a_used_checker_gives_the_same_reports_in_another_process():
    checker = demo_checker(host="smolagents", severity={"shape": "warning"}, ignore=["unrequested-write"])
    expected = list(map(checker.check, PROGRAMS))
    assert list(in_processes(checker.check, PROGRAMS, 1, failure=max)) == expected


def test_a_pickled_checker_keeps_its_model_and_the_rubrics_that_it_wrote(tmp_path):
    with serving(drafts_rubric(None), *[judges({"item-0": "fail"})] * 2) as server:
        checker = Checker(load_registry(STORE), model=model_at(server))
        report = checker.check(SOUND, TASK[1])
        assert pickle.loads(pickle.dumps(checker)).check(SOUND, TASK[1]) == report
    assert (report.verdict, len(server.requests)) == ("fail", 3)
    for model in ("m", OpenAIModel("m"), CachedModel(AnthropicModel("m"), tmp_path)):
        assert pickle.loads(pickle.dumps(demo_checker(model=model))).check(FAULTY).verdict == "fail"


def test_the_ray_example_s_worker_gives_the_reports_of_the_command(run, tmp_path):
    lines = batch_of(*MIXED, {"id": "no code"})
    (tmp_path / "b.jsonl").write_text(lines)
    worker = runpy.run_path(str(ROOT / "examples" / "ray_data.py"))["Check"](load_registry(STORE), tmp_path)
    *reports, unreadable = (worker.row({"text": line}) for line in lines.splitlines())
    assert [row["report"] for row in reports] == run("check", "b.jsonl", "--format", "jsonl").out.splitlines()[:-1]
    assert unreadable["verdict"] == "error"
