"""Output formats for `check`. Each module here is one, under its own name, and defines `write(reports, out)`."""
