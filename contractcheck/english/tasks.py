"""What a task's words say, whatever the tools are."""

import re

from contractcheck.english.clauses import Clause, normalised, sentences_of
from contractcheck.english.words import content_stems, stem, stems_of, whole_words, words_of
from contractcheck.lazy import lazy

WANTS_ALL = whole_words("all|every|how many|total|altogether|entire|sum|count")
WANTS_ONE_PAGE = whole_words("(?:first|one|single) page")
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


def asks_for_several(question: str) -> bool:
    wanted = question.partition(", not ")[0]
    return "," in wanted or _SEVERAL.search(wanted) is not None


class TaskText:
    def __init__(self, task: str) -> None:
        self._task, self._lower = task, normalised(task)
        self.stems = frozenset(map(stem, words_of(self._lower)))

    def says(self, stems: frozenset[str]) -> bool:
        return not self.stems.isdisjoint(stems)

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
        return _REPETITION.search(self._lower) is not None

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
