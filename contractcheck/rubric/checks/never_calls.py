"""None of these tools is called."""

from collections.abc import Iterator

from contractcheck.rubric.doubts import blind_spot
from contractcheck.rubric.references import Names, References
from contractcheck.rule import Facts, Outcome, failed, passed, undecided


class NeverCallsCheck:
    def __init__(self, settings: Names, references: References) -> None:
        self.tools = references.tools(settings)

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        doubt = blind_spot(facts)
        yield undecided(facts.last_site, doubt) if doubt else passed()
        for call in facts.calls:
            if call.tool in self.tools:
                yield failed(call, f"`{call.name}` must not be called", help="remove the call", label="called here")
