"""What a project says about its checks: the settings files, and the baseline of accepted findings."""
