"""Small models of the builtins and of common standard modules. A module here is found by being here."""
