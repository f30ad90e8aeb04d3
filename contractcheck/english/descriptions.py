"""What prose says of a value: a description of a tool, a parameter or a field, or a reply's words before a block."""

import re

from contractcheck.english.words import whole_words, words_of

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
SAYS_JSON = whole_words("JSON")
MENTIONS_RESULT = re.compile(r"return|result|respon|output|yield|json|[-=]>", re.IGNORECASE)
SAYS_READ_ONLY = re.compile(
    r"(?:^|\b(?:tool|operation|call|it|this) is |[.(\[] ?)read-only(?:[.,;:)\]]| operation|$)|\bhas no side effects\b",
    re.IGNORECASE,
)
SAYS_IRREVERSIBLE = whole_words("(?:cannot|can't) be undone|is irreversible")
# What tells giving a thing back from giving a result, and checking in from checking whether.
GIVES_BACK = whole_words(r"refund\w*|back|to the|borrow\w*|rent\w*|loan\w*|deliver\w*|purchas\w*|exchange|a return")
ASKS_WHETHER = whole_words("if|whether|status|stock|availability|times?")
# In a task: what a prerequisite would bring about is so already.
IS_PREPARED = whole_words("already|(?:logged|signed) in|am connected|are connected")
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


_NAME = r"(?:the )?`?([\w.-]*\w)(?:\(\))?`?(?: tool| function| method)?"
_NEEDS = (
    rf"\b(?:must|always|need to|have to) (?:first )?(?:call|run|use) {_NAME} (?:first|before\w*)\b",
    rf"\b(?:must|need to|have to) first (?:call|run|use) {_NAME}",
    rf"^(?:call|run) {_NAME} (?:first|before (?:this|calling|using))\b",
    rf"\brequires (?:an? (?:prior |previous |earlier )?call to |calling )?{_NAME}"
    r"(?: first| to (?:be|have been) called|\.?$)",
    rf"\b(?:only (?:\w+ ){{0,3}}|must be (?:called|run|used) )after (?:calling |a call to )?{_NAME}",
    rf"^{_NAME} must (?:be|have been) (?:called|run) (?:first|before this|beforehand)",
)
_COMES_FIRST = re.compile(r"\b[Mm]ust be (?:called|run) (?:once |first,? )?before (?:calling |using )?([^.\n]{1,200})")
# With one of these, the other tool is only a way to learn something that the caller may know already.
_ADVICE = whole_words(r"if|unless|when|not|never|or|to (?:get|find|obtain|see|discover|list|look|check|retrieve|learn)")
_SOURCE = (
    rf"(?i)\b(?:(?:obtained|returned|given|issued) (?:from|by)|(?:values?|ids?|names?|one) from|as listed by) {_NAME}"
)
_KEYED = (
    r"(?i)\b(?:keyed|indexed) by (?:the |each )?([\w` ]{1,40}?)(?:[.,;)]|$| (?:with|and|to)\b)"
    r"|\b(?:mapping|maps?) (?:of |from )?(?:each |the |every )?([\w` ]{1,40}?) to\b"
    r"|\bwith (?:the )?([\w` ]{1,40}?) as (?:the )?keys?\b|\bkeys are (?:the )?([\w` ]{1,40}?)(?:[.,;)]|$| and\b)"
)
_GIVEN = frozenset(("given", "requested", "provided", "input", "specified"))


def needed_first(sentence: str) -> list[str]:
    """What may be the names of tools that must be called before the one described."""
    if not re.search(r"(?i)first|before|requires|after", sentence) or _ADVICE.search(sentence):
        return []
    return [found[1] for pattern in _NEEDS if (found := re.search(pattern, sentence, re.IGNORECASE))]


def needed_by(description: str) -> tuple[str, list[str] | None] | None:
    """The words by which a tool says that it comes before others, and their names; None for all of them."""
    found = _COMES_FIRST.search(description) if "ust be " in description else None
    if not found or re.search(r"\b(?:if|unless|when|except)\b", found[1]):
        return None
    is_all = re.fullmatch(r"(?:any|all)(?: of the)? other(?: tools?| calls?| functions?)?", found[1])
    return found[0], None if is_all else re.findall(r"[\w.-]*\w", found[1])


def sources_in(sentence: str) -> list[str]:
    """What may be the names of tools that give a value."""
    return [] if re.search(r"\b(?:or|can|may|e\.g)\b", sentence, re.IGNORECASE) else re.findall(_SOURCE, sentence)


def keys_told(sentence: str) -> tuple[str, ...]:
    """The words for what a mapping is keyed by."""
    found = re.search(_KEYED, sentence)
    return tuple(word for word in words_of(found[found.lastindex or 0]) if word not in _GIVEN) if found else ()


def identified_in(sentence: str) -> str | None:
    """The thing that a value is the id of."""
    pattern = (
        r"(?i)(?:(?:the|an?) )?(?:unique )?(?:(?:id|identifier) of (?:the|an?) (\w+)(?: to \w+)?|(\w+?)(?:'s)? id)\.?"
    )
    found = re.fullmatch(pattern, sentence)
    return (found[1] or found[2]).lower() if found else None


def is_a_test(name: str, description: str) -> bool:
    """Whether both say that a function answers yes or no."""
    says_so = re.match(r"(?i)\s*(?:(?:checks?|tells?|tests?|returns?) (?:if|whether)|whether)\b", description)
    return bool(says_so) and words_of(name)[:1] in (("is",), ("has",), ("can",))


def reads_documents(name: str, parameters: list[str]) -> bool:
    """Whether a tool gives what a file or a page holds."""
    words, named = set(words_of(name)), {word for each in parameters for word in words_of(each)}
    is_reader = words & {"read", "cat", "fetch", "download", "open", "content", "contents"} or words >= {"get", "file"}
    return bool(is_reader and named & {"path", "paths", "file", "filename", "url", "uri", "key"})


def runs_queries(prose: str) -> bool:
    return re.search(r"\b(?:(?i:sql|graphql|cypher|jq|jsonpath|shell command)|SELECT)\b", prose) is not None
