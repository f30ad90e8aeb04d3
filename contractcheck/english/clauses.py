"""Cuts an English task into clauses, and tells commands and questions from the rest. It is no parser."""

import re
from collections.abc import Iterator

from contractcheck.english.numbers import numbers_in
from contractcheck.english.verbs import ASKS_FOR_DATA
from contractcheck.english.words import is_inflected, stem, stems_of, words_of
from contractcheck.immutable import immutable

_QUOTED = re.compile(r"\"[^\"]*\"|`[^`]*`|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*+'(?!\w)")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_ASIDE = re.compile(r"\([^()]*\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")
_CLAUSE_END = re.compile(r",\s+|\s(?=(?:and|then|but)\s)|\s[-\u2013\u2014]+\s")
_PHRASAL_VERBS = (
    (re.compile(r"\b(?:log|sign)(?: me| back)? ?(?:in(?:to)?|on)\b"), "login"),
    (re.compile(r"\b(?:log|sign)(?: me)? ?(?:out|off)\b"), "logout"),
)
_LEAD_IN = re.compile(
    r"^(?:(?:and|then|but|please|also|first|next|finally|now|just|afterwards|otherwise|either way|go ahead and"
    r"|(?:can|could|would|will) you|i (?:want|need|would like)(?: you)? to|i'd like(?: you)? to)\s+)*"
)
_QUESTION = re.compile(r"(?:what|which|who|whose|when|where|why|how|is|are|was|were|do|does|did|has|have|am|should)\b")
_OFFERS_A_CHOICE = re.compile(r"\bor\b.*\bor\b|\beither\b(?! way)|\binstead\b")
_NEGATION = re.compile(r"n't\b|\b(?:not|never|without|no need)\b")
# What follows these is someone else's message or someone else's job.
_REPORTED = re.compile(
    r"\b(?:saying|says|said|asking|telling|that reads)\b|\b(?:ask|tell|remind)s? (?!me\b).*\b(?:to|that)\b|: "
)
_OBJECT_START = re.compile(
    r"(?:the|an?|my|our|his|her|their|its?|them|that|this|those|these|all|each|every|any|both|to|on|with|as|me)\b"
    r"|[^a-z]|$"
)
# These ask for data only with the right object: "tell me" does, "tell Ada" does not.
_ASKS_IF_FOLLOWED_BY = re.compile(r"(?:me|us|the|its|their|how|whether|if)\b")
_PREPOSITIONS = frozenset("with using for of in on at by from".split())
_IDIOM = re.compile(r"(?:me|us|up|sure|together)\b")
_PRONOUN = re.compile(
    r"""(?:it|them|that|this|these|those|each|both)(?:$| (?:to|into|with|using|by|from|one)\b)|"|\d|$"""
)
# In "order numbers start with A", the first word is a noun.
_HAS_OWN_VERB = re.compile(
    r"(?!(?:this|its|his|as|us) )[a-z]+s (?:are|were|have|must|should|can|may|look|(?:start|begin|end) (?:with|in))\b"
)
_AMBIGUOUS = stems_of("tell give return get check")


@immutable()
class Clause:
    text: str
    # The stem of the first word after any lead-in, and what follows it, in lower case.
    verb: str
    rest: str
    # Whether it begins with a bare verb; and whether that surely tells the program itself to do something.
    is_imperative: bool
    is_command: bool
    asks_for_data: bool
    # Whether it only adds a detail, as "with id 7" and a following "and name Ada" do.
    is_detail: bool

    @property
    def is_idiom(self) -> bool:
        """As "make sure" and "add up" are."""
        return _IDIOM.match(self.rest) is not None

    @property
    def names_no_object(self) -> bool:
        """As "reverse them" and `decode "abc"` name none."""
        return _PRONOUN.match(self.rest) is not None

    def has_target_of(self, name: str) -> bool:
        """`add_to_cart`, and a clause that goes on "... to my cart"."""
        match words_of(name):
            case (_, "to" | "from" as preposition, target):
                return re.search(rf"\b{preposition} (?:\w+ )?{target}\b", self.rest) is not None
        return False


def _straightened(text: str) -> str:
    return text if text.isascii() else text.translate(_STRAIGHT_QUOTES)


def normalised(text: str) -> str:
    text = _straightened(text).lower()
    for phrase, word in _PHRASAL_VERBS if "log" in text or "sign" in text else ():
        text = phrase.sub(word, text)
    return text


def sentences_of(task: str) -> list[list[Clause]]:
    """Quoted text and asides in brackets are left out."""
    plain = _QUOTED.sub(lambda found: '"..."' + "." * (found[0][-2] in ".!?"), _straightened(task))
    sentences = _SENTENCE_END.split(_ASIDE.sub("", plain).strip())
    return [list(_clauses(sentence)) for sentence in sentences if sentence]


def _clauses(sentence: str) -> Iterator[Clause]:
    is_question = _QUESTION.match(sentence.lower()) is not None
    is_binding = not is_question and not _OFFERS_A_CHOICE.search(sentence.lower())
    is_detail = False
    for at, written in enumerate(_CLAUSE_END.split(sentence)):
        text = written.strip().rstrip(".!?;")
        lowered = normalised(text)
        word, _, rest = _LEAD_IN.sub("", lowered).partition(" ")
        is_binding &= not _NEGATION.search(lowered) or lowered.startswith("if")
        # Further on, a word such as "comment" is a verb only if an object follows.
        names_someone = bool(rest) and text.split()[-len(rest.split()) :][0][:1].isupper()
        has_object = at == 0 or names_someone or _OBJECT_START.match(rest) or numbers_in(rest.partition(" ")[0])
        is_imperative = bool(word.isalpha() and not is_inflected(word) and has_object) and not (is_question and at == 0)
        is_imperative &= word not in _PREPOSITIONS and not _HAS_OWN_VERB.match(rest)
        is_detail = at > 0 and not is_imperative and (word in _PREPOSITIONS or is_detail)
        asks = bool(_QUESTION.match(f"{word} ")) or _is_asking_verb(stem(word), rest)
        yield Clause(text, stem(word), rest, is_imperative, is_imperative and is_binding, asks, is_detail)
        is_binding &= not _REPORTED.search(lowered)


def _is_asking_verb(verb: str, rest: str) -> bool:
    return bool(_ASKS_IF_FOLLOWED_BY.match(rest)) if verb in _AMBIGUOUS else verb in ASKS_FOR_DATA
