"""A model's raw reply, or an indented snippet, is checked as the program in it, with places in the text as given."""

import textwrap

import pytest

from contractcheck import Checker
from contractcheck.program.excerpts import last_block_of
from contractcheck.program.parsing import parse
from contractcheck.program.source import Source
from contractcheck.repair.fixpoint import fix
from tests.support import check, one_tool, registry, rules_of

FAULTY = 'order = get_order("A-1")\nif order:\n    print(order["price"])\n'
SOUND = FAULTY.replace("price", "status")
FIRST, REST = FAULTY.split("\n", 1)


def indented(code, by="    "):
    return textwrap.indent(code, by)


REPLIES = {
    "fence": f"Here's the program:\n\n```python\n{FAULTY}```\n\nIt's short (isn't it?).",
    "unlabelled": f"```\n{FAULTY}```",
    "tildes": f"~~~py\n{FAULTY}~~~\n",
    "long fence": f'````Python title="a.py"\n{FAULTY}````',
    "fence after prose": f"Sure! ```python\n{FAULTY}```",
    "closed on the last line": f"```python\n{FAULTY.rstrip()}```",
    "only a closing fence": f"{FAULTY}```\n",
    "in a list": f"1. Read it:\n   ```python\n{indented(FAULTY, '   ')}   ```\n2. Done",
    "as a list item": f"- ```python\n{indented(FAULTY, '  ')}  ```",
    "old smolagents": f"Thought: go\nCode:\n```py\n{FAULTY}```<end_code>",
    "tags": f"Thought: I'll read order #1. <code>\n{FAULTY}</code>",
    "tags against the code": f"Thought: it's easy.\n<code>{FAULTY.rstrip()}  # done</code>",
    "tags mentioned first": f"I'll use <code>get_order</code> in a <code> block, or `<code>`.\n<code>\n{FAULTY}</code>",
    "execute": f"<execute>\n{FAULTY}</execute>",
    "action": f"Thought: read it\nAction:\n{FAULTY}End Action\nObservation:",
    "action on its line": f"Action: {FAULTY}End Action",
    "fence in an action": f"Action:\n```python\n{FAULTY}```\nEnd Action",
    "fence in tags": f"<code>\n```python\n{FAULTY}```\n</code>",
    "two blocks": f"First:\n```python\n{FIRST}\n```\nThen it's:\n```python\n{REST}```",
    "other languages": f"```bash\necho '''\n```\n```python\n{FAULTY}```\n```json\n{{}}\n```\n```\n$ run\n```",
    "sample output": f"```\n{FAULTY}```\nExpected output:\n```\n12 EUR in all\n```",
    "reasoning": f"<think>\n```python\nnope()\n```\n</think>\n```python\n{FAULTY}```",
    "reasoning without its start": f"```python\nnope()\n```\nNo.</think>\n```python\n{FAULTY}```",
    "fences in the code": f"```python\nnote = '''\n```\n'''  # ```\nprint(note)\n{FAULTY}```",
    "prose that looks deep": f"{'-' * 300}\n```python\n{FAULTY}```",
    "CRLF": f"Été 🎉\n```python\n{FAULTY}```\n".replace("\n", "\r\n"),
    "spaces": indented(FAULTY),
    "tabs": "\n# note\n" + indented(FAULTY, "\t"),
    "free lines": indented(FAULTY) + "    print('''\na''', [\n1])\n# end\n",
}


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
def test_a_finding_points_into_the_text_as_given(reply):
    report = check(reply)
    (finding,) = report.findings
    lines = reply.splitlines()
    assert report.code.splitlines() == lines
    assert lines[finding.line - 1][finding.column - 1 : finding.end_column - 1] == '"price"'
    assert lines[finding.trace[0].line - 1][finding.trace[0].column - 1 :].startswith("get_order(")
    assert check(reply.replace("price", "status")).verdict == "pass"


@pytest.mark.parametrize(
    "reply",
    [
        "Use ```print(get_order('A-1')['price'])``` here.",
        "It's <code>order = get_order('A-1')</code>, then <code>print(order['price'])</code>.",
        "Action: print(get_order('A-1')['price']) End Action",
    ],
)
def test_code_within_a_line(reply):
    assert [(each.rule, each.column) for each in check(reply).findings] == [
        ("undeclared-output-field", reply.index("'price'") + 1)
    ]


