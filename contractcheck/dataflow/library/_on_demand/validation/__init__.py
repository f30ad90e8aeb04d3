"""pydantic."""

from contractcheck.dataflow.library._on_demand.validation import models

__all__ = ["models"]
