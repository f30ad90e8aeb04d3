"""The program reads a field that the tool's output schema does not declare.

Why it matters: the read raises after earlier calls took effect, or quietly yields its default.
Stays quiet: when a declared field, or a value computed from one, takes the guess's place; on a probe for failure; and
when the default reaches only a side print. Where the schema allows more keys or there is none, the item is undecided
until the key has been printed.
Fix safety: safe for a respelling of a read that raises; otherwise unsafe, since a similar name can hold other data.

Caught:
```py
best = min(search_products("kettle"), key=lambda product: product["price"])
print(best["name"])  # fail: [undeclared-output-field] "`name`"
print(find_customer("ada@example.com").get("city"))  # fail: [undeclared-output-field] "["address"]["city"]"
```

Quiet:
```py
order = get_order("A-1")
if "error" in order:
    raise RuntimeError(order["error"])
print(order.get("id") or order["order_id"])
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.failure import (
    claims_success,
    may_explain_failure,
    names_failure,
    names_success,
    speaks_of_failure,
)
from contractcheck.english.words import closest, names
from contractcheck.rule import Facts, FieldRead, Outcome, Output, passed, rule, undecided

_HTTP_OK = 200
_LABELS = {"get": "always gives the default", "in": "never found"}


@rule(
    "undeclared-output-field",
    category="shape",
    item="Every field that is read from a result is one that the tool returns.",
    needs="field_reads",
)
def check(facts: Facts) -> Iterator[Outcome]:
    wrong: dict[FieldRead, Outcome] = {}
    for read in facts.field_reads:
        if read.is_declared or facts.evidence.was_observed(str(read.key)):
            yield passed(read)
        elif _reads_failure_reply(read):
            yield _judge_probe(read, ("argument",))
        elif read.unknown_reason:
            yield undecided(
                read, because=f"`{read.key}` is read from `{read.subject.label}`, but {read.unknown_reason}"
            )
        elif _is_unneeded_fallback(read) or _falls_back_on_what_was_asked(facts, read):
            yield passed(read)
        elif _probes_for_failure(read):
            yield _judge_probe(read, ("argument", "answer"))
        elif (outcome := _judge(facts, [read])).strength == "error":
            wrong[read] = outcome
        else:
            yield outcome
    for guesses in _for_one_value(list(wrong)):
        yield _judge(facts, guesses) if len(guesses) > 1 else wrong[guesses[0]]


def _judge(facts: Facts, guesses: list[FieldRead]) -> Outcome:
    read, keys = guesses[0], names(dict.fromkeys(guess.key for guess in guesses), "or")
    nearest = next((guess for guess in guesses if closest(str(guess.key), advice.fields_of(read.subject.shapes))), read)
    return advice.judged(
        facts,
        read,
        f"`{read.subject.label}` declares no field {keys}",
        help=advice.instead_of_read(nearest, facts.tools_called),
        label=_LABELS.get(read.access, "read here"),
        notes=advice.fields_note(read.subject),
    )


def _for_one_value(reads: list[FieldRead]) -> Iterator[list[FieldRead]]:
    """Guesses that fall back on each other are one mistake."""
    groups: dict[object, list[FieldRead]] = {}
    for read in reads:
        assert read.taint
        before = [*read.taint.follows, *(each.taint for each in reads if each.taint and each.site is read.site)]
        earlier = (groups[taint] for taint in before if taint in groups and _is_same_record(taint.use, read))
        group = groups[read.taint] = groups.get(read.taint) or next(earlier, [])
        group.append(read)
    for group in {id(group): group for group in groups.values()}.values():
        yield sorted(group, key=lambda read: read.site.span)


def _is_same_record(one: FieldRead, other: FieldRead) -> bool:
    return one.subject.provenance.origins == other.subject.provenance.origins


def _probes_for_failure(read: FieldRead) -> bool:
    """Schemas describe success, so a guess whose missing reads as "nothing went wrong" is no mistake."""
    if read.raises or read.taint is None or any(sink.kind == "failure" for sink in read.sinks):
        return False
    compared, default = read.taint.compared_with, read.default and read.default.constant
    if names_failure(read.key) or (compared and all(map(speaks_of_failure, compared))):
        return True
    assumes_success = read.access == "in" or bool(default and default.value)
    if names_success(read.key):
        return assumes_success or False in compared
    expects_success = any(each == _HTTP_OK or claims_success(str(each)) for each in compared)
    return may_explain_failure(read.key) and expects_success and (assumes_success or None in compared)


def _judge_probe(read: FieldRead, doubtful: tuple[str, ...]) -> Outcome:
    """A probe should decide whether to report or stop. As data, it may have been meant for a declared field."""
    is_data = any(sink.how == "data" and sink.kind in doubtful for sink in read.sinks)
    if read.access != "in" and is_data and read.taint and not read.taint.compared_with:
        return undecided(read, f"`{read.subject.label}` declares no field `{read.key}`, which only a failure may have")
    return passed(read)


def _reads_failure_reply(read: FieldRead) -> bool:
    """Once the program has tested a result or one of its flags, it may read why the call failed."""
    if not may_explain_failure(read.key) or (not read.raises and any(sink.kind == "failure" for sink in read.sinks)):
        return False
    replies = [each for each in read.subject.provenance.outputs if not {..., "*"}.intersection(each.path)]
    tested = [origin for origin in read.control if isinstance(origin, Output) and origin.is_within(replies)]
    return _stands_in_for_empty_field(read) or any(
        output in replies or (... not in output.path and (names_failure(read.key) or _is_a_flag(output)))
        for output in tested
    )


def _stands_in_for_empty_field(read: FieldRead) -> bool:
    return bool(read.taint and read.taint.empty_siblings(read.control, read))


def _is_a_flag(output: Output) -> bool:
    return may_explain_failure(output.path[-1]) or all(shape.python_type is bool for shape in output.declared)


def _is_unneeded_fallback(read: FieldRead) -> bool:
    """A read that raises, but only stands in for a declared field when that is empty."""
    return read.raises and not read.sinks and _stands_in_for_empty_field(read) and advice.is_recovered(read)


def _falls_back_on_what_was_asked(facts: Facts, read: FieldRead) -> bool:
    """In `get_order(wanted).get("id", wanted)`, the default is the value itself."""
    default = read.default
    if (
        default is None
        or not default.constant
        or not isinstance(default.constant.value, str)
        or not default.constant.value
    ):
        return False
    asked = (each.value for call in facts.graph.sources_of(read.subject) for each in call.arguments)
    return any(map(default.is_same_as, asked))
