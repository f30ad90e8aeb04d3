"""A made-up OpenAPI document of any size, with shared schemas and five operations for each kind of thing."""

import json
from itertools import product
from typing import Any

AREAS = "billing fleet hotel clinic school farm port mine studio court museum library harbour garage bakery".split()
THINGS = """account invoice parcel ticket member device report booking contract message payment product review schedule
shipment supplier vehicle voucher warehouse webhook""".split()
FIELDS = "name note city region colour label owner source summary language currency reference".split()
# It has a fault, and makes a write, so that the rules look through the other tools too.
PROGRAM = """\
for invoice in list_billing_invoice(state="open")["items"]:
    update_billing_invoice(invoice_id=invoice["id"], note="overdue")
    print(invoice["title"])
"""
TASK = "Add the note overdue to each open billing invoice, and print its name."


def document(characters: int) -> dict[str, Any]:
    """As compact JSON, it is at least so long."""
    paths: dict[str, Any] = {}
    schemas: dict[str, Any] = {}
    for edition, area, thing in product(["", *(f"v{number}" for number in range(2, 100))], AREAS, THINGS):
        own_paths, own_schemas = _resource(area + edition, thing)
        paths |= own_paths
        schemas |= own_schemas
        if (characters := characters - len(json.dumps([own_paths, own_schemas], separators=(",", ":")))) <= 0:
            break
    info = {"title": "Everything", "version": "1"}
    return {"openapi": "3.0.3", "info": info, "paths": paths, "components": {"schemas": schemas}}


def _resource(area: str, thing: str) -> tuple[dict[str, Any], dict[str, Any]]:
    name, words = f"{area}_{thing}", f"{area} {thing}"

    def field(key: str, **keywords: Any) -> dict[str, Any]:
        said = f"The {key} of the {words}, as its owner last entered it. Other members of the account can read it too."
        return {"type": "string", "description": said, **keywords}

    def content(schema: dict[str, Any]) -> dict[str, Any]:
        return {"description": f"The {words}.", "content": {"application/json": {"schema": schema}}}

    def operation(verb: str, parameters: list[Any], result: dict[str, Any], **more: Any) -> dict[str, Any]:
        return {
            "operationId": f"{verb}_{name}",
            "summary": f"{verb.capitalize()} a {words}.",
            "description": f"The caller needs access to the {area} area. Each request counts towards the rate limit.",
            "parameters": parameters,
            "responses": {"200": content(result), "404": {"description": f"There is no such {words}."}},
            **more,
        }

    state = field("state", enum=["open", "closed", "archived"])
    editable = {key: field(key, maxLength=200) for key in FIELDS}
    kept = {"id": field("id"), "state": state, "created_at": field("creation time", format="date-time")}
    schemas = {
        name: {"type": "object", "required": ["id", "state"], "properties": kept | editable},
        f"{name}_change": {"type": "object", "properties": editable},
    }
    one, change = ({"$ref": f"#/components/schemas/{each}"} for each in schemas)
    page = {"type": "object", "properties": {"items": {"type": "array", "items": one}}}
    by_id = [{"name": f"{thing}_id", "in": "path", "required": True, "schema": field("id")}]
    filters = [{"name": key, "in": "query", "schema": (kept | editable)[key]} for key in ("state", *FIELDS[:4])]
    paths = {
        f"/{area}/{thing}": {
            "get": operation("list", filters, page),
            "post": operation("create", [], one, requestBody=content(change)),
        },
        f"/{area}/{thing}/{{{thing}_id}}": {
            "get": operation("get", by_id, one),
            "patch": operation("update", by_id, one, requestBody=content(change)),
            "delete": operation("delete", by_id, one),
        },
    }
    return paths, schemas
