"""The abstract machine, and its record of what happened. Nothing here decides whether that is a fault."""
