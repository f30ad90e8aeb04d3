"""Choosing rules, and ignore comments."""

import pytest

from contractcheck import Checker, InputError, fix, refine
from tests.support import check, registry, rules_of
from tests.support.cli import FAULTY, FIELD_RULE, SOUND, TASK, WARNED, lay_out, reports_of, run_fixture  # noqa: F401
from tests.support.models import model_at
from tests.support.scripted_server import serving, writes

TWO_FAULTS = FAULTY + "get_order()\n"
COMMENT = f"# contractcheck: ignore[{FIELD_RULE}]"
IGNORED = f"{FAULTY.strip()}  {COMMENT}\n"
UNCHECKABLE = ["(", "(" * 100, "I cannot help with that, sorry."]


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({}, [FIELD_RULE, "missing-argument"]),
        ({"select": ["call"]}, ["missing-argument"]),
        ({"ignore": ["call"]}, [FIELD_RULE]),
        ({"select": ["all"], "ignore": [FIELD_RULE]}, ["missing-argument"]),
        ({"select": [FIELD_RULE], "ignore": ["shape"]}, [FIELD_RULE]),
        ({"select": ["call", "shape"], "ignore": ["shape"]}, ["missing-argument"]),
    ],
)
def test_the_most_specific_selector_wins_and_items_follow_the_findings(options, found):
    report = check(TWO_FAULTS, **options)
    assert rules_of(report) == found
    assert {item.id for item in report.items if item.verdict == "fail"} == set(found)


def test_severity_carries_through_to_the_item_the_verdict_and_the_score():
    def summary(report):
        return [finding.severity for finding in report.findings], report.verdict

    plain, lowered = check(FAULTY), check(FAULTY, severity={"all": "error", "shape": "warning"})
    assert summary(lowered) == (["warning"], "undecided")
    assert plain.score < lowered.score < check(FAULTY, ignore=[FIELD_RULE]).score == 1
    assert summary(check(WARNED, TASK[1], severity={"provenance": "error"})) == (["error"], "fail")


@pytest.mark.parametrize("code", UNCHECKABLE)
@pytest.mark.parametrize(
    "options",
    [{"select": ["call"]}, {"ignore": ["program"]}, {"severity": {"all": "warning"}}, {"allow_ignore_comments": True}],
)
def test_a_program_that_cannot_be_analysed_always_fails(code, options):
    assert check(f"{code}  # contractcheck: ignore[syntax-error, program-too-large]", **options).verdict == "fail"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"ignore": ["unknown-tools"]}, "ignore: no rule is named `unknown-tools`; did you mean `unknown-tool`?"),
        ({"select": "call"}, "select: expected a list"),
        ({"severity": {"call": "off"}}, "expected `error` or `warning`"),
        ({"severity": ["call"]}, "expected a table"),
        ({"ignore": ["syntax-error"]}, "`syntax-error` is always an error"),
        ({"severity": {"program-too-large": "warning"}}, "`program-too-large` is always an error"),
        ({"select": []}, "nothing would be checked"),
        ({"ignore": ["all"]}, "nothing would be checked"),
    ],
)
def test_a_selection_that_makes_no_sense_is_refused(options, expected):
    with pytest.raises(InputError, match=expected):
        Checker(registry(), **options)


def test_a_rubric_s_own_items_apply_whatever_is_selected():
    rubric = {"version": 1, "items": [{"id": "no-reads", "text": "None.", "check": {"never_calls": ["get_order"]}}]}
    assert rules_of(check(FAULTY, select=[], rubric=rubric)) == ["no-reads"]


@pytest.mark.parametrize(
    "code",
    [
        IGNORED,
        f"{COMMENT}\n\n# Why.\n{FAULTY}",
        f"{FAULTY.strip()}  # noqa # contractcheck:ignore [unknown-tool, {FIELD_RULE}] the schema is old\r\n",
        f'print(\n    get_order("A-1")["price"],  {COMMENT}\n)',
        f"Here it is:\n```python\n{IGNORED}```\n",
    ],
)
def test_an_ignore_comment_counts_only_where_allowed_and_leaves_a_trace(code):
    allowed = check(code, allow_ignore_comments=True)
    (item,) = (item for item in allowed.items if item.id == FIELD_RULE)
    assert (allowed.verdict, allowed.findings, "ignored by a comment" in item.reasons[0]) == ("pass", [], True)
    assert check(code).verdict == "fail"
    assert "the `ignore` comment for it has no effect" in check(code).feedback()


@pytest.mark.parametrize(
    "code",
    [
        f'print(get_order("A-1")["price"], "{COMMENT}")',
        f"{FAULTY.strip()}  # contractcheck: ignore",
        f"{FAULTY.strip()}  # contractcheck: ignore[unknown-tool]",
        f"x = 1  {COMMENT}\n{FAULTY}",
        FAULTY + COMMENT,
        IGNORED + FAULTY,
        f"{COMMENT}\n{SOUND}{FAULTY}",
    ],
)
def test_an_ignore_comment_covers_no_more_than_it_says(code):
    assert rules_of(check(code, allow_ignore_comments=True)) == [FIELD_RULE]


def test_an_agent_s_session_never_honours_a_comment_and_a_fix_leaves_an_ignored_line_alone():
    checker = Checker(registry(), allow_ignore_comments=True)
    assert checker.session().check(IGNORED).verdict == "fail"
    code = 'print(get_order("A-1").total)'
    (rule,) = rules_of(checker.check(code))
    assert fix(checker, code).applied
    assert not fix(checker, f"{code}  # contractcheck: ignore[{rule}]").applied


def test_the_command_says_what_is_disabled(run, tmp_path):
    lay_out(tmp_path, {"a.py": IGNORED, "b.py": IGNORED, "c.py": f"# task: {TASK[1]}\n{WARNED}"})
    done = run("check", ".")
    assert done.status == 1
    assert "ignore comments are disabled in a.py and 1 more; pass --allow-ignore-comments" in done.err
    assert "header settings are disabled in c.py; pass --allow-headers" in done.err
    (tmp_path / "contractcheck.toml").write_text("allow-ignore-comments = true\nallow-headers = true")
    done = run("check", ".", "--format", "jsonl")
    assert ([len(report["findings"]) for report in reports_of(done)], done.status, done.err) == ([0, 0, 1], 0, "")
    assert run("check", ".", "--no-allow-ignore-comments").status == 1


def test_the_command_points_at_comments_that_did_nothing(run):
    code = f"{IGNORED}{SOUND.strip()}  {COMMENT}\n# contractcheck: ignore\n# contractcheck: ignore[unknown-tools]\n"
    code += "# contractcheck: ignore[missing-await]"
    assert run("check", "--allow-ignore-comments", "--ignore", "missing-await", stdin=code).err.splitlines() == [
        f"contractcheck: <stdin>: line 2: there is no `{FIELD_RULE}` here to ignore",
        "contractcheck: <stdin>: line 3: the comment must name its rules, as in `ignore[unknown-tool]`",
        "contractcheck: <stdin>: line 4: no rule is named `unknown-tools`; did you mean `unknown-tool`?",
    ]


def test_a_repairing_model_cannot_satisfy_the_rubric_with_a_comment():
    with serving(writes(IGNORED)) as server:
        checker = Checker(registry(), allow_ignore_comments=True)
        result = refine(checker, TASK[1], model=model_at(server), code=FAULTY, max_rounds=1, static_only=True)
    assert [each.report.verdict for each in result.rounds] == ["fail", "fail"]
