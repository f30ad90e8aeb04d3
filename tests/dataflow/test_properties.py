"""Seeded property tests, on the sound programs and on programs drawn from a small grammar."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support import check

ATOMS = [
    "a",
    "b",
    "None",
    "0",
    "2.5",
    "'total'",
    "[]",
    "{}",
    "get_order('A-1')",
    "search_products('x')",
    "stock_levels()",
    "store_notes('x')",
    "len",
    "str",
    "get_order",
]
FORMS = [
    *(
        "{}[{}]",
        "{}.get({})",
        "({} + {})",
        "({} * {})",
        "({} | {})",
        "({} < {})",
        "({} in {})",
        "({} == {})",
        "({} or {})",
        "[{}, *{}]",
    ),
    *(
        "{{'k': {}, **{}}}",
        "{{{}: {}}}",
        "[{} for a in {}]",
        "(b for b in {} if {})",
        "(lambda a: {})({})",
        "({})({})",
        "{}.append({})",
    ),
    *(
        "min({}, key={})",
        "list(zip({}, {}))",
        "sum({}, {})",
        "dict({}, k={})",
        "isinstance({}, {})",
        "f'''{{({})}}''' + {}",
        "({} if {} else b)",
    ),
    *(
        "refund_order({}, {})",
        "send_email(*{}, **{})",
        "{}.items() and {}.pop()",
        "(await {}, {})",
        "{}[{}:]",
        "sorted(map({}, {}))",
    ),
]
STATEMENTS = [
    *(
        "a = {}; b = {}",
        "a, *b = {}, {}",
        "a[{}] = {}",
        "a += {} or {}",
        "print({}, {})",
        "for a, b in {}:\n    a = {}",
        "final_answer([{}, {}])",
    ),
    *(
        "while {}:\n    b = {}",
        "if {}:\n    a = {}\nelse:\n    raise b",
        "try:\n    a = {}\nexcept KeyError:\n    b = {}",
    ),
    *(
        "def b(a={}):\n    return ({})",
        "match {}:\n    case [a, *_] | {{'k': a}} if {}:\n        pass",
        "class b:\n    k = {}\n    j = {}",
    ),
]


def filled(templates, parts):
    return st.builds(str.format, st.sampled_from(templates), parts, parts)


expressions = st.recursive(st.sampled_from(ATOMS).map("({})".format), lambda inner: filled(FORMS, inner), max_leaves=5)
programs = st.lists(filled(STATEMENTS, expressions), min_size=1, max_size=5).map(
    lambda lines: "\n".join(["a = b = list_orders('C-7')", *lines])
)


@given(programs)
def test_any_program_gets_a_report_whose_findings_point_into_it(code):
    lines = code.split("\n")
    for finding in check(code, "Refund order A-1 and tell me the total.").findings:
        assert 1 <= finding.column <= len(lines[finding.line - 1]) + 1
        assert finding.message and finding.help


@given(st.text(max_size=60))
def test_any_text_gets_a_verdict(text):
    assert check(text, text).verdict in ("pass", "fail", "undecided")
