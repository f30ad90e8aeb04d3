"""The task names a step that a tool is named for, and the program neither calls that tool nor does the step itself.

Why it matters: the value skips a stage, or goes through a look-alike tool, and nothing raises. A number that the task
gives under the name of a tool's parameter, and that the program never uses, names a step too.
Stays quiet: on general verbs such as "find" and "check", and when the tool is named for another thing than the task
speaks of. When the program computes or calls anything that could be the step, this is only a hint. So is a tool with
a similar name, unless the task spells that name, or asks for the opposite extreme.

Caught:
```py
# registry: freight.pyi
# task: Normalise the label ' box-7 ' and print its barcode.
print(barcode(" box-7 "))  # warn: [skipped-step] "`normalise_label`"
```

Quiet:
```py
# registry: freight.pyi
# task: Normalise the label ' box-7 ' and print its barcode.
print(barcode(" box-7 ".strip().upper()))
```
"""

from collections.abc import Iterator
from math import isclose

from contractcheck import advice
from contractcheck.english.numbers import figures_in
from contractcheck.english.verbs import GENERAL, related
from contractcheck.english.words import stems_of
from contractcheck.grounding import verbs
from contractcheck.grounding.wording import Command
from contractcheck.rule import Effect, Facts, Outcome, Tool, hinted, passed, rule, warned


@rule(
    "skipped-step",
    category="routing",
    item="Each step that the task names, and that a tool is named for, is taken.",
    removes_calls=True,
)
def check(facts: Facts) -> Iterator[Outcome]:
    if facts.wording is None or not facts.is_finished or not facts.reached_calls or facts.history.steps:
        return
    for tool in dict.fromkeys(call.tool for call in facts.reached_calls):
        if near := _look_alike(facts, tool):
            call = next(call for call in facts.reached_calls if call.tool is tool)
            message = f"the task speaks of what `{near.python_name}` is named for, and not of `{call.name}`"
            if _is_surely_meant(facts, near, tool):
                yield warned(call, message, help=f"call `{near.signature}`", label="a look-alike")
                return
            yield hinted(call, message)
    if dropped := _dropped_quantity(facts):
        tool, name, number = dropped
        message = f"the task gives `{name}` as {number}, but the program never uses it, nor calls `{tool.python_name}`"
        yield warned(facts.last_site, message, help=f"call `{tool.signature}`", label="the program ends here")
        return
    for request in facts.wording.steps:
        # `get_translation` may translate.
        if any(word.startswith(request.verb) for tool in facts.tools_called for word in stems_of(tool.name)):
            yield passed()
            continue
        message = f'the task says "{request.clause}", but the program never calls `{request.tools[0].python_name}`'
        if advice.may_do_it_itself(facts, request.tools[0]) or any(
            _may_take(facts, each, request) for each in facts.tools_called
        ):
            yield hinted(facts.last_site, message)
        else:
            yield warned(
                facts.last_site, message, help=f"call `{request.tools[0].signature}`", label="the program ends here"
            )
            return


def _dropped_quantity(facts: Facts) -> tuple[Tool, str, str] | None:
    """A number that the task states under the name of an uncalled tool's parameter, and that the program lacks."""
    assert facts.wording and facts.task and facts.analysis.program
    taken = {parameter.name for tool in facts.tools_called for parameter in tool.parameters}
    for tool, parameter, number in facts.wording.quantities:
        if parameter.name not in taken:
            written = figures_in(" ".join(map(str, advice.syntax.constants_in(facts.analysis.program.body))))
            value = float(number)
            forms = (value, value / 100, value * 100, 1 + value / 100, 1 - value / 100, 100 + value, 100 - value)
            if value > 1 and not any(isclose(form, each) for form in forms for each in written):
                return tool, parameter.name, number
    return None


def _may_take(facts: Facts, tool: Tool, step: Command) -> bool:
    """Whether a tool that is called may be doing the step: it says so, or nothing else in the task accounts for it."""
    assert facts.wording
    if related(frozenset({step.verb})) & stems_of(f"{tool.name} {tool.description.partition('.')[0]}"):
        return True
    if tool.effect is Effect.WRITE:
        return not any(tool in request.tools for request in facts.wording.requests)
    return not (stems_of(tool.name) - GENERAL) & facts.wording.stems_outside(step)


def _is_surely_meant(facts: Facts, near: Tool, called: Tool) -> bool:
    """Otherwise the task may have its own word for the tool that is called, or name the other only to rule it out."""
    assert facts.wording
    theirs, mine = stems_of(near.name) - stems_of(called.name), stems_of(called.name) - stems_of(near.name)
    return not (theirs and mine) or facts.wording.prefers(theirs, mine)


def _look_alike(facts: Facts, tool: Tool) -> Tool | None:
    """An uncalled tool with the same signature whose name differs in one word, where the task has only its wording."""
    wording, own = facts.wording, stems_of(tool.name)
    assert wording
    for near in verbs.index_of(facts.registry).look_alikes(tool) if len(own) > 1 else ():
        if near in facts.tools_called or near.effect is Effect.WRITE:
            continue
        theirs, mine = stems_of(near.name) - own, own - stems_of(near.name)
        if theirs and mine:
            is_same_kind = tool.parameters and tool.output and near.output and tool.output.shapes == near.output.shapes
            is_meant = is_same_kind and (theirs <= wording.stems or wording.prefers(theirs, mine))
        else:
            is_meant = wording.spells(near.name) and not wording.spells(tool.name)
        if is_meant and not mine & wording.stems and not (theirs | mine) & GENERAL:
            return near
    return None
