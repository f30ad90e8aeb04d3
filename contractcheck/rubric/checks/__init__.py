"""The kinds of check. Each module here is one, under its own name, with a class so named: `NeverCallsCheck`.

Made from `(settings, references)`, it raises `BadCheck` for what the registry lacks; `decide(facts)` yields outcomes,
as a rule does. The form of `settings` is in `rubric.schema.json`. `language.check_of(rule)` gives an item's check.
"""
