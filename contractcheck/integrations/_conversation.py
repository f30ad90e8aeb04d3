"""Follows one LangChain conversation with one gate, which is told only what is new in it."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from threading import Lock
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from contractcheck.integrations.gate import DECLINED, REFUSAL, Gate

_KEY, _VERSION = "contractcheck", 1


class Fate(TypedDict):
    """What became of a call. It is kept with the tool message, whose text other middleware may have written."""

    outcome: Literal["ran", "refused", "declined", "skipped"]
    # If it is not the code that the model sent.
    code: NotRequired[str]
    # Of a refusal: how many there have been in a row, since a summary may take the earlier ones away.
    refusals: NotRequired[int]


class Past(NamedTuple):
    # Each is the name of a method of `Gate`, and its arguments.
    events: list[tuple[Any, ...]]
    refusals: int
    # The code of the last message's calls that have no answer yet, by their ids.
    unanswered: dict[str | None, object]


class Conversation:
    def __init__(self, blank: Gate) -> None:
        self.blank, self._gate = blank, copy.copy(blank)
        self._told: list[tuple[Any, ...]] = []
        self._lock = Lock()
        # Of the calls since the model last spoke, by their ids. A step that raises has no message to keep it with yet.
        self.fates: dict[str | None, Fate] = {}

    def review(self, code: Any, past: Past, ahead: Sequence[str]) -> str | None:
        """`ahead` are steps that run side by side with this one, and so may have run."""
        with self._lock:
            if past.events[: len(self._told)] != self._told:  # It was summarised, edited or taken back.
                self._gate, self._told = copy.copy(self.blank), []
            for method, *arguments in past.events[len(self._told) :]:
                getattr(self._gate, method)(*arguments)
            self._told = past.events
            gate = copy.copy(self._gate) if ahead else self._gate
            for step in ahead:
                gate.record(step)
            gate.refusals = past.refusals
            return gate.review(code)


def read_past(messages: Sequence[BaseMessage], tool: str, argument: str) -> Past:
    events: list[tuple[Any, ...]] = []
    refusals, unanswered = 0, dict[str | None, object]()
    for message in messages:
        if isinstance(message, AIMessage):
            unanswered = {call["id"]: call["args"].get(argument) for call in message.tool_calls if call["name"] == tool}
        elif isinstance(message, ToolMessage) and (message.tool_call_id in unanswered or _fate(message, tool)):
            fate = _fate(message, tool) or _apparent_fate(message)
            code = fate.get("code", unanswered.pop(message.tool_call_id, None))
            refusals = {"refused": max(refusals + 1, fate.get("refusals", 0)), "skipped": refusals}.get(
                fate["outcome"], 0
            )
            if fate["outcome"] == "ran" and isinstance(code, str):
                events.append(("record", code, f"Error: {message.text}" if message.status == "error" else message.text))
            elif fate["outcome"] == "skipped":  # A person may have answered in the tool's place.
                events.append(("record", "", message.text))
        elif isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            events.append(("begin", message.text))
            refusals = 0
        else:
            if message.additional_kwargs.get("lc_source") == "summarization":
                events.append(("define", None))  # The steps that it stands for have left their variables behind.
            events.append(("record", "", message.text))
    return Past(events, refusals, unanswered)


def marked(message: ToolMessage, tool: str, fate: Fate) -> ToolMessage:
    mark = {"version": _VERSION, "tool": tool, **fate}
    return message.model_copy(update={"response_metadata": {**message.response_metadata, _KEY: mark}})


def newly_marked(messages: Sequence[BaseMessage], tool: str, fates: Mapping[str | None, Fate]) -> Iterator[ToolMessage]:
    """The answers to the model's last calls that other middleware wrote. A call without a fate never got here."""
    answers: list[ToolMessage] = []
    for message in reversed(messages):
        if isinstance(message, ToolMessage) and not _fate(message, tool):
            answers.append(message)
        elif isinstance(message, AIMessage):
            ids = {*fates, *(call["id"] for call in message.tool_calls if call["name"] == tool)}
            for answer in (answer for answer in answers if answer.tool_call_id in ids):
                yield marked(answer, tool, fates.get(answer.tool_call_id, {"outcome": "skipped"}))
            return
        elif isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            return


def _fate(message: ToolMessage, tool: str) -> Fate | None:
    mark: Any = message.response_metadata.get(_KEY)
    return mark if isinstance(mark, dict) and (mark.get("version"), mark.get("tool")) == (_VERSION, tool) else None  # type: ignore[return-value]


def _apparent_fate(message: ToolMessage) -> Fate:
    """For messages that were given without their metadata."""
    if message.status == "error" and message.text.startswith((REFUSAL, DECLINED)):
        return {"outcome": "refused" if message.text.startswith(REFUSAL) else "declined"}
    return {"outcome": "ran"}
