"""Named hosts. Each module here defines `HOST`, and is found by being here."""
