"""With execution as the oracle, under any stack of idioms and hedges. `benchmarks/hedges.py` runs many more."""

import pytest

from benchmarks.hedges import trials

pytestmark = pytest.mark.filterwarnings("ignore:coroutine .* was never awaited", "ignore::SyntaxWarning")


@pytest.fixture(scope="module")
def judged():
    return list(trials(range(200)))


@pytest.mark.parametrize("outcome", ["right", "raises"])
def test_what_runs_right_is_never_blocked_and_what_raises_never_passes(judged, outcome):
    alike = [trial for trial in judged if trial.outcome == outcome]
    assert len(alike) > 30
    assert [f"{trial.code}\n{trial.feedback}" for trial in alike if trial.is_wrongly_judged] == []
