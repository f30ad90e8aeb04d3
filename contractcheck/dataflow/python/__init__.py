"""The meaning of the language. Each module registers the nodes that it evaluates or executes."""
