"""Python source and stubs. The file is parsed, never run."""

from contractcheck.errors import InputError
from contractcheck.registry.dialects import Dialect, RegistrySource
from contractcheck.registry.tool import Tool


def _read(source: RegistrySource) -> list[Tool]:
    from contractcheck.registry.python.marks import declarations_in
    from contractcheck.registry.python.module import ParsedModule, parse_module
    from contractcheck.registry.python.signatures import Signatures

    module = ParsedModule(parse_module(source.python or "", source.name))
    declarations = declarations_in(module, source)
    if not declarations:
        raise InputError(f"{source.name}: defines no function, so no tool")
    return list(map(Signatures(module, source).tool, declarations))


DIALECT = Dialect("Python functions in a .py or .pyi file", lambda source: source.python is not None, _read)
