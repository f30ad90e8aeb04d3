"""Where a contract comes from, which says how far it may be trusted."""

from dataclasses import dataclass
from enum import StrEnum

from contractcheck.english.words import shortened

_LONGEST_QUOTE = 200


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

    @property
    def summary(self) -> str:
        return f'{self.origin}: "{shortened(self.sentence, _LONGEST_QUOTE)}"' if self.sentence else self.origin.value

    @property
    def note(self) -> str:
        """For a finding."""
        if self.origin is Origin.LEARNED:
            return "this rests on a shape that was learned from earlier results, and is not confirmed"
        reader = "a model's reading of" if self.origin is Origin.MODEL else "a reading of"
        words = f'"{shortened(self.sentence, _LONGEST_QUOTE)}"' if self.sentence else "the registry"
        return f"this rests on {reader} {words}, which is not confirmed"
