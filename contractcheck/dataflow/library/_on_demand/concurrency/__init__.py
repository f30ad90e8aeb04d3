"""`asyncio`, `threading`, `queue` and `concurrent.futures`."""

from contractcheck.dataflow.library._on_demand.concurrency import synchronisation, tasks

__all__ = ["synchronisation", "tasks"]
