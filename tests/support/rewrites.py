"""Changes to a generated program: some keep its meaning, and of the others only execution can tell."""

import ast
import copy
import keyword
from functools import partial

from contractcheck.testing.writing.literals import literal

# Each gives back the value that it wraps.
DETOURS = [
    *("[{}][0]", "({}, 0)[-2]", "(lambda v: v)({})", "next(iter([{}]))", "dict(k={})['k']", "copy.deepcopy({})"),
    *("{{**{{'k': {}}}}}.get('k')", "[v for v in [{}]].pop()", "list(zip([{}], 'ab'))[0][0]", "max([{}], key=id)"),
    *("list(map(lambda v: v, [{}]))[-1]", "dict(enumerate([{}]))[0]", "collections.deque([{}]).popleft()"),
    *("{{}}.setdefault('k', {})", "Box({}).value", "Box({}).get()", "sum([[{}]], [])[0]", "copy.copy({})"),
    *("functools.reduce(lambda a, b: b, [0, {}])", "list(itertools.chain([{}], [0]))[0]", "[0, *[{}]][::-1][0]"),
    *("types.SimpleNamespace(k={}).k", "operator.itemgetter(1)([0, {}])", "list(reversed([0, {}]))[0]"),
]
# These suit some values and not others.
OPERATIONS = [
    *("str({})", "list({})", "len({})", "sorted({})", "dict({})", "int({})", "bool({})", "set({})", "sum({})", "-{}"),
    *("{}[0]", "{}[:1]", "{}.copy()", "({} or {{}})", "({} or [])", "({} or '')", "({} * 2)", "({} + [])"),
    *("json.loads(json.dumps({}))", "json.dumps({})", "{{**{}, 'extra': 1}}", "({} | {{'extra': 1}})", "[*{}]"),
    *("list({}.values())", "{}.split()", "dict({}.items())", "{{k: v for k, v in {}.items()}}", "tuple({})", "min({})"),
    *("list(enumerate({}))", "collections.Counter({})", "', '.join({})", "abs({})", "({} % 2)", "dict.fromkeys({})"),
    *("collections.defaultdict(list, {})", "collections.OrderedDict({})", "[r for r in {} if r]", "({} and 1)"),
]
# `{0}` is a variable of the program, and `{1}` a text that the program holds.
STATEMENTS = [
    "{0}['extra'] = 1\nprint({0}['extra'] + 1)",
    "alias = {0}\nalias['extra'] = [1]\nprint({0}['extra'][0])",
    "{0}.update(extra='x')\nprint({0}['extra'].upper())",
    "{0}.setdefault('extra', []).append(1)\nprint({0}['extra'][0])",
    "def mark(target):\n    target['extra'] = 1\nmark({0})\nprint({0}['extra'])",
    "for each in {0}:\n    each['extra'] = 1\nprint([each['extra'] for each in {0}])",
    "for each in {0}.values():\n    each['extra'] = 1\nprint([each['extra'] for each in {0}.values()])",
    "for each in {0}[{1}]:\n    each['extra'] = 1\nprint([each['extra'] for each in {0}[{1}]])",
    "for each in sorted({0}, key=str)[:9]:\n    each['extra'] = 1\nprint([each['extra'] for each in {0}])",
    "{0}[{1}] = str({0}[{1}])\nprint({0}[{1}].upper())",
    "{0}[{1}] = [{0}[{1}]]\nprint({0}[{1}][0])",
    "{0}['moved'] = {0}.pop({1})\n{0}[{1}] = {0}['moved']",
    "{0}.append({{'extra': 1}})\nprint({0}.pop()['extra'])",
    "{0}.insert(0, 'header')\nprint({0}.pop(0).upper())",
    "{0}[0] = 'first'\nprint({0}[0].upper())",
    "{0}[:] = [{{'extra': each}} for each in {0}]\n{0}[:] = [each['extra'] for each in {0}]",
    "if isinstance({0}, str):\n    print({0}.upper())\nelif isinstance({0}, list):\n    print({0}[:1])",
    "if type({0}) is dict:\n    print(list({0}.items()))\nelif hasattr({0}, 'upper'):\n    print({0}.upper())",
    "groups = collections.defaultdict(list)\nfor each in {0}:\n    groups[each[{1}]].append(each)\n"
    "print([(key, rows[0][{1}]) for key, rows in groups.items()])",
    "last = None\nfor each in {0}:\n    if last is not None:\n        print(last[{1}])\n    last = each",
    "state = 0\nfor each in range(3):\n    if each:\n        print(state[0])\n    state = [{0}]",
    "first, *others = {0}\nprint(first, others)",
    "print('%s %s' % ({0}, {1}), '{{}}'.format({0}), {1} in {0})",
    "{0} = [{0}]\n{0} = {0}[0]",
    "{0} += {0}",
]
# What a model writes when it is unsure of a result's shape. On most values these change nothing.
DEFENCES = [
    "{0} = json.loads({0}) if isinstance({0}, bytes) else {0}",
    "if isinstance({0}, str) and {0}.startswith('<'):\n    raise ValueError({0})",
    "if isinstance({0}, dict) and 'wrapped' in {0}:\n    {0} = {0}['wrapped']",
    "if isinstance({0}, dict):\n    {0} = {0}.get('wrapped', {0})",
    "{0} = {0}.get('wrapped') or {0} if isinstance({0}, dict) else {0}",
    "if isinstance({0}, tuple):\n    {0} = list({0})",
    "{0} = {0} if isinstance({0}, list) else [{0}]\n{0} = {0}[0] if {0} else {0}",
    "if not isinstance({0}, (dict, list, str, int, float, type(None))):\n    {0} = vars({0})",
    "if hasattr({0}, 'model_dump'):\n    {0} = {0}.model_dump()",
    "{0} = getattr({0}, 'content', {0})",
    "try:\n    {0} = {0}['wrapped']\nexcept (KeyError, TypeError):\n    pass",
    "try:\n    {0} = {0}.wrapped\nexcept AttributeError:\n    pass",
    "try:\n    print({0}[{1}])\nexcept (KeyError, TypeError):\n    print({0})",
    "try:\n    size = len({0})\nexcept TypeError:\n    size = 1",
    "with contextlib.suppress(KeyError, TypeError):\n    {0} = {0}['wrapped']",
    "for wrapper in ('wrapped', 'payload'):\n    if isinstance({0}, dict) and wrapper in {0}:\n"
    "        {0} = {0}[wrapper]\n        break",
    "while isinstance({0}, dict) and 'wrapped' in {0}:\n    {0} = {0}['wrapped']",
    "def unwrap(value):\n    return value.get('wrapped', value) if isinstance(value, dict) else value\n"
    "{0} = unwrap({0})",
    "def tidy(value):\n    if isinstance(value, dict):\n        return {{k: tidy(v) for k, v in value.items()}}\n"
    "    return [tidy(v) for v in value] if isinstance(value, list) else value\n{0} = tidy({0})",
    "match {0}:\n    case {{'wrapped': inner}}:\n        {0} = inner\n    case _:\n        pass",
    "if isinstance({0}, dict) and {0}.get('failure'):\n    raise RuntimeError({0}['failure'])",
    "assert not isinstance({0}, Exception), {0}",
    "if callable({0}):\n    {0} = {0}()",
    "{0} = json.loads(json.dumps({0}))",
    "print(type({0}).__name__, list({0})[:3] if isinstance({0}, dict) else {0})",
    "cache = {{}}\nif 'k' not in cache:\n    cache['k'] = {0}\n{0} = cache['k']",
    "kept = None\nfor attempt in range(3):\n    try:\n        kept = {0}\n        break\n"
    "    except OSError:\n        continue\n{0} = kept",
]
# A use that a tool's record with the key `{key}` does not bear, and values that do bear it.
SHARED_USES = {
    "value.{key}": [
        *("Plain()", "Frozen(1)", "types.SimpleNamespace({key}=1)", "collections.namedtuple('Row', '{key}')(1)"),
        *("type('Made', (), dict({key}=1))", "copy.copy(Plain())"),
    ],
    "value['{other_case}']": [
        "{{'{other_case}': 1}}",
        "collections.Counter()",
        "json.loads(json.dumps({{'{other_case}': 1}}))",
    ],
    "value.get('{other_case}')": ["{{'{other_case}': 1}}", "dict.fromkeys(['{other_case}'], 1)"],
    "json.loads(value)": ["'[1]'", "json.dumps([1])", "str(len(dir(int)) > 0).lower()"],
    "value[0]": ["[1]", "'ab'", "sorted({{1}})"],
}
# How the other value gets to the helper: in plain sight, or through code that the checker does not follow.
SHARED_CALLS = [
    *(
        "print(use({0}))",
        "print([use(each) for each in [{0}]])",
        "print(list(map(use, [{0}])))",
        "print((lambda f: f({0}))(use))",
    ),
    *("print(functools.partial(use, {0})())", "print(globals()['use']({0}))", "print(eval('use')({0}))"),
    *("print({{'k': use}}['k']({0}))", "print(operator.methodcaller('__call__', {0})(use))"),
    "def outer(value):\n    return use(value)\nprint(outer({0}))",
    "class Holder:\n    def __call__(self, value):\n        return use(value)\nprint(Holder()({0}))",
    "def down(value, depth):\n    return down(value, depth - 1) if depth else use(value)\nprint(down({0}, 5))",
]
SHARED_HELPER = """\
import collections, copy, dataclasses, functools, json, operator, types
class Plain:
    def __init__(self):
        self.{key} = 1
@dataclasses.dataclass
class Frozen:
    {key}: int
def use(value):
    return {use}
"""
PREAMBLE = """\
import collections, contextlib, copy, functools, itertools, json, operator, types
class Box:
    def __init__(self, value):
        self.value = value
    def get(self):
        return self.value
"""


