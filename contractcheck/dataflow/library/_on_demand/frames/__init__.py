"""pandas and numpy: which columns a frame has, and what a column holds. Neither package is ever imported."""

from contractcheck.dataflow.library._on_demand.frames import building, groups, indexing, methods, series

__all__ = ["building", "groups", "indexing", "methods", "series"]
