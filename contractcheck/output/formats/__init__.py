"""Output formats for `check`. Each module here is one, under its own name, and defines `write(reports, out)`."""

from types import ModuleType

from contractcheck.output.details import Need


def needs_of(format: ModuleType) -> frozenset[Need]:
    return frozenset(getattr(format, "NEEDS", ()))
