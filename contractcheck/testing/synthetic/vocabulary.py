"""The things that synthetic tools handle, and the fields that those things have."""

from typing import Any

Json = dict[str, Any]

# In each domain, a thing belongs to the one before it. With each: what can be done to it, as `verb:other words`.
DOMAINS: list[dict[str, str]] = [
    {
        "customer": "suspend:Bar notify:Message",
        "order": "cancel:Call_off approve:Sign_off archive:Shelve",
        "shipment": "reschedule:Postpone release:Let_go_of",
    },
    {
        "team": "archive:Shelve lock:Freeze",
        "project": "publish:Launch delete:Erase",
        "ticket": "close:Wrap_up reopen:Revive escalate:Raise",
    },
    {
        "hotel": "follow:Watch block:Hide",
        "room": "reserve:Hold unlock:Give_access_to",
        "booking": "confirm:Finalise cancel:Call_off",
    },
    {
        "company": "verify:Vouch_for deactivate:Switch_off",
        "account": "lock:Freeze close:Wind_up",
        "invoice": "pay:Settle void:Annul send:Mail",
    },
    {
        "school": "register:Enlist notify:Message",
        "course": "publish:Launch cancel:Call_off",
        "assignment": "submit:Hand_in delete:Erase",
    },
    {
        "region": "enable:Switch_on disable:Switch_off",
        "cluster": "upgrade:Modernise delete:Tear_down",
        "server": "restart:Bounce stop:Halt",
    },
    {
        "artist": "follow:Watch block:Hide",
        "album": "purchase:Buy share:Pass_on",
        "song": "remove:Take_down restore:Bring_back",
    },
]

STATUSES = [["open", "closed"], ["pending", "active", "expired"], ["draft", "in_review", "done"]]
TEXT: Json = {"type": "string"}
NUMBER: Json = {"type": "number"}
INTEGER: Json = {"type": "integer"}
BOOLEAN: Json = {"type": "boolean"}
DATE: Json = {"type": "string", "format": "date"}
EMAIL: Json = {"type": "string", "format": "email"}

SCALAR_FIELDS: dict[str, Json] = {
    "name": TEXT,
    "amount": NUMBER,
    "title": TEXT,
    "price": {"type": "number", "minimum": 0},
    "quantity": INTEGER,
    "rating": {"type": "integer", "minimum": 1, "maximum": 5},
    "email": EMAIL,
    "due_date": DATE,
    "created_at": {"type": "string", "format": "date-time"},
    "is_urgent": BOOLEAN,
    "note": TEXT,
    "url": {"type": "string", "format": "uri"},
    "priority": {"type": "string", "enum": ["low", "normal", "high"]},
}
