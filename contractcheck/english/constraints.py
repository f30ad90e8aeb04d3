"""What one sentence demands of a value: choices, a range, an order, or a condition on other parameters."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from contractcheck.english.lists import list_at, quoted_in
from contractcheck.english.words import stem, whole_words, words_of

Term = tuple[str, Any]

# Before a constraint, these make it an example, a habit or a special case.
_HEDGE = whole_words(r"e\.g|eg|examples?|such as|like|typically|usually|often|recommended|preferably|if|when|unless")
_EXAMPLE = whole_words(r"e\.g|eg|examples?|such as|like|typically|usually|preferably|if")
_ALTERNATIVE = whole_words(r"or|also|alternatively|either|relative|natural language|separated|ranges?|etc|optionally")
_WIDENING = whole_words(
    r"also|alternatively|relative|natural|accept\w*|supports?|separated|(?:can|may) be|or (?:an?|the)"
)
_CHOICES = (
    r"(?i)(?P<enum>\[?\benum\]? ?:)|(?P<plain>\bone of(?: the following)?(?: values)?(?= ?:)"
    r"|\b(?:options|choices)(?: are\b|(?=:))|\b(?:possible|allowed|valid|supported|accepted) values(?: are\b|(?=:))"
    r"|\bmust be one of\b)|\b(?:one of|must be|can be|either)(?: either| one of)?\b"
)
_NUMBER = r"`?(-?\d{1,3}(?:,\d{3})+|-?\d{1,15}(?:\.\d{1,9})?)`?(?![\w%]|\.\d| ?(?:char|digit|decimal|per\b))"
_RANGES = (
    rf"\bbetween {_NUMBER}(?: \([^()]*\))? and {_NUMBER}",
    rf"\b(?:from|range(?: of| is)?:?|values:) {_NUMBER}(?: \([^()]*\))? ?(?:to|-) ?{_NUMBER}",
    rf"\({_NUMBER} ?(?:to|-) ?{_NUMBER}[,)]",
)
_BOUNDS = {
    "maximum": rf"\b(?:max(?:imum)?(?: value)?(?: is| of|:|\.)?|at most|no more than"
    rf"|(?:must not|cannot) exceed) {_NUMBER}",
    "minimum": rf"\b(?:min(?:imum)?(?: value)?(?: is| of|:|\.)?|at least|no less than) {_NUMBER}",
    "multiple_of": rf"\bmultiple of {_NUMBER}",
}
_ORDER = (
    r"(?i)\b(?:must|should|has to|needs to)\b[^.;]{0,60}?(?P<loose>on or |at or |equal to or )?"
    r"\b(?:(?P<later>after|later than|greater than)|before|earlier than|less than)(?P<equal> or equal to)? "
    r"(?:the )?`?(?P<other>\w+)`?(?P<noun> \w+)?"
)
_CONDITIONS = {
    "required_when": r"(?i)(?:^|[;(] ?)(?:it is |this is )?required (?:only )?(?:when|if|for) ([^;()]+)",
    "only_when": r"(?i)\b(?:only (?:used|valid|allowed|applies|applicable|relevant)"
    r"|(?:used|valid|allowed|applies) only) (?:when|if|for|with) ([^;()]+)|\bignored unless ([^;()]+)",
}
_NEGATION = whole_words(r"not|no|except|unless|other|without|\w+n't")
_EXCLUDES = r"(?i)\b(?:mutually exclusive with|(?:cannot|must not|can't) be (?:used|combined)(?: together)? with) (.+)"
_EITHER = r"(?i)\b(?:either|one of) `?(\w+)`? or `?(\w+)`? (?:must be (?:provided|given|specified|set)|is required)\.?$"
_FREE_ORDER = frozenset(map(stem, "lon lng longitude hue angle".split()))
# The names of the two ends of a span, and whether they are so for numbers as well as for dates.
_ENDS = {
    ("min", "max"): True,
    ("minimum", "maximum"): True,
    ("start", "end"): False,
    ("begin", "end"): False,
    ("start", "finish"): False,
    ("since", "until"): False,
    ("after", "before"): False,
    ("checkin", "checkout"): False,
    ("departure", "return"): False,
}
_OF_TIME = frozenset(map(stem, "date time datetime day at timestamp created updated modified due period range".split()))
_COUNTED_UPWARDS = frozenset(map(stem, "line page year time timestamp row".split()))


def offers_alternatives(sentence: str, formats: list[str]) -> bool:
    """Whether the formats that a sentence states are only examples, or not the only ones."""
    if formats == ["file name"]:
        return False
    plain = re.sub(r"\(e\.g\.[^()]*\)", "", sentence)
    opening = re.split(r"(?i)yy|hh|ISO|RFC", plain)[0]
    return len(_ALTERNATIVE.findall(plain)) >= len(formats) or (opening != plain and bool(_EXAMPLE.search(opening)))


def widens(sentences: list[str], stating: str, formats: list[str]) -> bool:
    """Whether another sentence allows other values than the one `stating` the formats does."""
    return formats != ["file name"] and any(each != stating and _WIDENING.search(each) for each in sentences)


def _has(sentence: str, *cues: str) -> bool:
    """Most sentences state nothing, and this spares compiling the patterns for them."""
    lower = sentence.lower()
    return any(cue in lower for cue in cues)


def choices_in(sentence: str) -> list[str]:
    has_cue = _has(sentence, "enum", "one of", "options", "choices", "values", " be", "either")
    for cue in re.finditer(_CHOICES, sentence) if has_cue else ():
        bare = r"\w[\w .+-]{0,40}?(?=,|\.?$)" if cue["enum"] else r"\w(?:[\w./+-]*\w)?" if cue["plain"] else None
        listed = list_at(sentence[cue.end() :], bare)
        # `<name>` and `user:ID` stand for many values.
        is_plain = not any(re.search(r"[<{*]|\.\.\.|:[A-Z]", each) for each in listed.items)
        if len(listed.items) > 1 and listed.is_whole and is_plain and not _HEDGE.search(sentence[: cue.start()]):
            return list(listed.items)
    return []


def bounds_in(sentence: str) -> Iterator[Term]:
    def stated(pattern: str) -> list[float]:
        found = re.search(pattern, sentence, re.IGNORECASE)
        if not found or _HEDGE.search(sentence[: found.start()]) or " - " in sentence[: found.start()]:
            return []
        numbers = [float(each.replace(",", "")) for each in found.groups()]
        return [each if each % 1 else int(each) for each in numbers]

    if not re.search(r"\d", sentence):
        return
    if (ends := next(filter(None, map(stated, _RANGES)), None)) and ends[0] < ends[1]:
        yield from zip(("minimum", "maximum"), ends, strict=True)
    yield from ((key, bound) for key, pattern in _BOUNDS.items() for bound in stated(pattern) if bound)


def order_in(sentence: str, own: str, parameters: Collection[str]) -> tuple[str, str, str] | None:
    """The later parameter, `after` or `not_before`, and the earlier one."""
    found = re.search(_ORDER, sentence) if _has(sentence, "after", "before", " than") else None
    if not found or _NEGATION.search(found[0]) or _HEDGE.search(sentence[: found.end()]):
        return None
    spelled = words_of(found["other"] + (found["noun"] or "")), words_of(found["other"])
    other = next((name for words in spelled for name in parameters if words_of(name) == words and name != own), None)
    key = "not_before" if found["loose"] or found["equal"] else "after"
    return None if other is None else (own, key, other) if found["later"] else (other, key, own)


def spans_among(parameters: Mapping[str, bool], is_read: bool) -> Iterator[tuple[str, str]]:
    """The parameters that are named as the start and the end of one span. Each name says whether it is a number's."""
    named = {
        tuple(re.sub(r"check (in|out)", r"check\1", " ".join(words_of(name))).split()): name for name in parameters
    }
    # A write may move something from a later date to an earlier one.
    ends = _ENDS | ({("from", "to"): False} if is_read else {})
    for words, name in named.items():
        for (first, last), is_numeric in ends.items():
            other = named.get(tuple(last if word == first else word for word in words)) if first in words else None
            stems = set(map(stem, words))
            rest = stems - {stem(first)}
            is_span = is_numeric or rest & _COUNTED_UPWARDS if parameters[name] else not rest or rest & _OF_TIME
            if other and is_span and not stems & _FREE_ORDER:
                yield name, other


