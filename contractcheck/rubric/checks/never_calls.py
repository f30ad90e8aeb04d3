"""None of these tools is called."""

from collections.abc import Iterator

from contractcheck.rubric.doubts import all_seen
from contractcheck.rubric.references import Names, References
from contractcheck.rule import Facts, Outcome, failed, undecided


class NeverCallsCheck:
    def __init__(self, settings: Names, references: References) -> None:
        self.calls = references.calls(settings)

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        yield all_seen(facts)
        for call, match in self.calls.among(facts.calls, facts.graph).items():
            what = self.calls if self.calls.has_arguments else f"`{call.name}`"
            if match:
                yield failed(call, f"{what} must not be called", help="remove the call", label="called here")
            else:
                yield undecided(call, f"whether this is a call of {what} cannot be told before it runs")
