"""The ways out of a program: printing, answering, exiting, and the host's own dispatcher."""

from contractcheck.dataflow.domain.callables import Library, Passed
from contractcheck.dataflow.domain.heap import Items
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, unknown
from contractcheck.dataflow.facts import Gap
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.answers import emit
from contractcheck.dataflow.python.calls import spread_keywords
from contractcheck.dataflow.python.names import unbound
from contractcheck.dataflow.python.special import as_shown
from contractcheck.dataflow.python.tool_calls import invoke
from contractcheck.shapes.shape import NONE, STR, Const


@model("print", "pprint.pprint", "pprint.pp", "pprint.PrettyPrinter.pprint", "sys.stdout.write", "rich.print")
def _print(call: LibraryCall) -> Value:
    call.takes_anything()
    shown = [each._replace(value=as_shown(call.m, each.value, each.site)) for each in call.positional]
    file = call.given(None, "file") or call.given(None, "stream")
    if file and file.value.shapes not in ((NONE,), (Library("sys.stdout"),)):
        call.method(file, "write", Value((STR,), call.m.provenance_of(*(each.value for each in shown))))
    elif len(shown) == 1 and not shown[0].stars:
        emit(call.m, "print", shown[0].value, shown[0].site)
    elif shown:
        parts = call.new(tuple, Items.of(argument.value for argument in shown))
        emit(call.m, "print", Value((STR,), call.m.provenance_of(parts)), call.site)
    return NONE_VALUE


@model("sys.stderr.write")
def _aside(call: LibraryCall) -> Value:
    emit(call.m, "log", call.at(0).value, call.site)
    return NONE_VALUE


@model("pprint.PrettyPrinter")
def _printer(call: LibraryCall) -> Value:
    if call.given(3, "stream"):
        raise NotModelled
    return Value((Library(call.name),))


@model("host.final_answer")
def _final_answer(call: LibraryCall) -> Value:
    call.takes_anything()
    if len(call.arguments) == 1:
        emit(call.m, "final_answer", call.arguments[0].value, call.arguments[0].site)
    else:
        emit(call.m, "final_answer", unknown("several values are answered", call.provenance), call.site)
    return _exit(call)


@model("exit", "quit", "sys.exit")
def _exit(call: LibraryCall) -> Value:
    call.takes_anything()
    call.m.exits.append(call.m.state)
    call.m.state = call.m.state.ended()
    return NONE_VALUE


@model("host.call_tool")
def _call_tool(call: LibraryCall) -> Value:
    m, name = call.m, call.at(0, "tool_name") if call.given(0, "tool_name") else call.at(0, "name")
    given = call.given(1, "params") or call.given(None, "arguments")
    arguments: list[Passed] = list(spread_keywords(m, given.value, given.site)) if given else []
    spellings = [
        shape.value for shape in name.value.shapes if isinstance(shape, Const) and isinstance(shape.value, str)
    ]
    if len(spellings) < len(name.value.shapes):
        m.record(Gap(name.site, "the name of the tool that is called here is not known"))
        raise NotModelled

    def dispatch(spelling: str) -> Value:
        tool = m.registry.get(spelling)
        return invoke(m, tool, arguments, call.site) if tool else unbound(m, spelling, name.site, is_called=True)

    return m.each_of(spellings, dispatch)
