"""A block with twins runs and passes; each twin goes wrong when it is run, and is blocked for one reason."""

import logging

import pytest

from tests.support import ROOT, check
from tests.support.markdown_cases import cases_in
from tests.support.twins import behaviour, twins_of

BLOCKS = [
    pytest.param(case.text, id=f"{path.stem}: {case.title}")
    for path in sorted((ROOT / "tests" / "mdtest").glob("*.md"))
    for case in cases_in(path.read_text(encoding="utf-8"))
    if "# twin: " in case.text
]


@pytest.mark.parametrize("code", BLOCKS)
def test_the_program_passes_and_its_twins_are_blocked(code):
    report = check(code)
    assert report.verdict == "pass", (report.feedback(), [item.reasons for item in report.items if item.reasons])
    errors = {line: [each.severity for each in check(twin).findings].count("error") for line, twin in twins_of(code)}
    assert {line: count for line, count in errors.items() if count != 1} == {}


@pytest.mark.parametrize("code", BLOCKS)
def test_the_labels_hold_when_the_programs_are_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    try:
        expected = behaviour(code)
    except ModuleNotFoundError as error:
        pytest.skip(f"{error.name} is not installed")
    for line, twin in twins_of(code):
        try:
            found = behaviour(twin)
        except Exception as error:
            assert not isinstance(error, SyntaxError), line
        else:
            assert found != expected, line
