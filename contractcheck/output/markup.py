"""Writes HTML and XML in which other people's text stays text."""

from collections.abc import Iterable
from html import escape

from contractcheck.output.terminal import printable


class Markup(str):
    """Text that is already escaped."""

    __slots__ = ()


Child = str | int | None | Iterable["Child"]
Attribute = str | float | None


def tag(name: str, /, *children: Child, **attributes: Attribute) -> Markup:
    return Markup(f"{opening(name, **attributes)}{markup(children)}</{name}>")


def opening(name: str, /, **attributes: Attribute) -> Markup:
    """`class_` is written `class`, and `data_rule` `data-rule`. An attribute that is None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>")


def markup(child: Child) -> Markup:
    if isinstance(child, Markup):
        return child
    return Markup(_escaped(str(child)) if isinstance(child, str | int) else "".join(map(markup, child or ())))


def _escaped(text: str) -> str:
    """ASCII, so that the stream's encoding does not matter. No character that XML forbids is printable."""
    if text.isascii() and text.isprintable():
        return escape(text)
    return escape("\n".join(map(printable, text.split("\n")))).encode("ascii", "xmlcharrefreplace").decode()
