"""The top of the page: how the programs fared, and which rules found the most. Its buttons filter the list."""

from collections import Counter
from collections.abc import Iterator

from contractcheck.english.words import counted
from contractcheck.output.markup import Markup, opening, tag
from contractcheck.output.summary import MEANING_OF_PASS, VERDICTS

MAX_RULES_UNFOLDED = 5


def overview(verdicts: Counter[str], findings: Counter[tuple[str, str]]) -> Markup:
    tiles = (
        tag(
            "button",
            tag("b", verdicts[verdict]),
            tag("span", verdict),
            class_=f"tile {verdict}",
            data_verdict=verdict,
            disabled=None if verdicts[verdict] else "",
        )
        for verdict in VERDICTS
    )
    return tag(
        "header",
        tag("p", "contractcheck", class_="brand"),
        tag("h1", _headline(verdicts)),
        tag(
            "div",
            tag(
                "section",
                tag("h2", "Verdicts"),
                tag("div", tiles, class_="tiles"),
                _bar({verdict: verdicts[verdict] for verdict in VERDICTS}, verdicts.total()),
                tag("p", MEANING_OF_PASS, class_="aside"),
            ),
            tag("section", tag("h2", "Findings by rule"), _rules(findings)),
            class_="panels",
        ),
    )


def toolbar() -> Markup:
    """Hidden until the script, which makes it work, has run."""
    label = "Filter by name, task or code"
    return tag(
        "nav",
        opening("input", type="search", placeholder=label, aria_label=label),
        tag("output"),
        tag("button", "Show all", id="reset"),
        tag("button", "Unfold", id="unfold"),
        tag("button", "Fold", id="fold"),
        hidden="",
    )


def _headline(verdicts: Counter[str]) -> str:
    if not verdicts:
        return "Nothing was checked"
    words = {"fail": "failed", "error": "could not be checked", "undecided": "left undecided", "pass": "passed"}
    worst = next(verdict for verdict in words if verdicts[verdict])
    share = f"{verdicts[worst]} of " if verdicts[worst] < verdicts.total() else ""
    return f"{share}{counted(verdicts.total(), 'program')} {words[worst]}"


def _rules(findings: Counter[tuple[str, str]]) -> Iterator[Markup]:
    totals = Counter[str]()
    for (rule, _), number in sorted(findings.items()):
        totals[rule] += number
    rows = [
        tag(
            "button",
            tag("code", rule),
            _bar({"fail": findings[rule, "error"], "undecided": findings[rule, "warning"]}, max(totals.values())),
            tag("b", total),
            class_="rule",
            data_rule=rule,
            title=f"{counted(findings[rule, 'error'], 'error')}, {counted(findings[rule, 'warning'], 'warning')}",
        )
        for rule, total in totals.most_common()
    ]
    yield from rows[:MAX_RULES_UNFOLDED] or [tag("p", "No findings.", class_="aside")]
    if rest := rows[MAX_RULES_UNFOLDED:]:
        yield tag("details", tag("summary", counted(len(rest), "more rule")), rest, class_="more")


def _bar(parts: dict[str, int], whole: int) -> Markup:
    start, pieces = 0, []
    for style, size in parts.items():
        pieces.append(tag("rect", x=start, width=size, height=1, class_=style))
        start += size
    return tag(
        "svg", pieces, class_="bar", viewBox=f"0 0 {whole or 1} 1", preserveAspectRatio="none", aria_hidden="true"
    )
