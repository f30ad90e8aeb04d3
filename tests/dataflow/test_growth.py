"""What keeps the work for a line from growing with the program."""

import cProfile
import gc
import pstats

import pytest

from contractcheck import Checker, load_registry
from contractcheck.dataflow.domain.provenance import MAX_ORIGINS
from tests.support import check, registry, rules_of


def test_a_value_made_of_very_many_literals_forgets_them_and_keeps_its_results():
    code = 'total = get_order("A-1")["total"]\n' + "total += 7\n" * 1000 + 'refund_order("A-1", total)'
    amount = Checker(registry()).session().assess(code).facts.calls[-1].arguments[-1].value
    assert len(amount.provenance.origins) <= MAX_ORIGINS
    assert list(map(str, amount.provenance.outputs)) == ["get_order().total"]


def test_a_loop_over_very_many_literals_settles():
    report = check(f"total = 0\nfor each in {list(range(1000))}:\n    total = {' + '.join(['each', '1'] * 5)} + total")
    assert report.verdict == "pass"


def test_a_very_large_dict_still_has_its_first_key():
    table = {f"k{n}": n for n in range(1200)}
    assert rules_of(check(f'table = {table}\nprint(table["k0"] + 1, table["k1199"].upper())')) == [
        "wrong-kind-of-value"
    ]


def test_a_near_name_is_found_among_very_many_tools():
    names = [f"get_{chr(97 + n % 26)}{chr(97 + n // 26)}x" for n in range(600)] + ["get_invoice"]
    tools = load_registry({"tools": [{"name": name, "inputSchema": {}} for name in names]})
    assert "get_invoice(" in Checker(tools).check("get_invoices()").findings[0].help


def test_a_long_step_keeps_its_first_variables_and_defines_nothing_until_it_is_recorded():
    padding = "".join(f"x{n} = [{n}]\n" for n in range(300))
    step, session = (
        f'order = get_order("A-1")\n{padding}if input():\n    order["own"] = 1\n',
        Checker(registry()).session(),
    )
    assert rules_of(session.check(f'{step}{padding}print(order["own"], order["price"])')) == ["undeclared-output-field"]
    assert rules_of(session.check("print(order)")) == ["undefined-name"]
    session.record(step, "")
    assert rules_of(session.check('print(order["own"], x0[0] + x299[0], order["price"])')) == [
        "undeclared-output-field"
    ]


def test_a_check_leaves_the_cycle_collector_as_it_was():
    check("print(1)")
    assert gc.isenabled()
    gc.disable()
    try:
        check("print(1)")
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_four_times_the_calls_take_about_four_times_the_work():
    def work(count):
        lines = (
            f'a{n} = get_order("A-{n}")\nif a{n}["total"] > 0:\n    cancel_order(a{n}["order_id"])\n'
            for n in range(count)
        )
        profile = cProfile.Profile()
        profile.runcall(check, "".join(lines), "Cancel the orders that are not paid.")
        return pstats.Stats(profile).total_calls

    work(2)
    assert work(240) < 5 * work(60)


@pytest.mark.parametrize(
    "lines",
    [
        'write_file("out/a{n}.txt", "x")\nprint(read_file("out/a{n}.txt"))\n',
        'try:\n    print(read_file("b{n}.txt"))\nexcept OSError:\n    write_file("b{n}.txt", "x")\n',
        'text{n} = read_file("a.txt")\nif input():\n    print({n})\n',
    ],
    ids=["paths that were written", "answers before writes", "dropped results"],
)
def test_rules_that_compare_calls_do_not_compare_each_with_all(lines):
    def tool(name, *parameters):
        schema = {"type": "object", "properties": {each: {"type": "string"} for each in parameters}}
        return {"name": name, "inputSchema": schema, "outputSchema": {"type": "string"}}

    checker = Checker(load_registry({"tools": [tool("read_file", "path"), tool("write_file", "path", "content")]}))
    rules = [each for each in checker.options.rules if each.id in ("stale-answer", "ungrounded-path", "dropped-result")]

    def work(count):
        facts = checker.assess("".join(lines.format(n=n) for n in range(count)), "Show a.txt.").facts
        profile = cProfile.Profile()
        profile.runcall(lambda: [list(each.check(facts)) for each in rules])
        return pstats.Stats(profile).total_calls

    assert work(160) < 5.5 * work(40)
