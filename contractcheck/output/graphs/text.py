"""Each call, with where each of its arguments comes from."""

from typing import TYPE_CHECKING

from contractcheck.output.graphs import node_label
from contractcheck.output.terminal import printable

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def render(graph: "MultiDiGraph[str]") -> str:
    lines = []
    for name, node in graph.nodes(data=True):
        lines.append(node_label(node) + (" writes" if node.get("effect") == "write" else ""))
        lines += [printable(f"  {place} <- {' or '.join(sources)}") for place, sources in node["arguments"].items()]
        deciders = [
            graph.nodes[source]["tool"] + "()" + edge["output"].removeprefix("$")
            for source, _, edge in graph.in_edges(name, data=True)
            if edge["flow"] == "control"
        ]
        if deciders:
            lines.append(printable(f"  depends on {', '.join(dict.fromkeys(deciders))}"))
    return "\n".join(lines) or "no tool calls"
