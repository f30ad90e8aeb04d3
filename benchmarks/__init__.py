"""Measurements, and the comparison of revisions. Each module is a command."""
