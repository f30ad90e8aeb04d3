"""A notebook is a session: every cell is checked, and findings point into the file."""

import json

import pytest

from contractcheck.cli import main
from contractcheck.project.notebook.magics import as_python
from tests.support import STORE


def cell(source, *outputs, kind="code"):
    return {"cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True), "outputs": list(outputs)}


def notebook(*cells, indent=1, ensure_ascii=False, **keys):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    return json.dumps({"cells": cells, "nbformat": 4, **keys}, indent=indent, ensure_ascii=ensure_ascii)


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "n.ipynb").write_bytes(text.encode())
        status = main(["check", str(tmp_path), "-r", str(STORE), "--format", "jsonl", *flags])
        return status, json.loads(capsys.readouterr().out)

    return run


def places(report):
    return [(finding["rule"], finding["notes"][0]) for finding in report["findings"]]


def text_at(text, at):
    return text.splitlines()[at["line"] - 1][at["column"] - 1 : at["end_column"] - 1]


@pytest.mark.parametrize("layout", [{}, {"indent": None}, {"ensure_ascii": True}])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_cell_is_checked_and_placed(run, layout, line_end):
    first = f'order = get_order("A-1"){line_end}print("é🎉\\t", order["price"])'
    whole = {**cell(""), "source": "x = 1\nprint(order['cost'])"}
    text = notebook(cell("# Title", kind="markdown"), first, whole, "print(order['status'])", **layout)
    status, report = run(text := text.replace("\n", line_end))
    rule = "undeclared-output-field"
    assert (status, places(report)) == (1, [(rule, "cell 2, line 2"), (rule, "cell 3, line 2")])
    assert [text_at(text, finding) for finding in report["findings"]] == ['\\"price\\"', "'cost'"]
    assert text_at(text, report["findings"][0]["trace"][0]).startswith("get_order")
    assert any(note.startswith("cell 2, line 1: ") for note in report["findings"][1]["notes"])


@pytest.mark.parametrize(
    "output",
    [
        {"output_type": "stream", "name": "stdout", "text": ["{'price': 3}\n"]},
        {"output_type": "execute_result", "data": {"text/plain": "{'price': 3}", "image/png": "AAAA"}},
    ],
)
def test_outputs_are_observations(run, output):
    status, report = run(notebook(cell("order = get_order('A-1')\nprint(order)", output), "print(order['price'])"))
    assert (status, report["findings"]) == (0, [])


def test_magics_are_no_errors_and_the_code_in_them_is_checked(run):
    cells = [
        "%matplotlib inline\n!pip install 'x \\\n  y\npip install z\nget_order?\n# note",
        "%%bash\necho $(",
        "files = !ls\nfor name in files:\n    !cat {name}\nrest = (7\n% 2)",
        "%%capture shown\norder = %time get_order('A-1')",
        "display(shown, rest)\n%timeit -n 3 print(order['price'])",
    ]
    _, report = run(text := notebook(*cells))
    assert places(report) == [("undeclared-output-field", "cell 5, line 2")]
    assert text_at(text, report["findings"][0]) == "'price'"
    assert run(text.replace("price", "status"))[1]["verdict"] == "pass"


def test_a_magic_in_a_string_is_text():
    code = 'sql = """\n%like\n!x\n"""\n'
    assert as_python(code) == code


def test_code_that_is_run_from_elsewhere_is_undecided(run):
    _, report = run(notebook("%run helpers.py", "print(helper())"))
    assert (report["verdict"], report["findings"]) == ("undecided", [])
    assert all(reason.startswith("cell ") for item in report["items"] for reason in item["reasons"])


def test_one_mistake_is_one_finding(run):
    assert places(run(notebook("def f(:\n    pass", "print(f())"))[1]) == [("syntax-error", "cell 1, line 1")]
    _, report = run(notebook("def f():\n    return get_order('A-1')['price']", "print(f())"))
    assert places(report) == [("undeclared-output-field", "cell 1, line 2")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (notebook("x = 1")[:-9], "not valid JSON"),
        ("// note\n" + notebook("x = 1"), "n.ipynb:1:1: not valid JSON"),
        ("[]", "no list of `cells`"),
        ("[" * 100_000, "nested too deeply"),
        (notebook("x = 1", nbformat=5), "format 5"),
        (notebook("x <- 1", metadata={"kernelspec": {"language": "R"}}), "language is R"),
        (notebook(cell("words", kind="markdown"), ""), "no Python code"),
        (notebook({"cell_type": "code", "source": 3}), "cell 1: `source`"),
        (notebook("x = 1", cell("y = 2", kind="Code")), "cell 2: `cell_type`"),
    ],
    ids=range(9),
)
def test_a_notebook_that_cannot_be_used_says_why(run, text, cause):
    status, report = run(text)
    assert status == 2
    assert "n.ipynb:" in report["error"]
    assert cause in report["error"]


@pytest.mark.parametrize("layout", [{}, {"indent": None}, {"ensure_ascii": True}])
def test_a_fix_changes_only_its_cell(run, tmp_path, layout):
    def written(read):
        cells = ["order = get_order('A-1')  # é", f"%ls\nprint({read})", cell("x", kind="raw")]
        return notebook(*cells, **layout).replace("\n", "\r\n")

    status, _ = run(written("order.status"), "--fix")
    assert (status, (tmp_path / "n.ipynb").read_bytes().decode()) == (0, written('order["status"]'))


def test_a_fix_can_add_a_line_and_leaves_a_magic_alone(run, tmp_path):
    def written(code):
        return notebook("order = get_order('A-1')", code, "%time print(get_order('A-2')['status'])")

    run(written("print(order['status'])"), "--fix", "--host", '{"results": "text"}')
    assert (tmp_path / "n.ipynb").read_text() == written("import json\nprint(json.loads(order)['status'])")
