"""A record is formatted whole into an argument that wants an id, a path, or the text inside the record.

Why it matters: nothing raises, and the tool gets `{'content': 'hello'}` where `hello` was meant.
Stays quiet: when the text is for a person to read; when it is written with `json.dumps`; when the program searches or
cuts it first; when it only falls back on the record if a field is empty; and when a record with data of its own, and
no mere wrapper, goes into free text.
Fix safety: unsafe.

Caught:
```py
customer = find_customer("ada@example.com")
print(list_orders(f"{customer}"))  # fail: [record-as-text] "customer["customer_id"]"
```

Quiet:
```py
send_email("ops@example.com", "An order", f"Please check {get_order('A-1')}")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.nouns import PROSE
from contractcheck.english.verbs import TELLING
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Outcome, Step, failed, hinted, rule


@rule(
    "record-as-text",
    category="shape",
    item="No record is formatted whole into an argument.",
    needs="rendered_arguments",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument, record in facts.rendered_arguments:
        wholes = record.provenance.outputs
        if any(each not in wholes and each.is_within(wholes) for each in argument.value.provenance.outputs):
            continue
        wrapped, words = advice.wrapped_value(record), stems_of(argument.name)
        is_for_a_person = bool(stems_of(call.tool.name) & TELLING or words & PROSE)
        message = f"`{record.label}` is {record.kind}, but is formatted whole into `{argument.name}` of `{call.name}`"
        if not advice.wants_an_address(argument) and (is_for_a_person or wrapped is None):
            yield hinted(record, message)
            continue
        field = wrapped or advice.field_for(record, argument)
        yield failed(
            record,
            message,
            help=advice.for_wrapper(record, field, "use") if field else "use the field that is meant",
            label="becomes text here",
            before=record.trail,
            after=[Step(argument.site, f"passed as `{argument.name}`")],
            notes=advice.fields_note(record),
        )
