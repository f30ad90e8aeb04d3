"""A program is parsed and analysed once, and its assessment is a value."""

import libcst
import pytest

from contractcheck import Assessment, Checker, fix
from contractcheck.cli import main
from contractcheck.dataflow.interpreter import Interpreter
from contractcheck.integrations import Gate
from contractcheck.output.vertices import exported
from tests.support import STORE, registry

SOUND = 'print(get_order("A-1")["total"])\n'


@pytest.fixture
def counts(monkeypatch):
    found = {"parses": 0, "analyses": 0}

    def count(owner, name, key):
        real = getattr(owner, name)

        def counted(*arguments):
            found[key] += 1
            return real(*arguments)

        monkeypatch.setattr(owner, name, counted)

    count(libcst, "parse_module", "parses")
    count(Interpreter, "run", "analyses")
    return found


def test_an_assessment_has_the_report_the_graph_and_the_facts():
    checker = Checker(registry())
    for done in (checker.assess(SOUND), checker.session().assess(SOUND)):
        assert isinstance(done, Assessment)
        assert done.report.verdict == "pass"
        assert [call.name for call in done.graph.calls] == [call.name for call in done.facts.calls] == ["get_order"]
    assert checker.assess(SOUND).report == checker.check(SOUND)


def test_a_gated_step_is_parsed_and_analysed_once(counts):
    gate = Gate(Checker(registry()), "Add up the orders.")
    for number in range(10):
        step = f'order_{number} = get_order("A-1")'
        assert gate.review(step) is None
        gate.record(step, "")
    assert counts == {"parses": 10, "analyses": 10}


def test_a_second_opinion_parses_nothing(counts):
    session = Checker(registry()).session()
    session.learn("store_notes", {"text": "Closed on Sundays."})
    session.record('notes = store_notes("hours")', "")
    assert [finding.severity for finding in session.check('print(notes["body"])').findings] == ["warning"]
    assert counts["parses"] == 2


@pytest.mark.parametrize(
    "flags", [["--format=html"], ["--format=sarif"], ["--fix"], ["--baseline=b", "--update-baseline"]]
)
def test_the_command_parses_a_program_once(flags, counts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.py").write_text(SOUND)
    assert main(["check", "p.py", "-r", str(STORE), *flags]) == 0
    assert counts == {"parses": 1, "analyses": 1}


def test_a_fix_costs_one_more_analysis(counts):
    assert fix(Checker(registry()), 'print(get_order("A-1").total)\n').code == SOUND
    assert counts == {"parses": 2, "analyses": 2}


def test_an_assessment_stays_as_it_was_when_its_session_goes_on():
    session = Checker(registry()).session("Cancel it.")
    done = session.assess('cancel_order("A-77")')
    session.record('cancel_order("A-77")', "A-77 is cancelled")
    assert len(done.graph.calls_of(list(registry()))) == 1
    assert exported(done.facts).nodes["call1"]["arguments"] == {"order_id": ['"A-77" from nowhere']}


def test_a_rejected_step_leaves_nothing_behind():
    session = Checker(registry()).session()
    session.check('kept = get_order("A-1")')
    session.check('rejected = get_order("A-2")')
    session.record('kept = get_order("A-1")', "")
    assert session.check('print(kept["total"])').verdict == "pass"
    assert [finding.rule for finding in session.check("print(rejected)").findings] == ["undefined-name"]
