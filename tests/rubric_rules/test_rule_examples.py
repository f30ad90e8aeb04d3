import pytest

from contractcheck.linter.rules import load_rules
from tests.support import ROOT
from tests.support.markdown_cases import cases_in

EXAMPLES = [
    pytest.param(case, id=f"{rule.id}-{case.title}") for rule in load_rules() for case in cases_in(rule.documentation)
]
PROSE = [
    pytest.param(case, id=f"{path.stem}-{case.title}")
    for path in sorted((ROOT / "tests" / "mdtest").glob("*.md"))
    for case in cases_in(path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("case", EXAMPLES + PROSE)
def test_example(case):
    case.run()


@pytest.mark.parametrize("rule", load_rules(), ids=lambda rule: rule.id)
def test_each_rule_documents_a_catch_and_a_quiet_twin(rule):
    cases = list(cases_in(rule.documentation))
    assert any(case.title == "Caught" and rule.id in [each[1] for each in case.expectations] for case in cases)
    assert any(case.title == "Quiet" and rule.id not in [each[1] for each in case.expectations] for case in cases)
    assert "Why it matters:" in rule.documentation
