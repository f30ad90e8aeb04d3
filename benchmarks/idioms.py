"""Ways to write the same thing. Capitals stand for a part of the program; `GUESS` and `OTHER` are keys that miss."""

# Each gives `VALUE` back.
VALUES = [
    *("Holder(VALUE).value", "Holder(VALUE)()", "Holder([VALUE])[0]", "next(iter(Holder([VALUE])))"),
    *("Row(VALUE).value", "dataclasses.asdict(Row(VALUE))['value']", "types.SimpleNamespace(k=VALUE).k"),
    *("json.loads(json.dumps(VALUE))", "copy.deepcopy(VALUE)", "typing.cast(typing.Any, VALUE)"),
    *("unwrapped(VALUE)", "parsed(VALUE)", "next(each_of(VALUE))", "entered(VALUE)", "thrown(VALUE)"),
    *("in_pool(VALUE)", "in_thread(VALUE)", "retried(lambda v: v)(VALUE)", "functools.partial(dict, k=VALUE)()['k']"),
    *(
        "collections.ChainMap({}, {'k': VALUE})['k']",
        "pickle.loads(pickle.dumps(VALUE))",
        "[*{'k': VALUE}.values()][0]",
    ),
]
# Each reads `RECORD[KEY]`, and raises as that does.
READS = [
    *("operator.itemgetter(KEY)(RECORD)", "{**RECORD}[KEY]", "dict(RECORD).pop(KEY)", "Holder(RECORD)[KEY]"),
    *("functools.reduce(operator.getitem, [KEY], RECORD)", "matched(RECORD, KEY)", "Reader(RECORD).read(KEY)"),
    *("(lambda **fields: fields[KEY])(**RECORD)", "[RECORD[k] for k in (KEY,)][0]", "RECORD.__getitem__(KEY)"),
]
# Each tries other keys beside `KEY`.
GUESSES = [
    *("RECORD.get(GUESS) or RECORD[KEY]", "RECORD.get(GUESS, RECORD[KEY])", "RECORD.get(GUESS, RECORD)[KEY]"),
    *("RECORD[GUESS] if GUESS in RECORD else RECORD[KEY]", "RECORD[KEY] if KEY in RECORD else RECORD[GUESS]"),
    *("RECORD.get(KEY, RECORD.get(GUESS))", "(RECORD.get(GUESS) or RECORD.get(OTHER) or RECORD)[KEY]"),
    *("RECORD.get(GUESS, {}).get(KEY) or RECORD[KEY]", "next(RECORD[k] for k in (GUESS, KEY, OTHER) if k in RECORD)"),
    *("RECORD[next(k for k in (GUESS, KEY) if k in RECORD)]", "[RECORD[k] for k in (GUESS, KEY) if k in RECORD][0]"),
    *("first_present(RECORD, GUESS, KEY, OTHER)", "first_not_none(RECORD, GUESS, OTHER, KEY)"),
    *("first_not_none(RECORD, KEY, GUESS)", "first_that_works(RECORD, GUESS, KEY)", "by_flag(RECORD, GUESS, KEY)"),
    *("second_try(RECORD, GUESS, KEY)", "collected(RECORD, GUESS, KEY)", "by_name(RECORD, GUESS, KEY)"),
    "RECORD[0][KEY] if isinstance(RECORD, list) else RECORD[KEY]",
]
# Each runs `BODY` once.
STATEMENTS = [
    *("with Holder(0):\n    BODY", "with timed():\n    BODY", "with contextlib.ExitStack():\n    BODY"),
    *("try:\n    BODY\nexcept OSError as error:\n    print(error)", "try:\n    BODY\nfinally:\n    pass"),
    *("try:\n    BODY\nexcept Exception as error:\n    raise RuntimeError('failed') from error",),
    *("for _ in range(3):\n    try:\n        BODY\n        break\n    except OSError:\n        continue",),
    *("while True:\n    BODY\n    break", "match 1:\n    case 1:\n        BODY", "if time.time() > 0:\n    BODY"),
]

_MODULES = "collections contextlib copy dataclasses functools json operator pickle time types typing".split()
# What a program needs, by the text that shows that it does.
PREAMBLE = {f"{module}.": f"import {module}" for module in _MODULES} | {
    "Holder(": """\
class Holder:
    def __init__(self, value): self.value = value
    def __call__(self): return self.value
    def __getitem__(self, key): return self.value[key]
    def __iter__(self): return iter(self.value)
    def __enter__(self): return self
    def __exit__(self, *failure): return False""",
    "Row(": "import dataclasses\n@dataclasses.dataclass\nclass Row:\n    value: object",
    "Reader(": """\
import abc
class Reader(abc.ABC):
    def __init__(self, record): self.record = record
    def read(self, key): return self.record[key]""",
    "timed(": "import contextlib\n@contextlib.contextmanager\ndef timed():\n    yield",
    "each_of(": "def each_of(value):\n    yield value",
    "entered(": """\
import contextlib
def entered(value):
    with contextlib.nullcontext(value) as held:
        return held""",
    "thrown(": """\
class Found(Exception):
    def __init__(self, value): self.value = value
def thrown(value):
    try:
        raise Found(value)
    except Found as found:
        return found.value""",
    "in_pool(": """\
from concurrent.futures import ThreadPoolExecutor
def in_pool(value):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: value).result()""",
    "in_thread(": """\
import threading
def in_thread(value):
    box = {}
    thread = threading.Thread(target=box.update, kwargs={'k': value})
    thread.start()
    thread.join()
    return box['k']""",
    "retried(": """\
def retried(function):
    def attempt(*arguments):
        for left in (1, 0):
            try:
                return function(*arguments)
            except OSError:
                if not left:
                    raise
    return attempt""",
    "unwrapped(": """\
def unwrapped(value):
    for wrapper in ('payload', 'contents'):
        if isinstance(value, dict) and wrapper in value:
            value = value[wrapper]
    return value""",
    "parsed(": """\
import json
def parsed(value):
    if isinstance(value, (dict, list)):
        try:
            return json.loads(value)
        except (TypeError, ValueError):
            pass
    return value""",
    "matched(": """\
def matched(record, key):
    match record:
        case {'payload': inner}:
            return inner[key]
    return record[key]""",
    "first_present(": """\
def first_present(record, *keys):
    for key in keys:
        if key in record:
            return record[key]
    raise KeyError(keys)""",
    "first_not_none(": """\
def first_not_none(record, *keys, default=None):
    if not isinstance(record, dict):
        return default
    for key in keys:
        value = record.get(key)
        if value is not None:
            return value
    return default""",
    "first_that_works(": """\
def first_that_works(record, *keys):
    for key in keys:
        try:
            return record[key]
        except Exception:
            continue
    raise LookupError(keys)""",
    "by_flag(": """\
def by_flag(record, *keys):
    found, value = False, None
    for key in keys:
        if not found and key in record:
            found, value = True, record[key]
    if not found:
        raise KeyError(keys)
    return value""",
    "second_try(": """\
def second_try(record, guess, key):
    value = record.get(guess)
    if value is None:
        value = record[key]
    return value""",
    "collected(": """\
def collected(record, *keys):
    values = []
    for key in keys:
        if key in record:
            values.append(record[key])
    return values[0]""",
    "by_name(": """\
def by_name(record, *keys):
    chosen = None
    for key in keys:
        if key in record:
            chosen = key
            break
    return record[chosen]""",
}
