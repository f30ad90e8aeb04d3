"""What the checker says about the programs of `fixtures/` changes only on purpose."""

from benchmarks.ecosystem import FIXTURE_BATCHES, SNAPSHOT, differences, recorded, summary


def test_the_snapshot_is_current():
    changes = differences(SNAPSHOT.read_text(encoding="utf-8").splitlines(), recorded(FIXTURE_BATCHES))
    assert changes == [], "if these are meant, run `make snapshot` and explain them in the commit"


def test_gains_and_losses_are_listed_by_program_and_counted_by_rule():
    before = ["s/1 (faulty) verdict[pass]", "s/2 (correct) warning[a] 1:1 why", "s/3 (correct) verdict[pass]"]
    after = ["s/1 (faulty) verdict[fail]", "s/1 (faulty) error[b] 2:1 why", "s/3 (correct) verdict[pass]"]
    changes = differences(before, after)
    assert changes == [f"- {before[0]}", f"+ {after[0]}", f"+ {after[1]}", f"- {before[1]}"]
    assert "    0 gained     1 lost  (correct) warning[a]" in summary(changes)
