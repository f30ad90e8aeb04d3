"""Awaits a coroutine that nothing awaits, where `await` may stand.

Unsafe where it starts work that a program may have run well without: a write, a function of the program's own,
or a call whose result is not used.
"""

from collections.abc import Iterator

from contractcheck.program import editing
from contractcheck.registry.effects import Effect
from contractcheck.repair.proposal import Proposal
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    for coroutine in facts.coroutines:
        site, tool = coroutine.site, facts.registry.get(coroutine.name)
        # A host with plain tools may not run a top-level `await` at all.
        if coroutine.is_awaited or (facts.host.async_tools is False and editing.is_top_level(site)):
            continue
        is_used = any(call.site is site for call in facts.results_used) and not editing.is_discarded(site)
        safe = tool is not None and tool.effect is not Effect.WRITE and is_used
        yield Proposal("missing-await", site, editing.add_await(site), f"await `{coroutine.name}`", safe)
