"""The exceptions that callers can catch."""


class InputError(ValueError):
    """A registry, rubric, host or file cannot be used. The message names the place and the cause."""


class ModelError(RuntimeError):
    """A model was asked and gave no usable answer."""
