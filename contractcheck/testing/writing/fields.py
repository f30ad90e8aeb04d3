"""Reading a record's field, a tuple's position or JSON text, with the slips that models make there."""

from collections.abc import Iterator
from dataclasses import replace

from contractcheck.english.words import words_of
from contractcheck.shapes.shape import Array, Record
from contractcheck.testing.values.arms import NULL, Arm, arms_of
from contractcheck.testing.writing.guards import Guard
from contractcheck.testing.writing.literals import is_name, literal, prose
from contractcheck.testing.writing.narrowing import only_if
from contractcheck.testing.writing.routes import Hop, Move
from contractcheck.testing.writing.script import INDENT, Ref, Script
from contractcheck.testing.writing.spots import Slip


def misnamed(name: str, owner: str) -> list[str]:
    """What a model that remembers the name only roughly would write."""
    words = words_of(name) or ("x",)
    camel = words[0] + "".join(word.title() for word in words[1:])
    owned = "_".join(dict.fromkeys([*words_of(owner)[-1:], *words]))
    guesses = ["_".join(words), camel, words[-1], owned, f"{name}s", "value", "data"]
    return [guess for guess in dict.fromkeys(guesses) if guess != name and is_name(guess)]


def field(script: Script, ref: Ref, step: Hop, following: Hop | None) -> Ref:
    record, key, choices = step.arm.shape, str(step.key), script.choices
    assert isinstance(record, Record)
    wrong = [name for name in misnamed(key, ref.noun) if name not in record.fields and record.rest is None]

    def name(kind: str) -> str:
        return script.mark(literal(key), *(Slip("shape", kind, literal(each)) for each in wrong))

    if key not in record.required or (not script.clauses and choices.one_in(2)):
        ref = script.bind(ref)
    found = Ref("", arms_of(step.slot), f"{ref.noun}_id" if key == "id" else key, None if ref.acts else ref, ref.acts)
    if record.class_name:
        as_key = [] if record.rest else [Slip("shape", "attribute-as-key", f"{ref.code}[{literal(key)}]")]
        misread = (
            Slip("shape", "undeclared-field", f"{ref.code}.{each}") for each in wrong if each not in record.methods
        )
        return replace(found, code=script.mark(f"{ref.code}.{key}", *as_key, *misread))
    if key in record.required:
        form = choices.below(10)
        if form in (7, 8):
            return replace(found, code=f"{ref.code}.get({name('undeclared-field-by-get')})")
        if form == 9:
            helper = script.helper(f"{key}_of", "record", f"return record[{name('undeclared-field')}]")
            return replace(found, code=f"{helper}({ref.code})")
        slips = _read_slips(ref, record, key, found.arms, following)
        return replace(found, code=script.mark(f"{ref.code}[{name('undeclared-field')}]", *slips))
    form = choices.below(3 if script.clauses else 4)
    if form == 0:
        tested = name("undeclared-field-by-in")
        only_if(script, Guard(f"{tested} in {ref.code}", f"{tested} not in {ref.code}"))
        return replace(found, code=f"{ref.code}[{tested}]")
    if form == 1 and following and following.move is Move.ELEMENT:
        return replace(found, code=f"{ref.code}.get({name('undeclared-field-by-get')}, [])")
    found = replace(found, arms=(NULL, *(arm for arm in found.arms if not arm.is_null)))
    if form < 3:
        return replace(found, code=f"{ref.code}.get({name('undeclared-field-by-get')})")
    variable, read = script.name(found.noun), f"{ref.code}[{name('undeclared-field-by-try')}]"
    script.write("try:", f"{INDENT}{variable} = {read}", "except KeyError:", f"{INDENT}{variable} = None")
    return replace(found, code=variable)


def _read_slips(ref: Ref, record: Record, key: str, arms: tuple[Arm, ...], following: Hop | None) -> Iterator[Slip]:
    if is_name(key) and not hasattr(dict, key):
        yield Slip("shape", "field-as-attribute", f"{ref.code}.{key}")
    if following is None or len(arms) > 1 or record.rest:
        return
    if following.move is Move.ELEMENT:
        yield Slip("shape", "envelope-as-rows", ref.code)
    elif following.move is Move.FIELD and following.key not in record.fields:
        yield Slip("shape", "skipped-level", ref.code)


def position(script: Script, ref: Ref, step: Hop) -> Ref:
    array = step.arm.shape
    assert isinstance(array, Array) and isinstance(step.key, int)
    found, length = Ref("", arms_of(step.slot), f"{ref.noun}_part", acts=ref.acts), len(array.prefix)
    script.say(f"Of the {prose(ref.noun)}, use part {step.key + 1}.")
    is_closed = array.rest is None and array.min_length == length
    if script.clauses or not is_closed or length < 2 or not script.choices.one_in(2):
        slips = [Slip("shape", "position-past-end", str(length))] if is_closed else []
        return replace(found, code=f"{ref.code}[{script.mark(str(step.key), *slips)}]")
    name = script.name(found.noun)
    targets = ", ".join(name if index == step.key else "_" for index in range(length))
    script.write(f"{script.mark(targets, Slip('shape', 'wrong-unpacking', f'{targets}, _'))} = {ref.code}")
    return replace(found, code=name, acts=False)


def parsed(script: Script, ref: Ref, arms: tuple[Arm, ...]) -> Ref:
    slips = [] if any(arm.cls in (str, None) for arm in arms) else [Slip("shape", "unparsed-json", ref.code)]
    return script.bind(replace(ref, code=script.mark(f"json.loads({ref.code})", *slips), arms=arms, holder=None))
