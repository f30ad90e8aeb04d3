"""A call in the host's style, its sentence of the task, and the slips that models make in calling."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from contractcheck.english.words import is_inflected, listing, words_of
from contractcheck.registry.effects import Effect
from contractcheck.registry.tool import POSITIONAL_ONLY, VAR_KEYWORD, Parameter, Tool
from contractcheck.testing.fakes import is_async
from contractcheck.testing.values.arms import arms_of
from contractcheck.testing.writing.arguments import DraftArgument, arguments_for
from contractcheck.testing.writing.fields import misnamed
from contractcheck.testing.writing.literals import is_name, literal, prose
from contractcheck.testing.writing.plan import has_independent_parameters, is_called_by_dict
from contractcheck.testing.writing.script import Ref, Script
from contractcheck.testing.writing.spots import Slip

MOST_RIVALS = 3
_NO_COMMAND = frozenset({"a", "an", "the", "this", "one", "all", "where", "how", "what", "whether", "open", "every"})


@dataclass(frozen=True)
class CallText:
    script: Script
    tool: Tool
    arguments: Sequence[DraftArgument]
    # How many of the arguments are passed by position.
    positions: int

    @classmethod
    def drawn(cls, script: Script, tool: Tool, fed: Mapping[Parameter, Ref]) -> "CallText":
        arguments = arguments_for(script, tool, fed)
        details = listing((argument.words for argument in arguments), most=len(arguments))
        script.say(_request(script, tool) + (f", with {details}." if details else "."))
        declared = [each for each in tool.parameters for _ in range(1 + each.is_variadic)]
        pairs = zip(arguments, declared, strict=False)
        in_order = [given.parameter is each and (each.takes_position or each.is_variadic) for given, each in pairs]
        possible = [*in_order, False].index(False)
        if any(each.is_variadic or each.kind is POSITIONAL_ONLY for each in tool.parameters):
            return cls(script, tool, arguments, possible)
        host = script.host
        takes_positions = host.arguments in (None, "python") and host.has_global_tools
        # A lone dict could be taken for all the arguments.
        is_clear = not any(arm.cls in (dict, None) for each in arguments[:1] for arm in arms_of(each.parameter.schema))
        is_positional = takes_positions and is_clear and script.choices.one_in(4)
        return cls(script, tool, arguments, possible if is_positional else 0)

    def code(self) -> str:
        script = self.script
        call = script.mark(self.plain(), *self._slips())
        if not is_async(self.tool, script.host):
            return call
        return f"{script.mark('await ', Slip('call', 'missing-await', ''))}{call}"

    def statement(self) -> str:
        """With no slips of its own."""
        return f"{'await ' * is_async(self.tool, self.script.host)}{self.plain()}"

    def plain(self, name: str | None = None) -> str:
        host = self.script.host
        pairs = [(each.parameter.name, each.code) for each in self.arguments]
        if is_called_by_dict(self.tool, host):
            entries = "{" + ", ".join(f"{literal(key)}: {code}" for key, code in pairs) + "}"
            if not host.has_global_tools:
                return f"{host.dispatchers[0]}({literal(name or self.tool.name)}, {entries})"
            return f"{name or self.tool.python_name}({entries})"
        keywords = (f"{key}={code}" if is_name(key) else f"**{{{literal(key)}: {code}}}" for key, code in pairs)
        parts = [code for _, code in pairs[: self.positions]] + list(keywords)[self.positions :]
        if not host.has_global_tools:
            return f"{host.dispatchers[0]}({', '.join([literal(name or self.tool.name), *parts])})"
        return f"{name or self.tool.python_name}({', '.join(parts)})"

    def rivals(self) -> list["CallText"]:
        """The same arguments, or as many as they take, given to other tools that accept them."""
        found = (self._given_to(tool) for tool in self.script.plan.tools if tool is not self.tool)
        return [call for call in found if call][: 4 * MOST_RIVALS]

    def _given_to(self, tool: Tool) -> "CallText | None":
        kept = [
            replace(each, parameter=parameter)
            for each in self.arguments
            if (parameter := tool.by_keyword.get(each.parameter.name))
            and parameter.schema.nodes == each.parameter.schema.nodes
        ]
        is_complete = all(any(each.parameter is p for each in kept) for p in tool.parameters if p.required)
        is_free = has_independent_parameters(tool) and not tool.contract.requires
        return CallText(self.script, tool, kept, 0) if kept and is_complete and is_free else None

    def with_arguments(self, arguments: Sequence[DraftArgument]) -> str:
        return replace(self, arguments=arguments).plain()

    def _slips(self) -> Iterator[Slip]:
        yield from self._signature_slips()
        tool, arguments = self.tool, list(self.arguments)
        for name in _misremembered(tool):
            if not self.script.plan.registry.get(name):
                yield Slip("call", "unknown-tool", self.plain(name), unless_mentioned=name)
        for at, (one, other) in enumerate(pairwise(arguments)):
            is_alike = one.parameter.schema.nodes == other.parameter.schema.nodes and not one.parameter.is_variadic
            if is_alike and self.script.spots.render(one.code) != self.script.spots.render(other.code):
                swapped = [replace(one, code=other.code), replace(other, code=one.code)]
                yield Slip(
                    "provenance",
                    "swapped-arguments",
                    self.with_arguments([*arguments[:at], *swapped, *arguments[at + 2 :]]),
                )
        for rival in self.rivals():
            same_output = (rival.tool.output and rival.tool.output.nodes) == (tool.output and tool.output.nodes)
            if same_output and rival.tool.effect is tool.effect and len(rival.arguments) == len(arguments):
                kind = "wrong-write" if tool.effect is Effect.WRITE else "look-alike-read"
                yield Slip("routing", kind, rival.plain(), unless_mentioned=rival.spelling)

    @property
    def spelling(self) -> str:
        return self.tool.python_name if self.script.host.has_global_tools else self.tool.name

    def _signature_slips(self) -> Iterator[Slip]:
        tool, arguments, host = self.tool, list(self.arguments), self.script.host
        if tool.overloads or tool.may_be_builtin:  # What one form refuses, another may take.
            return
        is_strict = host.unknown_keywords == "raise" and all(each.kind is not VAR_KEYWORD for each in tool.parameters)
        for at, argument in enumerate(arguments):
            before, after, parameter = arguments[:at], arguments[at + 1 :], argument.parameter
            if parameter.required and (at >= self.positions or not after):
                yield Slip("call", "missing-argument", self.with_arguments(before + after))
            for name in misnamed(parameter.name, tool.name)[:3] if at >= self.positions and is_strict else ():
                if name not in tool.by_keyword:
                    renamed = replace(argument, parameter=replace(parameter, name=name))
                    yield Slip("call", "misnamed-argument", self.with_arguments([*before, renamed, *after]))
        extra = DraftArgument(Parameter("verbose", tool.input, required=False), "True", "")
        if is_strict and "verbose" not in tool.by_keyword:
            yield Slip("call", "invented-argument", self.with_arguments([*arguments, extra]))
        if 0 < self.positions == len(tool.parameters) and not any(each.is_variadic for each in tool.parameters):
            yield Slip(
                "call",
                "surplus-argument",
                replace(self, positions=self.positions + 1).with_arguments([*arguments, extra]),
            )


def _misremembered(tool: Tool) -> list[str]:
    words = words_of(tool.name)
    guesses = [
        ("fetch", *words[1:]),
        (*words, "by", "id"),
        (*words[1:], *words[:1]),
        (*words, "details"),
        ("run", "task"),
    ]
    return [name for name in map("_".join, guesses) if is_name(name) and "_" in name]


def _request(script: Script, tool: Tool) -> str:
    """In the words of the tool's name, or of its description where that is a short command."""
    sentence = tool.description.strip().partition("\n")[0].partition(". ")[0].rstrip(".")
    first = (words_of(sentence) or ("the",))[0]
    is_command = sentence.isprintable() and len(sentence) < 70 and first not in _NO_COMMAND and not is_inflected(first)
    if is_command and script.choices.one_in(3):
        return sentence
    verb, _, rest = prose(tool.name.rpartition(".")[2]).partition(" ")
    if not rest or (tool.effect is not Effect.WRITE and is_inflected(verb)):
        return f"Get the {verb} {rest}".rstrip() if tool.effect is not Effect.WRITE else verb.capitalize()
    return f"{verb.capitalize()} the {rest}"
