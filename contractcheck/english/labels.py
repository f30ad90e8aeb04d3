"""The words that stand before a value in a task, and the value that stands after a name."""

import re
from functools import lru_cache

from contractcheck.english.text import places_of
from contractcheck.english.words import whole_words

# A label is in the value's own sentence, and a word with a digit is itself a value.
_LABEL = re.compile(r"\b((?:\w+ ){0,2}[^\W\d]+)[^\w?!.]{1,3}$")
_START, _END = re.compile(r"(?<![\w.-])"), re.compile(r"(?![\w-]|\.\d)")
_VALUE = re.compile(r"""[ :=]{1,3}(?:"([^"\n]{1,80})"|'([^'\n]{1,80})'|(\d[\w:.-]*\w|\d)(?![\w%]|[,/]\d))""")
_SHORTEST_NAME, _LONGEST_LABEL, _LONGEST_VALUE = 4, 60, 80
# With one of these so many characters away, what the task states is a bound or a start, and not the value itself.
_RELATIVE = whole_words(
    "not|except|other than|instead|before|after|above|below|next|previous|more|less|plus|minus|from|than"
)
_BEFORE, _AFTER = 30, 20


@lru_cache(maxsize=1024)
def labels_of(text: str, task: str) -> tuple[tuple[str, ...], ...]:
    """For each place where the task gives this value, the few words before it."""
    if not 0 < len(text) <= _LONGEST_VALUE:
        return ()
    places = (at for at in places_of(task, text) if _START.match(task, at) and _END.match(task, at + len(text)))
    before = (_LABEL.search(task[max(0, at - _LONGEST_LABEL) : at]) for at in places)
    return tuple(tuple(found[1].lower().split()) if found else ("",) for found in before)


@lru_cache(maxsize=1024)
def value_after(words: tuple[str, ...], task: str) -> str | None:
    if len("".join(words)) < _SHORTEST_NAME or words[-1] not in task.lower():
        return None
    found = [
        (name.start(), value)
        for name in re.finditer(rf"\b{'[ _-]'.join(words)}\b", task, re.IGNORECASE)
        if (value := _VALUE.match(task, name.end()))
    ]
    if len(found) != 1:
        return None
    start, value = found[0]
    is_relative = _RELATIVE.search(task, max(0, start - _BEFORE), value.end() + _AFTER)
    return None if is_relative else value[value.lastindex or 0]


@lru_cache(maxsize=1024)
def number_after(words: tuple[str, ...], task: str) -> str | None:
    """The first number that the task states under this name, as in "a tariff rate of 7%"."""
    name = "[ _-]".join(map(re.escape, words))
    stated = rf"\b{name}(?:[:=]| (?:[a-z]+ ){{0,4}}?(?:of|is|at)|) ?(\d{{1,15}}(?:\.\d{{1,15}})?)(?![\w:/-]|[.,]\d)"
    found = re.search(stated, task, re.IGNORECASE) if words and words[-1] in task.lower() else None
    return found[1] if found else None
