"""What a project's settings files say about its checks."""
