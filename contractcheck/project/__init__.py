"""The linter as a library: files, notebooks, batches, settings and baselines."""