def conditions_in(sentence: str, own: str, choices: Mapping[str, Collection[object]]) -> Iterator[Term]:
    """`choices` has every parameter, with the values of its enum if it has one."""
    if not _has(sentence, "required", "only", "unless", " with", "either", "one of"):
        return
    for key, pattern in _CONDITIONS.items():
        if (found := re.search(pattern, sentence)) and not _NEGATION.search(text := found[found.lastindex or 0]):
            parts = re.split(r" (?:when|if) | and (?=`?\w+`? ?(?:is |=))", text.rstrip(". "))
            tests = [_test(part, {name: each for name, each in choices.items() if name != own}) for part in parts]
            if all(tests):
                yield key, dict(filter(None, tests))
    if (found := re.search(_EXCLUDES, sentence)) and not _HEDGE.search(sentence):
        listed = list_at(found[1], r"\w+")
        if listed.is_whole and (others := [name for name in listed.items if name in choices and name != own]):
            yield "excludes", others
    if (found := re.match(_EITHER, sentence)) and own == found[1] and found[2] in choices:
        yield "required_unless", [found[2]]


def _test(text: str, choices: Mapping[str, Collection[object]]) -> tuple[str, list[object]] | None:
    """`mode is "a" or "b"`; or only the values, where one parameter's enum has them all."""
    if (said := re.fullmatch(r"(?:the )?[`'\"]?(\w+)[`'\"]? ?(?:is set to|is|==?|:) ?(.+)", text)) and said[
        1
    ] in choices:
        listed = list_at(said[2], r"[\w-]+")
        values: list[object] = [{"true": True, "false": False}.get(each.lower(), each) for each in listed.items]
        is_known = quoted_in(said[2]) or all(isinstance(each, bool) or each in choices[said[1]] for each in values)
        return (said[1], values) if listed.is_whole and is_known else None
    listed = list_at(re.sub(r"^the | \w+$", "", text))
    owners = [name for name, allowed in choices.items() if all(each in allowed for each in listed.items)]
    return (owners[0], list(listed.items)) if listed.is_whole and len(owners) == 1 else None
