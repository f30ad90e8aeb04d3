"""The task asks for a write that the program never makes.

Why it matters: the program runs to its end and reports, and nothing has happened.
Stays quiet: unless the task plainly tells the program to do what a tool is named for, or asks for nothing but a
change that a program of reads cannot make; when another write that the program makes could be doing it; and in
a step of a session that is not the last.

Caught:
```py
# task: Cancel order A-1 and refund it in full.
print(refund_order("A-1", get_order("A-1")["total"]))  # warn: [missing-write] "`cancel_order`"
```

Quiet:
```py
# task: Can I still cancel order A-1? Don't cancel it yet.
print(get_order("A-1")["status"] == "open")
```
"""

from collections.abc import Iterator

from contractcheck.advice import nodes
from contractcheck.english.tasks import CONDITIONAL
from contractcheck.english.verbs import LIGHT_WRITES, related
from contractcheck.english.words import names, stems_of
from contractcheck.grounding import verbs
from contractcheck.grounding.wording import Command
from contractcheck.rule import Effect, Facts, Outcome, ProgramLiteral, Tool, hinted, passed, rule, warned

# A shorter literal may choose what a tool does, as `status="closed"` does.
_SHORTEST_PROSE = 20


@rule("missing-write", category="routing", item="Every write that the task plainly asks for is made.")
def check(facts: Facts) -> Iterator[Outcome]:
    program = facts.analysis.program
    if facts.wording is None or program is None or not program.body or not facts.is_finished:
        return
    asked = facts.wording.requests
    called = [tool for tool in facts.tools_called if tool.effect is not Effect.READ]
    unexplained = [tool for tool in called if not any(tool in each.tools for each in asked)]
    if not called and not asked and (clause := facts.wording.plain_change) and not facts.history.steps:
        message = f'the task says "{clause}", but the program only reads'
        yield warned(
            facts.last_site, message, help="call the tool that makes this change", label="the program ends here"
        )
    for request in asked:
        if any(_may_do(facts, tool, request, tool in unexplained) for tool in called):
            yield passed()
        # After earlier steps, what they showed may have settled that there is nothing to do.
        elif facts.history.steps and CONDITIONAL.search(facts.task or ""):
            yield hinted(program.body[-1].site, f'no call does what the task asks with "{request.clause}"')
        elif not any(tool.python_name in nodes.names_in(program.body) for tool in request.tools):
            tools = names((tool.python_name for tool in request.tools), "or")
            message = f'the task says "{request.clause}", but the program never calls {tools}'
            yield warned(
                facts.last_site, message, help=f"call `{request.tools[0].signature}`", label="the program ends here"
            )
            return


def _may_do(facts: Facts, tool: Tool, request: Command, is_unexplained: bool) -> bool:
    objects, wanted = verbs.objects_of(tool), verbs.objects_of(request.tools[0])
    is_same_work = not verbs.is_generic(tool) or objects & wanted
    if tool in request.tools or (request.verb in verbs.verbs_of(tool) and is_same_work):
        return True
    values = [each.value for call in facts.calls if call.tool is tool for each in call.arguments]
    literals = [str(each.value) for value in values for each in value.provenance.of_kind(ProgramLiteral)]
    options = [text for text in literals if len(text) < _SHORTEST_PROSE]
    words = stems_of(" ".join([*(parameter.name for parameter in tool.parameters), *options]))
    requested = map(verbs.objects_of, request.tools)
    if request.verb in words or any(each and each <= words and not each & objects for each in requested):
        return True
    if not is_unexplained or verbs.opens_a_session(tool):
        return False
    assert facts.wording
    # Only the verb is shared: "transfer the notes" is no request for `transfer_funds`.
    if wanted and not wanted & (facts.wording.stems | objects) and verbs.verbs_of(tool) & LIGHT_WRITES:
        return True
    # A write that is named for something else which the task mentions is there for that.
    if (
        objects
        and wanted
        and not objects & wanted
        and objects <= facts.wording.stems - stems_of(request.clause)
        and verbs.is_generic(request.tools[0])
    ):
        return False
    is_named_for_it = request.verb in stems_of(request.tools[0].name)
    return request.verb in related(verbs.verbs_of(tool)) or verbs.is_generic(tool) or not is_named_for_it
