"""False alarms on programs whose writer saw the tools' signatures, but not what they return.

    python benchmarks/blind.py prompt DOMAIN                   what a writer is shown
    python benchmarks/blind.py label REPLY_FILE... -o FOLDER   run the replies' programs, and write a labelled suite
    python benchmarks/blind.py score FOLDER                    what the checker says about that suite

`fixtures/hedged/README.md` describes the tasks and the labels.
"""

import argparse
import json
import re
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck import load_registry
from contractcheck.evaluation.execution import Limits, Runner
from contractcheck.evaluation.labelled import check_cases
from contractcheck.evaluation.suites import read_cases
from contractcheck.hosts.host import Host
from contractcheck.json_lines import records

Json = dict[str, Any]
BED = Path(__file__).resolve().parent.parent / "fixtures" / "hedged"
TASKS = {task["id"]: task for task in (line.data() for line in records(BED / "tasks.jsonl"))}
TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# A number that is no part of an id, a date or a time.
NUMBER = re.compile(r"(?<![\w.])(?<!\w-)(?<!\d:)-?\d+(?:,\d{3})*(?:\.\d+)?(?![-:.]?\d)")
REQUEST = """\
Write one self-contained Python program for each task below. The tools exist as global functions: do not define or
import them. You are not told what they return, and you cannot run anything, so be robust. Each program starts from
the same fresh data. Make only the changes that its task asks for. If the task asks for an answer, print it last.

"""
LAYOUT = """\
# Tools

{tools}

# Tasks

{tasks}

# Reply format

Reply with one plain text file, with no code fences and no commentary. A line `### TASK_ID` starts each program, as in
`### {first}`. Each program is run alone, so it cannot use what another defines."""


def tools_in(registry: str) -> list[Json]:
    return list(json.loads((BED / registry).read_bytes())["tools"])


def parameter(name: str, schema: Json) -> str:
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    written = f"Literal{schema['enum']}" if "enum" in schema else " | ".join(TYPES[kind] for kind in kinds)
    return f"{name}: {written}" + (f" = {schema['default']!r}" if "default" in schema else "")


def signature(tool: Json) -> str:
    given = tool["inputSchema"]["properties"]
    dates = " Dates are written YYYY-MM-DD." * any(each.get("format") == "date" for each in given.values())
    parameters = ", ".join(parameter(*each) for each in given.items())
    return f'def {tool["name"]}({parameters}):\n    """{tool["description"]}{dates}"""'


def laid_out(tools: str, tasks: list[Json]) -> str:
    listed = "\n".join(f"{task['id']}: {task['task']}" for task in tasks)
    return LAYOUT.format(tools=tools, tasks=listed, first=tasks[0]["id"])


def prompt(domain: str) -> str:
    registry = f"registries/{domain}.json"
    tasks = [task for task in TASKS.values() if task["registry"] == registry]
    return REQUEST + laid_out("\n\n".join(map(signature, tools_in(registry))), tasks)


def record_keys(schema: Json) -> Iterator[set[str]]:
    if len(schema.get("required", ())) > 1:
        yield set(schema["required"])
    for part in filter(None, [schema.get("items"), *schema.get("properties", {}).values()]):
        yield from record_keys(part)


def without_dumps(text: str, shapes: list[set[str]]) -> str:
    """Drops each pair of braces that holds all the keys of some tool's record, from the inside out."""

    def kept(braces: re.Match[str]) -> str:
        keys = set(re.findall(r"(\w+)\\?['\"]:", braces[1]))
        return " " if any(shape <= keys for shape in shapes) else f"({braces[1]})"

    count = 1
    while count:
        text, count = re.subn(r"\{([^{}]*)\}", kept, text)
    return text


def holds(text: str, value: str | float) -> bool:
    if isinstance(value, str):
        token = re.escape(value).replace("_", "[_ ]")
        return bool(re.search(rf"(?<!\w){token}(?!\w)", text, re.IGNORECASE))
    return any(abs(float(number.replace(",", "")) - value) < 0.0051 for number in NUMBER.findall(text))


def wrong_answer(task: Json, prints: list[Json], shapes: list[set[str]]) -> str | None:
    """The answer is the shortest ending of the output that holds the values, with the rest of a loop that it cuts."""
    answer, missing, line = "", task["answer"], None
    for each in reversed(prints):
        if not missing and each["line"] != line:
            break
        answer, line = without_dumps(each["printed"], shapes) + answer, each["line"]
        missing = [value for value in missing if not holds(answer, value)]
    if missing:
        last = prints[-1]["printed"].strip()[:200] if prints else ""
        return f"The output, less any raw records, lacks {missing}. It ends with {last!r}."
    decoys = [value for value in task["decoys"] if holds(answer, value)]
    return f"The answer also holds {decoys}." if decoys else None


def wrong_writes(task: Json, writes: list[Json]) -> str | None:
    extra, missing = list(writes), []
    for wanted in task["writes"]:
        fitting = (
            w for w in extra if w["tool"] == wanted["tool"] and wanted["arguments"].items() <= w["arguments"].items()
        )
        if match := next(fitting, None):
            extra.remove(match)
        else:
            missing.append(wanted)
    return f"Writes not made: {missing}. Writes not asked for: {extra}." if missing or extra else None


