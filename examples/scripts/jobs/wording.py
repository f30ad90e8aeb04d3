"""A helper of the jobs. It holds a fault, which shows only with what they pass to it."""

from typing import Any


def reminder_for(loan: dict[str, Any]) -> str:
    return f"{loan['title']} is {loan['days_overdue']} days late."