def renamed(code, tools):
    tree = ast.parse(code)
    spellings = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.AsyncFunctionDef: "name"}
    named = [(node, spellings[type(node)]) for node in ast.walk(tree) if type(node) in spellings]
    bound = {getattr(node, key) for node, key in named if not isinstance(getattr(node, "ctx", None), ast.Load)}
    new_names = {name: f"v{number}" for number, name in enumerate(sorted(bound)) if not tools.get(name)}
    for node, key in named:
        setattr(node, key, new_names.get(getattr(node, key), getattr(node, key)))
    return ast.unparse(tree)


def reformatted(code, _):
    lines = ast.unparse(ast.parse(code)).split("\n")
    return "# A comment.\r\n\r\n" + "".join(line.replace("    ", "\t") + "  # and one\r\n\r\n" for line in lines)


def in_main(code, _):
    """All of it in one function, whose result is answered as the program's was."""
    tree = ast.parse(code)
    last, is_async = tree.body[-1], any(isinstance(node, ast.Await) for node in ast.walk(tree))
    if isinstance(last, ast.Expr):
        tree.body[-1] = ast.Return(last.value)
    main = ast.parse(f"{'async ' * is_async}def main(): pass").body[0]
    main.body = tree.body
    return f"{ast.unparse(main)}\n{'return ' * isinstance(last, ast.Return)}{'await ' * is_async}main()"


