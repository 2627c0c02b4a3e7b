"""Tell whether markup is any guide to a labelled value."""

import re
from collections.abc import Sequence

from wrappers.html.text import visible_text
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Label
from wrappers.rules.tokens import tokens_of

PROSE_WORDS = 6  # around a value, for it to lie in running text
_WIDE_GAP = re.compile(r"  |\t|\n")
_MOSTLY = 0.8
_SURROUNDINGS = 300  # characters


def mostly(findings: Sequence[bool]) -> bool:
    return bool(findings) and sum(findings) >= _MOSTLY * len(findings)


def is_text(document: Document) -> bool:
    """Whether it is plain, or was given as HTML but closes no tag."""
    return not document.is_json and (
        document.page.plain or not (any(document.closing) or len(document.names) > 3)
    )


def is_delimited(document: Document, label: Label) -> bool:
    """Whether the value stands somewhere by itself, or with no more than a caption or a unit."""
    return any(sum(map(len, _words_around(document, place))) < 3 for place in label.occurrences[:50])


def holds(host: Label, label: Label, more_words: int) -> bool:
    """Whether a value lies within a longer one."""
    return len(host.value.split()) >= len(label.value.split()) + more_words and any(
        any(label.within(place.start, place.end)) for place in host.occurrences[:20]
    )


def is_running_text(labels: Sequence[tuple[Document, Label]]) -> bool:
    """Whether values lie among many words, that are not the same each time as those of a template are."""
    around = [
        [_words_around(document, place) for place in label.occurrences[:20] if place.medium is Medium.TEXT]
        for document, label in labels
    ]
    if len(labels) < 3 or not mostly([any(len(b + a) >= PROSE_WORDS for b, a in sides) for sides in around]):
        return False
    befores = set.intersection(*({tuple(before[-1:]) for before, _ in sides} for sides in around))
    return not befores


def _words_around(document: Document, place: Occurrence) -> tuple[list[str], list[str]]:
    """The words between the value and the tag, or the quote, on each side of it."""
    text = document.text
    low, high = (0, len(text)) if place.medium is Medium.TEXT else place.holder
    before = text[max(low, place.start - _SURROUNDINGS) : place.start].rpartition(">")[2]
    after = text[place.end : min(high, place.end + _SURROUNDINGS)].partition("<")[0]
    if not document.page.plain and document.is_preformatted(place.start):  # a wide gap parts columns
        before, after = _WIDE_GAP.split(before)[-1], _WIDE_GAP.split(after)[0]
    return _words(before), _words(after)


def _words(markup: str) -> list[str]:
    return [token.text for token in tokens_of(visible_text(markup)) if token.text.isalnum()]
