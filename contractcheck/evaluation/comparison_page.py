"""The report on runnable tasks, made from the JSON result alone."""

from collections.abc import Iterator
from functools import partial

from contractcheck.english.words import counted
from contractcheck.evaluation import plots
from contractcheck.evaluation.comparison import COSTS, Json
from contractcheck.evaluation.page import Page, Section


def comparison_page(result: Json) -> Page:
    counts, settings = result["counts"], result["settings"]
    summary = (
        f"{counts['tasks_done']} of {counted(counts['tasks'], 'task')} done,"
        + f" in {counted(counts['trials_done'], 'trial')}"
        + (f"; {len(result['doubtful'])} more are marked doubtful and left out" if result["doubtful"] else "")
        + f". Written by {settings['model']}, judged by {settings['grader']},"
        + f" in at most {counted(settings['max_rounds'], 'round')}. After each ± stands the standard error over tasks."
    )
    groups = {"Multi-step": result["multi_step"], "Single-step": result["single_step"]}
    sections = [section for kind, group in groups.items() if group for section in _sections(kind, group)]
    return Page(f"contractcheck on {result['suite']}", summary, sections)


def _sections(kind: str, group: Json) -> Iterator[Section]:
    methods = group["methods"]
    yield Section(
        f"{kind}: success on {counted(group['tasks'], 'task')}",
        "Every method starts from the same draft. The first pass is what it would submit before asking for another "
        "program: the draft, after any deterministic fixes. The last three columns count trials.",
        ["method", "success", "first pass", "right", "wrong", "raises"],
        [
            [name, _mean(each["success"]), _mean(each["first_pass_success"]), *map(str, each["outcomes"].values())]
            for name, each in methods.items()
        ],
        is_headline=True,
    )
    yield Section(
        f"{kind}: paired tests",
        "Better and worse count tasks. The p-value is two-sided and exact; Holm's allows for the number of tests.",
        ["method", "against", "difference", "better", "worse", "p", "p (Holm)"],
        [
            [
                *(each["method"], each["against"], _mean(each["difference"], "+.2f")),
                *(str(each["better"]), str(each["worse"]), f"{each['p']:.2g}", f"{each['p_holm']:.2g}"),
            ]
            for each in group["comparisons"]
        ],
        words=2,
        is_headline=True,
    )
    yield Section(
        f"{kind}: cost of a task",
        "With the draft's. Rounds are programs asked for after the draft, escalations are programs that a model was "
        "asked to judge, and executions are runs against the real tools before the final one.",
        ["method", *(cost.replace("_", " ") for cost in COSTS)],
        [[name, *(_mean(each[c], ".0f" if "tokens" in c else ".1f") for c in COSTS)] for name, each in methods.items()],
        plot=partial(plots.success_by_cost, methods),
        is_headline=True,
    )
    by_round = [[name, *map(_mean, each["success_by_round"])] for name, each in methods.items()]
    yield Section(
        f"{kind}: success by round",
        "What each method would submit if it were stopped after that round.",
        ["method", *map(str, range(len(by_round[0]) - 1))],
        by_round,
        plot=partial(plots.success_by_round, methods),
    )
    yield Section(
        f"{kind}: success by family",
        "A family is the tasks of one registry.",
        ["family", "tasks", *methods],
        [
            [name, str(each["tasks"]), *map(_mean, each["success"].values())]
            for name, each in group["by_family"].items()
        ],
    )


def _mean(measure: Json, form: str = ".2f") -> str:
    return format(measure["mean"], form) + (
        "" if measure["error"] is None else f" ± {measure['error']:{form.lstrip('+')}}"
    )
