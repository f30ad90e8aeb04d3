"""The names and phrases with which a tool says that it lists things a page at a time."""

import re
from typing import Literal

from contractcheck.english.words import stems_of, whole_words

Position = Literal["cursor", "page", "offset"]


def _names(names: str) -> frozenset[frozenset[str]]:
    return frozenset(stems_of(name) for name in names.split())


_CURSOR, _NEXT, _BACKWARD = stems_of("cursor"), stems_of("next"), stems_of("prev previous before start")
_POSITIONS: dict[Position, frozenset[frozenset[str]]] = {
    "cursor": _names("page_token next_token next_page_token pagination_token continuation_token starting_after"),
    "page": _names("page page_number page_num page_no page_index page_idx"),
    "offset": _names("offset page_offset start_index"),
}
# These have other meanings too, so they count only beside a page size or a field that tells of more.
_WEAK_POSITIONS: dict[Position, frozenset[frozenset[str]]] = {
    "cursor": _names("after after_id marker continuation"),
    "offset": _names("skip start start_at"),
}
_SIZES = _names("limit page_limit page_size per_page results_per_page items_per_page max_results max_items max_rows")
_WEAK_SIZES = _names("size count first top take")
_FOLLOWING = _names("continuation_token pagination_token page_token last_id after marker")
_MORE = _names("has_more more more_available has_next has_next_page truncated is_truncated")
_END = _names("is_last is_last_page")
_TOTAL, _OF_ROWS = stems_of("total"), stems_of("count result item row record match size hit entry page")
_PAGE_COUNTS = _names("page_count num_pages last_page")

# A description that says so.
PAGED = whole_words(r"pagina\w+|paged|(?:one|a|per|each|next|first) page|pages? of")
_STATED_SIZE = re.compile(
    r"\b(?:at most|up to|pages of) (\d{1,5})\b|\b(\d{1,5})(?: \w+)? (?:per page|a page|to a page|at a time)", re.I
)
_STATED_DEFAULT = re.compile(r"\bdefaults?(?: is| to|:)? (\d{1,5})\b", re.I)
COUNTS_FROM_ZERO = whole_words("(?:0|zero)[- ](?:based|indexed)|(?:from|at) (?:0|zero)")
# With rows in such an order, the first page has the first or the extreme one.
ORDERED = whole_words(r"\w+ first|sorted|ordered|ranked|(?:a|de)scending|in order")
ORDERING = stems_of("sort order ordering direction")


def position_named(name: str, weakly: bool = False) -> Position | None:
    stems = stems_of(name)
    if stems >= _CURSOR:
        return "cursor"
    return next((kind for kind, names in (_WEAK_POSITIONS if weakly else _POSITIONS).items() if stems in names), None)


def names_size(name: str, weakly: bool = False) -> bool:
    return stems_of(name) in (_WEAK_SIZES if weakly else _SIZES)


def names_next(key: str) -> bool:
    """Whether a field holds the position of the next page, as `next_cursor` does, and `next_visit` does not."""
    stems = stems_of(key)
    rest = stems - _NEXT - stems_of("url link")
    is_position = not rest or any(rest in names for names in (*_POSITIONS.values(), *_WEAK_POSITIONS.values()))
    if stems >= _NEXT and (is_position or rest == stems_of("token")):
        return True
    return stems in _FOLLOWING or (stems >= _CURSOR and not stems & _BACKWARD)


def names_more(key: str) -> bool:
    return stems_of(key) in _MORE or names_end(key)


def names_end(key: str) -> bool:
    return stems_of(key) in _END


def names_total(key: str, rows: str = "") -> bool:
    """Whether a field counts all rows or pages, as `total_count` does, and `total_cents` does not."""
    stems = stems_of(key)
    counts_pages = key == "pages" or stems in _PAGE_COUNTS
    return counts_pages or (stems >= _TOTAL and stems - _TOTAL <= _OF_ROWS | stems_of(rows))


def stated_size(of_parameter: str, of_tool: str) -> int | None:
    found = _STATED_DEFAULT.search(of_parameter) or _STATED_SIZE.search(of_tool)
    return int(found[found.lastindex or 0]) if found else None
