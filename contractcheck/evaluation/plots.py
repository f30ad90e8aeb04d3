"""The report's plots, as SVG. Each draws one part of the JSON result."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Json = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart; and a marker for each.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vPX"
_UNIT = (-0.03, 1.03)


def reliability(calibration: Json) -> bytes:
    figure, axes = _figure("score", "share of programs that are correct")
    bins = calibration["bins"]
    axes.plot((0, 1), (0, 1), linestyle="--", color="grey", linewidth=1, label="calibrated")
    _intervals(axes, [each["score"] for each in bins], [each["correct"] for each in bins], 0, "a bin, with its size")
    for each in bins:
        place = (each["score"], each["correct"]["value"])
        axes.annotate(str(each["programs"]), place, xytext=(-7, 4), textcoords="offset points", ha="right", fontsize=9)
    left = min(bins[0]["from"], 0.9)
    axes.set(xlim=(left - (1 - left) / 20, 1 + (1 - left) / 20), ylim=(-0.03, 1.08))
    return _svg(figure)


def thresholds(rows: Sequence[Json]) -> bytes:
    figure, axes = _figure("block when the score is below", "")
    for number, measure in enumerate(("recall", "false_alarm_rate", "kappa")):
        places, estimates = [row["threshold"] for row in rows], [row[measure] for row in rows]
        _intervals(axes, places, estimates, number, measure.replace("_", " "), line="-")
    axes.set_ylim(top=_UNIT[1])
    return _svg(figure)


def recall(rows: dict[str, Json], across: str) -> bytes:
    figure, axes = _figure(across, "recall")
    for number, gate in enumerate(("blocked", "flagged")):
        places = [at + (number - 0.5) / 5 for at in range(len(rows))]
        _intervals(axes, places, [row[gate]["recall"] for row in rows.values()], number, gate)
    axes.set_xticks(range(len(rows)), list(rows))
    axes.set_ylim(_UNIT)
    return _svg(figure)


def success_by_round(methods: dict[str, Json]) -> bytes:
    figure, axes = _figure("round", "success, with its standard error")
    for number, (name, method) in enumerate(methods.items()):
        rounds = method["success_by_round"]
        # Side by side, since equal figures would hide one another.
        places = [at + (number - (len(methods) - 1) / 2) / 30 for at in range(len(rounds))]
        means, errors = [each["mean"] for each in rounds], [each["error"] or 0 for each in rounds]
        axes.errorbar(places, means, errors, label=name, **_style(number, "-"))
        axes.set_xticks(range(len(rounds)))
    axes.set_ylim(_UNIT)
    return _svg(figure)


def success_by_cost(methods: dict[str, Json]) -> bytes:
    figure, axes = _figure("tokens a task, in and out", "success, with its standard error")
    for number, (name, method) in enumerate(methods.items()):
        tokens, success = method["input_tokens"]["mean"] + method["output_tokens"]["mean"], method["success"]
        axes.errorbar([tokens], [success["mean"]], [success["error"] or 0], label=name, **_style(number, ""))
    axes.set_xlim(left=0)
    axes.set_ylim(_UNIT)
    return _svg(figure)


def _figure(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((8, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, axisbelow=True)
    axes.grid(axis="y", color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _intervals(
    axes: Axes, places: Sequence[float], values: Sequence[Json], number: int, label: str, line: str = ""
) -> None:
    defined = [(place, each) for place, each in zip(places, values, strict=True) if each["value"] is not None]
    for place, each in defined:
        if each["low"] is not None:
            axes.vlines(place, each["low"], each["high"], color=_COLOURS[number], linewidth=1)
    axes.plot(
        [place for place, _ in defined], [each["value"] for _, each in defined], label=label, **_style(number, line)
    )


def _style(number: int, line: str) -> Json:
    marker, colour = _MARKERS[number], _COLOURS[number]
    return {"color": colour, "marker": marker, "markersize": 5, "linestyle": line, "linewidth": 1.2}


def _svg(figure: Figure) -> bytes:
    figure.legend(loc="outside right upper", frameon=False)
    # With a fixed salt and no date, the same result gives the same bytes.
    with rc_context({"svg.hashsalt": "contractcheck"}), BytesIO() as file:
        figure.savefig(file, format="svg", metadata={"Date": None})
        return file.getvalue()
