"""All that the interpreter found out about one program or step."""

from dataclasses import field

from contractcheck.dataflow.domain.provenance import Origin
from contractcheck.dataflow.facts import Emission, Fact, ToolCall
from contractcheck.immutable import immutable
from contractcheck.program import nodes as n
from contractcheck.program.parsing import Refusal
from contractcheck.program.source import Site, Source


@immutable(eq=False)
class Analysis:
    source: Source
    parsed: n.Module | Refusal
    facts: tuple[Fact, ...] = ()
    calls: list[ToolCall] = field(default_factory=list)
    emissions: tuple[Emission, ...] = ()
    answers: tuple[Emission, ...] = ()
    consumed: frozenset[Origin] = frozenset()
    # For a site in an earlier step: the statement of this step that led there.
    anchors: dict[Site, Site] = field(default_factory=dict)
    uses_results: bool = False
    # False for a step of a session that gives no final answer: the work may go on in the next.
    is_finished: bool = True
    discarded: frozenset[Site] = frozenset()
    # What a condition or a loop's range has looked at, and the keys of dicts, whose provenance is not followed.
    tested: frozenset[Origin] = frozenset()
    # Whether deeper calls of a recursive function, and so further tool calls, were left out.
    has_cut_recursion: bool = False
    is_session: bool = False
    # The prints that may be the last.
    last_prints: frozenset[Emission] = frozenset()
    # The calls of the program's own functions that were too deep to be entered.
    cut_short: frozenset[Site] = frozenset()
    # The texts of records that the program has searched or cut.
    picked_apart: frozenset[Origin] = frozenset()
    has_leaked_variables: bool = False

    @property
    def program(self) -> n.Module | None:
        return self.parsed if isinstance(self.parsed, n.Module) else None

    @property
    def refusal(self) -> Refusal | None:
        return self.parsed if isinstance(self.parsed, Refusal) else None
