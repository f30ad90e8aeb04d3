"""The schemas of one synthetic registry, in a house style of its own."""

from collections.abc import Collection, Mapping

from contractcheck.testing.choices import Choices
from contractcheck.testing.synthetic.vocabulary import BOOLEAN, INTEGER, NUMBER, SCALAR_FIELDS, STATUSES, TEXT, Json


def array(items: Json) -> Json:
    return {"type": "array", "items": items}


class Schemas:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._is_camel, self._has_bare_ids, self._is_closed, self._has_kinds = (choices.one_in(n) for n in (4, 3, 3, 6))
        self._id = INTEGER if choices.one_in(4) else TEXT
        self.status: Json = {"type": "string", "enum": choices.pick(STATUSES)}
        # What `$ref`s name. Each tool's schema takes along those that it uses.
        self.definitions: dict[str, Json] = {}

    def spelt(self, name: str) -> str:
        first, *rest = name.split("_")
        return first + "".join(map(str.title, rest)) if self._is_camel else name

    def record(self, fields: Mapping[str, Json], optional: Collection[str] = ()) -> Json:
        return {
            "type": "object",
            "properties": {self.spelt(name): schema for name, schema in fields.items()},
            "required": [self.spelt(name) for name in fields if name not in optional],
        } | ({"additionalProperties": False} if self._is_closed else {})

    def id_of(self, noun: str) -> Json:
        return self._id | ({"x-contract": {"kind": f"{noun}-id"}} if self._has_kinds else {})

    def nullable(self, schema: Json) -> Json:
        if "type" in schema and "enum" not in schema and not self._choices.one_in(2):
            return schema | {"type": [schema["type"], "null"]}
        return {"anyOf": [schema, {"type": "null"}]}

    def entity(self, noun: str, parent: str | None) -> Json:
        choices = self._choices
        fields = {"id" if self._has_bare_ids else f"{noun}_id": self.id_of(noun)}
        fields |= {f"{parent}_id": self.id_of(parent)} if parent else {}
        fields |= {"status": self.status} if choices.below(3) else {}
        further = {name: SCALAR_FIELDS[name] for name in choices.some(list(SCALAR_FIELDS), 1, 4)}
        for _ in range(choices.below(3)):
            further |= self._compound_field(noun)
        optional = [name for name in further if choices.one_in(4)]
        fields |= {name: self.nullable(each) if choices.one_in(6) else each for name, each in further.items()}
        schema = self.record(fields, optional)
        if "children" in fields or choices.one_in(4):
            self.definitions[noun.title()] = schema
            return {"$ref": f"#/$defs/{noun.title()}"}
        return schema

    def _compound_field(self, noun: str) -> dict[str, Json]:
        payments = [
            self.record({"method": {"const": "card"}, "last_digits": TEXT}),
            self.record({"method": {"const": "transfer"}, "bank": TEXT, "fee": NUMBER}, ["fee"]),
        ]
        options: dict[str, Json] = {
            "tags": array(TEXT),
            "address": self.record({"city": TEXT, "street": TEXT, "floor": INTEGER}, ["floor"]),
            "owner": self.record({"name": TEXT, "email": SCALAR_FIELDS["email"], "verified": BOOLEAN}, ["verified"]),
            "lines": array(self.record({"label": TEXT, "quantity": INTEGER, "price": NUMBER})),
            "position": {"type": "array", "prefixItems": [NUMBER, NUMBER], "minItems": 2, "maxItems": 2},
            "scores": {"type": "object", "additionalProperties": NUMBER},
            "payment": {"oneOf": payments},
            "reference": {"anyOf": [TEXT, INTEGER]},
            "contact": {"anyOf": [TEXT, self.record({"name": TEXT, "phone": TEXT})]},
            "metadata": {"type": "object"},
            "children": array({"$ref": f"#/$defs/{noun.title()}"}),
        }
        name = self._choices.pick(list(options))
        return {name: options[name]}

    def one(self, noun: str, entity: Json) -> Json:
        """How a tool returns one thing."""
        form = self._choices.below(8)
        if form == 4:
            return self.record({noun: entity})
        if form == 5:
            return self.nullable(entity)
        if form == 6:
            return {"anyOf": [entity, self.record({"error": TEXT})]}
        return self._as_text(entity) if form == 7 else entity

    def many(self, nouns: str, entity: Json, is_paged: bool) -> Json:
        rows = array(entity)
        if is_paged:
            return self.record({nouns: rows, "next_cursor": self.nullable(TEXT)})
        form = self._choices.below(7)
        if form in (2, 3):
            return self.record({self._choices.pick([nouns, "results", "items"]): rows, "count": INTEGER})
        if form == 4:
            return self.record({"data": self.record({nouns: rows}), "ok": BOOLEAN})
        if form == 5:
            return {"type": "object", "additionalProperties": entity}
        return self._as_text(rows) if form == 6 else rows

    @staticmethod
    def _as_text(schema: Json) -> Json:
        return {"type": "string", "contentMediaType": "application/json", "contentSchema": schema}
