"""Reads candidates as people store them: program files, notebooks and batches, with their tasks and registries."""
