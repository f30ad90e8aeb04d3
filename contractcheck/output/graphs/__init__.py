"""Output formats for `graph`. Each module here is one, under its own name, and defines `render(graph)`."""

from collections.abc import Mapping
from typing import Any

from contractcheck.output.terminal import printable


def node_label(node: Mapping[str, Any]) -> str:
    return printable(f"{node.get('tool', 'answer')} (line {node['line']})")


def edge_label(edge: Mapping[str, Any]) -> str:
    if edge["flow"] == "control":
        return printable(f"{edge['output']} decides")
    return printable(f"{edge['output']} -> {edge['parameter']}" + (" (derived)" if edge["flow"] == "derived" else ""))
