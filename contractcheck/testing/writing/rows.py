"""From a list or a mapping to its elements: loops, comprehensions, filters, sorting, and picking one."""

from collections.abc import Iterator
from dataclasses import replace

from contractcheck.shapes.shape import Record
from contractcheck.testing.values.arms import Arm, arms_of
from contractcheck.testing.values.samples import is_identifier
from contractcheck.testing.writing.guards import Guard
from contractcheck.testing.writing.literals import literal, plural, prose
from contractcheck.testing.writing.narrowing import only_if
from contractcheck.testing.writing.script import INDENT, Ref, Script
from contractcheck.testing.writing.spots import Slip


def sure_fields(row: Ref) -> dict[str, Arm]:
    """The fields that it always has, and that have only one alternative."""
    record = row.arms[0].shape if len(row.arms) == 1 else None
    if not isinstance(record, Record) or record.class_name:
        return {}
    arms = {str(key): arms_of(slot) for key, slot in record.fields.items() if key in record.required}
    return {key: each[0] for key, each in arms.items() if len(each) == 1}


def element(script: Script, rows: Ref, row: Ref, may_comprehend: bool = True) -> Ref:
    """Go on with each element of `rows`, or with one. `row` says what an element is."""
    choices = script.choices
    row = replace(row, code=script.name(row.noun, passing=True), holder=None, acts=False)
    if rows.acts:
        rows = script.bind(rows)
    if script.clauses or (may_comprehend and choices.one_in(4)):
        script.clauses.append(f"for {row.code} in {rows.code}")
        return _filtered(script, row)
    while choices.one_in(4):
        rows = script.bind(replace(rows, code=_rearranged(script, rows.code, row), noun=plural(row.noun)))
    if choices.one_in(3):
        return _one(script, script.bind(rows), row)
    form, index = choices.below(10), script.name("index", passing=True)
    if form == 7:
        script.open(f"for {index}, {row.code} in enumerate({rows.code}):", leave="continue")
    elif form == 8:
        script.open(f"for {index} in range(len({rows.code})):", leave="continue")
        script.write(f"{row.code} = {rows.code}[{index}]")
    elif form == 9:
        script.write(f"{(queue := script.name('pending'))} = list({rows.code})")
        script.open(f"while {queue}:", leave="continue")
        script.write(f"{row.code} = {queue}.pop(0)")
    else:
        script.open(f"for {row.code} in {rows.code}:", leave="continue")
    return _filtered(script, row)


def mapping_value(script: Script, mapping: Ref, row: Ref) -> Ref:
    mapping = script.bind(mapping)
    if not script.clauses and script.choices.one_in(2):
        key, name = script.name("key", passing=True), script.name(row.noun, passing=True)
        if script.choices.one_in(2):
            script.open(f"for {key} in sorted({mapping.code}):", leave="continue")
            return replace(row, code=f"{mapping.code}[{key}]")
        pairs = script.mark(f"{mapping.code}.items()", Slip("shape", "mapping-as-rows", mapping.code))
        script.open(f"for {key}, {name} in {pairs}:", leave="continue")
        return replace(row, code=name)
    slips = [Slip("shape", "mapping-as-rows", mapping.code)] if sure_fields(row) else []
    return element(script, replace(mapping, code=f"list({script.mark(f'{mapping.code}.values()', *slips)})"), row)


def end_comprehension(script: Script, ref: Ref, brackets: str = "[]") -> Ref:
    code = f"{brackets[0]}{ref.code} {' '.join(script.clauses)}{brackets[1]}"
    script.clauses = []
    return Ref(code, (), plural(ref.noun), acts=ref.acts)


def gathered(script: Script, ref: Ref) -> Ref:
    """Collect the values in a list, leave the open blocks, and go on from that list."""
    if script.clauses:
        return element(script, script.bind(end_comprehension(script, ref)), ref, may_comprehend=False)
    name = script.declare(plural(ref.noun), "[]")
    script.write(script.choices.pick([f"{name}.append({ref.code})", f"{name}.extend([{ref.code}])"]))
    script.close_all()
    return element(script, Ref(name, (), plural(ref.noun)), ref)


def _filtered(script: Script, row: Ref) -> Ref:
    if script.choices.one_in(3) and (test := _test(script, row)):
        only_if(script, Guard(test, f"not ({test})"))
    return row


def _test(script: Script, row: Ref) -> str | None:
    """A condition on one of the row's fields, which the task then states."""
    tests = [test for key, arm in sure_fields(row).items() for test in _tests(f"{row.code}[{literal(key)}]", key, arm)]
    if not tests:
        return None
    code, words, slips = script.choices.pick(tests)
    script.say(f"Of the {plural(prose(row.noun))}, use only those whose {words}.")
    return script.mark(code, *slips)


