import pytest

from contractcheck import Checker, InputError, rank
from tests.support import registry
from tests.support.models import FAULTY, SOUND, TASK

TWO_ERRORS = f'{FAULTY}\nprint(get_order("A-1")["cost"])'
WARNED = 'print(get_order("A-2")["total"])'


def ranked(*programs, **options):
    return [each.code for each in rank(Checker(registry(), host="codeact", **options), programs, TASK)]


def rubric(**check):
    return {"version": 2, "items": [{"id": "a", "text": "It holds.", "check": check}]}


def test_errors_count_before_warnings():
    assert ranked(TWO_ERRORS, "print(", FAULTY, WARNED, SOUND) == [SOUND, WARNED, FAULTY, TWO_ERRORS, "print("]


def test_the_rubric_decides_between_programs_that_keep_the_contracts():
    status = 'print(get_order("A-1")["status"])'
    order = ranked(FAULTY, status, SOUND, rubric=rubric(answer={"from": "get_order.total"}))
    assert order == [SOUND, status, FAULTY]


def test_a_program_that_breaks_a_policy_loses_to_one_with_a_warning():
    cancels = f'{SOUND}\nprint(loyalty.points("C-7"))'
    assert ranked(cancels, WARNED, rubric=rubric(never_calls="loyalty.points"))[0] == WARNED


@pytest.mark.parametrize(
    "idle",
    [
        "",
        "pass",
        "print(42)",
        f"def main():\n    {SOUND}",
        f"if False:\n    {SOUND}",
        f"raise SystemExit\n{SOUND}",
        'get_order("A-1")\nprint("Done.")',
    ],
)
def test_a_program_that_does_nothing_never_wins(idle):
    best, last = rank(Checker(registry(), host="codeact"), iter([idle, TWO_ERRORS]), TASK)
    assert (best.position, best.does_nothing, last.position, last.does_nothing) == (1, False, 0, True)


@pytest.mark.parametrize(
    "hidden", ["import shim\nshim.run()", "exec(input())", "def get_order(id): return 1\nget_order(1)"]
)
def test_nor_does_one_whose_work_cannot_be_seen(hidden):
    assert ranked(hidden, TWO_ERRORS)[0] == TWO_ERRORS


def test_equals_keep_their_order_and_ignore_comments_do_not_count():
    ignored = f"{FAULTY}  # contractcheck: ignore[undeclared-output-field]"
    assert ranked(FAULTY, ignored, allow_ignore_comments=True) == [FAULTY, ignored]


def test_no_model_is_asked():
    class Refuses:
        def complete(self, request):
            raise AssertionError

    assert ranked(WARNED, SOUND, model=Refuses()) == [SOUND, WARNED]


@pytest.mark.parametrize("programs", [SOUND, None, [SOUND, 3]])
def test_only_texts_can_be_ranked(programs):
    with pytest.raises(InputError, match="must be a list of texts"):
        rank(Checker(registry()), programs)
