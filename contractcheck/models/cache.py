"""Keeps a model's replies on disk, so that a repeated run is free and gives the same verdicts."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from contractcheck.errors import InputError, ModelError
from contractcheck.models.model import AsyncModel, Model, Reply, Request, ToolUse, Usage
from contractcheck.models.resolve import as_async_model, as_model, named_model

FORMAT_VERSION = 1


class CachedModel:
    """With `offline`, a miss raises `ModelError` and `model` is never asked."""

    def __init__(self, model: str | Model | AsyncModel, folder: str | os.PathLike[str], offline: bool = False) -> None:
        self.model = named_model(model) if isinstance(model, str) else model
        self.folder, self.offline = Path(folder), offline
        self._blocking = as_model(self.model)
        kind = type(self.model)
        self.name = str(getattr(self.model, "name", kind.__name__))
        self.identity = str(getattr(self.model, "identity", f"{kind.__module__}.{kind.__qualname__} {self.name}"))

    def complete(self, request: Request) -> Reply:
        key = self._key(request)
        return self._recall(key, request) or self._keep(key, request, self._blocking.complete(request))

    async def acomplete(self, request: Request) -> Reply:
        key, model = self._key(request), as_async_model(self.model)
        return self._recall(key, request) or self._keep(key, request, await model.acomplete(request))

    def _key(self, request: Request) -> str:
        # Usage is left out of the exchanges: a replayed reply has none, and must lead to the same next key.
        exchanges = [[_content(exchange.reply), exchange.remark or exchange.results] for exchange in request.exchanges]
        texts, tools = [request.system, request.context, request.prompt], [asdict(tool) for tool in request.tools]
        parts: list[object] = [self.identity, texts, request.schema, tools, request.may_use_tools, exchanges]
        parts += [request.turns, request.sample] if request.turns or request.sample else []
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def _recall(self, key: str, request: Request) -> Reply | None:
        """None when the model is to be asked."""
        reply = _read(self.folder / f"{key}.json", key)
        if reply and request.accepts(reply):
            return reply
        if self.offline:
            raise ModelError(f"{self.name}: offline, and {self.folder} holds no reply to this request")
        with self._scratch_file() as probe:  # Before the call is paid for.
            probe.touch()
        return None

    def _keep(self, key: str, request: Request, reply: Reply) -> Reply:
        if reply.fault is None and request.accepts(reply):
            entry = json.dumps({"version": FORMAT_VERSION, "key": key, **_content(reply)}, indent=1)
            with self._scratch_file() as draft:
                draft.write_text(entry + "\n", encoding="utf-8")
                draft.replace(self.folder / f"{key}.json")  # Atomic, so a parallel run reads all of it or none.
        return reply

    @contextmanager
    def _scratch_file(self) -> Iterator[Path]:
        path = self.folder / f".{os.urandom(8).hex()}.tmp"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            yield path
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else (error.strerror or str(error)).lower()
            raise InputError(f"{self.folder}: the cache folder cannot be written: {cause}") from error
        finally:
            with suppress(OSError):
                path.unlink()


def _content(reply: Reply) -> dict[str, Any]:
    return {"text": reply.text, "tool_uses": [asdict(use) for use in reply.tool_uses], "raw": _json_or_none(reply.raw)}


def _json_or_none(raw: object) -> object:
    """A user's own model may put its SDK's objects in `raw`."""
    try:
        return json.loads(json.dumps(raw))
    except (TypeError, ValueError):
        return None


def _read(path: Path, key: str) -> Reply | None:
    try:
        entry = json.loads(path.read_bytes())
        if (entry["version"], entry["key"]) != (FORMAT_VERSION, key) or not isinstance(entry["text"], str):
            return None
        return Reply(entry["text"], Usage(), tool_uses=tuple(map(_tool_use, entry["tool_uses"])), raw=entry["raw"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def _tool_use(stored: object) -> ToolUse:
    match stored:
        case {"id": str(id), "name": str(name), "arguments": dict(arguments)}:
            return ToolUse(id, name, arguments)
    raise ValueError("not a tool use")
