import os
import subprocess
import sys
import zipfile

from contractcheck.linter.rules import load_rules
from tests.support import ROOT


def test_the_wheel_works_away_from_the_checkout_with_all_its_rules(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "contractcheck/py.typed" in wheel.namelist()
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
