"""What the tools are: read from any dialect into one form."""
