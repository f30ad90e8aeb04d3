import os
import subprocess
import sys
import zipfile

from contractcheck import __version__
from contractcheck.linter.rules import load_rules
from tests.support import ROOT


def test_the_wheel_works_away_from_the_checkout_with_all_its_rules(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        sources = (path for name in ("contractcheck", "rubric_rules") for path in (ROOT / name).rglob("*.*"))
        wanted = {path.relative_to(ROOT).as_posix() for path in sources if "__pycache__" not in path.parts}
        assert "contractcheck/py.typed" in wanted and not wanted - set(wheel.namelist())
        entry_points = wheel.read(f"contractcheck-{__version__}.dist-info/entry_points.txt").decode()
        assert "contractcheck.cli:main" in entry_points and "contractcheck.testing.plugin" in entry_points
        wheel.extractall(tmp_path / "site")
    script = (
        "import rubric_rules, contractcheck.cli as c; print(rubric_rules.__file__, c.__file__); c.main(['explain'])"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    places, *rules = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    ).splitlines()
    assert places.count(str(tmp_path / "site")) == 2
    assert len(rules) == len(load_rules())
