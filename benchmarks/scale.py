"""How `check` scales: its cold start, a large registry, what `--jobs 2` gains, and its memory on a long batch.

    python benchmarks/scale.py [start] [registry] [jobs] [memory] [--programs N]

Times are ratios within this one run. `start` and `registry` take CPU time, so they can run on a busy machine. `jobs`
wants two idle cores; `memory` reads /proc, so it needs Linux.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from benchmarks import large_api
from contractcheck.yaml_data import as_yaml

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
DEMO = FIXTURES / "demo"
PROGRAMS = FIXTURES / "sound_programs" / "programs.jsonl"
CHECK = (sys.executable, "-m", "contractcheck", "check", "--isolated")
STORE = ("-r", FIXTURES / "registries" / "store.json", "--task-file", DEMO / "task.txt")
ONE_CHECK = (*CHECK, DEMO / "faulty.py", *STORE)
LIBRARIES = (sys.executable, "-c", "import libcst, networkx, jsonschema")
STARTS = 9


def write_batch(folder: Path, size: int) -> Path:
    """No two programs or tasks are the same text, so that no cache flatters the result. One in five is broken."""
    originals = [json.loads(line) for line in PROGRAMS.read_text(encoding="utf-8").splitlines()]
    with (path := folder / "batch.jsonl").open("w", encoding="utf-8") as file:
        for number, record in enumerate(islice(cycle(originals), size)):
            *past, last = [record["code"]] if isinstance(record["code"], str) else record["code"]
            last = f"run_{number} = {number}\n" + (last if number % 5 else last.replace('["', '["no_', 1))
            own = {
                "id": number,
                "code": last if isinstance(record["code"], str) else [*past, last],
                "task": f"{record['task']} (request {number})",
                "registry": str(PROGRAMS.parent / record["registry"]),
            }
            print(json.dumps(record | own), file=file)
    return path


def seconds(command: Sequence[str | Path], output: Path) -> float:
    with output.open("wb") as file:
        started = perf_counter()
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True)
        if done.returncode > 1 or "Traceback" in done.stderr:
            raise SystemExit(f"failed: {command}\n{done.stderr}")
        return perf_counter() - started


def cpu_seconds(command: Sequence[str | Path], output: Path) -> float:
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    seconds(command, output)
    return sum(getrusage(RUSAGE_CHILDREN)[:2]) - before


def ratios(base: Sequence[str | Path], commands: Mapping[str, Sequence[str | Path]], output: Path) -> str:
    """The commands take turns, and each is compared with the base of its own round. A first round warms up."""
    _, *rounds = [[cpu_seconds(each, output) for each in (base, *commands.values())] for _ in range(STARTS + 1)]
    shown = (f"{name} {median(row[at] / row[0] for row in rounds):.2f}" for at, name in enumerate(commands, 1))
    return f"({median(row[0] for row in rounds):.2f} s): {', '.join(shown)}"


def start(folder: Path, _: int | None) -> str:
    (bad_value := folder / "bad_value.py").write_text('print(list_orders("C-7", status="opened"))\n')
    programs = {"correct": DEMO / "sound.py", "faulty": DEMO / "faulty.py", "with an invalid argument": bad_value}
    commands = {name: (*CHECK, program, *STORE) for name, program in programs.items()}
    return f"cold start, as a multiple of importing the libraries {ratios(LIBRARIES, commands, folder / 'out')}"


def registry(folder: Path, _: int | None) -> str:
    document, commands, lines = large_api.document(3_000_000), {}, []
    (program := folder / "invoices.py").write_text(large_api.PROGRAM)
    for name, text in ("JSON", json.dumps(document, separators=(",", ":"))), ("YAML", as_yaml(document)):
        (path := folder / f"large.{name.lower()}").write_text(text)
        commands[name] = (*CHECK, program, "-r", path, "--task", large_api.TASK)
        first, cold = cpu_seconds(commands[name], folder / "first"), cpu_seconds(ONE_CHECK, folder / "out")
        seconds(commands[name], folder / "out")
        if (folder / "first").read_bytes() != (folder / "out").read_bytes():
            raise SystemExit("the report depends on the cache")
        lines.append(
            f"{len(text) / 1e6:.1f} MB of OpenAPI in {name}: the first command takes {first / cold:.1f} cold starts"
        )
    later = f"a later command, as a multiple of a cold start {ratios(ONE_CHECK, commands, folder / 'out')}"
    return "\n".join([*lines, later])


def jobs(folder: Path, size: int | None) -> str:
    batch, times, digests = write_batch(folder, size := size or 20_000), [], set()
    for number in "12":
        times.append(seconds((*CHECK, batch, "--format", "jsonl", "--jobs", number), folder / "out"))
        digests.add(hashlib.sha256((folder / "out").read_bytes()).digest())
    if len(digests) > 1:
        raise SystemExit("the reports depend on --jobs")
    return (
        f"{size:,} programs: {times[0]:.1f} s with one job, {times[1]:.1f} s with two: "
        f"{times[0] / times[1]:.2f} times as fast, with the same reports"
    )


def memory(folder: Path, size: int | None) -> str:
    batch, lines = write_batch(folder, size := size or 100_000), []
    for number in "12":
        with (folder / "out").open("wb") as file:
            process = subprocess.Popen((*CHECK, batch, "--format", "jsonl", "--jobs", number), stdout=file)
        peaks: dict[int, int] = {}
        while process.poll() is None:
            peaks |= peak_megabytes(process.pid)
            sleep(0.2)
        with (folder / "out").open("rb") as reports:
            if [json.loads(report)["id"] for report in reports] != list(range(size)):
                raise SystemExit("reports are missing, or out of order")
        lines.append(f"{size:,} programs, --jobs {number}: peak MB of each process: {list(peaks.values())}")
    return "\n".join(lines)


def peak_megabytes(pid: int) -> dict[int, int]:
    """Of a process and its children, by their ids."""
    peaks = {}
    for path in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError, KeyError):  # The process has just ended.
            status = dict(line.split(":", 1) for line in path.read_text().splitlines())
            if pid in (int(status["Pid"]), int(status["PPid"])):
                peaks[int(status["Pid"])] = round(int(status["VmHWM"].split()[0]) * 1024 / 1e6)
    return peaks


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (start, registry, jobs, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measures", nargs="*", help=f"{', '.join(measures)}; default: all")
    parser.add_argument("--programs", type=int, help="default: 20,000 for jobs, 100,000 for memory")
    options = parser.parse_args()
    if unknown := set(options.measures) - set(measures):
        parser.error(f"no such measure: {min(unknown)}")
    with TemporaryDirectory() as scratch:
        # An installed package comes compiled, and a checkout may not be. Compile both sides alike, and first.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.pop("CONTRACTCHECK_NO_CACHE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = os.environ["XDG_CACHE_HOME"] = scratch
        for command in (ONE_CHECK, LIBRARIES):
            seconds(command, Path(scratch, "out"))
        for name in options.measures or measures:
            print(measures[name](Path(scratch), options.programs), flush=True)
