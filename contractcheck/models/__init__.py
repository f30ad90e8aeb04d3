"""Clients for the models that grade and repair."""
