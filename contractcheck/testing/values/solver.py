"""Values for the constraints that samples do not meet, such as patterns: hypothesis-jsonschema finds those."""

import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache
from json import dumps, loads
from tempfile import TemporaryDirectory
from typing import Any

from contractcheck.extras import needs_extra
from contractcheck.registry.schema_reader import standalone
from contractcheck.shapes.schema import Schema
from contractcheck.testing.values.arms import fault_in, remembered

EXAMPLES = 12
_USER_HAS_HYPOTHESIS = "hypothesis" in sys.modules


def solutions(schema: Schema) -> list[Any]:
    """Some values that the schema allows, the shortest first; none if none can be found."""

    def solve() -> list[Any]:
        root = schema.document.root if isinstance(schema.document.root, dict) else {}
        definitions = {key: root[key] for key in ("$defs", "definitions") if key in root}
        found = map(loads, _solved(dumps(standalone(definitions | {"allOf": list(schema.nodes)}))))
        return [value for value in found if fault_in(value, schema) is None]

    return remembered(schema, "solutions", solve)


@lru_cache(maxsize=1024)
def _solved(schema: str) -> list[str]:
    # On a thread of its own the search is no part of the test that is drawing.
    with needs_extra("testing"), _storage(), ThreadPoolExecutor(1) as thread:
        found = thread.submit(_examples, loads(schema)).result()
    return sorted(found, key=lambda text: ("\\" in text, len(text), text))


@contextmanager
def _storage() -> Iterator[None]:
    """Whoever has not imported hypothesis does not expect a `.hypothesis` folder to appear."""
    if _USER_HAS_HYPOTHESIS:
        yield
        return
    from hypothesis.configuration import set_hypothesis_home_dir

    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def _examples(schema: dict[str, Any]) -> set[str]:
    from hypothesis import HealthCheck, Phase, Verbosity, given, settings
    from hypothesis_jsonschema import from_schema

    found: set[str] = set()

    def collect(value: object) -> None:
        found.add(dumps(value))

    quietly = settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    # It raises whatever it likes for a schema that it cannot solve.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        quietly(given(from_schema(schema, allow_x00=False, codec="ascii"))(collect))()
    return found
