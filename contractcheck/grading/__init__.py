"""Asks a model about the items that the analysis left undecided, and about nothing else."""
