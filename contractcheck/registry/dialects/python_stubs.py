"""Python source and stubs: a file or a package. It is parsed, never run."""

from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.tool import Tool


def _read(source: RegistrySource) -> list[Tool]:
    from contractcheck.registry.python.reading import tools_in_source

    return tools_in_source(source)


DIALECT = Dialect("Python functions in a .py or .pyi file", lambda source: source.python is not None, _read)
