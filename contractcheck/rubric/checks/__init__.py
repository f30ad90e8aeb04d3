"""The kinds of check. Each module here is one, under its own name, and defines a class `Check`.

`Check(settings, references)` raises `BadCheck` for what the registry lacks; `decide(facts)` yields outcomes, as a rule
does. The form of `settings` is in `rubric.schema.json`.
"""
