"""What a project's settings files say about its checks."""

# Within one folder, the first of these that has settings is the one.
FILE_NAMES = (".contractcheck.toml", "contractcheck.toml", "pyproject.toml")
