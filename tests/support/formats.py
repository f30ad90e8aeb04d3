import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from contractcheck.cli import main
from contractcheck.project.candidate import Candidate
from contractcheck.project.job import Job, JobOptions
from contractcheck.project.settings.finding import SettingsFinder
from contractcheck.project.settings.settings import Settings
from contractcheck.project.setups import Setups
from tests.support import FIXTURES, STORE

SOUND, FAULTY = 'print(get_order("A-1")["total"])\n', 'print(get_order("A-1")["totals"])\n'
WARNED, OPEN = 'print(get_order("A-9")["total"])\n', 'print(store_notes("x")["text"])\n'
TASK = "What is the total of order A-1?"
DEMO = (FIXTURES / "demo" / "faulty.py").read_text()


def detailed(code, task=None, needs=("fixes", "graph")):
    setups = Setups(SettingsFinder(Settings(registries=(str(STORE),)), isolated=True), baseline_may_be_new=False)
    return Job(JobOptions(task, needs=frozenset(needs)), setups).check(Candidate(None, code)).report


def checked(format, files, *flags):
    """Writes `files` below the current folder and checks them; a list is a batch's records. Gives the output."""
    for name, content in files.items():
        if isinstance(content, list):
            content = "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in content)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode())
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
        main(["check", *files, "-r", str(STORE), "--format", format, *flags])
    return out.getvalue()
