"""Short lists of English words and names. None is complete: they are hints, and never the only evidence."""

from functools import cache
from importlib.resources import files


@cache
def word_lists(name: str) -> dict[str, frozenset[str]]:
    """The lists of a file by their headings. A list is `heading: term term two_words`, up to a blank line."""
    blocks = (files(__name__) / f"{name}.txt").read_text(encoding="utf-8").split("\n\n")
    return {
        heading: frozenset(term.replace("_", " ") for term in terms.split())
        for heading, _, terms in (block.partition(":") for block in blocks)
    }
