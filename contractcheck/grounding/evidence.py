"""Everything that the program's author could have copied a value from."""

import json
import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from weakref import WeakKeyDictionary

from contractcheck.grounding.dates import date_in, names_date
from contractcheck.grounding.numbers import follows_from, numbers_in
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Parameter

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_REGISTRY_TEXTS: WeakKeyDictionary[Registry, str] = WeakKeyDictionary()


class Source(StrEnum):
    TASK = "the task"
    OBSERVATION = "an earlier step's output"
    REGISTRY = "the registry"
    # There is no task to look in, or an earlier step's output was not recorded.
    UNSEEN = "text that was not given"
    NOWHERE = "nowhere"


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @cached_property
    def squeezed(self) -> str:
        return _NOT_ALPHANUMERIC.sub("", self.folded)

    @cached_property
    def numbers(self) -> set[float]:
        return numbers_in(self.text)

    def has_text(self, value: str) -> bool:
        """As a whole token: `S-7` is not in "S-72". Case, and the punctuation of a long value, may differ."""
        folded = value.casefold().strip()
        if folded in self.folded and re.search(rf"(?<![^\W_]){re.escape(folded)}(?![^\W_])", self.folded):
            return True
        pieces = [piece for piece in _NOT_ALPHANUMERIC.split(folded) if piece]
        if "".join(pieces) not in self.squeezed or len("".join(pieces)) > 200:
            return False
        spaced = r"[\W_]{0,3}".join(map(re.escape, "".join(pieces)))
        return re.search(rf"(?<![^\W_]){spaced}(?![^\W_])", self.folded) is not None

    def supports(self, value: object) -> bool:
        if isinstance(value, int | float):
            return follows_from(value, self.numbers)
        text = str(value)
        if day := date_in(text):
            return names_date(self.text, day)
        return self.has_text(text) or (
            text.isascii() and text.isdigit() and len(text) < 19 and float(text) in self.numbers
        )


class Evidence:
    def __init__(self, registry: Registry, task: str | None, observations: Sequence[Text | None] = ()) -> None:
        self._registry = registry
        self.task = Text(task) if task and task.strip() else None
        self._observations = observations

    def source_of(self, value: object, parameter: Parameter | None = None, exactly: bool = False) -> Source:
        """Where a literal may have been taken from. With `exactly`, a number must be stated and not worked out."""

        def found_in(text: Text) -> bool:
            return abs(value) in text.numbers if exactly and isinstance(value, int | float) else text.supports(value)

        if self.task and found_in(self.task):
            return Source.TASK
        if any(text and found_in(text) for text in reversed(self._observations)):
            return Source.OBSERVATION
        if self._is_declared(value, parameter):
            return Source.REGISTRY
        return Source.UNSEEN if self.task is None or None in self._observations else Source.NOWHERE

    def was_observed(self, key: str) -> bool:
        """Whether an earlier step printed `key` as the key of a dict."""
        forms = (f"'{key}':", f'"{key}":', f"{key}=")
        listed = re.compile(rf"dict_keys\(\[[^\]]*'{re.escape(key)}'")
        return any(
            text and (any(form in text.text for form in forms) or listed.search(text.text))
            for text in self._observations
        )

    def _is_declared(self, value: object, parameter: Parameter | None) -> bool:
        if parameter:
            schema = parameter.schema
            listed = [
                each
                for keyword in ("enum", "examples")
                for values in schema.values_of(keyword)
                if isinstance(values, list)
                for each in values
            ]
            single = [
                each
                for keyword in ("const", "default", "example", "minimum", "maximum")
                for each in schema.values_of(keyword)
            ]
            if value in listed or value in single:
                return True
            if isinstance(value, int | float):
                return abs(value) in numbers_in(schema.description)
        if self._registry not in _REGISTRY_TEXTS:
            _REGISTRY_TEXTS[self._registry] = json.dumps(
                [tool.as_json() for tool in self._registry], ensure_ascii=False, default=str
            ).casefold()
        text = _REGISTRY_TEXTS[self._registry]
        return (
            isinstance(value, str)
            and value.casefold() in text
            and re.search(rf"(?<!\w){re.escape(value.casefold())}(?!\w)", text) is not None
        )
