"""What a task's words say, whatever the tools are."""

import re
from collections.abc import Container
from typing import Literal

from contractcheck.english.clauses import Clause, normalised, sentences_of
from contractcheck.english.verbs import KNOWN_VERBS
from contractcheck.english.words import content_stems, stem, stems_of, whole_words, words_of
from contractcheck.lazy import lazy

WANTS_ALL = whole_words("all|every|how many|total|altogether|entire|sum|count|average|together|combined")
WANTS_ONE_PAGE = whole_words(r"(?:first|second|third|one|single|that|this) page|page \d+")
# What a list in its own order may well start with.
WANTS_FIRST = whole_words("first|top|latest|newest|last|recent|recently|next")
WANTS_LAST = whole_words("last(?! line)|latest|most recent|oldest|newest")
WANTS_END_STATE = whole_words(
    "(?:last|final)(?! line)|latest|afterwards|resulting|remaining|new balance|left|ends? up|end"
)
# With one of these, there may turn out to be nothing to do.
CONDITIONAL = whole_words("if|unless|any|all|every|each|otherwise")
REVERSAL = stems_of("back return reverse undo swap reply round opposite versa inverse")
COUNTING = stems_of("many count number")

# The form that the answer is to have.
ONE_VALUE = whole_words(
    r"how (?:many|much|long|old)|(?:the|that|its|their|his|her|'s)\s+(?:[\w-]+\s+){0,3}?"
    r"(?:id|name|title|price|cost|total|amount|balance|count|number|value|length|sum|average|budget)"
)
ONE_TOTAL = whole_words("the (?:total|sum)")
SUPERLATIVE = whole_words(r"the (?:most|least|best|maximum|minimum|\w+est)")
WANTS_EACH = whole_words("all|each|every")
AS_LIST = whole_words("as a list|list them")
AS_YES_OR_NO = re.compile(r"\b(?:answer|print|say|reply)\W+(?:true\W+or\W+false|yes\W+or\W+no)\W*$", re.IGNORECASE)
AS_RECORD = stems_of("json dict dictionary object")
_SEVERAL = whole_words(
    r"and|each|every|all|list|per|by|with|json|dict\w*|record|object|details?|tuple|pair|also|both|plus"
)

_FORBIDDEN = re.compile(
    r"\b(?:don't|do not|never|without)\s+(?:actually\s+)?(\w+)(?:\s+(?:anything|it|them))?(?:\s+yet)?\s*(?:[.,;!]|$)"
)
_REPETITION = whole_words(r"twice|thrice|times|again|two|three|four|five|both|another|separate|compound\w*|[2-9] \w+s")
_CALENDAR = whole_words(
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|yesterday|\d{4}-\d\d"
)
_RECURRENCE = whole_words(
    r"twice|thrice|times|again|another|one more|identical|separate\w*|instal+ments|daily|weekly|monthly"
    r"|quarter\w*|q[1-4]|(?:day|week|month|year)s|(?:each|every|per) (?:day|week|month|year)"
)
_DISTRIBUTION = whole_words("each|every|all|per|same|too|also|as well|likewise")

_LEAST = "min minimum least lowest smallest cheapest shortest lightest fewest earliest oldest slowest nearest closest"
_MOST = "max maximum most highest largest biggest greatest dearest longest heaviest latest newest fastest farthest top"
_EXTREMES = (stems_of(_LEAST), stems_of(_MOST))
_BOUNDS = stems_of("min minimum max maximum")
# These say which end of a scale of numbers is meant, as "oldest" and "fastest" do not.
_OF_SIZE = stems_of("least lowest smallest shortest fewest highest largest biggest greatest longest")
_AT_BOUND = whole_words("at (?:least|most)")
_ANY_EXTREME = whole_words(r"\w{2,}est|best|worst|first|last|minimi[sz]\w+|maximi[sz]\w+|not|except|without")

# What stands before an answer that the task itself gives.
_DICTATION = re.compile(
    r"\b(?:answer|reply|respond|response|say|print|output|return|report|write|finish|end|conclude|confirm|tell|line)"
    r"(?:\W+(?:with|by|exactly|just|only|simply|literally|back|me|out|the|a|single|exact|literal|fixed|final|word|words"
    r"|text|string|phrase|sentence|message|number|integer|value|code|token|json|object|list|following|this|must|should"
    r"|be|is|read|reads|as|of))*",
    re.IGNORECASE,
)
_ILLUSTRATION = whole_words(r"examples?|e\.g|such as|like|for instance|format|form")
_OTHERWISE = whole_words("or|otherwise|else|if not")
_UNDER_CONDITION = whole_words("if|unless|whether")
_SENTENCE_END = re.compile(r"[.!?]\s+(?=[A-Z])|\n\n")
_LONGEST_SENTENCE = 400


def asks_for_several(question: str) -> bool:
    wanted = question.partition(", not ")[0]
    return "," in wanted or _SEVERAL.search(wanted) is not None


def asks_for_new(field: str, task: str) -> bool:
    """As "print my new balance" does for `balance`."""
    name = "[ _-]".join(map(re.escape, words_of(field)))
    return bool(name and re.search(rf"\b(?:new|updated|resulting|remaining) {name}\b", task, re.IGNORECASE))