QUOTING = f'"""Say:\n```python\n{SOUND}```\n"""\n'


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        (f"{QUOTING}{FAULTY}", "undeclared-output-field"),
        (f"a = code = 1\nprint(a\n<code>\n2)  # </code>\n{FAULTY}", "undeclared-output-field"),
        (f"{QUOTING}if x\n", "syntax-error"),
        (f"{QUOTING}break\n", "syntax-error"),
        ('html = "<code>print(1)</code>"\nif x\n', "syntax-error"),
        (f"{QUOTING}x = {'1+' * 300}1\n", "program-too-large"),
        ("    x = 1\ny = 2\n", "syntax-error"),
    ],
)
def test_a_program_is_never_taken_for_the_reply_that_it_quotes(code, rule):
    assert rules_of(check(code)) == [rule]


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot do that with these tools.",
        "```json\n{}\n```",
        "```python\n```",
        "Call <code>get_order</code> yourself.",
        f"<think>\n```python\n{SOUND}```\nBut wait",
    ],
)
def test_a_reply_without_code_fails(reply):
    (finding,) = check(reply).findings
    assert (finding.rule, finding.help) == ("syntax-error", "give the program in a fenced code block, or alone")


@pytest.mark.parametrize(
    "reply",
    [
        f"```python\n{SOUND}",
        f"Thought: go <code>\n{SOUND}",
        f"Action:\n{SOUND}",
        f"```python\n{SOUND}```\nAnd then:\n```python",
        "",
        "# Answer\n",
    ],
)
def test_what_may_be_cut_off_or_is_empty_does_not_pass(reply):
    report = check(reply)
    assert (report.verdict, rules_of(report)) == ("fail" if "```" in reply else "undecided", ["incomplete-program"])


def test_a_cut_off_program_is_still_checked():
    assert "undeclared-output-field" in rules_of(check(f"```python\n{FAULTY}"))
    (finding,) = check("So:\n  ```python\n  x = 1\n  print(get_order(").findings
    assert (finding.rule, finding.line, finding.column) == ("syntax-error", 4, 18)
    assert "ends inside" in finding.help


def test_a_text_that_is_run_as_it_is_is_not_searched():
    assert parse(Source(REPLIES["fence"]), verbatim=True).kind == "syntax"


@pytest.mark.parametrize(
    "layout",
    [
        "1. So:\r\n   ```python\r\n   {imports}print({read}['a'])\r\n   ```\r\nprobe(1)['a'] is it.",
        "<code>{imports}print({read}['a'])</code> Done",
        "\t{imports}print({read}['a'])",
    ],
)
def test_a_fix_keeps_the_text_around_the_code(layout):
    result = {"type": "object", "properties": {"a": {"type": "integer"}}}
    checker = Checker(one_tool(output=result), host={"results": "text"})
    before = layout[: layout.index("{imports}")].rpartition("\n")[2]
    imports = "import json" + ("\r\n" if "\r" in layout else "\n") + (before if before.isspace() else "")
    fixed = fix(checker, layout.format(imports="", read="probe(1)"))
    assert fixed.code == layout.format(imports=imports, read="json.loads(probe(1))")


def test_a_rubric_does_not_read_the_prose():
    rubric = {"version": 1, "items": [{"id": "no-sleep", "text": "No waiting.", "check": {"forbids": "sleep"}}]}
    checker = Checker(registry(), rubric=rubric)
    assert checker.check(f"No sleep here.\n```python\n{SOUND}```").verdict == "pass"
    (finding,) = checker.check("No sleep here.\n  ```python\n  print('sleep')\n  ```").findings
    assert (finding.line, finding.column) == (3, 10)


def test_a_repair_takes_the_last_block():
    assert last_block_of(f"Was:\n```python\n{FAULTY}```\nNow:\n```python\n{SOUND}```").code.strip() == SOUND.strip()


@pytest.mark.parametrize(
    "code",
    [
        'print(f"{get_order("A-1")["price"]}")',
        'print(f"{\n    get_order("A-1")["price"]  # why\n}")',
        "type Id = str\ndef first[T: dict, *Ts, **P](x: T):\n    return x['price']\nprint(first(get_order('A-1')))",
        "class Box[T = int]:\n    pass\nprint(get_order('A-1')['price'])",
        "try:\n    print(get_order('A-1')['price'])\nexcept ValueError, OSError:\n    pass",
        "print(t\"{get_order('A-1')['price']}\")",
        "lazy import json\nprint(json.dumps(get_order('A-1')['price']))",
        "print({**get_order(id)['price'] for id in ['A-1']})",
        "print([*get_order(id)['price'] for id in ['A-1']])",
        "# coding: ascii\nprint('é→', get_order('A-1')['price'])",
    ],
)
def test_newer_syntax_is_read(code):
    assert rules_of(check(code)) == ["undeclared-output-field"]
