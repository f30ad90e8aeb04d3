import sys
from types import ModuleType

import pytest

from contractcheck import Checker, load_registry
from contractcheck.integrations import Gate

pytestmark = pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are deferred from Python 3.14")

SOURCE = """
from dataclasses import dataclass
from typing import TypedDict

class Order(TypedDict):
    total: float
    buyer: Missing

@dataclass
class Box:
    size: int
    lid: Missing

    @property
    def owner(self) -> Missing: ...

def get_order(order_id: str, session: Missing | None = None) -> Order: return {"total": 1}
def get_box(tags: list[Missing], where: str.missing = 1) -> Box: ...

class Client:
    session: Missing

    def count(self, session: Missing) -> int: ...
"""


def test_an_undefined_annotation_costs_only_itself(monkeypatch):
    monkeypatch.setitem(sys.modules, "deferred", module := ModuleType("deferred"))
    exec(SOURCE, vars(module))
    checker = Checker(load_registry([module.get_order, module.get_box]))
    assert not checker.check("print(get_order('a', 1)['buyer'], get_box([1]).lid, get_box([]).owner)").findings
    for faulty in ("print(get_order('a')['amount'])", "print(get_order([]))", "print(get_box([]).colour)"):
        assert checker.check(faulty).verdict == "fail"
    assert [tool.name for tool in load_registry(module.Client())] == ["count"]
    assert Gate(checker).guard(module.get_order)("a") == {"total": 1}