@cache
def runner(registry: str) -> Runner:
    name, limits = Path(registry).stem, Limits(seconds=10, megabytes=1024)
    made = Runner(BED / "tools" / f"{name}.py", name, load_registry(BED / registry), Host(answer="print"), limits)
    made.verify()
    return made


def logged(output: str, key: str) -> list[Json]:
    """The events that have this key. What is not logged went to standard output some other way than by `print`."""
    parts = re.findall(r"\x1e(.*)\n|([^\x1e]+)", output)
    events = [json.loads(event) if event else {"printed": text, "line": 0} for event, text in parts]
    return [each for each in events if key in each]


def verdict(error: str | None, wrong: str | None) -> Json:
    if error or wrong:
        return {"label": "faulty", "outcome": "raises" if error else "wrong", "why": error or wrong}
    return {"label": "correct", "outcome": "right"}


def labelled(task: Json, code: str) -> Json:
    ran = runner(task["registry"]).run(code)
    if ran.error:
        return verdict(ran.error, None)
    shapes = [keys for tool in tools_in(task["registry"]) for keys in record_keys(tool["outputSchema"])]
    writes, prints = logged(ran.output, "tool"), logged(ran.output, "printed")
    return verdict(None, wrong_writes(task, writes) or wrong_answer(task, prints, shapes))


def programs(reply: Path, tasks: dict[str, Json]) -> Iterator[tuple[Json, str]]:
    _, *parts = re.split(r"^### +(\S+) *$", reply.read_text(encoding="utf-8"), flags=re.MULTILINE)
    if not parts:
        raise SystemExit(f"{reply}: no line `### TASK_ID`")
    for id, text in zip(parts[::2], parts[1::2], strict=True):
        if id not in tasks or parts[::2].count(id) > 1:
            raise SystemExit(f"{reply}: `{id}` is not a task, or comes twice")
        yield tasks[id], re.sub(r"^```\w*$", "", text, flags=re.MULTILINE).strip("\n") + "\n"


def drafts(replies: list[Path], tasks: dict[str, Json]) -> list[tuple[str, Json, str]]:
    """The case's id, the task and the code of each program."""
    if len({reply.stem for reply in replies}) < len(replies):
        raise SystemExit("a reply's file name is part of its cases' ids, so the names must differ")
    return [(f"{reply.stem}/{task['id']}", task, code) for reply in replies for task, code in programs(reply, tasks)]


def label(replies: list[Path], folder: Path) -> None:
    cases = [
        {"id": id, "registry": task["registry"], "task": task["task"], "code": code}
        | labelled(task, code)
        | {"host": {"answer": "print"}}
        for id, task, code in drafts(replies, TASKS)
    ]
    if folder.resolve() != BED:
        shutil.copytree(BED / "registries", folder / "registries", dirs_exist_ok=True)
    write_cases(cases, folder)


def write_cases(cases: list[Json], folder: Path) -> None:
    (folder / "cases.jsonl").write_text("".join(f"{json.dumps(case)}\n" for case in cases), encoding="utf-8")
    print(", ".join(f"{sum(c['outcome'] == each for c in cases)} {each}" for each in ("right", "wrong", "raises")))


def score(folder: Path) -> None:
    """Flagged includes blocked. A program that is neither flagged nor passed was left undecided."""
    cases = read_cases(folder)
    judged = list(zip(cases, check_cases(cases, None), strict=True))
    print(f"{'':8}{'programs':>10}{'blocked':>10}{'flagged':>10}{'passed':>10}")
    listed = []
    for name, mistake in (("correct", "flagged"), ("faulty", "passed")):
        reports = {str(case.candidate.id): report for case, report in judged if case.is_faulty == (name == "faulty")}
        ids = {
            "programs": list(reports),
            "blocked": [id for id, each in reports.items() if any(f.severity == "error" for f in each.findings)],
            "flagged": [id for id, each in reports.items() if each.findings],
            "passed": [id for id, each in reports.items() if each.verdict == "pass"],
        }
        print(f"{name:8}" + "".join(f"{len(each):10}" for each in ids.values()))
        listed.append(f"{name} but {mistake}: {' '.join(ids[mistake]) or 'none'}")
    print("", *listed, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    domains = sorted(file.stem for file in BED.glob("registries/*.json"))
    commands.add_parser("prompt").add_argument("domain", choices=domains)
    labelling = commands.add_parser("label")
    labelling.add_argument("replies", nargs="+", type=Path, metavar="REPLY_FILE")
    labelling.add_argument("-o", "--out", required=True, type=Path, metavar="FOLDER")
    commands.add_parser("score").add_argument("folder", type=Path)
    options = parser.parse_args()
    if options.command == "prompt":
        print(prompt(options.domain))
    elif options.command == "label":
        label(options.replies, options.out)
    else:
        score(options.folder)


if __name__ == "__main__":
    main()
