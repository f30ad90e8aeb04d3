"""A URL, an e-mail address, a date or an id is passed to a parameter for another of these.

Why it matters: all of them are strings, so the schema lets it through.
Stays quiet: when the parameter's or the tool's description mentions that kind of value, and on an e-mail address
that the task gives as an id.

Caught:
```py
customer = find_customer("ada@example.com")
list_orders(customer["email"])  # warn: [mismatched-look] "e-mail address"
```

Quiet:
```py
customer = find_customer("ada@example.com")
send_email(customer["email"], "Your page", customer["homepage"] or "none")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.nouns import ID, SECRETS
from contractcheck.english.value_kinds import WORDS_FOR, ValueKind, kind_named
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, Outcome, passed, rule, warned


@rule(
    "mismatched-look",
    category="provenance",
    item="URLs, e-mail addresses, dates and ids each go where they are asked for.",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments:
        parameter = argument.parameter
        assert parameter and argument.fit
        wanted = kind_named(parameter.name, parameter.schema.values_of("format"))
        if wanted is None or argument.fit.fails or not call.is_reached or stems_of(parameter.name) & SECRETS:
            continue
        given = advice.look_of(argument.value)
        is_offered = given in WORDS_FOR and WORDS_FOR[given] & stems_of(
            f"{parameter.name} {parameter.schema.description} {call.tool.description}"
        )
        is_given_as_id = (
            wanted is ValueKind.IDENTIFIER
            and given is ValueKind.EMAIL
            and argument.value.constant
            and stems_of(facts.task or "") >= ID
        )
        if given in (None, wanted) or is_offered or is_given_as_id or argument in advice.swapped_pair(facts, call):
            yield passed()
            continue
        message = f"`{parameter.name}` of `{call.name}` is for {_with_article(wanted)}, but gets {_with_article(given)}"
        part = advice.sibling_named(argument.value, parameter)
        remedy = advice.pass_instead(call, argument, part) if part else f"look up the {wanted}, and pass that"
        yield warned(argument, message, help=remedy, label=f"passed as `{parameter.name}`", before=argument.value.trail)


def _with_article(kind: ValueKind | None) -> str:
    return f"an {kind}" if kind in (ValueKind.EMAIL, ValueKind.IDENTIFIER) else f"a {kind}"
