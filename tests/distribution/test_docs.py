"""Runs the manual. Each page's blocks run in order, in a folder that holds copies of `fixtures/` and `examples/`.

A `python` block is executed. In a `console` block each `$ ` line is run, and the lines after it must appear in its
output, in order; `...` stands for anything. A block with `title="NAME"` is written to that file. A block after
`<!-- not run: REASON -->` is left out.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

from contractcheck.linter.rules import load_rules
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r'(?P<skip><!-- not run: .*? -->\s*)?^(?P<fence>`{3,})(?P<kind>\w*)(?: title="(?P<title>[^"]+)")?\n'
    r"(?P<body>.*?)^(?P=fence)$",
    re.M | re.S,
)
RULES_PAGE = ROOT / "docs" / "rules.md"
RULES_START = "<!-- Generated from rubric_rules/ by `make docs`. -->\n"


def run_console(body):
    for entry in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.M)[1:]:
        command, *expected = entry.rstrip().split("\n")
        if command.startswith("cd "):
            os.chdir(command.removeprefix("cd "))
            continue
        ran = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert expected or ran.returncode in (0, 1), f"{command}\n{ran.stdout}"
        assert "Traceback (most recent call last)" not in ran.stdout, f"{command}\n{ran.stdout}"
        at = 0
        for piece in filter(None, (piece.strip() for line in expected for piece in line.split("..."))):
            at = ran.stdout.find(piece, at)
            assert at >= 0, f"{command}\nlacks {piece!r}:\n{ran.stdout}"
            at += len(piece)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    for folder in ("fixtures", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "page", module := ModuleType("page"))
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        if block["skip"]:
            continue
        if block["title"]:
            Path(block["title"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["title"]).write_text(block["body"], encoding="utf-8")
        elif block["kind"] == "console":
            run_console(block["body"])
        elif block["kind"] == "python":
            exec(compile(block["body"], page.name, "exec"), vars(module))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"


def test_the_readme_names_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def rules_page():
    rules = load_rules()
    rows = [f"| [`{each.id}`](#{each.id}) | {each.category} | {each.documentation.splitlines()[0]} |" for each in rules]
    sections = [f"## {each.id}\n\n{each.documentation}\n\nRubric item: {each.item}" for each in rules]
    table = "\n".join(["| Rule | Category | Finds |", "|---|---|---|", *rows])
    introduction = RULES_PAGE.read_text(encoding="utf-8").partition(RULES_START)[0]
    body = re.sub(r"\n(Stays quiet|Fix safety):", r"\n\n\1:", "\n\n".join([table, *sections]))
    return f"{introduction}{RULES_START}\n{body}\n"


def test_the_rules_page_is_what_the_rule_files_say():
    assert RULES_PAGE.read_text(encoding="utf-8") == rules_page(), "run `make docs`"


if __name__ == "__main__":
    RULES_PAGE.write_text(rules_page(), encoding="utf-8")
