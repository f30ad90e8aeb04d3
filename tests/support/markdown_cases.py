"""Reads the `py` blocks of a Markdown text as test cases.

A block may start with `# task:`, `# host:` and `# registry:` lines. `# --- printed: TEXT` ends a step of a session,
and `# ---` one whose output was not recorded. A comment such as `# fail: [rule] "text"` expects that outcome on its
line; the kinds are fail, warn, undecided and hint. Any finding without such a comment fails the case.
"""

import json
import re
from dataclasses import dataclass

from contractcheck import Checker
from tests.support import registry

_BLOCK = re.compile(r"^(?:#+ (?P<heading>[^\n]*)|(?P<label>Caught|Quiet):|```py\n(?P<code>.*?)^```)$", re.M | re.S)
_SETTING = re.compile(r"^# (task|host|select|registry): (.*)$", re.M)
_STEP_END = re.compile(r"^# ---(?: printed:(.*))?\n", re.M)
_EXPECTATION = re.compile(r'# (fail|warn|undecided|hint): \[([\w-]+)\](?: "(.*)")?$')


@dataclass
class Case:
    title: str
    text: str

    @property
    def expectations(self):
        lines = _STEP_END.split(self.text)[-1].split("\n")
        return [
            (found[1], found[2], at, found[3] or "")
            for at, line in enumerate(lines, 1)
            if (found := _EXPECTATION.search(line))
        ]

    def run(self):
        settings = dict(_SETTING.findall(self.text))
        host = settings.get("host")
        checker = Checker(
            registry(settings.get("registry", "store.json")),
            host=json.loads(host) if host and "{" in host else host,
            select=["all", *settings.get("select", "").split()],
        )
        *past, last = _STEP_END.split(self.text)
        steps = [*past[::2], last] if past else last
        printed = [text and text.strip().replace("\\n", "\n") for text in past[1::2]]
        assessment = checker.assess(steps, settings.get("task"), observations=printed)
        report = assessment.report
        kinds = {"error": "fail", "warning": "warn"}
        found = {(kinds[f.severity], f.rule, f.line): " ".join([f.message, f.help, *f.notes]) for f in report.findings}
        expected = [expectation[:3] for expectation in self.expectations if expectation[0] in ("fail", "warn")]
        assert sorted((kinds[f.severity], f.rule, f.line) for f in report.findings) == sorted(expected), (
            report.feedback()
        )
        for kind, rule, line, text in self.expectations:
            if kind in ("fail", "warn"):
                assert text in found[kind, rule, line]
            else:
                said = (
                    assessment.hint_lines(rule)
                    if kind == "hint"
                    else [r for i in report.items if i.id == rule for r in i.reasons]
                )
                assert any(each.startswith(f"line {line}:") and text in each for each in said), said
        if "# verdict: pass" in self.text:
            assert report.verdict == "pass", [item.reasons for item in report.items if item.reasons]


def cases_in(markdown):
    title = ""
    for found in _BLOCK.finditer(markdown):
        title = found["heading"] or found["label"] or title
        if found["code"] is not None:
            yield Case(title, found["code"])
