"""All that a rule imports: the facts, the outcomes and the decorator.

`__all__` is the stable interface for your own rules. The other names serve the built-in rules and may change.
"""

from contractcheck.dataflow.domain.provenance import LeakedVariable as LeakedVariable
from contractcheck.dataflow.domain.provenance import Opaque as Opaque
from contractcheck.dataflow.domain.provenance import Output as Output
from contractcheck.dataflow.domain.provenance import ProgramLiteral as ProgramLiteral
from contractcheck.dataflow.domain.provenance import Step as Step
from contractcheck.dataflow.domain.snapshots import Snapshot as Snapshot
from contractcheck.dataflow.facts import Argument as Argument
from contractcheck.dataflow.facts import Consequential as Consequential
from contractcheck.dataflow.facts import Emission as Emission
from contractcheck.dataflow.facts import FieldRead as FieldRead
from contractcheck.dataflow.facts import Mistake as Mistake
from contractcheck.dataflow.facts import Misuse as Misuse
from contractcheck.dataflow.facts import ToolCall as ToolCall
from contractcheck.dataflow.facts import UnboundName as UnboundName
from contractcheck.dataflow.python import syntax as syntax
from contractcheck.english.words import closest as closest
from contractcheck.english.words import counted as counted
from contractcheck.english.words import names as names
from contractcheck.english.words import stem as stem
from contractcheck.english.words import stems_of as stems_of
from contractcheck.english.words import words_of as words_of
from contractcheck.grounding import value_kinds as value_kinds
from contractcheck.grounding import verbs as verbs
from contractcheck.grounding import writes as writes
from contractcheck.grounding.evidence import Ground as Ground
from contractcheck.grounding.literals import PassedLiteral as PassedLiteral
from contractcheck.grounding.value_kinds import ValueKind as ValueKind
from contractcheck.grounding.wording import Command as Command
from contractcheck.program import nodes as nodes
from contractcheck.registry import contracts as contracts
from contractcheck.registry.declarations import producer_of as producer_of
from contractcheck.registry.effects import Effect as Effect
from contractcheck.registry.tool import Parameter as Parameter
from contractcheck.registry.tool import Tool as Tool
from contractcheck.rule.definition import Rule, rule
from contractcheck.rule.facts import Facts
from contractcheck.rule.outcomes import Outcome, failed, hinted, passed, undecided, warned
from contractcheck.rule.outcomes import judged as judged
from contractcheck.shapes.fit import fit as fit
from contractcheck.shapes.paths import dotted as dotted
from contractcheck.shapes.paths import subscripts as subscripts
from contractcheck.shapes.shape import literal_text as literal_text

__all__ = ["Facts", "Outcome", "Rule", "failed", "hinted", "passed", "rule", "undecided", "warned"]