def in_helpers(code, _):
    """The value of each top-level assignment comes from a function of its own."""
    body = []
    for number, statement in enumerate(ast.parse(code).body):
        if isinstance(statement, ast.Assign):
            is_async = any(isinstance(node, ast.Await) for node in ast.walk(statement))
            body.append(f"{'async ' * is_async}def step_{number}():\n    return {ast.unparse(statement.value)}")
            statement.value = _expression(f"{'await ' * is_async}step_{number}()")
        body.append(ast.unparse(statement))
    return "\n".join(body)


SAME_MEANING = [renamed, reformatted, in_main, in_helpers]


def with_detours(code, choices):
    return _changed(code, choices, [_detour, partial(_inserted, statements=DEFENCES)])


def mutated(code, choices):
    return _changed(code, choices, [_inserted, _inserted, _operation, _other_name, _other_text, _unguarded, _detour])


def with_shared_helper(code, choices):
    """A helper that serves some value of the program's own; and a tool's record too, on a path that no run takes."""
    tree = ast.parse(code)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.Expr)]
    reads = [
        (statement, node)
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name) and node.slice in _texts(statement)
        if _is_name(node.slice.value) and node.value.id not in _variables(statement)
    ]
    if not reads:
        return code
    statement, read = choices.pick(reads)
    names = {"key": read.slice.value, "other_case": read.slice.value.swapcase()}
    use = choices.pick(list(SHARED_USES))
    call = choices.pick(SHARED_CALLS).format(choices.pick(SHARED_USES[use]).format(**names))
    never = ast.parse(f"if not id(use):\n    print(use({read.value.id}))").body
    _replace(tree, statement, [*never, statement])
    helper, text = SHARED_HELPER.format(use=use.format(**names), **names), ast.unparse(tree)
    return f"{helper}{call}\n{text}"


