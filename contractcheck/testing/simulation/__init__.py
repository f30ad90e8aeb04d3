"""Dry runs. This is the one place where a candidate is run, and only ever in the sandbox."""
