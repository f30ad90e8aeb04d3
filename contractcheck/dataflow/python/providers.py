"""Imports the models that few programs need, when a program first uses a name that they may cover."""

from functools import lru_cache
from importlib import import_module

# Each module of `library._on_demand`, and how the names start that it has models for.
_PROVIDED = {
    "buffers": """hashlib io open pathlib.Path.open pathlib.Path.read_bytes pathlib.Path.read_text
        pathlib.Path.write_bytes pathlib.Path.write_text tempfile""",
    "concurrency": """anyio.run asyncio concurrent inspect.isawaitable inspect.iscoroutine inspect.iscoroutinefunction
        nest_asyncio queue threading trio.run""",
    "contexts": "contextlib",
    "decorators": "backoff functools.cmp_to_key functools.singledispatch functools.total_ordering tenacity",
    "enums": "enum",
    "frames": "numpy pandas",
    "mappings": "collections.ChainMap types.MappingProxyType",
    "patterns": "re",
    "records": "attr attrs collections.namedtuple dataclasses typing.NamedTuple typing_extensions.NamedTuple",
    "reporting": "logging tabulate tqdm",
    "selection": "bisect heapq random",
    "serialising": "ast copy json pickle",
    "csv_rows": "csv",
    "templates": "str.format str.format_map str.__mod__ string",
    "validation": "pydantic",
    "values": """calendar dateutil decimal difflib fractions os pathlib posixpath secrets shlex textwrap time
        unicodedata urllib uuid zoneinfo""",
}
_PROVIDERS = {start: module for module, starts in _PROVIDED.items() for start in starts.split()}


@lru_cache(maxsize=1024)
def load_models_for(name: str) -> None:
    while name and name not in _PROVIDERS:
        name = name.rpartition(".")[0]
    if name:
        import_module(f"contractcheck.dataflow.library._on_demand.{_PROVIDERS[name]}")
