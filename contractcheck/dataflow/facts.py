"""What the analysis found out about a program. Rules read these and nothing else.

Nothing changes a fact. They are not frozen only because that makes them three times as slow to build.
"""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from contractcheck.dataflow.domain.control import Bound, Condition
from contractcheck.dataflow.domain.provenance import NO_ORIGINS, Invocation, Origins, Taint, Taints
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.immutable import immutable
from contractcheck.lazy import lazy
from contractcheck.program.nodes import Try
from contractcheck.program.source import Site
from contractcheck.registry.tool import Parameter, Tool
from contractcheck.shapes.fit import Fit, fit
from contractcheck.shapes.shape import Const, Scalar

# The classes that catch any exception.
BROAD = frozenset({"Exception", "BaseException"})
COUNTED, TESTED = "counted with `len`", "tested for truth"
Access = Literal["subscript", "attribute", "get", "in"]
Rebinding = Literal["definition", "assignment", "parameter", "import"]
# How a host wants its tools called; a "member" is one of a module or a client.
Style = Literal["python", "keywords", "dict", "dispatcher", "member"]
Channel = Literal["print", "final_answer", "return", "last-expression", "variable", "log"]


class Route(NamedTuple):
    """How a call reaches its tool."""

    # By the tool's name, with arguments as Python passes them or in one dict; or with that name as an argument.
    kind: Literal["name", "dict", "dispatcher", "router"] = "name"
    # If the callee only bears a tool's or a dispatcher's name: the host's setting that would make it certain.
    assumption: str | None = None
    dispatcher: str | None = None


@dataclass(eq=False)
class Fact:
    site: Site


@dataclass(eq=False)
class Argument(Fact):
    value: Snapshot
    # None for an argument that no parameter takes.
    parameter: Parameter | None
    keyword: str | None
    keyword_site: Site | None
    # The variable or field that the program passes, if it is just that.
    spelled: str | None
    # False where the value is not to be judged: it is ruled out, misplaced, or the result of a mistake found earlier.
    is_judged: bool
    # True for a value that came out of a `*` or `**`, so that `site` is the code of its container.
    is_spread: bool
    is_variable: bool
    # True where the program may have made sure that a wrong value does not get here.
    is_vetted: bool
    # Its parameter's name, or its own keyword if a `**` collects it.
    name: str = field(init=False)

    def __post_init__(self) -> None:
        parameter, keyword = self.parameter, self.keyword
        self.name = parameter.name if parameter and (not keyword or parameter.takes_keyword) else keyword or "*"

    @lazy
    def fit(self) -> Fit | None:
        return fit(self.value, self.parameter.schema) if self.parameter and self.is_judged else None


@dataclass(eq=False)
class ToolCall(Fact):
    invocation: Invocation
    arguments: tuple[Argument, ...]
    missing: tuple[Parameter, ...]
    unknown: tuple[Argument, ...]
    # Unknown keywords that a `**` dict has only on some paths.
    perhaps_unknown: tuple[Argument, ...]
    surplus: tuple[Argument, ...]
    repeated: tuple[Argument, ...]
    # Why it cannot be told which arguments are given.
    open_reason: str | None
    # What the host wants, if the call is written in another style.
    wanted_style: Style | None
    control: Origins
    # The loops that the call stands in, outermost first.
    loops: tuple[Site, ...]
    # The `try` statements that it stands in, outermost first.
    in_try: tuple[Try, ...]
    # Bit sets of the invocations that may have, and that surely have, run before.
    maybe_after: int
    surely_after: int
    # False in a function that nothing calls, and on a path that the schemas rule out.
    is_reached: bool
    # The guesses whose missing keeps the call from running, and those whose missing lets it run.
    ruled_out_by: Taints
    guarded_by: Taints
    innermost_condition: Condition | None
    bound: Bound
    route: Route
    tool: Tool = field(init=False)

    def __post_init__(self) -> None:
        self.tool = self.invocation.tool

    @property
    def conditions(self) -> list[Condition]:
        """The tests, cases and handlers that every path to the call passes, outermost first."""
        found, condition = [], self.innermost_condition
        while condition:
            found.append(condition)
            condition = condition.outer
        return found[::-1]

    @property
    def name(self) -> str:
        return self.tool.python_name

    @property
    def is_well_formed(self) -> bool:
        return not (self.missing or self.unknown or self.surplus or self.repeated or self.wanted_style)

    @lazy
    def is_valid(self) -> bool:
        return self.is_well_formed and not any(each.fit and each.fit.fails for each in self.arguments)

    def may_follow(self, other: "ToolCall") -> bool:
        return bool(self.maybe_after >> other.invocation.number & 1)

    def surely_follows(self, other: "ToolCall") -> bool:
        return bool(self.surely_after >> other.invocation.number & 1)


