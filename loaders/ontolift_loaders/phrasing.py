"""Turns of phrase that messages share."""

from collections.abc import Sequence


def first_few(
    items: Sequence[str], most: int | None = 8, separator: str = ", ", total: int | None = None
) -> str:
    """The first `most` items, and how many of the `total` are left out."""
    shown = items[:most]
    more = (len(items) if total is None else total) - len(shown)
    return separator.join(shown) + (f" and {more:,} more" if more else "")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """As in "1 record" and "2,000 records"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
