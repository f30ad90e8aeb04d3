"""Has a model write the contracts that the reader of descriptions left, and checks each against the registry."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from contractcheck.english.words import shortened
from contractcheck.errors import InputError
from contractcheck.grading.replies import Answer, ask, the_object_with
from contractcheck.models.model import Model, Request
from contractcheck.models.prompts import DATA_NOTICE, sections, tools_as_text
from contractcheck.registry.clauses import BASIS_KEYS, Clause, nested
from contractcheck.registry.contracts import read_contract
from contractcheck.registry.declarations import contract_faults
from contractcheck.registry.prose.inferred import inferred_clauses
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool

_PROMPT_FILE = Path(__file__).with_name("contract_prompt.md")
TOOLS_PER_REQUEST = 12
_MOST_NAMED = 500


@dataclass
class Written:
    clauses: list[tuple[Tool, Clause]] = field(default_factory=list)
    # Why each of the other entries was left out.
    refusals: list[str] = field(default_factory=list)


def write_contracts(registry: Registry, model: Model) -> Iterator[tuple[Sequence[Tool], Answer[Written]]]:
    """An answer for each batch of tools. Later batches are told the kinds of id that earlier ones named."""
    tools, system = list(registry), f"{_PROMPT_FILE.read_text(encoding='utf-8')}\n{DATA_NOTICE}"
    context, kinds = sections(all_tools=", ".join(tool.name for tool in tools[:_MOST_NAMED])), set[str]()
    for start in range(0, len(tools), TOOLS_PER_REQUEST):
        batch = tools[start : start + TOOLS_PER_REQUEST]
        known = json.dumps({tool.name: _known(registry, tool) for tool in batch}, ensure_ascii=False)
        prompt = sections(tools=tools_as_text(batch), known=known, kinds_so_far=", ".join(sorted(kinds)))
        # No reply schema: the language has more optional keys than structured output allows.
        answer = ask(model, Request(system, prompt, context=context), partial(_read, registry, batch))
        kinds.update(each.value for _, each in (answer.value or Written()).clauses if each.key == "kind")
        yield batch, answer


def _known(registry: Registry, tool: Tool) -> dict[str, Any]:
    # What a model wrote before is left out, so that the request, and with it a cached reply, stays the same.
    clauses = [*inferred_clauses(registry, tool), *registry.clauses(tool)]
    return nested(each for each in clauses if each.basis.origin != "model")


def _read(registry: Registry, batch: Sequence[Tool], text: str) -> Written:
    written, by_name = Written(), {name: tool for tool in batch for name in (tool.python_name, tool.name)}
    for entry in the_object_with("contracts", text)["contracts"]:
        name = entry.get("tool") if isinstance(entry, dict) else None
        try:
            if not isinstance(name, str) or name not in by_name:
                raise InputError(f"`{shortened(str(name))}` is none of the tools that were asked about")
            written.clauses += [(by_name[name], each) for each in _clauses(registry, by_name[name], entry)]
        except InputError as error:
            written.refusals.append(str(error))
    return written


def _clauses(registry: Registry, tool: Tool, entry: Mapping[str, Any]) -> list[Clause]:
    """A model cannot confirm its own work, switch a contract off, or rest one on words that are not there."""
    sentence = entry.get("sentence")
    if (
        not isinstance(sentence, str)
        or not _plain(sentence)
        or not any(_plain(sentence) in each for each in _texts(tool))
    ):
        raise InputError(f"`{tool.name}`: its descriptions do not say {shortened(json.dumps(sentence))}")
    keys = {key: value for key, value in entry.items() if key not in ("tool", *BASIS_KEYS)}
    contract = read_contract({"inferred": [{**keys, "sentence": sentence}]}, f"`{tool.name}` at ")
    clauses = [each for each in contract.clauses if each.value is not None]
    if any(isinstance(each.value, float) and not math.isfinite(each.value) for each in clauses):
        raise InputError(f"`{tool.name}`: a bound must be a finite number")
    for fault in contract_faults(registry, tool, clauses, strictly=True):
        raise InputError(f"`{tool.name}`: {fault}")
    if any(each.key == "returns" for each in clauses) and not (tool.has_vague_output or tool.text_fields):
        raise InputError(f"`{tool.name}` already declares its output")
    return clauses


def _texts(tool: Tool) -> Iterator[str]:
    pending: list[object] = [tool.as_json()]
    while pending:
        match pending.pop():
            case str() as text:
                yield _plain(text)
            case dict() as parts:
                pending += [*parts, *parts.values()]
            case list() as parts:
                pending += parts


def _plain(text: str) -> str:
    return " ".join(text.replace("`", "").casefold().split()).rstrip(".")
