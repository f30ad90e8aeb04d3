"""The rubric language, and its checks."""
