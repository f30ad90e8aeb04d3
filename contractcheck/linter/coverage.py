"""Counts what the analysis of a program has checked, and what it has left open."""

from contractcheck.dataflow.facts import ResultUse
from contractcheck.report import Coverage
from contractcheck.rule import Facts


def coverage_of(facts: Facts, has_rubric: bool) -> Coverage:
    open_calls = {call.site for call in facts.calls if call.open_reason}
    open_calls.update(gap.site for gap in facts.gaps)
    open_calls.update(name.site for name in facts.unbound_names if name.is_called and name.unknown_reason)
    open_uses = {use.site for use in facts.analysis.facts if isinstance(use, ResultUse) and use.unknown_reason}
    # A key that an earlier step printed needs no schema.
    open_uses -= {
        read.site for read in facts.field_reads if read.unknown_reason and facts.evidence.was_observed(str(read.key))
    }
    calls = {call.site for call in facts.calls} - open_calls
    reads = {(read.site, read.key) for read in facts.field_reads if read.site not in open_uses}
    return Coverage(len(calls), len(reads), len(open_calls), len(open_uses), has_rubric)
