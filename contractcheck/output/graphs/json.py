"""`{"nodes": [...], "edges": [...]}`"""

import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def render(graph: "MultiDiGraph[str]") -> str:
    nodes = [{"id": name, **node} for name, node in graph.nodes(data=True)]
    edges = [{"source": source, "target": target, **edge} for source, target, edge in graph.edges(data=True)]
    return json.dumps({"nodes": nodes, "edges": edges}, indent=2)
