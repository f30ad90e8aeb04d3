"""What several rules share: how to judge a fact, and what to write instead."""

from contractcheck.advice.answers import unserialisable_parts
from contractcheck.advice.arguments import is_tool_output, is_unspread, judge_fit, meant_parameters
from contractcheck.advice.fields import (
    code_at,
    fields_note,
    fields_of,
    fixed_length,
    instead_of_read,
    plain_result,
    rows_of,
    sibling_named,
    where_field_lives,
)
from contractcheck.advice.own_work import may_do_it_itself
from contractcheck.advice.sources import changed_from, from_nowhere
from contractcheck.advice.unbound import closest_tool, is_meant_as_tool, missing_import, safe_to_suggest

__all__ = [
    "changed_from",
    "closest_tool",
    "code_at",
    "fields_note",
    "fields_of",
    "fixed_length",
    "from_nowhere",
    "instead_of_read",
    "is_meant_as_tool",
    "is_tool_output",
    "is_unspread",
    "judge_fit",
    "may_do_it_itself",
    "meant_parameters",
    "missing_import",
    "plain_result",
    "rows_of",
    "safe_to_suggest",
    "sibling_named",
    "unserialisable_parts",
    "where_field_lives",
]
