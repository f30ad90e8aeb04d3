"""Reads tools out of Python: from source that is never run, and from live objects."""