def _is_name(text):
    return text.isidentifier() and not keyword.iskeyword(text) and not text.startswith("_")


def _changed(code, choices, changes):
    tree = ast.parse(code)
    for _ in range(1 + choices.below(3)):
        choices.pick(changes)(tree, choices)
    text = ast.unparse(tree)
    return PREAMBLE + text if "Box(" in text else PREAMBLE.partition("class")[0] + text


def _expression(text):
    return ast.parse(text, mode="eval").body


def _variables(tree):
    return sorted(
        {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    )


def _texts(tree):
    keys = (node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript))
    return [key for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]


def _reads(tree):
    variables = _variables(tree)
    in_text = {part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    found = (
        node for node in ast.walk(tree) if isinstance(getattr(node, "ctx", None), ast.Load) and node not in in_text
    )
    return [node for node in found if isinstance(node, ast.Subscript) or getattr(node, "id", None) in variables]


def _wrap(tree, choices, templates):
    if reads := _reads(tree):
        node = choices.pick(reads)
        wrapped = _expression(choices.pick(templates).format("INNER"))
        _replace(
            wrapped, next(each for each in ast.walk(wrapped) if getattr(each, "id", None) == "INNER"), copy.copy(node)
        )
        _replace(tree, node, wrapped)


def _replace(tree, old, new):
    for parent in ast.walk(tree):
        for name, value in ast.iter_fields(parent):
            if value is old:
                return setattr(parent, name, new)
            if isinstance(value, list) and old in value:
                at = value.index(old)
                value[at : at + 1] = new if isinstance(new, list) else [new]
                return None
    return None


def _detour(tree, choices):
    _wrap(tree, choices, DETOURS)


def _operation(tree, choices):
    _wrap(tree, choices, OPERATIONS)


def _other_name(tree, choices):
    if names := [node for node in _reads(tree) if isinstance(node, ast.Name)]:
        choices.pick(names).id = choices.pick(_variables(tree))


def _other_text(tree, choices):
    if texts := _texts(tree):
        choices.pick(texts).value = choices.pick(texts).value


def _unguarded(tree, choices):
    if tests := [node for node in ast.walk(tree) if isinstance(node, ast.If)]:
        node = choices.pick(tests)
        _replace(tree, node, node.orelse or (node.body if not isinstance(node.body[-1], ast.Continue) else ast.Pass()))


def _inserted(tree, choices, statements=STATEMENTS):
    """After an assignment or at the start of a loop, a statement about the variable that it binds."""
    places = [
        (node, target.id)
        for node in ast.walk(tree)
        for target in [*getattr(node, "targets", []), *([node.target] if isinstance(node, ast.For) else [])]
        if isinstance(target, ast.Name)
    ]
    if places:
        node, name = choices.pick(places)
        text = literal(choices.pick([key.value for key in _texts(tree)] or ["name"]))
        added = ast.parse(choices.pick(statements).format(name, text)).body
        if isinstance(node, ast.For):
            node.body[:0] = added
        else:
            _replace(tree, node, [node, *added])
