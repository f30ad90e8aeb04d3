import pytest

from contractcheck import Checker, load_registry
from tests.support import rules_of


def tool(name):
    inputs = {"type": "object", "properties": {"name": {"type": "string"}}}
    return {"name": name, "inputSchema": inputs, "annotations": {"readOnlyHint": False, "idempotentHint": False}}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ('vcs_checkout("main")\nvcs_checkout("topic")', 'vcs_checkout("main")', []),
        ('change_branch("main")\nchange_branch("topic")', 'change_branch("main")', []),
        ('vcs_add(".")\nvcs_commit("one")', 'vcs_add(".")', []),
        ('ring_bell("door")', 'ring_bell("door")', ["repeated-write"]),
    ],
)
def test_going_back_is_no_repetition_whatever_the_hint_says(first, second, expected):
    tools = load_registry([*map(tool, "vcs_checkout change_branch vcs_add vcs_commit ring_bell".split())])
    assert rules_of(Checker(tools).check([first, second], observations=[""])) == expected
    assert rules_of(Checker(tools).check(f"{first}\n{second}")) == []
