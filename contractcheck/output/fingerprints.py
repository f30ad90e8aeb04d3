"""Names for findings that stay the same from one run to the next. Baselines and code scanning store them."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from contractcheck.program.source import LINE_END, Span
from contractcheck.report import Report

# Whatever changes a fingerprint needs a new version, or stored ones silently stop matching.
VERSION = 1


def fingerprints(report: Report) -> list[str]:
    """One for each finding, in their order, and no two alike. They say nothing of which file the report is about.

    Line numbers, white space, severity and the message's wording play no part. Findings of one rule on the same
    code are numbered from the top, so one more of them is one new fingerprint.
    """
    places = [(each.rule, Span(each.line, each.column, each.end_line, each.end_column)) for each in report.findings]
    return fingerprints_of(places, report.code)


def fingerprints_of(places: Sequence[tuple[str, Span]], code: str) -> list[str]:
    lines, seen, found = LINE_END.split(code), Counter[str](), {}
    for index, (rule, span) in sorted(enumerate(places), key=lambda pair: pair[1][1][:2]):
        digest = _digest(rule, span, "".join(lines[span.line - 1 : span.line]))
        seen[digest] += 1
        found[index] = f"{digest}:{seen[digest]}"
    return [found[index] for index in range(len(found))]


def _digest(rule: str, span: Span, line: str) -> str:
    # Only the first line counts, so that a finding on a loop outlives changes to its body.
    marked = line[span.column - 1 : span.end_column - 1 if span.end_line == span.line else None]
    parts = ("".join(text.split()) for text in (rule, line, marked))
    return hashlib.sha256("\n".join(parts).encode(errors="surrogatepass")).hexdigest()[:16]
