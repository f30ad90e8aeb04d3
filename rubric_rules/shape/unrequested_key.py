"""A mapping that is keyed by the values of an argument is read with a key that the call was not given.

Why it matters: the key is never there, so the read raises or quietly yields its default.
Stays quiet: on a probe for failure; when a key that was passed is read too; and, where the values passed are not known,
unless the key is a word of the tool's own name. What was read from a description gives a warning.

Caught:
```py
# registry: studio.json
print(get_rates(["loft"]).get("rate", 0))  # warn: [unrequested-key] "`["loft"]`"
```

Quiet:
```py
# registry: studio.json
print(get_rates(["loft", "cellar"])["loft"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.advice import literal_text
from contractcheck.english.failure import may_explain_failure
from contractcheck.english.words import stems_of
from contractcheck.rule import Facts, FieldRead, Outcome, ToolCall, passed, rule


@rule(
    "unrequested-key",
    category="shape",
    item="A mapping that is keyed by an argument is read with its values.",
    needs="field_reads",
)
def check(facts: Facts) -> Iterator[Outcome]:
    keyed = [
        (read, clause) for read in facts.field_reads if (clause := advice.said_of(facts, read.subject, "keyed_by"))
    ]
    for read, clause in keyed:
        calls = facts.graph.sources_of(read.subject)
        given = _keys_given(calls, clause.value)
        origins = read.subject.provenance.origins
        keys_read = {str(each.key).casefold() for each, _ in keyed if each.subject.provenance.origins == origins}
        is_probe = may_explain_failure(read.key) or read.access == "in"
        if (
            keys_read & {key.casefold() for key in given or ()}
            or is_probe
            or facts.evidence.was_observed(str(read.key))
        ):
            yield passed()
        elif given is None and not _is_field_name(read, calls):
            yield from advice.left_open(clause, read, f"whether `{read.key}` is among `{clause.value}` is not known")
        else:
            message = f"`{read.subject.label}` is keyed by the values of `{clause.value}`, and `{read.key}` is none"
            help = (
                f"read `[{literal_text(given[0])}]`"
                if given and len(given) == 1
                else f"read it with one of the `{clause.value}`"
            )
            # A default may be meant, so only a read that raises is an error.
            is_sure = read.access == "subscript" and given is not None and read.caught_by is None
            yield advice.broken(clause, read, message, help=help, before=read.subject.trail, is_sure=is_sure)


def _keys_given(calls: list[ToolCall], parameter: str) -> list[str] | None:
    passed = [each for call in calls for each in call.arguments if each.parameter and each.parameter.name == parameter]
    parts = [advice.constants_of(part) for each in passed for _, part in each.value.parts()]
    return [str(value) for values in parts for value in values] if parts and all(parts) else None


def _is_field_name(read: FieldRead, calls: list[ToolCall]) -> bool:
    """Whether the key is a word for what the tool gives, as a record's field would be."""
    words = stems_of(str(read.key))
    return bool(words) and any(words <= stems_of(call.tool.name) for call in calls)
