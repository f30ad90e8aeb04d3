"""Turns whatever a caller gives as a model into one that can be asked."""

from typing import TYPE_CHECKING, cast

from contractcheck.errors import InputError
from contractcheck.models.model import AsyncModel, Model

if TYPE_CHECKING:
    import asyncio

    from contractcheck.models.api_model import ApiModel

OPENAI_PREFIX = "openai:"


def named_model(name: str, base_url: str | None = None) -> "ApiModel":
    from contractcheck.models.anthropic_model import AnthropicModel
    from contractcheck.models.openai_model import OpenAIModel

    if name.startswith(OPENAI_PREFIX):
        return OpenAIModel(name.removeprefix(OPENAI_PREFIX), base_url=base_url)
    return AnthropicModel(name, base_url=base_url)


def as_model(model: str | Model | AsyncModel, loop: "asyncio.AbstractEventLoop | None" = None) -> Model:
    """A string is an Anthropic model's name, or `openai:NAME`.

    Give `loop` when the model will be asked from a worker thread of that running loop. Keep that thread out of the
    loop's default executor: the SDKs need one of its threads, and would wait for ever if all were taken.
    """
    model = named_model(model) if isinstance(model, str) else model
    if hasattr(model, "acomplete") and (loop or not hasattr(model, "complete")):
        from contractcheck.models.bridges import OnLoop, ToCompletion  # A plain check need not import asyncio.

        return OnLoop(cast(AsyncModel, model), loop) if loop else ToCompletion(cast(AsyncModel, model))
    if not hasattr(model, "complete"):
        raise InputError(f"a model is a name, or has `complete` or `acomplete`; got {type(model).__name__}")
    return cast(Model, model)


def as_async_model(model: Model | AsyncModel) -> AsyncModel:
    from contractcheck.models.bridges import InThread

    return cast(AsyncModel, model) if hasattr(model, "acomplete") else InThread(model)
