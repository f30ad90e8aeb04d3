"""Resolves dotted names in the standard library. Only the modules listed here are ever imported or looked into."""

import builtins
import importlib
import math
import sys
from functools import lru_cache
from pathlib import PurePath
from typing import Any, get_origin

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.provenance import Opaque, derived
from contractcheck.dataflow.domain.values import Value, constant, join_all, unknown, untracked
from contractcheck.dataflow.python.samples import folded, is_small, shape_of_attribute, shape_of_result
from contractcheck.shapes.shape import INT, STR

_INSPECTED = frozenset(
    {"base64", "calendar", "collections", "datetime", "fnmatch", "html", "math", "operator", "re", "statistics"}
    | {"string", "textwrap", "urllib.parse", "posixpath"}
    | {"decimal", "difflib", "fractions", "pathlib", "shlex", "time", "unicodedata", "uuid", "zoneinfo"}
)
_CLASS_MODULES = frozenset({"collections.abc", "numbers", "typing"})
_COMPUTING_PACKAGES = frozenset(
    """arrow attr attrs babel bs4 dateutil humanize jinja2 matplotlib more_itertools networkx numpy pandas pendulum
    polars pydantic pytz rapidfuzz regex rich scipy sklearn sympy tabulate tenacity toolz tqdm typing_extensions
    yaml IPython fastmcp mcp""".split()
)
# The modules and functions that may change what they are given. All others of the library only read it.
_CHANGING = frozenset(
    """argparse asyncio bisect concurrent contextlib ctypes dataclasses delattr dict functools gc heapq inspect list
    multiprocessing runpy sched set setattr threading timeit types unittest unknown vars weakref numpy.random
    collections.ChainMap collections.Counter collections.OrderedDict collections.defaultdict collections.deque
    operator.call operator.delitem operator.iadd operator.iand operator.imul operator.isub operator.ixor
    operator.methodcaller operator.setitem random.shuffle""".split()
)
_CONSTANTS = {"typing.TYPE_CHECKING": False, "os.sep": "/", "os.linesep": "\n"}
# In the control of a number that may be one of numpy's, which has more methods than Python's.
FROM_NUMPY = Opaque("numpy hands it out")
_CANONICAL = {"os.path": "posixpath", "builtins": ""}


@lru_cache(maxsize=1024)
def real_object(name: str) -> Any:
    """The object of that name, or None."""
    parts = name.split(".")
    size = next((size for size in (2, 1) if ".".join(parts[:size]) in _INSPECTED), 0)
    found: Any = importlib.import_module(".".join(parts[:size])) if size else builtins
    for part in parts[size:]:
        found = None if part.startswith("_") else getattr(found, part, None)
    return found


def member_of(prefix: str, name: str) -> Value:
    prefix = _CANONICAL.get(prefix, prefix)
    dotted = f"{prefix}.{name}" if prefix else name
    if dotted.count(".") > 6:
        return unknown(f"`{prefix}` is not modelled")
    found = _CONSTANTS.get(dotted, real_object(dotted))
    if isinstance(found, int) and type(found) is not int:  # A flag, such as `re.I`.
        return Value((INT,))
    if found is not None and (shape := shape_of_result(found)):
        return constant(found) if is_small(found) and prefix != "time" else Value((shape,))
    return Value((Library(dotted),))


def predefined(name: str) -> Value:
    """A name that the host defines: taken for the standard module or `math` function so named, if there is one."""
    if name in sys.stdlib_module_names and name not in ("datetime", "time", "code", "token", "queue", "platform"):
        return Value((Library(name),))
    if callable(getattr(math, name, None)) and not hasattr(builtins, name):
        return Value((Library(f"math.{name}"),))
    return untracked(f"`{name}` is the host's to define")


def is_third_party(name: str) -> bool:
    top = name.partition(".")[0]
    return top not in sys.stdlib_module_names and not hasattr(builtins, top)


def may_call_tools(name: str) -> bool:
    """Whether a function is in a module that the analysis cannot see, and that is not known to just compute."""
    return is_third_party(name) and name.partition(".")[0] not in _COMPUTING_PACKAGES


def may_change_arguments(name: str) -> bool:
    parts = name.split(".")
    return may_call_tools(name) or parts[0] in _CHANGING or ".".join(parts[:2]) in _CHANGING


def belongs_to_namesake(prefix: str, name: str) -> bool:
    """`datetime.now` on the module, or `datetime.timedelta` on the class."""
    namesake = {"datetime": "datetime.datetime", "datetime.datetime": "datetime"}.get(prefix)
    return namesake is not None and not hasattr(real_object(prefix), name) and hasattr(real_object(namesake), name)


def class_name(cls: type) -> str:
    if issubclass(cls, PurePath):
        return "pathlib.Path"
    return cls.__name__ if cls.__module__ == "builtins" else f"{cls.__module__}.{cls.__name__}"


@lru_cache(maxsize=1024)
def method_of(cls: type, name: str) -> tuple[Value, bool]:
    """The method, and whether it takes the receiver as its first argument."""
    inherited = issubclass(cls, dict) and hasattr(dict, name) and (cls.__name__, name) != ("Counter", "update")
    owner = dict if inherited else int if cls is bool else cls
    return Value((Library(f"{class_name(owner)}.{name}"),)), not hasattr(getattr(cls, name), "__self__")


def property_of(owner: Value, cls: type, name: str) -> Value:
    provenance = derived([owner.provenance])
    shape = STR if (cls, name) == (type, "__name__") else shape_of_attribute(cls, name)
    if shape is None:
        return unknown(f"`{cls.__name__}.{name}` is not modelled", provenance)
    parts = folded(lambda moment: getattr(moment, name), [owner])
    return join_all(constant(part, provenance) for part in parts) if parts else Value((shape,), provenance)


@lru_cache(maxsize=256)
def real_class(name: str) -> type | None:
    module, _, member = name.rpartition(".")
    found = getattr(importlib.import_module(module), member, None) if module in _CLASS_MODULES else real_object(name)
    found = get_origin(found) or found
    return found if isinstance(found, type) and found is not Any else None
