"""`assert_contracts`, for any test runner."""

import io
from collections.abc import Sequence
from dataclasses import replace

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.hosts.host import HostLike
from contractcheck.output.formats import text
from contractcheck.registry.loading import PathOrData, load_registry
from contractcheck.registry.registry import Registry
from contractcheck.report import Report
from contractcheck.rubric.language import RubricLike


def assert_contracts(
    code: str | Sequence[str],
    registry: Registry | Checker | PathOrData,
    task: str | None = None,
    *,
    host: HostLike = None,
    rubric: RubricLike = None,
    fail_on: str = "error",
) -> Report:
    """Raises `AssertionError` with the full diagnostics if the check fails; else returns the report."""
    __tracebackhide__ = True
    if fail_on not in ("error", "warning", "undecided"):
        raise InputError(f"assert_contracts: `fail_on` is {fail_on!r}; expected `error`, `warning` or `undecided`")
    if isinstance(registry, Checker):
        if host is not None or rubric is not None:
            raise InputError("assert_contracts: a checker has its own host and rubric")
        checker = registry
    else:
        tools = registry if isinstance(registry, Registry) else load_registry(registry)
        checker = Checker(tools, host=host, rubric=rubric)
    report = checker.check(code, task)
    fails = report.verdict == "fail" or bool(report.grader_error)
    fails |= fail_on != "error" and bool(report.findings)
    if fails or (fail_on == "undecided" and report.verdict != "pass"):
        diagnostics = io.StringIO()
        text.write([replace(report, id="<program>")], diagnostics)
        cause = (
            f"the grader gave no answer: {report.grader_error}"
            if report.grader_error
            else "the program fails the check"
        )
        raise AssertionError(f"{cause}\n\n{diagnostics.getvalue()}")
    return report
