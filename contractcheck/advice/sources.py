"""Where a value that comes from nowhere could have been taken from."""

from itertools import islice

from contractcheck.advice.fields import place_in_results
from contractcheck.advice.unbound import MOST_COMPARED
from contractcheck.dataflow.domain.provenance import ProgramLiteral, Step
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.dataflow.facts import Argument
from contractcheck.dataflow.python import syntax
from contractcheck.english.text import is_mentioned
from contractcheck.grounding import stated
from contractcheck.grounding.literals import PassedLiteral
from contractcheck.program import editing, usage
from contractcheck.program.editing import Edits
from contractcheck.registry.effects import Effect
from contractcheck.rule.facts import Facts
from contractcheck.rule.outcomes import Outcome, warned
from contractcheck.rule.remedies import Remedy
from contractcheck.shapes.shape import literal_text


def from_nowhere(facts: Facts, literal: PassedLiteral) -> Outcome:
    call = literal.call
    places = "the task, the registry or an earlier output" if facts.history.steps else "the task or the registry"
    message = f"the {literal.kind} `{literal_text(literal.value)}` is not in {places}, and comes from no tool"
    others = (tool for tool in islice(facts.registry, MOST_COMPARED) if tool is not call.tool)
    # A producer must not need such a value itself.
    readers = (tool for tool in others if literal.name not in tool.by_keyword and tool.effect is not Effect.WRITE)
    producer = place_in_results(readers, literal.name)
    remedy = f"take it from `{producer}`" if producer else "take it from the task or from a tool's result"
    passing = Step(literal.argument.site, f"passed as `{literal.name}` of `{call.name}`")
    return warned(literal.site, message, help=remedy, label="comes from nowhere", after=[passing])


def changed_from(facts: Facts, argument: Argument) -> str | float | None:
    """What the task gives for the parameter, where the program passes another literal and never uses that one."""
    value, provenance, task = argument.value.constant, argument.value.provenance, facts.task
    if value is None or task is None or argument.parameter is None or facts.history.steps:
        return None
    given = stated.given_for(argument.parameter, value.value, task)
    if given is None or not provenance.copied or len(provenance.of_kind(ProgramLiteral)) < len(provenance.origins):
        return None
    program = facts.analysis.program
    literals = " ".join(map(str, syntax.constants_in(program.body if program else ())))
    is_explained = (
        (argument.fit and argument.fit.fails)
        or is_mentioned(given, literals)
        or is_mentioned(value.value, task)
        or stated.is_restated(value.value, given)
    )
    return None if is_explained else given


def use_variable(value: Snapshot, name: str, help: str) -> Remedy:
    """It is a fix where one variable stands for another, in code that runs once."""

    def edits() -> Edits:
        is_plain = name.isidentifier() and value.site.text.isidentifier() and not usage.may_run_again(value.site)
        return editing.replace(value.site, name) if is_plain else ()

    return Remedy(help, edits)
