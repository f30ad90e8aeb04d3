"""Every word list, and all reading of prose and of names."""
