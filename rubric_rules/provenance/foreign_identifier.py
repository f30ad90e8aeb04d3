"""One thing's id is passed as another's, or a title or a file's name is passed as an id.

Why it matters: ids are all strings or numbers, so the call goes through, and finds nothing or the wrong thing.
Stays quiet: unless the registry tells the two things apart; when both may be words for one thing, as "member" and
"user" are; and when the parameter's description offers to take such a value.

Caught:
```py
# registry: archive.pyi
ada = list_readers(name="Ada")["readers"][0]
print(renew_loan(ada["id"]))  # warn: [foreign-identifier] "`loan_id`"
```

Quiet:
```py
# registry: archive.pyi
ada = list_readers(name="Ada")["readers"][0]
print(block_reader(ada["id"]))
```
"""

from collections.abc import Iterator
from functools import lru_cache

from contractcheck import advice
from contractcheck.english import files
from contractcheck.english.labels import labels_of
from contractcheck.english.nouns import CAPTIONS, ID, ROLES, WRAPPERS, may_be_one_thing
from contractcheck.english.verbs import FILLERS, GENERAL
from contractcheck.english.words import stems_of
from contractcheck.grounding import verbs
from contractcheck.rule import Argument, Facts, Outcome, Output, Tool, ToolCall, passed, rule, warned


@rule("foreign-identifier", category="provenance", item="Each id is that of the thing which its parameter names.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call, argument in facts.arguments:
        assert argument.parameter and argument.fit
        stems = stems_of(argument.name)
        if not stems >= ID or not call.is_reached or argument.fit.fails or not argument.value.provenance.copied:
            continue
        thing = stems - ID or verbs.objects_of(call.tool) - ID
        offered = stems_of(call.tool.description_of(argument.parameter))
        given = _caption(facts, call, argument, offered) or _other_id(facts, argument, thing, offered)
        if given is None or argument in advice.swapped_pair(facts, call):
            yield passed()
            continue
        yield warned(
            argument,
            f"`{argument.name}` of `{call.name}` gets {given}",
            help=f"get the `{argument.name}` from a tool that finds or creates the thing, and pass that",
            label=f"passed as `{argument.name}`",
            before=argument.value.trail,
        )


def _caption(facts: Facts, call: ToolCall, argument: Argument, offered: frozenset[str]) -> str | None:
    """A literal that a person would call the thing by."""
    value = argument.value.constant.value if argument.value.constant else None
    if not isinstance(value, str) or not facts.task:
        return None
    if (offered | stems_of(call.tool.description)) & (CAPTIONS | stems_of("name path")):
        return None
    if any(stems_of(" ".join(label)) >= ID for label in labels_of(value, facts.task)) or facts.history.steps:
        return None
    # Where a call has looked the thing up by this value, `unconverted-input` names the id.
    assert argument.value.constant
    finders = (each for each in facts.first_calls_given(argument.value.constant) if each is not call)
    if any(argument.name in advice.fields_of(each.tool.payload) for each in finders):
        return None
    if files.is_file_name(value):
        return "a file's name, and not an id"
    words = value.split()
    return "a title, and not an id" if len(words) > 1 and sum(map(str.isalpha, words)) > 1 else None


def _other_id(facts: Facts, argument: Argument, thing: frozenset[str], offered: frozenset[str]) -> str | None:
    outputs = argument.value.provenance.outputs
    if not outputs or len(outputs) < len(argument.value.provenance.origins) or len({o.path for o in outputs}) > 1:
        return None
    used = outputs[0]
    path = used.path[:-1] if used.path[-1:] == (...,) else used.path
    if not path or not isinstance(field := path[-1], str) or not stems_of(field) >= ID or not used.declared:
        return None
    record = used.call.output(path[:-1])
    fields = advice.fields_of(record.declared)
    # `wrong-field` names the better field where there is one.
    if any(stems_of(each) == thing | ID or (stems_of(each) == ID != stems_of(field)) for each in fields):
        return None
    owner = stems_of(field) - ID or _kind_at(used.call.tool, record.path)
    said = stems_of(" ".join([*map(str, path), used.call.tool.name, used.call.tool.description]))
    if not owner or not thing or owner & offered or thing & ROLES or may_be_one_thing(owner, thing):
        return None
    if thing & said and stems_of(field) == ID and not _is_nested(record):
        return None
    if not all(map(facts.registry.is_named_for, thing | owner)):
        return None
    is_apart = facts.registry.parameter_named(owner | ID) and facts.registry.parameter_named(thing | ID)
    theirs = [each for tool in facts.registry for each in _records_of(tool).get(thing, ())]
    differs = bool(theirs) and not any(each <= set(fields) or each >= set(fields) for each in theirs)
    return f"`{used}`, which is the id of another kind of thing" if differs or (is_apart and not theirs) else None


def _is_nested(record: Output) -> bool:
    """Whether it is a part of another thing, as a boat's `owner` is."""
    holder = record.call.output(record.path[:-1])
    return bool(record.path) and any(stems_of(each) == ID for each in advice.fields_of(holder.declared))


def _kind_at(tool: Tool, path: tuple[object, ...]) -> frozenset[str]:
    """What a record is, by the key that holds it or else by the tool that gives it."""
    keys = [own for step in path if isinstance(step, str) and (own := stems_of(step) - WRAPPERS)]
    return keys[-1] if keys else stems_of(tool.name) - GENERAL - FILLERS - WRAPPERS - ID


@lru_cache(maxsize=1024)
def _records_of(tool: Tool) -> dict[frozenset[str], list[set[str]]]:
    """The fields of each record with an id in a tool's result, by what the record is."""
    found: dict[frozenset[str], list[set[str]]] = {}
    places = [((), tool.payload), *((path, slot.shapes) for path, slot in advice.descendants(tool.payload, depth=3))]
    for path, shapes in places:
        fields = advice.fields_of(shapes)
        kind = _kind_at(tool, path)
        if any(stems_of(each) in (ID, kind | ID) for each in fields):
            found.setdefault(kind, []).append(set(fields))
    return found
