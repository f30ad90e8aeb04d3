"""A Mermaid flowchart."""

import re
from typing import TYPE_CHECKING

from contractcheck.output.graphs import edge_label, node_label

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def render(graph: "MultiDiGraph[str]") -> str:
    lines = ["flowchart TD"]
    lines += [f"  {name}[{_quoted(node_label(node))}]" for name, node in graph.nodes(data=True)]
    for source, target, edge in graph.edges(data=True):
        lines.append(
            f"  {source} {'-.->' if edge['flow'] == 'control' else '-->'}|{_quoted(edge_label(edge))}| {target}"
        )
    return "\n".join(lines)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["#&<>`|%]', lambda found: f"#{ord(found[0])};", text.replace(" -> ", " to ")) + '"'
