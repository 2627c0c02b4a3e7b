"""Make other people's text fit for a terminal or a log."""

import re

from wrappers.pages import without_credentials

# Control characters but tab and line feed, halves of surrogate pairs, and marks that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out what a terminal would obey, in a way that JSON reads back, and drop credentials."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", without_credentials(text))


def one_line(text: str) -> str:
    return " ".join(printable(text).splitlines())
