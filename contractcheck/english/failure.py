"""The words for failure and for success: in a key, in what a step printed, in a result, and in a program's message."""

import re

from contractcheck.english.verbs import related
from contractcheck.english.words import stem, stems_of, whole_words, words_of

_ERROR = ("error", "fail")
_REFUSAL = (*_ERROR, "denied", "invalid")
_FAILURE = stems_of(" ".join(_ERROR)) | stems_of("err errno exception failure fault warning traceback")
_EXPLANATION = stems_of("message msg reason detail code status")
_DETAIL = stems_of("is was has type text info description")
_SUCCESS_FLAG = stems_of("ok success successful succeeded")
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
# The call may have gone through, though no reply came.
NO_REPLY = re.compile(r"time[d ]{0,2}out|deadline ?exceeded|connection ?(?:reset|aborted)|disconnect", re.IGNORECASE)
# A description which says that failure comes back as a result.
RETURNS_FAILURE = re.compile(
    r"\b(?:(?:does not|doesn't|never) (?:raise|throw)|(?:instead of|rather than|without) (?:rais|throw)ing"
    r"|on (?:failure|error)\b[^.]{0,60}\b(?:false|error)|(?:ok|success)\W{1,3}(?:is |will be )?false)",
    re.IGNORECASE,
)
# A task that makes one thing depend on another's success.
IF_IT_WORKS = re.compile(
    r"\b(?:if|once|when|unless|provided|whether) (?:that|it|this|the \w+) (?:(?:has|is|was) )?"
    r"(?:work(?:s|ed)|succe\w+|fail(?:s|ed)|(?:goes|went) through)(?! (?:at|with|for|on|in|as)\b)\b|\bon success\b",
    re.IGNORECASE,
)
# The name of a parameter by which a tool knows a repeated call.
REPEAT_KEYS = tuple(map(stems_of, ("idempotency", "dedup", "deduplication", "request id", "client token", "nonce")))
_ALL_DONE = whole_words(r"done|ok|success\w*|complete\w*|all set|sent|paid|made|written|confirmed")
_SUCCESS = whole_words(r"done|ok|success\w*|sent|paid|set|made|complete|\w{3,}ed")


def speaks_of_failure(text: object) -> bool:
    """Whether a key or a status, as against prose, has a word for failure."""
    return isinstance(text, str) and len(text) < _SHORTEST_PROSE and not _FAILURE.isdisjoint(stems_of(text))


def names_failure(key: object) -> bool:
    """Whether a key holds a failure, as `error`, `is_error` and `api_error` do, and `failed_amount` does not."""
    words = [stem(word) for word in words_of(key)] if isinstance(key, str) else []
    return speaks_of_failure(key) and (words[-1] in _FAILURE or set(words) <= _FAILURE | _EXPLANATION | _DETAIL)


def names_success(key: object) -> bool:
    return isinstance(key, str) and bool(stems_of(key) & _SUCCESS_FLAG) and stems_of(key) <= _SUCCESS_FLAG | _DETAIL


def may_explain_failure(key: object) -> bool:
    """Keys that a failed reply may carry, though they need not mean failure."""
    return names_failure(key) or (isinstance(key, str) and bool(stems_of(key)) and stems_of(key) <= _EXPLANATION)


def claims_success(*texts: str) -> bool:
    return any(map(_SUCCESS.search, texts)) and not any(map(_TROUBLE.search, texts))


def claims_outcome(text: str, verbs: frozenset[str]) -> bool:
    """Whether a claim of success is about all the work or about these verbs, as "the order is locked" is not."""
    return _ALL_DONE.search(text) is not None or not related(verbs).isdisjoint(stems_of(text))
