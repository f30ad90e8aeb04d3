"""What to write where a value is used as something that it is not."""

from collections.abc import Callable

from contractcheck.advice.fields import (
    about,
    code_at,
    descent,
    fields_of,
    is_mapping,
    read_at,
    rows_of,
    where_field_lives,
)
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import ConstantTest, Misuse
from contractcheck.dataflow.python import syntax
from contractcheck.english import tasks
from contractcheck.english.spelling import TEXT_CARRIERS, WRAPPERS, meant_name, meant_value
from contractcheck.english.words import names, stems_of
from contractcheck.program import editing, usage
from contractcheck.program.editing import Edits
from contractcheck.program.source import Site
from contractcheck.rule.facts import Facts
from contractcheck.rule.remedies import Help, Remedy
from contractcheck.shapes.paths import ANY_KEY, Path, descendants, rows_inside, subscripts
from contractcheck.shapes.shape import Const, PythonText, Scalar, literal_text

# By a phrase of the interpreter's own remedy, the edits that make it.
_SPELLED_OUT: dict[str, Callable[[Site], Edits]] = {
    "with `*`": editing.spread,
    "`iter(...)`": lambda site: editing.pass_through(site, "iter"),
    "`map(str, ...)`": lambda site: editing.pass_through(site, "map", "str, "),
    "`json.loads` parses": lambda site: editing.rename_callee(usage.callee_around(site), "load", "loads"),
}


def for_wrong_kind(misuse: Misuse) -> Help:
    subject, key, fields = misuse.subject, misuse.key, fields_of(misuse.subject.shapes)
    kinds = {shape.python_type for shape in subject.shapes}
    if misuse.remedy:
        make = next((make for phrase, make in _SPELLED_OUT.items() if phrase in misuse.remedy), None)
        return Remedy(misuse.remedy, lambda: make(subject.site), (subject.site,)) if make else misuse.remedy
    if fields and isinstance(key, str) and (near := meant_name(key, fields, about(subject))):
        help = f"it is {'an object' if object in kinds else 'a dict'}: write `{code_at(subject, (near,))}`"
        return Remedy(help, lambda: read_at(subject, misuse.site, (near,)), (subject,), safe=near == key)
    if len(fields) == 1 and subject.provenance.copied and subject.provenance.outputs:
        only = (fields[0],)
        return Remedy(f"use its field `{subscripts(only, subject.shapes)}`", lambda: descent(subject, only), (subject,))
    if fields:
        return "use one of its fields"
    if kinds == {str} and isinstance(key, str) and "indexed" in misuse.action:
        return f"it is text: use it as it is, or, if it holds JSON, parse it with `json.loads({subject.code})`"
    if key is not None and kinds <= {int, float, bool, str}:
        if _is_its_own_name(subject, key):
            return _without_key(misuse, f"`{subject.code}` is the value itself: use it as it is")
        return f"`{subject.code}` is a plain value, with no `{key}`: use it as it is, if it is what was meant"
    if kinds == {type(None)}:
        return "nothing is there to use: keep the value that is needed, and not the result of a call that returns none"
    return "use an element of it" if kinds <= {list, tuple} else "convert it first, or use the value that was meant"


def for_list_as_record(facts: Facts, misuse: Misuse) -> Remedy:
    subject = misuse.subject
    key = next(iter(usage.keys_read_from(subject.site)), None) if misuse.key == "get" else misuse.key
    if path := where_field_lives(subject, key):
        return _from_elements(facts, subject, path, misuse.action)
    help = f"`{subject.code}` is the list itself: loop over it, or take an element by position"
    return _without_key(misuse, help) if _is_its_own_name(subject, misuse.key) else Remedy(help, made_for=(subject,))


def _from_elements(facts: Facts, rows: Snapshot, path: Path, action: str) -> Remedy:
    """The first element, unless the program or the task shows that all are meant, or a certain one."""
    read = usage.read_from(rows.site)
    uses = usage.uses_as_many(read) if read else set()
    kinds = {shape.python_type for at, slot in descendants(rows.shapes) if at == path for shape in slot.shapes}
    is_column = bool(uses - {"len"} if str in kinds else uses) and kinds <= {int, float, bool, str, type(None)}
    if read and is_column and len(path) == 2:
        field = subscripts((0, path[1]), rows.shapes).removeprefix("[0]")
        help = f"read it from each element: `[each{field} for each in {rows.code}]`"
        return Remedy(help, lambda: editing.read_from_each(rows.site, read), (rows,))
    task = (facts.task or "").lower() if rows.provenance.copied else ""
    is_one = not (tasks.SUPERLATIVE.search(task) or tasks.WANTS_EACH.search(task))
    is_one &= not usage.uses_as_many(rows.site) - {"len"} and (not uses or (kinds == {list} and "sum" not in uses))
    is_read = read is not None or "`in`" in action
    help = f"take an element first, as in `{code_at(rows, (0, *path[1:]))}`, or loop over them"
    is_evident = is_one and is_read and len(path) == 2
    return Remedy(help, lambda: editing.append(rows.site, "[0]") if is_evident else (), (rows,))


def _is_its_own_name(value: Snapshot, key: object) -> bool:
    """Whether the key only names the value, as a wrapper's would: `get_price()["price"]`, but not `["currency"]`."""
    return isinstance(key, str) and bool(about(value)) and frozenset() < stems_of(key) <= WRAPPERS | about(value)


