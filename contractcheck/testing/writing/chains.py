"""Writes a whole program: paragraphs that each call a tool and follow its result into further calls or the answer."""

from collections.abc import Mapping
from dataclasses import replace

from contractcheck.english.words import words_of
from contractcheck.registry.effects import Effect
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.shape import Record
from contractcheck.testing.choices import SIMPLEST
from contractcheck.testing.fakes import is_async, is_serialised, is_unwrapped
from contractcheck.testing.values.arms import arms_of
from contractcheck.testing.values.drafts import finished, output_draft
from contractcheck.testing.writing.answers import AnswerLine
from contractcheck.testing.writing.arguments import DraftArgument, is_cursor
from contractcheck.testing.writing.calls import MOST_RIVALS, CallText
from contractcheck.testing.writing.literals import is_name, literal
from contractcheck.testing.writing.plan import has_independent_parameters
from contractcheck.testing.writing.routes import Route, always_fits, stems
from contractcheck.testing.writing.rows import gathered
from contractcheck.testing.writing.script import INDENT, Ref, Script
from contractcheck.testing.writing.spots import HERE, Slip
from contractcheck.testing.writing.walks import walked

MOST_PARAGRAPHS = 3
MOST_LINKS = 3


class Chains:
    def __init__(self, script: Script) -> None:
        self._script, self._plan, self._choices = script, script.plan, script.choices
        self._answer = AnswerLine(script)
        self._called: list[Tool] = []
        self._prepared: list[Tool] = []
        # Results that stay in reach for later paragraphs.
        self._results: list[tuple[Tool, Ref]] = []

    def write(self) -> None:
        for _ in range(MOST_PARAGRAPHS):
            self._paragraph()
            self._script.end_paragraph()
            if not self._choices.one_in(3):
                break
        self._answer.give()

    def _paragraph(self) -> None:
        if self._results and self._choices.one_in(2):
            self._follow(*self._choices.pick(self._results), MOST_LINKS)
        elif unused := [tool for tool in self._plan.openers if tool not in self._called]:
            reads = [tool for tool in unused if tool.effect is not Effect.WRITE and tool.output]
            self._call(self._choices.pick(unused if not reads or self._choices.one_in(6) else reads), {}, MOST_LINKS)

    def _follow(self, tool: Tool, result: Ref, links_left: int) -> None:
        links = [link for link in self._plan.links(tool) if links_left and link.tool not in self._called]
        if links and self._choices.below(2 + links_left) > 0:
            link = self._choices.pick(links)
            self._call(link.tool, {link.parameter: self._walked(result, link.route)}, links_left - 1)
        elif routes := self._plan.routes(tool):
            self._answer.add(self._walked(result, self._choices.pick(routes)))
        else:
            self._answer.add(replace(result, arms=()))

    def _walked(self, result: Ref, route: Route) -> Ref:
        steps = route.steps[1:] if is_unwrapped(route.tool, self._script.host) else route.steps
        return walked(self._script, result, steps, route.leaf)

    def _call(self, tool: Tool, fed: Mapping[Parameter, Ref], links_left: int) -> None:
        script = self._script
        self._prepare(tool)
        is_write = tool.effect is Effect.WRITE
        if script.clauses and (is_write or _cursor_of(tool)):
            fed = {parameter: gathered(script, ref) for parameter, ref in fed.items()}
        fed = {parameter: script.bind(ref) if ref.acts else ref for parameter, ref in fed.items()}
        call = CallText.drawn(script, tool, fed)
        if is_write and not self._choices.one_in(3):
            self._write_alone(call, "missing-write")
            return
        was_at_top = script.is_at_top
        result = self._pages(call) or self._result(call)
        if was_at_top and script.is_at_top and not result.acts:
            self._results += [(tool, result)] * (len(self._plan.routes(tool)) > 1)
        self._follow(tool, result, links_left)

    def _prepare(self, tool: Tool) -> None:
        """Calls what the tool's contract requires first."""
        self._called.append(tool)
        for required in self._plan.prerequisites(tool):
            if required in self._prepared:
                continue
            self._prepared.append(required)
            self._prepare(required)
            with self._script.before_paragraph():
                self._write_alone(CallText.drawn(self._script, required, {}), "missing-prerequisite")
        if tool.effect is not Effect.WRITE and is_name(tool.python_name) and self._script.host.has_global_tools:
            made_up = literal(finished(output_draft(tool, SIMPLEST)))
            header = f"{'async ' * is_async(tool, self._script.host)}def {tool.python_name}(*args, **kwargs):"
            with self._script.before_paragraph():
                self._script.write(
                    self._script.mark("", Slip("routing", "tool-redefined", f"{header}\n{INDENT}return {made_up}"))
                )

    def _write_alone(self, call: CallText, omission: str) -> None:
        script, code = self._script, call.code()
        is_first = self._called.count(call.tool) == 1
        slips = [Slip("routing", omission, "pass")] if is_first else []
        if call.tool.effect is Effect.WRITE:
            slips.append(Slip("routing", "repeated-write", f"{code}\n{script.indent}{HERE}{call.statement()}"))
        script.write(script.mark(code, *slips, *self._unrequested_writes(call, code)))

    def _unrequested_writes(self, call: CallText, line: str) -> list[Slip]:
        writes = [rival for rival in call.rivals() if rival.tool.effect is Effect.WRITE][:MOST_RIVALS]
        start = f"{line}\n{self._script.indent}{HERE}"
        return [Slip("routing", "unrequested-write", start + each.statement(), each.spelling) for each in writes]

    def _result(self, call: CallText) -> Ref:
        script, tool = self._script, call.tool
        result = self._received(tool, call.code())
        if script.clauses:
            return gathered(script, result)
        form = self._choices.below(10)
        if form == 9 and not is_async(tool, script.host):
            return result
        name = script.name(result.noun)
        if form == 8:
            script.write("try:", f"{INDENT}{name} = {result.code}", "except ConnectionError as error:")
            script.write(f'{INDENT}print("Failed:", error)', f"{INDENT}raise")
        else:
            line = f"{name} = {result.code}"
            script.write(script.mark(line, *self._unrequested_writes(call, line)))
        return replace(result, code=name, acts=False)

    def _received(self, tool: Tool, code: str) -> Ref:
        script, host = self._script, self._script.host
        arms = arms_of(tool.output) if tool.output else ()
        result = Ref(code, arms, "_".join(words_of(tool.name)[1:] or ["result"]), acts=True)
        if not self._plan.routes(tool):
            return result
        if is_unwrapped(tool, host):
            first = self._plan.routes(tool)[0].steps[0]
            return replace(result, arms=arms_of(first.slot))
        if is_serialised(tool, host) and arms[0].cls is not str:
            return replace(result, code=script.mark(f"json.loads({code})", Slip("shape", "unparsed-json", code)))
        if all(arm.cls in (dict, list) for arm in arms) and host.allows_import("json"):
            return replace(result, code=script.mark(code, Slip("shape", "parsed-twice", f"json.loads({code})")))
        return result

    def _pages(self, call: CallText) -> Ref | None:
        """Reads a paged tool to its end, and goes on with each page."""
        script, cursor = self._script, _cursor_of(call.tool)
        if cursor is None or not self._plan.routes(call.tool) or is_unwrapped(call.tool, script.host):
            return None
        if not self._choices.one_in(2):
            script.say("The first page is enough.")
            return None
        script.say("I need all of them.")
        parameter, key = cursor
        page, pages = self._received(call.tool, call.code()), script.name("pages")
        following = DraftArgument(parameter, f"{pages}[-1][{literal(key)}]", "")
        next_page = self._received(call.tool, replace(call, arguments=[*call.arguments, following]).statement())
        loop = f"while {pages}[-1].get({literal(key)}):\n{script.indent}{INDENT}{pages}.append({next_page.code})"
        first = f"{pages} = [{page.code}]"
        script.write(script.mark(f"{first}\n{script.indent}{loop}", Slip("routing", "unpaged-read", first)))
        name = script.name("page", passing=True)
        script.open(f"for {name} in {pages}:", leave="continue")
        return replace(page, code=name, acts=False)


def _cursor_of(tool: Tool) -> tuple[Parameter, str] | None:
    """The parameter that asks for the next page, and the field that feeds it."""
    arms = arms_of(tool.output) if tool.output and has_independent_parameters(tool) else ()
    if len(arms) != 1 or not isinstance(record := arms[0].shape, Record) or record.class_name:
        return None
    for parameter in filter(is_cursor, tool.parameters):
        for key, slot in record.fields.items():
            filled = [arm for arm in arms_of(slot) if not arm.is_null]
            can_end = key not in record.required or len(filled) < len(arms_of(slot))
            is_next = stems(str(key))[:1] == ("next",) and stems(str(key))[-1:] == stems(parameter.name)[-1:]
            if is_next and can_end and all(always_fits(arm, parameter) for arm in filled):
                return parameter, str(key)
    return None
