from dataclasses import replace

from contractcheck.output.fingerprints import fingerprints
from tests.support import check

READ = 'print(get_order("A-1")["totals"])'


def test_a_fingerprint_survives_moved_lines_indenting_and_line_ends():
    moved = f"# Note.\r\n\r\nfor _ in range(2):\r\n\t{READ.replace('(get', '( get')}\r\n"
    assert fingerprints(check(moved)) == fingerprints(check(READ)) != []


def test_a_fingerprint_is_the_same_in_every_release():
    assert fingerprints(check(READ)) == ["509ca6cea6fcd476:1"]


def test_other_code_or_another_rule_is_another_fingerprint():
    report = check(READ)
    renamed = replace(report, findings=[replace(report.findings[0], rule="other")])
    assert len({fingerprints(each)[0] for each in (report, renamed, check(READ.replace("A-1", "A-2")))}) == 3


def test_repeats_are_told_apart_and_the_first_keeps_its_fingerprint():
    report = check(f"{READ}\n{READ}")
    first, second = fingerprints(report)
    assert [first] == fingerprints(check(READ)) != [second]
    assert fingerprints(replace(report, findings=report.findings[::-1])) == [second, first]
