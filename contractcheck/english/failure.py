"""The words for failure and for success: in a key, in what a step printed, in a result, and in a program's message."""

import re

from contractcheck.english.words import stems_of, whole_words

_ERROR = ("error", "fail")
_REFUSAL = (*_ERROR, "denied", "invalid")
_FAILURE = stems_of(" ".join(_ERROR)) | stems_of("err errno exception failure fault warning traceback")
_EXPLANATION = stems_of("message msg reason detail code status")
_SHORTEST_PROSE = 80

# A line of a step's output that shows an exception.
EXCEPTION = re.compile(
    r"^(?:Traceback \(most recent call last\)"
    r"|(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception|Interrupt|Timeout)\b|Error:|Code execution failed)",
    re.MULTILINE,
)
# The start of a result that is an error's text, and no data.
ERROR_TEXT = re.compile(r"\s*(?:<tool_use_error>|Traceback \(|(?:MCP )?\w*(?:error|exception)\b|failed to\b)", re.I)
# A sign, anywhere in a step's output, that a tool may have refused without raising.
REFUSAL = re.compile(rf"{'|'.join(_REFUSAL)}|not found|\bfalse\b", re.IGNORECASE)
_TROUBLE = re.compile(
    rf"{'|'.join(_REFUSAL)}|could ?n|can ?n|can't|unable|\bnot?\b|n't|skip|problem|wrong|sorry"
    r"|already|unknown|unavailable|reject|refus|declin|retry",
    re.IGNORECASE,
)
_SUCCESS = whole_words(r"done|ok|success\w*|sent|paid|set|made|complete|\w{3,}ed")


def speaks_of_failure(text: object) -> bool:
    """Whether a key or a status, as against prose, has a word for failure."""
    return isinstance(text, str) and len(text) < _SHORTEST_PROSE and not _FAILURE.isdisjoint(stems_of(text))


def may_explain_failure(key: object) -> bool:
    """Keys that a failed reply may carry, though they need not mean failure."""
    return speaks_of_failure(key) or (isinstance(key, str) and bool(stems_of(key)) and stems_of(key) <= _EXPLANATION)


def claims_success(*texts: str) -> bool:
    return any(map(_SUCCESS.search, texts)) and not any(map(_TROUBLE.search, texts))
