"""The ways out of a program: printing, answering and exiting."""

from contractcheck.dataflow.domain.callables import Library
from contractcheck.dataflow.domain.heap import Items
from contractcheck.dataflow.domain.values import NONE_VALUE, Value, unknown
from contractcheck.dataflow.facts import Route
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.python.answers import emit
from contractcheck.dataflow.python.failures import fail
from contractcheck.dataflow.python.special import as_shown
from contractcheck.dataflow.python.tool_calls import invoke, suits
from contractcheck.shapes.shape import NONE, STR


@model("print", "pprint.pprint", "pprint.pp", "pprint.PrettyPrinter.pprint", "sys.stdout.write", "rich.print")
def _print(call: LibraryCall) -> Value:
    call.takes_anything()
    shown = [each.with_value(as_shown(call.m, each.value, each.site)) for each in call.positional]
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
    m, given, name = call.m, call.arguments, call.m.answer_function or "final_answer"
    call.takes_anything()
    if tool := m.registry.get(name):
        if len(tool.parameters) > 1 or not suits(m, tool, given):
            invoke(m, tool, given, call.site, Route())
        given = [each for each in given if each.keyword == "answer"] or given[:1] or given
    elif m.host.name and name == "final_answer" and sum(not each.stars for each in given) > 1:
        several = call.new(tuple, Items.of(each.value for each in given))
        fail(m, several, call.site, f"passed to `{name}` as several values", remedy="pass one value, such as a tuple")
    if len(given) == 1:
        emit(m, "final_answer", given[0].value, given[0].site)
    else:
        emit(m, "final_answer", unknown("several values are answered", call.provenance), call.site)
    # Of a function that the user names, it is not known that it ends the program.
    return _exit(call) if m.host.name or name == "final_answer" else NONE_VALUE


@model("exit", "quit", "sys.exit")
def _exit(call: LibraryCall) -> Value:
    call.takes_anything()
    call.m.exits.append(call.m.state)
    call.m.state = call.m.state.ended()
    return NONE_VALUE
