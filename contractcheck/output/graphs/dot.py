"""Graphviz's DOT."""

from typing import TYPE_CHECKING

from contractcheck.output.graphs import edge_label, node_label

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def render(graph: "MultiDiGraph[str]") -> str:
    lines = ["digraph calls {"]
    for name, node in graph.nodes(data=True):
        lines.append(
            f"  {name} [label={_quoted(node_label(node))}, shape={'box' if node['kind'] == 'call' else 'ellipse'}];"
        )
    for source, target, edge in graph.edges(data=True):
        style = ", style=dashed" if edge["flow"] == "control" else ""
        lines.append(f"  {source} -> {target} [label={_quoted(edge_label(edge))}{style}];")
    return "\n".join([*lines, "}"])


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
