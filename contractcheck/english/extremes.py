"""Whether a function's name says that it picks the least or the greatest."""

from contractcheck.english.words import words_of

_LEAST = frozenset("min minimum nsmallest smallest lowest idxmin argmin".split())
_GREATEST = frozenset("max maximum nlargest largest highest idxmax argmax".split())


def picks_greatest(name: str) -> bool | None:
    """False if it picks the least, and None if it does neither."""
    words = words_of(name)
    return True if not _GREATEST.isdisjoint(words) else False if not _LEAST.isdisjoint(words) else None