class Sink(NamedTuple):
    """A place that the outcome of a `ResultUse` reaches."""

    kind: Literal["argument", "answer", "print", "failure", "call", "skipped"]
    # "call" and "skipped": what runs, or never runs, because of the outcome.
    node: "ToolCall | Emission | Failure"
    # For an argument or what is shown.
    value: Snapshot | None = None
    # Whether the value is made of the outcome, was chosen by it, or only lacks a part because of it.
    how: Literal["data", "control", "omission"] = "control"
    parameter: Parameter | None = None


@dataclass(eq=False)
class ResultUse(Fact):
    """Something that the program does with a value, checked against what the schemas say of it."""

    subject: Snapshot
    _: KW_ONLY
    raises: bool = False
    # The classes that the handler names which takes the exception; none for a bare `except`. None without a handler.
    caught_by: tuple[str, ...] | None = None
    # Why it cannot be told whether the use is right.
    unknown_reason: str | None = None
    # Set where the schema fixes the outcome, or makes it raise.
    taint: Taint | None = None
    sinks: tuple[Sink, ...] = ()
    # What decided that the program gets here.
    control: Origins = NO_ORIGINS


@dataclass(eq=False)
class FieldRead(ResultUse):
    """A read of a constant key from a tool's result."""

    key: Hashable
    access: Access
    is_declared: bool
    # What a `.get` gives in place of the field.
    default: Snapshot | None = None

    @property
    def feeds(self) -> Parameter | None:
        """The parameter that the value is passed as, if it gets that far."""
        return next((sink.parameter for sink in self.sinks if sink.parameter), None)


@dataclass(eq=False)
class Failure(Fact):
    """An operation that raises on what an earlier guess gave."""

    action: str
    taints: Taints
    caught_by: tuple[str, ...] | None


@immutable()
class Character(Scalar):
    """One that a loop, an index or a function has taken from a tool's text."""

    site: Site = field(kw_only=True)
    text: Snapshot = field(kw_only=True, compare=False)


class Mistake(Enum):
    ENVELOPE_AS_ROWS = auto()
    LIST_AS_RECORD = auto()
    UNPARSED_JSON = auto()
    PARSED_TWICE = auto()
    WRONG_UNPACKING = auto()
    WRONG_KIND = auto()
    # These raise nothing as a rule, and mark no value.
    WRAPPER_TESTED = auto()
    TEXT_AS_LINES = auto()
    MAYBE_NULL = auto()


@dataclass(eq=False)
class Misuse(ResultUse):
    """An operation on a value that is not of the kind it needs; or, with `unknown_reason`, may not be."""

    mistake: Mistake
    # What is done to the subject, to follow "is": "looped over", "passed to `len`".
    action: str
    key: Hashable = None
    remedy: str | None = None


@dataclass(eq=False)
class ConstantTest(ResultUse):
    """A comparison or `isinstance` on a tool's result that always comes out the same."""

    other: Snapshot | None
    outcome: bool
    # The declared value that the other side nearly spells.
    meant: Const | None = None
    # Whether another test of the program tells apart values that the subject can have.
    has_live_sibling: bool = False


@dataclass(eq=False)
class UnboundName(Fact):
    name: str
    is_called: bool
    # A local variable that is read before the function assigns it.
    is_local: bool = False
    # Names that are bound at that point.
    nearby: tuple[str, ...] = ()
    unknown_reason: str | None = None
    # Whether only a tool can be meant, since a dispatcher, a module of tools or a client is asked for it.
    is_tool: bool = False


@dataclass(eq=False)
class ReplacedTool(Fact):
    """A tool's name that the program binds to something else, and then calls."""

    name: str
    how: Rebinding
    # None on a host that refuses the assignment itself.
    called_at: Site | None


@dataclass(eq=False)
class Coroutine(Fact):
    """A call of an async tool or function."""

    name: str
    is_awaited: bool = False
    unknown_reason: str | None = None


@dataclass(eq=False)
class NeedlessAwait(Fact):
    tool: Tool


@dataclass(eq=False)
class ModuleImport(Fact):
    module: str
    # The tool, if that is what is imported.
    tool: Tool | None


@dataclass(eq=False)
class Emission(Fact):
    """A value that leaves the program. The last ones on the host's channel are its answer."""

    channel: Channel
    value: Snapshot
    control: Origins
    is_reached: bool
    ruled_out_by: Taints
    guarded_by: Taints
    in_loop: bool


@dataclass(eq=False)
class UnreadVariable(Fact):
    """A variable that is assigned a computed value, and that no line of the program reads."""

    name: str
    value: Snapshot
    # The variables that the value is computed from.
    inputs: frozenset[str]


@dataclass(eq=False)
class Assumption(Fact):
    """A callee that is checked as a tool, though the host does not say that it is one."""

    what: str
    # The host's setting that would say so.
    setting: str


@dataclass(eq=False)
class Gap(Fact):
    """A part of the program whose tool calls, if any, were not analysed."""

    reason: str
