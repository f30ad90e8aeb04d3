"""The code, less its comments, does not match a regular expression."""

from collections.abc import Iterator

import regex

from contractcheck.program.comments import without_comments
from contractcheck.program.source import Site, Span
from contractcheck.rubric.references import BadCheck, References
from contractcheck.rule import Facts, Outcome, failed, passed, undecided

SECONDS = 0.25


class ForbidsCheck:
    def __init__(self, settings: str, references: References) -> None:
        try:
            self._pattern = regex.compile(settings, regex.MULTILINE)
        except (regex.error, RecursionError) as error:
            raise BadCheck(references.path, f"not a regular expression: {error}") from error

    def decide(self, facts: Facts) -> Iterator[Outcome]:
        source = facts.analysis.source
        code = without_comments(source)
        try:
            found = self._pattern.search(code, timeout=SECONDS)
        except TimeoutError:
            yield undecided(facts.last_site, "the pattern is too slow to match")
            return
        if found is None:
            yield passed()
            return
        line, column = code.count("\n", 0, found.start()) + 1, found.start() - code.rfind("\n", 0, found.start())
        site = Site(source, Span(line, column, line, column + len(found[0].partition("\n")[0])))
        yield failed(site, f"the code matches the forbidden pattern `{self._pattern.pattern}`", help="do without it")
