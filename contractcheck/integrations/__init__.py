"""Gates inside an agent's loop. This package imports no framework; each of its other modules imports its own."""

from contractcheck.integrations.gate import Gate
from contractcheck.integrations.guard import CallRefused
from contractcheck.integrations.policy import GateStopped, Policy

__all__ = ["CallRefused", "Gate", "GateStopped", "Policy"]
