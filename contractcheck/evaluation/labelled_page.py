"""The report on labelled programs, made from the JSON result alone."""

from functools import partial

from contractcheck.english.words import counted
from contractcheck.evaluation import plots
from contractcheck.evaluation.agreement import CELLS, Json
from contractcheck.evaluation.page import Page, Section

_MEASURES = ("precision", "recall", "false_alarm_rate", "kappa")
_COLUMNS = [name.replace("_", " ") for name in (*CELLS, *_MEASURES)]


def labelled_page(result: Json) -> Page:
    counts, settings = result["counts"], result["settings"]
    summary = (
        f"{counted(counts['programs'], 'program')} for {counted(counts['tasks'], 'task')}, {counts['faulty']} faulty"
        + (f"; {counts['never_run']} were labelled without being run" if counts["never_run"] else "")
        + f". {'Graded by ' + settings['model'] if settings['model'] else 'Static analysis alone'}"
        + (f", which gave no usable answer on {counts['grader_errors']}." if counts["grader_errors"] else ".")
        + f" In brackets: 95% intervals from {counted(settings['resamples'], 'resample')} of whole tasks."
    )
    sections = [_overall(result), *_breakdowns(result), *_scores(result), _ablation(result), *_mistakes(result)]
    return Page(f"contractcheck on {result['suite']}", summary, sections)


def _overall(result: Json) -> Section:
    note = (
        "A program is blocked by an error, flagged by an error or a warning, and not passed if an item is also left "
        "undecided: the three settings of --fail-on. A faulty program is caught or missed; a correct one is passed or "
        "a false alarm."
    )
    rows = [[name.replace("_", " "), *_confusion(each)] for name, each in result["overall"].items()]
    return Section("The gate against the labels", note, ["gate", *_COLUMNS], rows, is_headline=True)


def _breakdowns(result: Json) -> list[Section]:
    def section(key: str, title: str, note: str, has_plot: bool = False) -> Section:
        rows = [
            [name, gate, *_confusion(confusion)]
            for name, gates in result[key].items()
            for gate, confusion in gates.items()
            if has_plot or confusion["caught"] or confusion["false_alarms"]
            if has_plot or gate == "blocked" or confusion != gates["blocked"]
        ]
        plot = partial(plots.recall, result[key], "labelled fault") if has_plot else None
        return Section(title, note, [key.removeprefix("by_"), "gate", *_COLUMNS], rows, words=2, plot=plot)

    alone = "alone, on all programs. A row is left out if it stops no program, or only repeats the one above."
    faults = (
        "The programs with one kind of fault, together with all the correct ones. A contract fault is any but logic; "
        "a silent one lets the program run to its end."
    )
    return [
        section("by_fault", "By labelled fault", faults, has_plot=True),
        section("by_category", "By rubric category", f"The findings of one category {alone}"),
        section("by_rule", "By rule", f"The findings of one rule {alone}"),
    ]


def _scores(result: Json) -> list[Section]:
    calibration = result["calibration"]
    # Lower ones block nothing.
    thresholds = [row for row in result["thresholds"] if row["threshold"] >= min(calibration["bins"][0]["from"], 0.9)]
    reliability = (
        f"Read as the chance that a program is correct, the score has an expected calibration error (ECE) of "
        f"{_estimate(calibration['ece'])}. It is the share of items that hold, so one fatal fault lowers it little."
    )
    bins = [
        [
            f"{each['from']:g} to under {each['to']:g}" if each["from"] < 1 else "1",
            str(each["programs"]),
            f"{each['score']:.3f}",
            _estimate(each["correct"]),
        ]
        for each in calibration["bins"]
    ]
    return [
        Section(
            "Reliability of the score",
            reliability,
            ["bin", "programs", "mean score", "correct"],
            bins,
            plot=partial(plots.reliability, calibration),
        ),
        Section(
            "Sensitivity to the threshold",
            "A gate that goes by the score alone, and blocks every program that scores below the threshold.",
            ["threshold", *_COLUMNS],
            [[f"{row['threshold']:g}", *_confusion(row)] for row in thresholds],
            plot=partial(plots.thresholds, thresholds),
        ),
    ]


def _ablation(result: Json) -> Section:
    whole = {**result["overall"], "ece": result["calibration"]["ece"]}
    variants = {"nothing": whole, **result["ablation"]}
    rows = [
        [name, gate, *_confusion(each[gate]), _estimate(each["ece"])]
        for name, each in variants.items()
        for gate in ("blocked", "flagged")
    ]
    plot = partial(plots.recall, variants, "left out") if result["counts"]["faulty"] else None
    note = "The same reports, with the items and findings of one rubric category left out."
    return Section(
        "Ablation by rubric category", note, ["left out", "gate", *_COLUMNS, "ECE"], rows, words=2, plot=plot
    )


def _mistakes(result: Json) -> list[Section]:
    alarms = [
        [str(each["id"]), finding["severity"], finding["rule"], f"line {finding['line']}: {finding['message']}"]
        for each in result["programs"]
        for finding in each["findings"]
        if each["label"] == "correct"
    ]
    misses = [
        [str(each["id"]), each["fault"] or "", each["verdict"]]
        for each in result["programs"]
        if each["label"] == "faulty" and not each["findings"]
    ]
    columns = ["program", "severity", "rule", "finding"]
    return [
        Section("False alarms", "Every finding on a correct program.", columns, alarms, words=4, is_headline=True),
        Section(
            "Misses", "The faulty programs that have no finding.", ["program", "fault", "verdict"], misses, words=3
        ),
    ]


def _confusion(confusion: Json) -> list[str]:
    return [*(str(confusion[cell]) for cell in CELLS), *(_estimate(confusion[measure]) for measure in _MEASURES)]


def _estimate(estimate: Json) -> str:
    if estimate["value"] is None:
        return "-"
    interval = "" if estimate["low"] is None else f" [{estimate['low']:.2f}, {estimate['high']:.2f}]"
    return f"{estimate['value']:.3f}{interval}"