def _without_key(misuse: Misuse, help: str) -> Remedy:
    return Remedy(help, lambda: editing.drop_read(misuse.subject.site), (misuse.subject,))


def for_envelope(misuse: Misuse) -> Remedy:
    subject, rows, paths = misuse.subject, rows_of(misuse.subject), rows_inside(misuse.subject.shapes)
    wanted, own = usage.keys_read_from_rows(subject.site), set(fields_of(subject.shapes))
    in_rows = {path[-1] for path, _ in descendants(subject.shapes) if path[1:]}
    if not rows and len(own) == 1 and not wanted:
        only = tuple(own)
        return Remedy(f"the value is in `{code_at(subject, only)}`", lambda: descent(subject, only), (subject,))
    # A record may have a list among its fields, and still be the one row that the program looks for.
    if not rows or (wanted and wanted <= own and not wanted <= in_rows):
        return Remedy("it is a single record: read its fields directly", made_for=(subject,))

    if is_mapping(subject):
        view = ".items()" if usage.is_looped_over_in_pairs(subject.site) else ".values()"
        return Remedy(f"the rows are in `{subject.code}{view}`", lambda: editing.append(subject.site, view), (subject,))
    return Remedy(
        f"the rows are in {rows}", lambda: descent(subject, paths[0]) if len(set(paths)) == 1 else (), (subject,)
    )


def for_parsed_twice(misuse: Misuse) -> Remedy:
    """The JSON that the program expects may be the text in one of the fields."""
    subject, wanted = misuse.subject, usage.keys_read_from(misuse.site)
    texts = {
        path: shape
        for path, slot in descendants(subject.shapes, depth=3)
        for shape in slot.shapes
        if isinstance(shape, Scalar) and shape.cls is str and not shape.format and ANY_KEY not in path
    }
    carriers = [path for path, shape in texts.items() if shape.parsed] or [
        path for path in texts if isinstance(path[-1], str) and stems_of(path[-1]) <= TEXT_CARRIERS
    ]
    is_data = bool(wanted) and wanted <= set(fields_of(subject.shapes))
    if is_data or not (carriers or (wanted and texts and not wanted & set(fields_of(subject.shapes)))):
        help = f"drop `json.loads`, and use `{subject.code}` as it is"
        return Remedy(help, lambda: editing.unwrap(misuse.site, subject.site), (subject,))
    if len(carriers) == 1 and (wanted or texts[carriers[0]].parsed or len(fields_of(subject.shapes)) == 1):
        help = f"parse the field that holds the text: `json.loads({code_at(subject, _first(carriers[0]))})`"
        return Remedy(help, lambda: descent(subject, carriers[0]), (subject,))
    options = names((code_at(subject, _first(path)) for path in carriers), "or") or "one of its fields"
    return Remedy(f"if {options} holds JSON, parse that; otherwise read the declared fields", made_for=(subject,))


def _first(path: Path) -> Path:
    return tuple(0 if step is ... else step for step in path)


def for_unparsed(facts: Facts, misuse: Misuse) -> Remedy:
    """A variable that is only ever used as data is parsed once, where it is assigned."""
    subject = misuse.subject
    if any(isinstance(shape, PythonText) for shape in subject.shapes):
        return Remedy(f"parse it first: `ast.literal_eval({subject.code})`", made_for=(subject,))
    # A later step may use the variable as text.
    assigned = usage.text_used_as_data(subject.site) if facts.analysis.is_finished else None
    site = assigned or subject.site

    def edits() -> Edits:
        # A change to a copy that is parsed on the spot would be lost.
        is_lost = not assigned and usage.is_changed_in_place(site, syntax.CHANGING_METHODS)
        return () if is_lost else parsing(facts, site)

    made_for = (subject, Snapshot(subject.shapes, subject.provenance, site))
    return Remedy(f"parse it first: `json.loads({subject.code})`", edits, made_for, safe=misuse.raises)


def parsing(facts: Facts, site: Site) -> Edits:
    """`json.loads` around the code, with the import if that is needed and the host allows it."""
    if facts.registry.get("json") or usage.rebinds_module(site.source, "json"):
        return ()
    edits = editing.pass_through(site, "json.loads")
    if "json" in facts.host.predefined or usage.imports_before(site, "json") or not edits:
        return edits
    return editing.add_import(site.source, "import json") + edits if facts.host.allows_import("json") else ()


def for_constant_test(facts: Facts, test: ConstantTest) -> Help:
    subject, written = test.subject, test.other.constant if test.other else None
    declared = [shape for output in subject.provenance.outputs for shape in output.declared]
    choices = [shape.value for shape in declared if isinstance(shape, Const) and shape.value is not None]
    if written and (meant := meant_value(written.value, choices)):

        def edits() -> Edits:
            site = usage.compared_literal(test.site, written.value, follows=facts.analysis.is_finished)
            return editing.rewrite_literal(site, meant[0]) if site else ()

        return Remedy(f"compare with `{literal_text(meant[0])}`", edits, (subject,))
    if written and choices:
        return f"its values are {names(map(literal_text, dict.fromkeys(choices)))}"
    if tool := facts.registry.get(subject.code):
        return f"call it: `{tool.signature}`"
    return "test one of its fields" if fields_of(subject.shapes) else f"test it as what it is: {subject.kind}"
