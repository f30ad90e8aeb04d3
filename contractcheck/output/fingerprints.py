"""Names for findings that stay the same from one run to the next. Baselines and code scanning store them."""

import hashlib
from collections import Counter

from contractcheck.program.source import LINE_END
from contractcheck.report import Finding, Report

# Whatever changes a fingerprint needs a new version, or stored ones silently stop matching.
VERSION = 1


def fingerprints(report: Report) -> list[str]:
    """One for each finding, in their order, and no two alike. They say nothing of which file the report is about.

    Line numbers, white space, severity and the message's wording play no part. Findings of one rule on the same
    code are numbered from the top, so one more of them is one new fingerprint.
    """
    lines, seen, found = LINE_END.split(report.code), Counter[str](), {}
    for index, finding in sorted(enumerate(report.findings), key=lambda pair: (pair[1].line, pair[1].column)):
        digest = _digest(finding, "".join(lines[finding.line - 1 : finding.line]))
        seen[digest] += 1
        found[index] = f"{digest}:{seen[digest]}"
    return [found[index] for index in range(len(found))]


def _digest(finding: Finding, line: str) -> str:
    # Only the first line counts, so that a finding on a loop outlives changes to its body.
    marked = line[finding.column - 1 : finding.end_column - 1 if finding.end_line == finding.line else None]
    parts = ("".join(text.split()) for text in (finding.rule, line, marked))
    return hashlib.sha256("\n".join(parts).encode(errors="surrogatepass")).hexdigest()[:16]