def _tests(read: str, key: str, arm: Arm) -> Iterator[tuple[str, str, list[Slip]]]:
    name = prose(key)
    if arm.cls is str and len(arm.choices) > 1:
        for choice in arm.choices[:3]:
            strays = [each for each in (choice.upper(), choice.title(), "active") if each not in arm.choices]
            slips = [Slip("shape", "test-outside-enum", f"{read} == {literal(each)}") for each in strays]
            yield f"{read} == {literal(choice)}", f"{name} is {literal(choice)}", slips
        yield f"{read} in {literal(list(arm.choices[:2]))}", f"{name} is one of {literal(list(arm.choices[:2]))}", []
    elif arm.choices or is_identifier(key) or arm.parsed:
        return
    elif arm.cls is bool:
        yield read, f"{name} is true", [Slip("shape", "test-of-wrong-type", f'{read} == "true"')]
    elif arm.is_number:
        yield f"{read} > 2", f"{name} is above 2", [Slip("shape", "test-of-wrong-type", f'{read} > "2"')]
    elif arm.cls is str and not arm.constraints:
        yield f'"a" in {read}.lower()', f'{name} holds an "a"', [Slip("shape", "test-of-wrong-type", f"{read} > 0")]


def _ordering(script: Script, row: Ref) -> str | None:
    keys = [key for key, arm in sure_fields(row).items() if arm.is_number or arm.cls is str]
    return script.choices.pick(keys) if keys else None


def _rearranged(script: Script, rows: str, row: Ref) -> str:
    """Another list of such rows."""
    form, nouns = script.choices.below(8), plural(prose(row.noun))
    if form < 3 and (test := _test(script, row)):
        is_comprehension = form < 2
        if is_comprehension:
            return f"[{row.code} for {row.code} in {rows} if {test}]"
        return f"list(filter(lambda {row.code}: {test}, {rows}))"
    if form in (3, 4) and (key := _ordering(script, row)):
        script.say(f"Take the {nouns} in the order of their {prose(key)}.")
        return f"sorted({rows}, key=lambda {row.code}: {row.code}[{literal(key)}])"
    if form == 5 and (key := _ordering(script, row)):
        script.say(f"Of {nouns} with the same {prose(key)}, keep one.")
        return f"list({{{row.code}[{literal(key)}]: {row.code} for {row.code} in {rows}}}.values())"
    if form == 6:
        script.say(f"Look at the first 2 {nouns} only.")
        return f"{rows}[:2]"
    if form == 7 and (below := _own_kind_below(row)):
        script.say(f"Include the {prose(below)} at any depth.")
        return f"{_flattener(script, below)}({rows})"
    return f"list({rows})"


def _own_kind_below(row: Ref) -> str | None:
    for key, arm in sure_fields(row).items():
        rest = getattr(arm.shape, "rest", None) if arm.cls is list else None
        if rest and [each.shape for each in arms_of(rest)] == [row.arms[0].shape]:
            return key
    return None


def _flattener(script: Script, key: str) -> str:
    return script.helper(
        "flatten",
        "nodes",
        "def visit(node):",
        f"{INDENT}return [node] + [each for child in node[{literal(key)}] for each in visit(child)]",
        "return [each for node in nodes for each in visit(node)]",
    )


def _one(script: Script, rows: Ref, row: Ref) -> Ref:
    form, noun, is_filled = script.choices.below(7), prose(row.noun), Guard(rows.code, f"not {rows.code}")
    if form in (2, 3) and (key := _ordering(script, row)):
        script.say(f"Take the {noun} with the highest {prose(key)}.")
        if form == 3:
            return _best_by_loop(script, rows, row, literal(key))
        only_if(script, is_filled)
        return script.bind(replace(row, code=f"max({rows.code}, key=lambda {row.code}: {row.code}[{literal(key)}])"))
    script.say(f"Take the first {noun}.")
    if form == 4 and (test := _test(script, row)):
        return _if_found(script, row, f"next(({row.code} for {row.code} in {rows.code} if {test}), None)")
    if form == 5:
        first = script.helper("first", "rows", "return rows[0] if rows else None")
        return _if_found(script, row, f"{first}({rows.code})")
    only_if(script, Guard(f"len({rows.code}) > 0", f"len({rows.code}) == 0") if form == 1 else is_filled)
    slips = [Slip("shape", "list-as-record", rows.code)] if sure_fields(row) else []
    return script.bind(replace(row, code=script.mark(f"{rows.code}[0]", *slips)))


def _if_found(script: Script, row: Ref, code: str) -> Ref:
    found = script.bind(replace(row, code=code))
    only_if(script, Guard(f"{found.code} is not None", f"{found.code} is None"))
    return found


def _best_by_loop(script: Script, rows: Ref, row: Ref, key: str) -> Ref:
    best = script.name(f"best_{row.noun}")
    script.write(
        f"{best} = None",
        f"for {row.code} in {rows.code}:",
        f"{INDENT}if {best} is None or {row.code}[{key}] > {best}[{key}]:",
        f"{INDENT * 2}{best} = {row.code}",
    )
    only_if(script, Guard(f"{best} is not None", f"{best} is None"))
    return replace(row, code=script.mark(best, Slip("provenance", "leaked-loop-variable", row.code)))
