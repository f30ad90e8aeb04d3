"""`match` statements."""

from collections.abc import Iterator

from contractcheck.dataflow.domain.control import within
from contractcheck.dataflow.domain.heap import Box, Definition, Items
from contractcheck.dataflow.domain.merging import absorb, merge
from contractcheck.dataflow.domain.provenance import Provenance, Taint, derived
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, join_all, unknown
from contractcheck.dataflow.engine.machine import Machine, executes
from contractcheck.dataflow.python.attributes import read_attribute
from contractcheck.dataflow.python.comparisons import compare, may_equal, test_instance
from contractcheck.dataflow.python.conditions import fork, keep, split
from contractcheck.dataflow.python.iteration import part_of_unknown, taken_from
from contractcheck.dataflow.python.kinds import classes_named, is_instance
from contractcheck.dataflow.python.members import definition_of, has_attribute
from contractcheck.dataflow.python.names import bind_name
from contractcheck.dataflow.python.stores import lookup
from contractcheck.dataflow.python.subscripts import read_item, read_softly
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.shapes.paths import ANY_ELEMENT
from contractcheck.shapes.shape import Shape, Unknown

Captures = list[tuple[n.Name, Value]]


@executes(n.Match)
def _match(m: Machine, node: n.Match) -> None:
    subject, outer = m.opened(m.evaluate(node.subject), objects=True), m.state.control
    ends = []
    for case in node.cases:
        matches = {
            shape: found
            for shape in subject.shapes
            if (found := _captures(m, case.pattern, subject.narrowed([shape]))) is not None
        }
        is_sure = _is_irrefutable(case.pattern) or (
            subject.constant is not None and bool(matches) and isinstance(case.pattern, n.ValuePattern)
        )
        tested = subject.with_provenance(
            derived([subject.provenance, *_tests(m, case.pattern, subject, node.subject.site)])
        )
        m.state, unmatched = fork(m, tested, True if is_sure else None if matches else False)
        unmatched.alive &= not _is_irrefutable(case.pattern)
        m.state.condition = within(m.state.condition, case.pattern.site, True)
        keep(m, node.subject, lambda shape, matches=matches: shape in matches or shape not in subject.shapes)  # type: ignore[misc]
        _bind(m, case.pattern, [capture for found in matches.values() for capture in found], subject)
        if case.guard and m.state.alive:
            _, _, m.state, refused = split(m, case.guard)
            absorb(unmatched, refused)
        m.execute(case.body)
        ends.append(m.state)
        m.state = unmatched
    m.state = merge(m.state, ends)
    m.state.control = m.state.control if m.frames[-1].returns else outer


def _tests(m: Machine, pattern: n.Pattern, value: Value, site: Site) -> Iterator[Provenance]:
    """Record the comparisons and the reads that a pattern stands for."""
    match pattern:
        case n.ValuePattern(value=expected):
            yield compare(m, "==", value, m.evaluate(expected), (site, pattern.site), pattern.site).provenance
        case n.OrPattern(options=options):
            tests, guard = [], m.state.guarded_by
            for option in options:
                tests.append((option, found := list(_tests(m, option, value, site))))
                m.state.guarded_by |= derived(found).taints  # The next is this one's fallback.
            m.state.guarded_by = guard
            # A mapping that can match makes up for one whose keys are guessed wrong.
            sound = [
                found
                for option, found in tests
                if isinstance(option, n.MappingPattern) and not any(each.has(Taint) for each in found)
            ]
            yield from (each for found in sound or [found for _, found in tests] for each in found)
        case n.Capture(pattern=n.Pattern() as inner):
            yield from _tests(m, inner, value, site)
        case n.ClassPattern(cls=cls):
            yield test_instance(m, value, classes_named(m, m.evaluate(cls)), site, pattern.site).provenance
        case n.MappingPattern(entries=entries):
            for key, inner in (
                entries
                if any(
                    (m.entries(shape) and shape.python_type is not object) or value.unknown for shape in value.shapes
                )
                else ()
            ):
                arguments = m, value, m.evaluate(key)
                part = (
                    read_item(*arguments, site, key.site)
                    if value.unknown
                    else read_softly(*arguments, NONE_VALUE, site, key.site, "in")
                )
                yield part.provenance
                yield from () if part.provenance.has(Taint) else _tests(m, inner, m.opened(part), key.site)
        case n.SequencePattern(elements=elements):
            yield test_instance(m, value, (list, tuple), site, pattern.site).provenance
            lists = [m.content(shape) for shape in value.shapes if isinstance(shape, Box) and shape.declared]
            element = m.opened(join_all(each.element for each in lists if isinstance(each, Items)))
            yield from (each for part in elements if element.shapes for each in _tests(m, part, element, part.site))


def _is_irrefutable(pattern: n.Pattern) -> bool:
    return isinstance(pattern, n.Capture) and (pattern.pattern is None or _is_irrefutable(pattern.pattern))


