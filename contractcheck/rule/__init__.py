"""The stable interface for rules: the decorator, the facts and the types that they are made of, and the outcomes."""

from contractcheck.dataflow.domain.provenance import Opaque, Output, ProgramLiteral, Step
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument, ConstantTest, Emission, FieldRead, Mistake, Misuse, ToolCall
from contractcheck.registry.effects import Effect
from contractcheck.registry.origins import Origin
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.rule.definition import Rule, rule
from contractcheck.rule.facts import Facts
from contractcheck.rule.outcomes import Outcome, failed, hinted, passed, undecided, warned

__all__ = [
    "Argument",
    "ConstantTest",
    "Effect",
    "Emission",
    "Facts",
    "FieldRead",
    "Mistake",
    "Misuse",
    "Opaque",
    "Origin",
    "Outcome",
    "Output",
    "Parameter",
    "ProgramLiteral",
    "Rule",
    "Snapshot",
    "Step",
    "Tool",
    "ToolCall",
    "failed",
    "hinted",
    "passed",
    "rule",
    "undecided",
    "warned",
]
