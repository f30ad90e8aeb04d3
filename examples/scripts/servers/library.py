"""Stands for a package that is generated from a server's tools. The checker reads the registry, and not this."""

from typing import Any


async def list_loans(overdue: bool = False) -> dict[str, Any]:
    raise NotImplementedError


async def send_reminder(member_id: str, text: str) -> dict[str, Any]:
    raise NotImplementedError
