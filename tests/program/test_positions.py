"""Our own count of places agrees with libcst's."""

import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider

from contractcheck import Checker
from contractcheck.program.source import Source
from contractcheck.repair.fixpoint import fix
from tests.support import ROOT, check, registry

ODD = "if (a):  # é\n\tx = ( 1 ,\\\n 2 ) ; y = f'''{a!r:>{w}}\n'''\n\n# c\nelse: pass\nfrom a import (b,\n c)"
OWN = [(ROOT / "contractcheck" / name).read_text("utf-8") for name in ("files.py", "project/notebook/cells.py")]


@pytest.mark.parametrize("code", [ODD, "", "# only", *OWN], ids=range(5))
def test_every_node_is_where_libcst_puts_it(code):
    source = Source(code)
    source.module = cst.parse_module(source.for_libcst)
    ranges = MetadataWrapper(source.module, unsafe_skip_copy=True).resolve(PositionProvider)
    expected = {
        node: (at.start.line, at.start.column + 1, at.end.line, at.end.column + 1) for node, at in ranges.items()
    }
    del expected[source.module]
    assert {node: source.span_of(node) for node in expected} == expected
    assert source.is_editable


@pytest.mark.parametrize("layout", ["\\\n{}\n", "x = \\\n\\\n1\n\\\n{}", "{}\n\n\t# no line end"])
def test_layouts_that_libcst_mishandles_are_checked_and_fixed(layout):
    fixed = fix(Checker(registry()), layout.format("print(get_order('A-1').status)"))
    assert fixed.code == layout.format("print(get_order('A-1')[\"status\"])")


def test_a_syntax_error_on_a_continued_line_lies_within_that_line():
    (finding,) = check("something_long\\\n\\N{").findings
    assert (finding.line, finding.column) == (2, 4)
