"""Collects facts while the program is interpreted, and settles those that depend on the whole run."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from contractcheck.dataflow.domain.callables import Closure
from contractcheck.dataflow.domain.provenance import Origin, Origins, Output, Step, Taint
from contractcheck.dataflow.domain.state import Variable
from contractcheck.dataflow.domain.values import Value
from contractcheck.dataflow.facts import (
    Consequential,
    ConstantTest,
    Coroutine,
    Emission,
    Fact,
    FieldRead,
    Misuse,
    UnboundName,
)
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.registry.tool import Parameter

COUNTED = "counted with `len`"


class Ledger:
    def __init__(self) -> None:
        # A loop's early passes see too few values, so their facts are dropped again; the rest only ever grows.
        self.facts: list[Fact] = []
        self.foregone: dict[Site, Consequential] = {}
        self.loops_over_keys: dict[Site, Misuse] = {}
        self.consequences: dict[Site, Step] = {}
        self.feeds: dict[Site, Parameter] = {}
        self.excuses: dict[Site, str] = {}
        # Sites whose outcome was open, or whose name was bound, at least once: a helper may serve several shapes.
        self.varied: set[Site] = set()
        self.resolved: set[Site] = set()
        # For each misuse that raises, how many undecided tests stood before it.
        self.forks_before: dict[Fact, int] = {}
        # Results that some test of the program can tell apart, so that one more impossible case is mere caution.
        self.discriminated: set[Output] = set()
        self.coroutines: dict[Hashable, Coroutine] = {}
        self.misused_coroutines: set[Hashable] = set()
        self.emissions: dict[Hashable, Emission] = {}
        # What has reached a call, a condition or unmodelled code.
        self.consumed: set[Origin] = set()
        self.names_read: set[str] = set()
        self.assigned: dict[n.Assign, Value] = {}
        # Expressions that stand as statements.
        self.discarded: set[Site] = set()
        # Literals that a test with an open outcome has looked at: the program may have weeded out the bad ones.
        self.vetted: set[Origin] = set()
        # Globals that were unbound in a coroutine or a generator, whose body really runs later than it is analysed.
        self.read_early: dict[Site, Variable | None] = {}
        self.tested: set[Origin] = set()
        self.defined: dict[n.Function, Closure] = {}
        self.entered: set[n.Function] = set()
        # For a site in an earlier step: the statement of this step that led there.
        self.anchors: dict[Site, Site] = {}
        self.uses_results = False
        self.has_cut_recursion = False
        self.unbound_reads = 0

    def foresee(self, fact: Consequential) -> Taint:
        self.foregone.setdefault(fact.site, fact)
        return Taint(fact.site)

    def blame(self, origins: Origins, consequence: Step, parameter: Parameter | None = None) -> None:
        for origin in origins:
            if isinstance(origin, Taint):
                self.consequences.setdefault(origin.site, consequence)
                if parameter:
                    self.feeds.setdefault(origin.site, parameter)

    def excuse(self, origins: Origins, excuse: str) -> None:
        for origin in origins:
            if isinstance(origin, Taint):
                self.excuses.setdefault(origin.site, excuse)

    def is_only_a_size(self, origin: Origin) -> bool:
        fact = self.foregone.get(origin.site) if isinstance(origin, Taint) else None
        return isinstance(fact, Misuse) and fact.action == COUNTED

    def mark_awaited(self, ticket: Hashable, unknown_reason: str | None = None) -> None:
        if (coroutine := self.coroutines.get(ticket)) and not coroutine.is_awaited:
            self.coroutines[ticket] = replace(coroutine, is_awaited=not unknown_reason, unknown_reason=unknown_reason)

    def settled(self, more_steps_may_come: bool) -> Iterator[Fact]:
        for fact in self.facts:
            if isinstance(fact, FieldRead) and fact.site in self.feeds:
                yield replace(fact, feeds=self.feeds[fact.site], consequence=self.consequences[fact.site])
            elif not (isinstance(fact, UnboundName) and fact.site in self.resolved):
                yield fact
        for site, foregone in self.foregone.items():
            if site not in self.varied:
                yield self._judged(foregone)
        for ticket, coroutine in self.coroutines.items():
            if coroutine.is_awaited or ticket in self.misused_coroutines or not more_steps_may_come:
                yield coroutine

    def _judged(self, fact: Consequential) -> Consequential:
        consequence = self.consequences.get(fact.site)
        excuse = None if consequence else self.excuses.get(fact.site)
        if isinstance(fact, ConstantTest) and not fact.meant and self.discriminated & fact.subject.provenance.origins:
            excuse = "the program also tests for a case that can occur"
        if isinstance(fact, FieldRead):
            fact = replace(fact, feeds=self.feeds.get(fact.site))
        return replace(fact, consequence=consequence, excuse=excuse)
