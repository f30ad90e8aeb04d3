"""Draws a registry as JSON: a few things that belong to each other, and tools to find, list and change them."""

import json
from collections.abc import Collection, Iterator, Mapping

from contractcheck.testing.choices import Choices
from contractcheck.testing.synthetic.schemas import Schemas, array
from contractcheck.testing.synthetic.vocabulary import BOOLEAN, DATE, DOMAINS, EMAIL, INTEGER, NUMBER, TEXT, Json
from contractcheck.testing.writing.literals import plural

_LIMIT = {"type": "integer", "minimum": 1, "maximum": 100}


def synthetic_tools(choices: Choices) -> list[Json]:
    return list(_Toolmaker(choices).tools())


class _Toolmaker:
    def __init__(self, choices: Choices) -> None:
        self._choices, self._schemas = choices, Schemas(choices)
        self._is_annotated = not choices.one_in(3)

    def tools(self) -> Iterator[Json]:
        choices, parent = self._choices, None
        domain = choices.pick(DOMAINS)
        needs_login = choices.one_in(8)
        if needs_login:
            yield self._tool("start_session", "Start a session.", {}, None, writes=True)
        for noun in list(domain)[: 1 + min(choices.below(4), 2)]:
            yield from self._reads(noun, parent, self._schemas.entity(noun, parent))
            for tool in self._writes(noun, domain[noun].split()):
                yield tool | (
                    {"x-contract": {"requires": [self._schemas.spelt("start_session")]}} if needs_login else {}
                )
            parent = noun
        if choices.one_in(3):
            message = {"email": EMAIL, "subject": TEXT}
            yield self._tool("send_email", "Write to someone.", message, self._schemas.record({"sent": BOOLEAN}), True)

    def _reads(self, noun: str, parent: str | None, entity: Json) -> Iterator[Json]:
        choices, schemas, nouns = self._choices, self._schemas, plural(noun)
        own_id = {f"{noun}_id": schemas.id_of(noun)}
        is_paged = choices.one_in(6)
        scope = {f"{parent}_id": schemas.id_of(parent)} if parent else {"query": TEXT}
        options = {name: each for name, each in (("status", schemas.status), ("limit", _LIMIT)) if choices.one_in(2)}
        options |= {"cursor": TEXT} if is_paged else {}
        rows, verb = schemas.many(nouns, entity, is_paged), "list" if parent else "search"
        yield self._tool(f"{verb}_{nouns}", f"Look up {nouns}.", scope | options, rows, optional=options)
        if choices.one_in(4):
            yield self._tool(
                f"{verb}_former_{nouns}", f"Look up {nouns} of the past.", scope | options, rows, optional=options
            )
        if choices.below(3):
            yield self._tool(f"get_{noun}", f"Look up one {noun}.", own_id, schemas.one(noun, entity))
        if choices.one_in(4):
            period = own_id | {"start_date": DATE, "end_date": DATE}
            yield self._tool(f"get_{noun}_cost", f"Work out what the {noun} cost.", period, NUMBER)
        if choices.one_in(5):
            yield self._tool(f"get_{noun}_history", f"Show what happened to the {noun}.", own_id, None)

    def _writes(self, noun: str, actions: list[str]) -> Iterator[Json]:
        choices, schemas = self._choices, self._schemas
        own_id = {f"{noun}_id": schemas.id_of(noun)}
        receipt = choices.pick(
            [schemas.record({"ok": BOOLEAN}), schemas.record(own_id | {"status": schemas.status}), None]
        )
        for action in choices.some(actions, 1, 2):
            verb, _, other_words = action.partition(":")
            options = {"reason": TEXT} if choices.one_in(3) else {}
            description = f"{other_words.replace('_', ' ')} the {noun}."
            yield self._tool(f"{verb}_{noun}", description, own_id | options, receipt, True, options)
        line = schemas.record({"label": TEXT, "quantity": INTEGER | {"minimum": 1}})
        further: list[tuple[str, str, dict[str, Json]]] = [
            ("charge", "Bill the", own_id | {"amount": NUMBER}),
            (
                "update",
                "Edit the",
                own_id | {"changes": schemas.record({"title": TEXT, "due_date": DATE}, ["due_date"])},
            ),
            (
                "merge",
                "Fold into another the",
                {f"{end}_{noun}_id": schemas.id_of(noun) for end in ("source", "target")},
            ),
            ("create", "Set up a new", {"name": TEXT, "lines": array(line) | {"minItems": 1}}),
            ("tag", "Put labels on the", own_id | {"tags": array(TEXT)}),
        ]
        for verb, words, parameters in choices.some(further, 0, 2):
            yield self._tool(f"{verb}_{noun}", f"{words} {noun}.", parameters, schemas.record(own_id), writes=True)

    def _tool(
        self,
        name: str,
        description: str,
        parameters: Mapping[str, Json],
        output: Json | None,
        writes: bool = False,
        optional: Collection[str] = (),
    ) -> Json:
        schemas = self._schemas
        tool: Json = {"name": schemas.spelt(name), "description": description}
        tool["inputSchema"] = schemas.record(parameters, optional)
        if output is not None:
            used = {key: each for key, each in schemas.definitions.items() if f'/{key}"' in json.dumps(output)}
            tool["outputSchema"] = output | ({"$defs": used} if used else {})
        tool |= {"annotations": {"readOnlyHint": not writes}} if self._is_annotated else {}
        # As if read from a file: no two places are the same object.
        return json.loads(json.dumps(tool))  # type: ignore[no-any-return]
