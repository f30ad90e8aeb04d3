"""Measures the gate: on labelled programs, and by how many runnable tasks each way of repairing gets right."""
