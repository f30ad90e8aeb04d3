"""On the module that Hermes generates for a script, with a fixed reply in place of the agent's process."""

import importlib.metadata
import subprocess
import sys

import pytest

from contractcheck import load_registry
from tests.hosts.shop import assert_agree

try:
    importlib.metadata.version("hermes-agent")
except importlib.metadata.PackageNotFoundError:
    pytest.skip("Hermes Agent is not installed; run `make test-hosts`", allow_module_level=True)

GENERATE = """from tools.code_execution_tool import generate_hermes_tools_module
print(generate_hermes_tools_module(["read_file"]))
print("def _call(tool, arguments): return {'content': '{}', 'total_lines': 1}")"""
STUB = """from typing import TypedDict
class Page(TypedDict):
    content: str
    total_lines: int
def read_file(path: str, offset: int = 1, limit: int = 500) -> Page: ..."""
IMPORT = "from hermes_tools import read_file\n"
WITH_HELPERS = [
    "from hermes_tools import read_file, json_parse\nprint(json_parse(read_file('a.txt')['content']))",
    "from hermes_tools import read_file, retry\nprint(retry(lambda: read_file('a.txt'))['content'])",
    "import hermes_tools\nprint(hermes_tools.shell_quote('a b'))",
]
PROGRAMS = [
    *WITH_HELPERS,
    f"{IMPORT}print(read_file('a.txt', 2)['content'])",
    f"{IMPORT}print(read_file(path='a.txt')['text'])",
    f"{IMPORT}print(read_file(file='a.txt'))",
    f"{IMPORT}print(read_file('a.txt').content)",
    f"{IMPORT}print(await read_file('a.txt'))",
    f"{IMPORT}final_answer(read_file('a.txt'))",
    f"{IMPORT}return read_file('a.txt')",
    "print(read_file('a.txt'))",
    "import hermes_tools\nprint(hermes_tools.read_file('a.txt')['content'])",
    "import hermes_tools as tools\nprint(tools.read_files('a.txt'))",
    "from hermes_tools import *\nprint(read_file('a.txt')['content'])",
    "from hermes_tools import open_file\nprint(open_file('a.txt'))",
    [f"{IMPORT}page = read_file('a.txt')\nprint(page)", "print(page['content'])"],
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hermes")
    home = {"HOME": str(folder), "HERMES_HOME": str(folder)}
    made = subprocess.run([sys.executable, "-c", GENERATE], cwd=folder, env=home, capture_output=True, check=True)
    (folder / "hermes_tools.py").write_bytes(made.stdout)
    (folder / "registry.pyi").write_text(STUB)
    return folder


@pytest.mark.parametrize("code", PROGRAMS)
def test_it_raises_exactly_when_the_checker_blocks(folder, code):
    def run(steps):
        for step in steps:
            subprocess.run([sys.executable, "-c", step], cwd=folder, capture_output=True, check=True)

    assert_agree(run, "hermes", code, load_registry(folder / "registry.pyi"))
