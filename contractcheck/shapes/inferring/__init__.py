"""Infers a JSON Schema from values: recorded results, or the examples in a description."""
