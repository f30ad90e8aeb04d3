import json
import runpy

from contractcheck.evaluation.suites import read_cases
from tests.support import ROOT

CANCEL = 'result = cancel_appointment("AP-511")\n'
DOGS = 'for dog in list_pets(species="dog"):\n'
PROGRAMS = {
    "right": ("vet-33", CANCEL + "print(f\"It costs £{result['fee']:.2f}.\", result)", "right"),
    "dumps": ("vet-33", CANCEL + 'print(result.get("charge", result))', "wrong"),
    "writes-nothing": ("vet-33", "print(12.25)", "wrong"),
    "raises": ("vet-33", CANCEL + 'print(result["charge"])', "raises"),
    "filters": ("vet-12", DOGS + '    if not dog.get("chip_no"): print(dog["name"])', "right"),
    "keeps-all": ("vet-12", DOGS + '    if not dog.get("microchip"): print(dog["name"])', "wrong"),
}


def test_labelling_tells_right_wrong_and_raising_programs_apart(tmp_path):
    for name, (task, code, _) in PROGRAMS.items():
        (tmp_path / f"{name}.txt").write_text(f"### {task}\n{code}\n", encoding="utf-8")
    label = runpy.run_path(str(ROOT / "benchmarks" / "blind.py"))["label"]
    label([tmp_path / f"{name}.txt" for name in PROGRAMS], suite := tmp_path / "suite")
    assert [case.outcome for case in read_cases(suite)] == [outcome for _, _, outcome in PROGRAMS.values()]
    cases = map(json.loads, (suite / "cases.jsonl").read_text().splitlines())
    assert all(("why" in case) == (case["label"] == "faulty") for case in cases)
