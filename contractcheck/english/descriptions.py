"""What prose says of a value: a description of a tool, a parameter or a field, or a reply's words before a block."""

import re

from contractcheck.english.words import whole_words

HOLDS_JSON = whole_words(
    "JSON[- ](?:encoded|formatted|seriali[sz]ed|text|string|array|object|list)|(?:as|in|returns?) JSON"
)
MENTIONS_CONTAINER = whole_words(r"array|list|object|dict\w*|keys|fields")
SAYS_IDEMPOTENT = whole_words(r"(?P<negation>not |non-?|n't )?(?:idempotent|safe to (?:retry|repeat))")
RETURNS_LIST = whole_words("returns? (?:a|the) list of")
SAYS_RETURNS = re.compile(
    r"(?:^|[.\n] *)Returns:? an? (list|array|dictionary|dict|boolean) (?:of|with|that|indicating)"
)
SAYS_OPTIONAL = re.compile(r"^\W*optional\b|\((?:[^()]*, *)?optional\)", re.IGNORECASE)
IN_PERCENT = re.compile(r"%|percent|\bpct\b", re.IGNORECASE)
IS_FRACTION = re.compile(r"fraction|decimal|\b0\.\d|\b0 (?:to|and) 1\b", re.IGNORECASE)
ANNOUNCES_OUTPUT = re.compile(r"\b(?:outputs?|prints?|results?|observation)\b[^\n.]{0,30}\s*\Z", re.IGNORECASE)

_RESULT = "returns?|outputs?|responses?|results?|yields?"
# The last of these words before an example says what it is an example of.
_CUE = re.compile(
    rf"(?P<result>\b(?:{_RESULT})\b|[-=]>)"
    r"|\b(?:arg(?:ument)?s?|param(?:eter)?s?|inputs?|usage|requests?|pass|accepts?|errors?|fails?|failures?)\b",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(
    rf"(?:\b(?:{_RESULT}|examples?|e\.g\.|like|such as|form|format|json|python)|[-=]>)[\s:,`*(]*$", re.IGNORECASE
)
_CUE_REACH, _INTRODUCTION_REACH = 1000, 60


def introduces_result(prose: str) -> bool:
    """As "Returns a list of ids such as" does, and "its `tags` are" does not."""
    cues = list(_CUE.finditer(prose[-_CUE_REACH:]))
    return bool(cues and cues[-1]["result"] and _INTRODUCTION.search(prose[-_INTRODUCTION_REACH:]))