class TaskText:
    def __init__(self, task: str) -> None:
        self._task, self._lower = task, normalised(task)
        self.stems = frozenset(map(stem, words_of(self._lower)))

    def says(self, stems: frozenset[str]) -> bool:
        return not self.stems.isdisjoint(stems)

    @lazy
    def proper_names(self) -> list[str]:
        """What it calls things by: capitalised words within a sentence."""
        return re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b", _CALENDAR.sub("", self._task))

    def prefers(self, wanted: frozenset[str], other: frozenset[str]) -> bool:
        """Whether the words name opposite extremes, and the task speaks of the wanted one alone."""
        for own, opposite in (_EXTREMES, _EXTREMES[::-1]):
            is_said = wanted <= self.stems or (
                wanted <= _BOUNDS and self.says(own & _OF_SIZE) and not _AT_BOUND.search(self._lower)
            )
            if wanted <= own and other <= opposite and is_said and not self.says(opposite):
                rest = {stem(word) for word in _ANY_EXTREME.findall(self._lower)}
                return all(word in own or word[:3] in own for word in rest)
        return False

    def dictation_of(self, answer: str) -> Literal["always", "on a condition", "among others"] | None:
        """Whether the task says to give this very answer, as in `reply with "done"`."""
        words = words_of(answer)
        for cue in _DICTATION.finditer(self._task) if words else ():
            before = _SENTENCE_END.split(self._task[max(cue.start() - _LONGEST_SENTENCE, 0) : cue.start()])[-1]
            after = self._task[cue.start() : cue.start() + _LONGEST_SENTENCE + len(answer)]
            said, lead = words_of(after), len(words_of(cue[0]))
            # The answer may itself start with a word that could have led in to it.
            if any(said[at : at + len(words)] == words for at in range(1, lead + 1)) and not _ILLUSTRATION.search(
                before
            ):
                around = f"{before} {_SENTENCE_END.split(after.replace(answer, ''))[0]}"
                if _OTHERWISE.search(around) or "otherwise" in self._lower:
                    return "among others"
                return "on a condition" if _UNDER_CONDITION.search(around) else "always"
        return None

    def spells(self, name: str) -> bool:
        """Whether a command is a tool's whole name and no more, as "List the open orders" is."""
        return content_stems(" ".join(words_of(name))) in self._command_stems

    @lazy
    def _command_stems(self) -> set[tuple[str, ...]]:
        return {content_stems(f"{clause.verb} {clause.rest}") for clause in self.clauses if clause.is_command}

    @lazy
    def _sentences(self) -> list[list[Clause]]:
        return sentences_of(self._task)

    @lazy
    def clauses(self) -> list[Clause]:
        return [clause for sentence in self._sentences for clause in sentence]

    @lazy
    def forbidden(self) -> frozenset[str]:
        """Verbs that the task rules out altogether, and uses nowhere else."""
        ruled_out = [stem(word) for word in _FORBIDDEN.findall(self._lower)]
        used = [stem(word) for word in words_of(self._lower)] if ruled_out else []
        return frozenset(verb for verb in ruled_out if used.count(verb) == ruled_out.count(verb))

    @lazy
    def asks_for_repetition(self) -> bool:
        return self.repeats_besides(())

    def repeats_besides(self, used: Container[str]) -> bool:
        """Whether it may ask for something more than once. A count that is `used` as an argument does not."""
        return any(found.partition(" ")[0] not in used for found in _REPETITION.findall(self._lower))

    @lazy
    def speaks_of_recurrence(self) -> bool:
        """Whether the same thing may be due on several occasions."""
        return bool(_RECURRENCE.search(self._lower)) or len(set(_CALENDAR.findall(self._lower))) > 1

    @lazy
    def is_about_one_thing(self) -> bool:
        """Whether it is a few plain commands, with no plural, list or repeated value that could stand for several."""
        if self.asks_for_repetition or self.speaks_of_recurrence or _DISTRIBUTION.search(self._lower):
            return False
        if any(word.endswith("s") and stem(word) != word for word in words_of(self._lower)):
            return False
        goes_on = any(not each.rest or (each.is_detail and each.text.startswith("and ")) for each in self.clauses)
        verbs = [clause.verb for clause in self.clauses if not clause.is_detail and not clause.asks_for_data]
        return not goes_on and len(set(verbs)) == len(verbs) and KNOWN_VERBS.issuperset(verbs)

    @lazy
    def wants_answer(self) -> bool:
        return any(clause.asks_for_data for clause in self.clauses)

    @lazy
    def only_asks(self) -> bool:
        """Whether every sentence asks for data, and no clause of one tells the program to do anything else."""
        if not all(sentence[0].asks_for_data for sentence in self._sentences):
            return False
        return all(clause.asks_for_data or not clause.is_imperative for clause in self.clauses)

    @lazy
    def last_question(self) -> str | None:
        """The task's last sentence from its last clause that asks for data; None if it asks several questions."""
        sentences = [each for each in self._sentences if not each[0].text.lower().startswith(("example", "e.g"))]
        asking = [at for at, clause in enumerate(sentences[-1] if sentences else ()) if clause.asks_for_data]
        if not asking or self._task.count("?") > 1:
            return None
        return re.sub(r"^(?:and|then) ", "", ", ".join(clause.text for clause in sentences[-1][asking[-1] :]))
