"""The gate for smolagents' `CodeAgent`. It stands in front of the agent's executor."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial, wraps
from typing import Any, TypeVar

from contractcheck.checker import Checker
from contractcheck.errors import InputError
from contractcheck.extras import needs_extra
from contractcheck.hosts.host import Host, load_host
from contractcheck.integrations.gate import Approve, Gate
from contractcheck.integrations.policy import Policy
from contractcheck.registry.loading import load_registry
from contractcheck.registry.registry import Registry
from contractcheck.rubric.language import policies_among
from contractcheck.shapes.shape import Shapes

with needs_extra("smolagents"):
    from smolagents import ActionStep, CodeAgent, LocalPythonExecutor  # type: ignore[import-untyped]
    from smolagents.utils import BASE_BUILTIN_MODULES  # type: ignore[import-untyped]

__all__ = ["gated"]

Agent = TypeVar("Agent")

_PLAIN_KINDS = frozenset({str, int, float, bool, list, tuple, dict, type(None)})


def gated(
    agent: Agent, policy: Policy | None = None, *, approve: Approve | None = None, **checker_options: Any
) -> Agent:
    """Check each step of this agent, and of the code agents that it manages, before it runs. Returns the agent.

    `checker_options` are those of `Checker`, but for the registry and the host, which come from each agent.
    """
    coders = [each for each in _team(agent) if isinstance(each, CodeAgent)]
    if not coders:
        raise InputError(f"gated: expected a `CodeAgent` or an agent that manages one, not a `{type(agent).__name__}`")
    if isinstance(getattr(agent, "python_executor", None), _GatedExecutor):
        raise InputError("gated: this agent has a gate already")
    for coder in coders:
        if not isinstance(coder.python_executor, _GatedExecutor):
            # A rubric is about the task and the tools of the agent that it was written for; a policy holds for all.
            policies = policies_among(checker_options.get("rubric")) or None
            options = checker_options if coder is agent else {**checker_options, "rubric": policies}
            coder.python_executor = _GatedExecutor(coder, policy, approve, options)
            coder.step_callbacks.register(ActionStep, coder.python_executor.raise_if_stopped)
    return agent


def _team(agent: Any) -> list[Any]:
    team = [agent]
    for member in team:
        team += [each for each in getattr(member, "managed_agents", {}).values() if each not in team]
    return team


class _StepRefused(Exception):
    """The agent shows its text to the model."""


class _GatedExecutor:
    def __init__(self, agent: Any, policy: Policy | None, approve: Approve | None, options: Mapping[str, Any]) -> None:
        self._agent, self._inner, self._options = agent, agent.python_executor, options
        self._is_local = isinstance(self._inner, LocalPythonExecutor)
        self._tools = {**agent.tools, **agent.managed_agents}
        # The tools that have returned another kind of value than they declare, which smolagents lets them.
        self._misdeclared: set[str] = set()
        self._gate = Gate(self._checker(), policy=policy, approve=approve)
        self._gate.record("", agent.instructions or "")
        self._variables: dict[str, object] = {}
        self._stop: Exception | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)

    def send_variables(self, variables: dict[str, Any]) -> None:
        self._inner.send_variables(variables=variables)
        if not self._is_local:
            self._gate.define(variables)

    def send_tools(self, tools: dict[str, Any]) -> None:
        """The agent calls this as each run starts."""
        if tools != self._tools:
            self._tools = dict(tools)
            self._gate.checker = self._checker()
        self._gate.begin(self._agent.task)
        if self._is_local:
            guarded = self._gate.guard({name: _as_function(tool) for name, tool in tools.items()})
            tools = {name: _Watched(tool, guarded[name], partial(self._saw, name)) for name, tool in tools.items()}
        self._inner.send_tools(tools)

    def __call__(self, code_action: str) -> Any:
        # Were the last step's prints left there, the agent would show them again with a refusal.
        getattr(self._inner, "state", {}).pop("_print_outputs", None)
        now = self._namespace()
        self._gate.define(name for name in now if name not in self._variables or now[name] is not self._variables[name])
        self._variables = now
        try:
            feedback = self._gate.review(code_action)
        except Exception as error:
            self._stop = error
            raise
        if feedback is not None:
            raise _StepRefused(feedback)
        try:
            result = self._inner(code_action)
        except Exception as error:
            printed = getattr(self._inner, "state", {}).get("_print_outputs", "")
            self._gate.record(code_action, f"{printed}\nError: {error}")
            raise
        finally:
            self._variables = self._namespace()
        self._gate.record(code_action, result.logs + ("" if result.output is None else str(result.output)))
        return result

    def raise_if_stopped(self, _: object) -> None:
        """The agent turns whatever its executor raises into a retry; what a step's callback raises ends the run."""
        error, self._stop = self._stop, None
        if error:
            raise error

    def _saw(self, name: str, result: object) -> None:
        tool = self._gate.checker.registry.get(name)
        if tool and tool.output and _is_other_kind(result, tool.output.shapes):
            self._misdeclared.add(name)
            self._gate.checker = self._checker()
        self._gate.learn(name, result)

    def _namespace(self) -> dict[str, object]:
        """All that code can name besides the tools, whoever put it there."""
        inner = self._inner
        found = {**inner.additional_functions, **inner.custom_tools, **inner.state} if self._is_local else {}
        return {
            name: value
            for name, value in found.items()
            if name not in ("__name__", "_print_outputs", "_operations_count")
        }

    def _checker(self) -> Checker:
        tools = {name: tool for name, tool in self._tools.items() if name != "final_answer"}
        declared = load_registry(tools) if tools else Registry()
        registry = Registry(replace(tool, output=None) if tool.name in self._misdeclared else tool for tool in declared)
        return Checker(registry, host=self._host(), **self._options)

    def _host(self) -> Host:
        host = load_host("smolagents")
        if self._is_local:
            reserved = host.reserved.union(self._inner.additional_functions)
            return replace(host, imports=frozenset(self._inner.authorized_imports), reserved=reserved)
        # A remote executor is an ordinary Python, in which the tools' definitions have imported these modules.
        return Host(
            host.name,
            answer=host.answer,
            async_tools=host.async_tools,
            results=host.results,
            protects_answer=host.protects_answer,
            predefined=frozenset(BASE_BUILTIN_MODULES),
        )


def _is_other_kind(result: object, shapes: Shapes) -> bool:
    declared = {shape.python_type for shape in shapes}
    declared |= {int} if float in declared else set()
    return result is not None and declared <= _PLAIN_KINDS and not isinstance(result, tuple(filter(None, declared)))


def _as_function(tool: Any) -> Callable[..., Any]:
    """With the signature of `forward`, which says what each position stands for."""
    return wraps(getattr(tool, "forward", tool), updated=())(lambda *given, **keywords: tool(*given, **keywords))


class _Watched:
    """A tool whose calls pass the guard, and whose results the gate sees."""

    def __init__(self, tool: Any, call: Callable[..., Any], on_result: Callable[[object], None]) -> None:
        self._tool, self._call, self._on_result = tool, call, on_result

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_tool"), name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        result = self._call(*arguments, **keywords)
        self._on_result(result)
        return result
