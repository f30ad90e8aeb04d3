"""Correct programs, model-written without sight of the rules: none may get a finding."""

import json
from functools import cache

import pytest

from contractcheck import Checker, load_registry
from tests.support import FIXTURES

FOLDER = FIXTURES / "sound_programs"
RECORDS = [json.loads(line) for line in (FOLDER / "programs.jsonl").read_text(encoding="utf-8").splitlines()]

registry_at = cache(load_registry)


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record["id"])
def test_no_false_alarm(record):
    checker = Checker(registry_at(FOLDER / record["registry"]), host=record["host"])
    report = checker.check(record["code"], record["task"], observations=record.get("observations", ()))
    assert report.feedback() == ""
