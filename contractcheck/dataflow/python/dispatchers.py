"""Calls through a dispatcher, which takes a tool's name and then a dict or keywords."""

from collections.abc import Sequence

from contractcheck.dataflow.domain.callables import Dispatcher, Passed
from contractcheck.dataflow.domain.values import Value, untracked
from contractcheck.dataflow.engine.machine import Machine, calls
from contractcheck.dataflow.facts import Assumption, Gap, Route, Style
from contractcheck.dataflow.python.calls import spread_keywords
from contractcheck.dataflow.python.escapes import call_unmodelled
from contractcheck.dataflow.python.names import unknown_tool
from contractcheck.dataflow.python.tool_calls import invoke, spellings_of, suits
from contractcheck.dataflow.python.tool_names import setting, tool_at
from contractcheck.english.plumbing import ARGUMENTS_OF_TOOL, NAME_OF_TOOL
from contractcheck.english.words import closest
from contractcheck.program.source import Site
from contractcheck.registry.tool import Tool
from contractcheck.shapes.shape import NONE


@calls(Dispatcher)
def _call(m: Machine, dispatcher: Dispatcher, arguments: Sequence[Passed], site: Site) -> Value:
    if (
        len(arguments) > 1
        and arguments[1].is_positional
        and any(_named(m, each) for each in spellings_of(arguments[1]))
    ):
        arguments = arguments[1:]  # The first is the server's name.
    names = [each for each in arguments if (each.is_positional and not each.stars) or each.keyword in NAME_OF_TOOL]
    name = min(names, key=lambda each: not each.is_positional, default=None)
    spellings = spellings_of(name) if name else []
    if dispatcher.may_be_namesake and not any(_is_near_a_tool(m, each) for each in spellings):
        if name and len(spellings) == 1:
            m.notes.strangers[name.site, spellings[0], setting("dispatcher", dispatcher.name)] = None
        spellings = []
    if name is None or not spellings:
        m.record(Gap(name.site if name else site, reason := "the name of the tool that is called here is not known"))
        return untracked(reason, call_unmodelled(m, reason, arguments).provenance)
    rest = [each for each in arguments if each is not name]
    route = Route("dispatcher", dispatcher.assumption, dispatcher.name)
    if dispatcher.assumption:
        m.record(
            Assumption(site, f"`{dispatcher.name}` is taken to call the tool that it is given", dispatcher.assumption)
        )

    def dispatch(spelling: str) -> Value:
        if (tool := _named(m, spelling)) is None:
            return unknown_tool(m, spelling, name.site, dispatcher.assumption)
        given, wanted = _arguments(m, tool, rest)
        return invoke(m, tool, given, site, route, wanted)

    return m.each_of(spellings, dispatch)


def _named(m: Machine, spelling: str) -> Tool | None:
    """A registry's prefix is the user's label, which the server does not know."""
    tool = m.registry.get(spelling) or (tool_at(m.registry, spelling) if "." not in spelling else None)
    is_exact = tool is not None and f".{tool.name}".endswith(f".{spelling}")
    return tool if is_exact or not m.host.exact_names else None


def _is_near_a_tool(m: Machine, spelling: str) -> bool:
    return bool(_named(m, spelling) or closest(spelling, (tool.name for tool in m.registry)))


def _arguments(m: Machine, tool: Tool, given: list[Passed]) -> tuple[list[Passed], Style | None]:
    """The tool's own arguments, and the style that the host wants if they are in another."""
    style = m.host.arguments
    holder = next(
        (each for each in given if not each.stars and (each.is_positional or each.keyword in ARGUMENTS_OF_TOOL)), None
    )
    is_own = (
        holder
        and holder.keyword in tool.by_keyword
        and style != "dict"
        and (style == "keywords" or suits(m, tool, given))
    )
    if holder is None or is_own:
        # Beside an absent dict, keywords that the tool lacks are the dispatcher's own, such as a timeout.
        for_tool = [each for each in given if style != "dict" or each.stars or each.keyword in tool.by_keyword]
        is_wrong = (style == "dict" and any(not each.stars for each in for_tool)) or (
            m.host.needs_arguments and not given
        )
        return for_tool, "dispatcher" if is_wrong else None
    if holder.value.shapes == (NONE,) and not m.host.needs_arguments:
        return [], None
    spread = list(spread_keywords(m, holder.value, holder.site, holder.expression))
    beside = [each for each in given if each is not holder and each.keyword in tool.by_keyword and style != "dict"]
    return spread + beside, "dispatcher" if style == "keywords" else None
