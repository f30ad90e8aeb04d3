"""Records what happens while a program is interpreted, and completes the facts that depend on the whole run."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import replace

from contractcheck.dataflow.domain.provenance import Omission, Origin, Origins, Output, Taint, Taints
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import (
    ConstantTest,
    Coroutine,
    Emission,
    Fact,
    Failure,
    FieldRead,
    ResultUse,
    Sink,
    ToolCall,
    UnboundName,
)
from contractcheck.program.source import Site
from contractcheck.registry.tool import Parameter


class Recorder:
    def __init__(self) -> None:
        # A loop's early passes see too few values, so their facts are dropped again; the rest only ever grows.
        self.facts: list[Fact] = []
        self.emissions: dict[Hashable, Emission] = {}
        # For a site in an earlier step: the statement of this step that led there.
        self.anchors: dict[Site, Site] = {}
        self._taints: dict[tuple[Site, Hashable], Taint] = {}
        self._varied: set[Hashable] = set()
        self._resolved: set[Site] = set()
        self._predefined: set[str] = set()
        self._discriminated: set[Output] = set()
        self._coroutines: dict[Hashable, Coroutine] = {}
        self._misused_coroutines: set[Hashable] = set()
        self._consumed: set[Origin] = set()
        self._tested: set[Origin] = set()

    def taint(self, use: ResultUse, follows: Taints, tests_kind: bool) -> Taint:
        """The mark of a use whose outcome is fixed: one for each place and key, however often it is reached."""
        key = use.key if isinstance(use, FieldRead) else None
        use.taint = self._taints.setdefault((use.site, key), Taint(use.site, key, tests_kind, use, follows))
        return use.taint

    def vary(self, site: Site, key: Hashable = None) -> None:
        """The use here, with this key or with any, has also succeeded: a helper may serve several shapes."""
        self._varied.add(site if key is None else (site, key))

    def resolve(self, site: Site) -> None:
        """The name here has been bound at least once."""
        self._resolved.add(site)

    def take_as_predefined(self, names: Iterable[str]) -> None:
        self._predefined.update(names)

    def guessed_reads(self, key: Hashable) -> list[FieldRead]:
        return [taint.use for taint in self._taints.values() if taint.key is not None and taint.key == key]

    def discriminate(self, outputs: Iterable[Output]) -> None:
        self._discriminated.update(outputs)

    def consume(self, origins: Origins) -> None:
        """They have reached a call, a test or code that is not modelled."""
        self._consumed |= origins

    def test(self, origins: Origins) -> None:
        """They have decided something, or serve as keys, whose provenance is not followed."""
        self._tested |= origins

    def start_coroutine(self, site: Site, name: str) -> None:
        self._coroutines.setdefault(site, Coroutine(site, name))

    def await_coroutine(self, ticket: Hashable, unknown_reason: str | None = None) -> None:
        if (coroutine := self._coroutines.get(ticket)) and not coroutine.is_awaited:
            self._coroutines[ticket] = replace(coroutine, is_awaited=not unknown_reason, unknown_reason=unknown_reason)

    def misuse_coroutine(self, ticket: Hashable) -> None:
        self._misused_coroutines.add(ticket)

    def abandon_coroutines(self) -> None:
        self._coroutines.clear()

    @property
    def consumed(self) -> frozenset[Origin]:
        return frozenset(self._consumed)

    @property
    def tested(self) -> frozenset[Origin]:
        return frozenset(self._tested)

    def settled(self, answers: Collection[Emission], may_have_taints: bool, may_go_on: bool) -> Iterator[Fact]:
        sinks = self._sinks(answers) if may_have_taints or self._taints else {}
        for fact in self.facts:
            if isinstance(fact, ResultUse) and fact.taint:
                if fact.caught_by is None or not self._has_varied(fact.taint):
                    yield replace(fact, sinks=tuple(sinks.get(fact.taint, ())))
            elif not (isinstance(fact, UnboundName) and self._is_bound(fact)):
                yield fact
        # A guess of an earlier step matters again where its outcome reaches something in this one.
        for taint in dict.fromkeys([*self._taints.values(), *sinks]):
            if not taint.use.raises and not self._has_varied(taint):
                yield self._with_sinks(taint.use, tuple(sinks.get(taint, ())))
        for ticket, coroutine in self._coroutines.items():
            if coroutine.is_awaited or ticket in self._misused_coroutines or not may_go_on:
                yield coroutine

    def _is_bound(self, name: UnboundName) -> bool:
        return not name.is_tool and (name.site in self._resolved or name.name.partition(".")[0] in self._predefined)

    def _has_varied(self, taint: Taint) -> bool:
        return taint.site in self._varied or (taint.site, taint.key) in self._varied

    def _with_sinks(self, use: ResultUse, sinks: tuple[Sink, ...]) -> ResultUse:
        if sinks and use.site.source is not (here := sinks[0].node.site).source:
            self.anchors.setdefault(use.site, self.anchors.get(here, here))
        if isinstance(use, ConstantTest):
            use = replace(use, has_live_sibling=not self._discriminated.isdisjoint(use.subject.provenance.origins))
        return replace(use, sinks=sinks)

    def _sinks(self, answers: Collection[Emission]) -> dict[Taint, list[Sink]]:
        sinks = defaultdict[Taint, list[Sink]](list)
        for node in (*self.facts, *self.emissions.values()):
            for taint, sink in _sinks_at(node, is_answer=node in answers):
                sinks[taint].append(sink)
        # This step's own are already in order, and positions are dear.
        earlier = sinks.keys() - set(self._taints.values())
        return {
            taint: sinks[taint] for taint in sorted(earlier, key=lambda each: (each.site.span, str(each.key)))
        } | sinks


def _sinks_at(node: Fact, is_answer: bool) -> Iterator[tuple[Taint, Sink]]:
    if isinstance(node, Failure):
        yield from ((taint, Sink("failure", node, how="data")) for taint in node.taints)
    if not isinstance(node, ToolCall | Emission):
        return
    yield from ((taint, Sink("skipped", node)) for taint in node.ruled_out_by)
    if node.ruled_out_by or not (node.is_reached or isinstance(node, ToolCall)):
        return
    if isinstance(node, Emission):
        yield from _marks_in(node.value, Sink("answer" if is_answer else "print", node))
    else:
        for each in node.arguments:
            yield from _marks_in(each.value, Sink("argument", node), each.parameter)
    deciding = node.guarded_by.union(origin for origin in node.control if isinstance(origin, Taint))
    yield from ((taint, Sink("call", node)) for taint in deciding)


def _marks_in(value: Snapshot, sink: Sink, parameter: Parameter | None = None) -> Iterator[tuple[Taint, Sink]]:
    sink = sink._replace(value=value, parameter=parameter)
    for origin in value.provenance.influences:
        if isinstance(origin, Omission):
            yield origin.taint, sink._replace(how="omission")
        elif isinstance(origin, Taint):
            yield origin, sink._replace(how="data" if origin in value.provenance.origins else "control")
