"""A field of a result is passed although the same result holds one that the parameter is named for.

Why it matters: one id fits another's parameter as well as the right one does.
Stays quiet: when the task mentions the field that is used, and when the parameter names a role, such as `parent_id`,
and not a thing that the tools handle. A parameter of one word, such as `title`, gives only a hint.

Caught:
```py
# task: Cancel the newest order of C-7.
newest = list_orders("C-7")["orders"][0]
cancel_order(newest["customer_id"])  # warn: [wrong-field] "order_id"
```

Quiet:
```py
# task: List the other orders of whoever placed A-1.
print(list_orders(get_order("A-1")["customer_id"]))
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english import files
from contractcheck.english.nouns import CAPTIONS, FREE_TEXT, ID, NON_IDENTIFYING, ROLES, are_opposed
from contractcheck.english.value_kinds import ValueKind, kind_named
from contractcheck.english.words import stems_of, words_of
from contractcheck.rule import Facts, Outcome, Output, Parameter, ToolCall, hinted, passed, rule, warned


@rule("wrong-field", category="provenance", item="Each argument is the field that its parameter asks for.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments:
        provenance, parameter = argument.value.provenance, argument.parameter
        outputs = provenance.outputs if call.is_reached and provenance.copied else []
        if len(provenance.origins) > len(outputs) or len({each.path for each in outputs}) != 1:
            continue
        assert parameter and argument.fit
        used = outputs[0]
        field = used.path[-1] if used.path else None
        if not isinstance(field, str) or not used.declared or argument.fit.fails or not field.isidentifier():
            continue
        better = _better(facts, call, used, field, parameter)
        if better is None or argument in advice.swapped_pair(facts, call):
            yield passed()
            continue
        message = f"`{parameter.name}` of `{call.name}` gets `{used}`, although `{better}` is available"
        if _is_strong_evidence(facts, used, field, parameter):
            yield warned(
                argument,
                message,
                help=advice.pass_instead(call, argument, better),
                label=f"passed as `{parameter.name}`",
                before=argument.value.trail,
            )
        else:
            yield hinted(argument, message)


def _better(facts: Facts, call: ToolCall, used: Output, field: str, parameter: Parameter) -> Output | None:
    """A sibling that is named as the parameter is; or, for an id, the id of the thing that the parameter names."""
    wanted, own = stems_of(parameter.name), stems_of(field)
    if own == wanted or (own - ID and (wanted <= own or own <= wanted)):
        return None
    # A reply goes to the sender.
    if are_opposed(field, parameter.name) or (own == ID and wanted - ID <= _entity_of(used)):
        return None
    record = used.call.output(used.path[:-1])
    siblings = advice.fields_of(record.declared)
    # Many tools take a name or an address in place of an id; none takes another thing's id, a state or prose.
    is_caption = bool(own & CAPTIONS or files.names_file(field)) and not own & stems_of(
        call.tool.description_of(parameter)
    )
    is_prose = own <= NON_IDENTIFYING | stems_of("content")
    is_no_alias = own > ID or own <= NON_IDENTIFYING or is_caption
    for name in siblings:
        is_named_so = stems_of(name) == wanted or (
            (len(stems_of(name)) > 1 or (is_prose and not wanted & FREE_TEXT)) and stems_of(name) < wanted
        )
        is_own_id = stems_of(name) == ID and wanted > ID and wanted - ID <= _entity_of(used) and is_no_alias
        if name != field and (is_named_so or is_own_id):
            return record.below(name)
    if not wanted > ID or not own >= ID:
        return None
    for earlier in facts.reached_calls:
        root = earlier.invocation.output()
        if (
            call.surely_follows(earlier)
            and earlier.invocation is not used.call
            and parameter.name not in earlier.tool.by_keyword
        ):
            for name in advice.fields_of(root.declared):
                if stems_of(name) == wanted or (stems_of(name) == ID and wanted - ID <= stems_of(earlier.tool.name)):
                    return root.below(name)
    return None


def _entity_of(output: Output) -> frozenset[str]:
    """The words for what the record is that holds this field."""
    keys = [step for step in output.path[:-1] if isinstance(step, str)]
    return stems_of(" ".join([*keys, output.call.tool.name]))


def _is_strong_evidence(facts: Facts, used: Output, field: str, parameter: Parameter) -> bool:
    if facts.wording is None:
        return False
    wanted, own = stems_of(parameter.name), stems_of(field)
    is_mentioned = " ".join(words_of(field)) in " ".join(words_of(facts.task or ""))
    if not wanted >= ID:
        is_token = kind_named(parameter.name) is ValueKind.IDENTIFIER
        return len(wanted) > 1 and not is_mentioned and (is_token or not own & wanted)
    if not all(map(facts.registry.is_named_for, wanted - ID)):
        return False
    # `customer_id` is a thing of its own wherever the task mentions it; `manager_id` may be a role that it asks for.
    thing = own - wanted
    is_other_thing = (
        own >= ID
        and bool(thing)
        and all(map(facts.registry.is_named_for, thing))
        and facts.registry.parameter_named(own)
    )
    is_role = own > ID and used.path[:-1] != () and not is_other_thing
    return (
        bool(is_other_thing)
        or own <= NON_IDENTIFYING | CAPTIONS
        or not (thing & facts.wording.stems or is_role or own & ROLES)
    )
