"""Learns from recordings and descriptions, and works what it learned into an overlay's text."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from contractcheck.english.words import counted, names
from contractcheck.errors import InputError
from contractcheck.files import has_comments, parse_json, read_text
from contractcheck.learning.learner import Learner, is_failure, widened
from contractcheck.learning.recordings import RecordedResult
from contractcheck.registry.clauses import Clause
from contractcheck.registry.contracts import OVERLAY_VERSION
from contractcheck.registry.origins import Origin
from contractcheck.registry.prose.examples import examples_in
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool


class Lesson:
    """One run of `registry learn`, with what its summary needs."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self._learner = registry, Learner(registry)
        self._results: Counter[Tool] = Counter()
        self._examples: Counter[Tool] = Counter()
        self._failures: Counter[Tool] = Counter()
        self._misfits: Counter[Tool] = Counter()
        self._recorded_as: defaultdict[Tool, set[str]] = defaultdict(set)
        self._strangers: set[str] = set()

    @property
    def has_news(self) -> bool:
        return bool(self._learner.changed)

    def take(self, results: Iterable[RecordedResult]) -> int:
        """Returns how many results there were."""
        count = 0
        for result in results:
            count += 1
            if (tool := self._tool_named(result.call.tool)) is None:
                self._strangers.add(result.call.tool)
            elif result.has_failed or is_failure(result.value):
                self._failures[tool] += 1
            else:
                self._take(tool, result)
        return count

    def take_examples(self) -> None:
        """Only where nothing better is known: an example is often shortened, or out of date."""
        for tool in self._registry:
            if tool.has_vague_output and not tool.contract.returns and tool not in self._results:
                for example in examples_in(tool):
                    self._examples[tool] += 1
                    self._learner.add(tool.name, example, on_wire=tool.is_async is None)

    def summary(self) -> Iterator[str]:
        for tool in self._registry:
            counts = ((self._results, "result"), (self._examples, "example"), (self._failures, "skipped error"))
            if seen := [counted(counter[tool], noun) for counter, noun in counts if counter[tool]]:
                # Another server's tool of the same name would show here.
                if aliases := sorted(self._recorded_as[tool] - {tool.name}):
                    seen.append(f"recorded as {names(aliases)}")
                yield f"{tool.name}: {self._outcome(tool)} ({', '.join(seen)})"
        if self._strangers:
            yield f"not in the registry: {names(sorted(self._strangers))}"

    def overlay(self, path: Path) -> str:
        """The overlay at `path` with the new shapes in it, and all else as its owner wrote it."""
        data = _overlay_at(path)
        for name, returns in self._learner.changed.items():
            data["tools"].setdefault(name, {})["returns"] = returns.as_json()
        return _written(data)

    def _take(self, tool: Tool, result: RecordedResult) -> None:
        self._results[tool] += 1
        self._recorded_as[tool].add(result.call.tool)
        self._learner.add(tool.name, result.value, result.call.arguments, on_wire=result.on_wire)
        if (known := tool.contract.returns) and known.confirmed:
            wider = widened(known, tool, result.value, result.call.arguments, result.on_wire)
            self._misfits[tool] += wider.schema != known.schema

    def _tool_named(self, name: str) -> Tool | None:
        """Hosts put the server's name in front, as in `mcp__github__list_issues`."""
        starts = [0, *(separator.end() for separator in re.finditer(r"__|[./:]", name[:200]))]
        return next(filter(None, (self._registry.get(name[start:]) for start in starts)), None)

    def _outcome(self, tool: Tool) -> str:
        known = tool.contract.returns
        if tool.name in self._learner.changed:
            return "widened" if known else "learned"
        if known and known.confirmed:
            misfits = self._misfits[tool]
            return (
                f"confirmed, so left alone, but it does not cover {counted(misfits, 'result')}"
                if misfits
                else "confirmed"
            )
        return "already declared" if not tool.has_vague_output else "unchanged" if known else "nothing learned"


def with_inferred(path: Path, found: Iterable[tuple[Tool, Clause]]) -> tuple[str, int]:
    """The overlay at `path` with these clauses for review, and how many are new. It keeps what it says of a place."""
    data = _overlay_at(path) | {"version": OVERLAY_VERSION}
    added: set[object] = set()
    for tool, clause in found:
        # A model may correct the reader of descriptions, and nothing else.
        stands = (
            each
            for each in tool.contract.all_clauses()
            if each.basis.origin is not Origin.DESCRIBED or clause.basis.origin is Origin.DESCRIBED
        )
        mark = tool, clause.place, str(clause.value) if clause.key == "requires" else None
        if mark not in added and all(each.place != clause.place for each in stands):
            data["tools"].setdefault(tool.name, {}).setdefault("inferred", []).append(clause.as_inferred())
            added.add(mark)
    return _written(data), len(added)


def _overlay_at(path: Path) -> Any:
    """A new one has format 1, which has all that learning needs."""
    return parse_json(read_text(path), str(path)) if os.path.lexists(path) else {"version": 1, "tools": {}}


def _written(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def refuse_to_lose_comments(path: Path) -> None:
    if os.path.lexists(path) and has_comments(read_text(path)):
        raise InputError(
            f"{path}: has comments, which writing it again would lose; "
            'move them into a schema\'s "description", or print the new overlay with --dry-run'
        )
