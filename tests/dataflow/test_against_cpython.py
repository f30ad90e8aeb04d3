"""The library's models against the real thing: the same verdict on raising, and a shape that covers the result."""

from copy import deepcopy

import pytest

from contractcheck import load_registry
from contractcheck.dataflow.facts import ResultUse
from contractcheck.dataflow.interpreter import Interpreter
from contractcheck.dataflow.library.pure import TABLE
from contractcheck.dataflow.python.catalogue import real_object
from contractcheck.hosts.host import Host
from contractcheck.program.parsing import parse
from contractcheck.program.source import Source
from contractcheck.shapes.shape import Array, Const, Record, Scalar, Unknown

STRING, NUMBER = {"type": "string"}, {"type": "number"}
ROW = {"type": "object", "properties": {"k": STRING, "v": NUMBER}, "required": ["k", "v"]}
VALUES = {
    "text": ("12 a,b", STRING),
    "whole": (2, {"type": "integer"}),
    "real": (2.5, NUMBER),
    "none": (None, {"type": "null"}),
    "words": (["b", "a"], {"type": "array", "items": STRING}),
    "reals": ([2.5, 1], {"type": "array", "items": NUMBER}),
    "row": ({"k": "a", "v": 1}, ROW),
    "rows": ([{"k": "b", "v": 2.5}, {"k": "a", "v": 1}], {"type": "array", "items": ROW}),
}
TOOLS = load_registry(
    [{"name": name, "inputSchema": {}, "outputSchema": schema} for name, (_, schema) in VALUES.items()]
)
PRELUDE = """\
import collections, copy, functools, heapq, itertools, json, math, operator, re, statistics
from datetime import date, datetime, timedelta
"""

# `X` stands for each of the values in turn.
WRITTEN = """\
len(X); abs(X); round(X); round(X, 1); int(X); float(X); str(X); bool(X); list(X); tuple(X); set(X); sorted(X); sum(X)
min(X); max(X, default=0); any(X); list(reversed(list(X))); list(enumerate(X)); list(zip(X, X)); list(range(X))
divmod(X, 2); X + 1; X + 'a'; X * 2; X / 2; X // 2; X % 2; X ** 2; -X; X + [1]; X < 1; X < 'a'; 'a' in X; X[0]; X[-1:]
X['k']; [*X]; {**X}; X.upper(); X.split(','); X.get('k'); X.get('z', 0); list(X.items()); list(X.values()); X.copy()
X.count('a'); X.pop(); ', '.join(X); f'{X}'; f'{X:.1f}'; '%s' % (X,); 'a'.startswith(X); 'a,b'.replace(',', X)
format(X, '>4'); type(X).__name__; math.floor(X); math.sqrt(X); math.fsum(X); statistics.mean(X); statistics.median(X)
json.dumps(X); json.loads(X); re.findall('(a),(b)', X); re.findall('a', X); re.sub('a', 'b', X); re.split(',', X)
re.compile('a').search(X); date(2030, 1, 1) + timedelta(days=X); datetime.strptime(X, '%d a,b').year
(date(2030, 1, 2) - date(2030, 1, 1)).days * X; collections.Counter(X).most_common(1); dict.fromkeys(X)
list(collections.deque(X)); copy.deepcopy(X); dict(zip('ab', X)); list(itertools.chain(X, [1]))
list(itertools.islice(X, 1)); list(itertools.product(X, 'ab')); list(itertools.pairwise(X))
list(itertools.accumulate(X)); [(k, list(g)) for k, g in itertools.groupby(X)]; list(itertools.zip_longest(X, 'a'))
functools.reduce(operator.add, X); list(map(operator.itemgetter('v'), X)); heapq.nlargest(1, X); list(filter(None, X))
next(iter(X)); next(X); {x: 1 for x in X if x}; X or 'a'; X and 1; isinstance(X, (int, list)); X == 2; X is None"""
TEMPLATES = WRITTEN.replace("\n", "; ").split("; ")


def covers(shapes, value):
    return any(_covers(shape, value) for shape in shapes)


def _covers(shape, value):
    if isinstance(shape, Const):
        return shape == Const(value)
    if isinstance(shape, Scalar):
        return isinstance(value, int | float if shape.cls is float else shape.cls)
    if isinstance(shape, Record) and isinstance(value, dict):
        slots = [shape.fields.get(key, shape.rest) for key in value]
        is_held = all(slot and covers(slot.shapes, held) for slot, held in zip(slots, value.values(), strict=True))
        return is_held and shape.required <= value.keys()
    if isinstance(shape, Array) and type(value) is shape.cls:
        slots = shape.prefix if shape.rest is None else [shape.rest] * len(value)
        return len(slots) == len(value) and all(covers(s.shapes, held) for s, held in zip(slots, value, strict=True))
    return isinstance(shape, Unknown)


def analysed(expression):
    analysis = Interpreter(TOOLS, Host()).run(parse(Source(f"{PRELUDE}print({expression})"))).analysis
    raises = any(isinstance(fact, ResultUse) and fact.raises for fact in analysis.facts)
    return raises, analysis.emissions[0].value.shapes


def executed(expression):
    namespace = {name: (lambda value=value: deepcopy(value)) for name, (value, _) in VALUES.items()}
    exec(PRELUDE, namespace)
    return eval(expression, namespace)


def expressions(template):
    for name, (value, _) in VALUES.items():
        yield template.replace("X", f"{name}()")
        yield template.replace("X", f"({value!r})")


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("template", TEMPLATES)
def test_what_runs_is_no_error_and_has_the_predicted_shape(template):
    ran = 0
    for expression in expressions(template):
        raises, shapes = analysed(expression)
        try:
            value = executed(expression)
        except Exception:
            continue
        ran += 1
        assert not raises, expression
        assert covers(shapes, value), (expression, value, shapes)
    assert ran or template in ("next(X)", "json.loads(X)")


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_most_type_errors_are_foreseen_and_most_results_are_known():
    foreseen, known = [], []
    for expression in (each for template in TEMPLATES for each in expressions(template)):
        raises, shapes = analysed(expression)
        try:
            executed(expression)
            known.append(not any(isinstance(shape, Unknown) for shape in shapes))
        except (TypeError, AttributeError):
            foreseen.append(raises)
        except Exception:
            continue
    assert sum(foreseen) > 0.9 * len(foreseen)
    assert sum(known) > 0.95 * len(known)


def test_every_function_in_the_table_exists():
    names = [
        f"{owner}.{name}".lstrip(".") for owner, groups in TABLE.items() for _, each in groups for name in each.split()
    ]
    assert [name for name in names if not callable(real_object(name))] == []