def _bind(m: Machine, pattern: n.Pattern, captures: Captures, subject: Value) -> None:
    for target in _targets(pattern):
        value = join_all(held for name, held in captures if name.name == target.name)
        bind_name(m, target, value if value.shapes else m.failure(subject.provenance))


def _targets(pattern: n.Pattern) -> Iterator[n.Name]:
    for part in n.walk([pattern]):
        if isinstance(part, n.Capture) and part.target:
            yield part.target
        elif isinstance(part, n.MappingPattern) and part.rest:
            yield part.rest


def _captures(m: Machine, pattern: n.Pattern, value: Value) -> Captures | None:
    """What the pattern binds if the value matches; None if it cannot match."""
    value = m.opened(value, objects=True)
    options = [
        found
        for shape in value.shapes
        if (found := _captures_of(m, pattern, shape, value.narrowed([shape]))) is not None
    ]
    return [capture for option in options for capture in option] if options else None


def _captures_of(m: Machine, pattern: n.Pattern, shape: Shape, value: Value) -> Captures | None:
    match pattern:
        case n.Capture(target=target, pattern=inner):
            found = _captures(m, inner, value) if inner else []
            return [*found, (target, value)] if found is not None and target else found
        case n.ValuePattern(value=expected):
            return [] if any(may_equal(shape, each) for each in m.evaluate(expected).shapes) else None
        case n.OrPattern(options=options):
            matched = [found for option in options if (found := _captures(m, option, value)) is not None]
            return [capture for found in matched for capture in found] if matched else None
        case n.ClassPattern(cls=cls, parts=parts):
            classes = classes_named(m, m.evaluate(cls))
            if is_instance(shape, classes) is False:
                return None
            if (definition := definition_of(shape)) and (pairs := _by_attribute(m, pattern, definition, value)):
                return _all(m, pairs)
            if len(parts) == len(pattern.keywords) and all(has_attribute(m, shape, each) for each in pattern.keywords):
                reads = (read_attribute(m, value, name, cls.site, pattern.site) for name in pattern.keywords)
                return _all(m, list(zip(parts, reads, strict=True)))
            part = (
                value
                if len(parts) == 1 and classes[0].__module__ == "builtins"
                else unknown("a class pattern is not modelled", m.provenance_of(value))
            )
            return _all(m, [(each, part) for each in parts])
        case n.MappingPattern():
            return _mapping(m, pattern, shape, value)
        case n.SequencePattern():
            return _sequence(m, pattern, shape, value)
    return []


def _by_attribute(
    m: Machine, pattern: n.ClassPattern, definition: Definition, value: Value
) -> list[tuple[n.Pattern, Value]]:
    names = [field.name for field in definition.fields][: len(pattern.parts) - len(pattern.keywords)] + list(
        pattern.keywords
    )
    pairs = zip(pattern.parts, names, strict=True) if len(names) == len(pattern.parts) else ()
    return [(part, read_attribute(m, value, name, pattern.cls.site, part.site)) for part, name in pairs]


def _all(m: Machine, pairs: list[tuple[n.Pattern, Value]]) -> Captures | None:
    captures: Captures = []
    for pattern, value in pairs:
        if (found := _captures(m, pattern, value)) is None:
            return None
        captures += found
    return captures


def _mapping(m: Machine, pattern: n.MappingPattern, shape: Shape, value: Value) -> Captures | None:
    entries, pairs = None if shape.python_type is object else m.entries(shape), []
    for key_node, inner in pattern.entries:
        key = m.evaluate(key_node)
        if isinstance(shape, Unknown):
            pairs.append((inner, part_of_unknown(shape, value, key.constant.value if key.constant else ANY_ELEMENT)))
        elif entries:
            pairs.append((inner, taken_from(value, lookup(entries, key))))
    found = _all(m, pairs) if entries or isinstance(shape, Unknown) else None
    if found is None or pattern.rest is None:
        return found
    keys = [known for node, _ in pattern.entries if (known := m.evaluate(node).constant)]
    if not entries or len(keys) < len(pattern.entries):
        return [*found, (pattern.rest, unknown("which keys are left over is not known", m.provenance_of(value)))]
    for taken in keys:
        entries = entries.without(taken.value)
    rest = m.allocate((pattern.rest.site, shape), dict, entries).with_provenance(value.provenance)
    return [*found, (pattern.rest, rest)]


def _sequence(m: Machine, pattern: n.SequencePattern, shape: Shape, value: Value) -> Captures | None:
    if isinstance(shape, Unknown):
        items = Items(None, part_of_unknown(shape, value, ANY_ELEMENT))
    elif isinstance(shape, Box) and isinstance(content := m.content(shape), Items):
        items = content.map(lambda element: taken_from(value, element))
    else:
        return None
    starred = [part for part in pattern.elements if isinstance(part, n.Capture) and part.starred]
    if items.exact is not None and not starred:
        return (
            _all(m, list(zip(pattern.elements, items.exact, strict=True)))
            if len(items.exact) == len(pattern.elements)
            else None
        )
    return _all(
        m,
        [
            (part, m.allocate(part.site, list, items.some()) if part in starred else items.element)
            for part in pattern.elements
        ],
    )
