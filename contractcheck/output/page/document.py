"""The page: a summary, then a section for each program."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files

from contractcheck.output.details import Detailed
from contractcheck.output.markup import Markup, opening, tag
from contractcheck.output.page.overview import overview, toolbar
from contractcheck.output.page.section import section
from contractcheck.output.streaming import held_back
from contractcheck.output.summary import verdict_tally
from contractcheck.report import Report

# How many of the programs that do not pass start unfolded.
MAX_UNFOLDED = 5


def document(reports: Iterable[Report]) -> Iterator[str]:
    verdicts, findings = Counter[str](), Counter[tuple[str, str]]()

    def sections() -> Iterator[str]:
        for number, report in enumerate(map(Detailed.of, reports), 1):
            verdicts[report.verdict] += 1
            findings.update((finding.rule, finding.severity) for finding in report.findings)
            is_early = number - verdicts["pass"] <= MAX_UNFOLDED
            yield section(report, number, is_open=report.verdict != "pass" and is_early) + "\n"

    style, script = (Markup(files(__package__).joinpath(name).read_text("ascii")) for name in ("page.css", "page.js"))
    # Should some text ever get through as markup, the browser will neither run it nor fetch anything for it.
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'"
    with held_back(sections()) as body:
        yield '<!doctype html>\n<html lang="en">\n'
        yield tag(
            "head",
            opening("meta", charset="utf-8"),
            opening("meta", http_equiv="Content-Security-Policy", content=policy),
            opening("meta", name="viewport", content="width=device-width, initial-scale=1"),
            tag("title", f"contractcheck: {verdict_tally(verdicts)}"),
            tag("style", style),
        )
        yield f"\n<body>\n{overview(verdicts, findings)}\n<main>\n{toolbar()}\n"
        yield from body
        yield f"</main>\n{tag('script', script)}\n</body>\n</html>\n"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
