"""Messages, in which backticks mark code."""

import re

from contractcheck.output.markup import Markup, markup, tag


def prose(text: str) -> Markup:
    parts = re.split(r"`([^`\n]+)`", text)
    return markup(tag("code", part) if number % 2 else part for number, part in enumerate(parts))
