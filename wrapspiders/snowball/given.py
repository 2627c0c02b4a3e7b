"""What the user gives the snowball spider. Every `scrapy` command imports this, so it reads nothing."""

from collections.abc import Sequence


class Arguments:
    """The spider's arguments, with their defaults."""

    seeds: str | None = None
    search: str | None = None
    key: str | Sequence[str] | None = None
    min_confidence: float | str | None = None
    max_pages: int | str = 10_000
    negatives: str | None = None
    valid: str | None = None
    patterns: str | None = None
    save_patterns: str | None = None
    model: str | None = None
