"""The built-in rules: a file each, with its documentation and examples. A rule is found by being here."""
