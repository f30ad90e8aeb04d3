"""Where a contract comes from, which says how far it may be trusted."""

from dataclasses import dataclass
from enum import StrEnum


class Origin(StrEnum):
    # By the registry's owner: in a schema, an annotation or an overlay. Only this can give an error.
    DECLARED = "declared"
    # Read from a description or a name.
    DESCRIBED = "described"
    # Seen in results.
    LEARNED = "learned"
    MODEL = "model"


@dataclass(frozen=True)
class Basis:
    origin: Origin = Origin.DECLARED
    # The words that the contract rests on.
    sentence: str = ""

    @property
    def is_declared(self) -> bool:
        return self.origin is Origin.DECLARED
