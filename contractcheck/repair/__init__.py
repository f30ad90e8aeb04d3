"""Repairs a program: feeds the failed items back to a model, and checks again."""
