"""Values for the constraints that samples do not meet, such as patterns: hypothesis-jsonschema finds those."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import lru_cache
from json import dumps, loads
from tempfile import TemporaryDirectory
from typing import Any

from contractcheck.registry.schema_reader import standalone
from contractcheck.shapes.schema import Schema
from contractcheck.testing.extras import needs_extra
from contractcheck.testing.values.arms import fault_in, remembered

EXAMPLES = 12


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
    # Outside a property test, nobody expects a `.hypothesis` folder to appear.
    is_testing = "contractcheck.testing.strategies" in sys.modules or "pytest" in sys.modules
    with needs_extra("testing"):
        from hypothesis import HealthCheck, Phase, Verbosity, given, settings
        from hypothesis.configuration import set_hypothesis_home_dir
        from hypothesis_jsonschema import from_schema
    found: set[str] = set()

    def collect(value: object) -> None:
        found.add(dumps(value))

    def search() -> None:
        quietly = settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            verbosity=Verbosity.quiet,
            suppress_health_check=list(HealthCheck),
        )
        quietly(given(from_schema(loads(schema), allow_x00=False, codec="ascii"))(collect))()

    # On a thread of its own this run is no part of the test that is drawing. It raises whatever it likes for a
    # schema that it cannot solve.
    with ExitStack() as stack, suppress(Exception), warnings.catch_warnings(action="ignore"):
        if not is_testing:
            set_hypothesis_home_dir(stack.enter_context(TemporaryDirectory()))
            stack.callback(set_hypothesis_home_dir, None)
        thread = stack.enter_context(ThreadPoolExecutor(1))
        thread.submit(search).result()
    return sorted(found, key=lambda text: ("\\" in text, len(text), text))
