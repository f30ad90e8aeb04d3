"""Jupyter notebooks, checked as sessions whose steps are the cells."""
