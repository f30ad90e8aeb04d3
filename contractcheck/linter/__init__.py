"""Loads, selects and runs rules, and turns their outcomes into a report."""
