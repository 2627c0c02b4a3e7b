"""A long value that is labelled by its ends: `first words … last words`."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from wrappers.errors import LearningError
from wrappers.examples import Example, labels_by_field, relabelled
from wrappers.html.layers import Layer
from wrappers.html.scripts import script_text
from wrappers.html.syntax import Span
from wrappers.html.text import attribute_text, is_inline, plain_text, visible_text
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.locating import Filling, Locator
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.pages import Page, without_credentials
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.clutter import clutter_in
from wrappers.text.words import words_of

_GAP = re.compile(r"\s*(?:\[?…\]?|(?<=\s)\[?\.\.\.\]?(?=\s)|(?<=\w)\.\.\.(?=\w))\s*")
_MOST_PLACES, _MOST_OUTSIDE = 50, 5
_MOST_BESIDE = 100  # characters; with more, the element is not the value's own
_DECODERS = {Medium.TEXT: visible_text, Medium.ATTRIBUTE: attribute_text}


class _Stretch(NamedTuple):
    document: Document
    span: Span
    medium: Medium
    box: int  # the element around it; -1 for none

    def text(self, is_whole: bool) -> str:
        raw = self.document.text[slice(*self.document.content(self.box) if is_whole else self.span)]
        return plain_text(raw) if self.document.page.plain else _DECODERS.get(self.medium, script_text)(raw)

    def label(self, page: Page, is_whole: bool) -> str:
        if not (is_whole and self.document.page is page):
            return self.text(is_whole)
        label = Filling(self.text(is_whole))  # where this page has one paragraph, another may have more
        label.span = self.document.content(self.box)
        return label


def with_whole_labels(
    examples: Sequence[Example], long: Container[str]
) -> tuple[list[Example], dict[str, list[Landmark]]]:
    """The examples with all the text between a label's ends in its place; and the fields of such labels.

    Where it can, a label takes in the whole element around it, which makes for a sturdier rule. Each field
    comes with the names of the elements in there that lie beyond its ends, and are to be left out. The
    `long` fields' labels take in that element too, if it has no other text.
    """
    locator = cache(lambda page: Locator(Document(page)))
    stretches: dict[tuple[str, Any, Page], _Stretch] = {}
    fillings: dict[tuple[str, Any, Page], str] = {}
    outside: dict[str, list[Landmark] | None] = {}
    for name, labels in labels_by_field(examples).items():
        gapped = [(label, page) for label, page in labels if isinstance(label, str) and len(_ends(label)) > 1]
        own = {
            (name, label, page): one
            for label, page in gapped
            if not locator(page).occurrences(label)  # else the dots are the page's own
            for one in [_stretch(name, label, locator(page))]
        }
        if own:
            stretches |= own
            outside[name] = _beyond_ends(list(own.values())) if len(own) == len(labels) else None
        for label, page in labels if name in long else ():
            if (name, label, page) not in own and (filling := _filling(label, locator(page))):
                fillings[name, label, page] = filling

    def whole(name: str, label: Any, page: Page) -> Any:
        stretch = stretches.get((name, label, page))
        return (
            stretch.label(page, outside[name] is not None)
            if stretch
            else fillings.get((name, label, page), label)
        )

    relabelled_examples = (
        [relabelled(example, whole) for example in examples] if stretches or fillings else list(examples)
    )
    return relabelled_examples, {name: landmarks or [] for name, landmarks in outside.items()}


def _ends(label: str) -> list[str]:
    return list(filter(None, _GAP.split(label.strip())))


def _filling(label: object, locator: Locator) -> str:
    """A label of one paragraph, as the content of the only element that has nothing else."""
    document = locator.document
    stretches = [
        _Stretch(document, (one.start, one.end), one.medium, _box(document, one.start, one.end))
        for one in locator.occurrences(label)[:_MOST_PLACES]
        if one.medium is Medium.TEXT
        and any(document.names[tag] == "p" for tag in document.ancestors(one.start))
    ]
    whole = [
        one
        for one in stretches
        if one.box >= 0 and one.text(True) == one.text(False) == plain_text(str(label))
    ]
    return whole[0].label(document.page, True) if len(whole) == 1 else ""


def _stretch(name: str, label: str, locator: Locator) -> _Stretch:
    """What lies between a label's ends in the page's text, or else in the markup in its JSON, or anywhere."""
    if not any(one.medium is Medium.TEXT for one in locator.occurrences(_ends(label)[-1])):
        with suppress(LearningError):
            return _between(name, label, Locator(Document(Page(Layer("json", locator.document.text).text))))
    return _between(name, label, locator)


def _between(name: str, label: str, locator: Locator) -> _Stretch:
    document, (first, *_, last) = locator.document, _ends(label)
    heads, tails = (locator.occurrences(words)[:_MOST_PLACES] for words in (first, last))
    pairs = [
        (head, tail)
        for head in heads
        for tail in tails
        if head.end <= tail.start
        and head.medium is tail.medium
        and (head.medium is Medium.TEXT or head.holder == tail.holder)
    ]
    if not pairs:
        where = without_credentials(document.page.url or "its page")
        if missing := next((words for words, places in ((first, heads), (last, tails)) if not places), ""):
            nearest = locator.nearest(missing)
            raise LearningError(f"{name}: {missing!r} is not on {where}; the nearest text is {nearest!r}")
        raise LearningError(f"{name}: {last!r} does not come after {first!r} on {where}")

    def rank(pair: tuple[Occurrence, Occurrence]) -> tuple[int, ...]:
        """Ends that begin and end a text, in the smallest element, and there as far apart as they can be."""
        head, tail = pair
        low, high = (
            document.content(box)
            if (box := _box(document, head.start, tail.end)) >= 0
            else (0, len(document.text))
        )
        is_cut = (head.earliest > head.holder[0]) + (
            tail.latest < document.text_before(document.tag_after(tail.end))[1]
        )
        return head.medium is not Medium.TEXT, is_cut, high - low, head.start - tail.end

    head, tail = min(pairs, key=rank)
    box = _box(document, head.start, tail.end) if head.medium is Medium.TEXT else -1
    return _Stretch(document, (head.start, tail.end), head.medium, box)


def _box(document: Document, start: int, end: int) -> int:
    """The smallest element around a stretch that could hold several paragraphs."""
    around = (tag for tag in document.ancestors(start) if document.content_end(tag) >= end)
    return next(
        (tag for tag in around if document.names[tag] != "p" and not is_inline(document.names[tag])), -1
    )


def _beyond_ends(stretches: Sequence[_Stretch]) -> list[Landmark] | None:
    """Names for all that the stretches' boxes hold besides. None if some of it has no name of its own."""
    landmarks: dict[Landmark, None] = {}
    for stretch in stretches:
        document, (start, end), _, box = stretch
        if box < 0 or len(stretch.text(True)) > 2 * len(stretch.text(False)) + _MOST_BESIDE:
            return None
        for low, high in _sides(document, box, start, end):
            for element in document.outermost(low, high):
                markup = document.text[document.starts[element] : document.outer_end(element)]
                is_tidied = next(clutter_in(markup), [-1])[0] == 0
                if visible_text(markup) and not is_tidied:
                    names = (name for name, _ in tag_landmarks(document, element))
                    if not (name := next((one for one in names if not _is_within(one, stretches)), ())):
                        return None
                    landmarks[name] = None
            if _has_loose_text(document, low, high):
                return None
    return list(landmarks) if len(landmarks) <= _MOST_OUTSIDE else None


def _sides(document: Document, box: int, start: int, end: int) -> list[Span]:
    """What a box holds before and after a stretch, cut at the tags of the elements that its ends lie in."""
    low, high = document.content(box)
    openings = list(document.ancestors(start, low))[::-1]
    closings = list(document.ancestors(end, low))
    before = [low, *(edge for tag in openings for edge in (document.starts[tag], document.ends[tag])), start]
    after = [
        end,
        *(edge for tag in closings for edge in (document.content_end(tag), document.outer_end(tag))),
        high,
    ]
    return [*zip(before[::2], before[1::2], strict=True), *zip(after[::2], after[1::2], strict=True)]


def _has_loose_text(document: Document, low: int, high: int) -> bool:
    """Whether a stretch has words outside its elements. A full stop that the label lacks does not count."""
    elements = document.outermost(low, high)
    edges = [
        low,
        *(edge for tag in elements for edge in (document.starts[tag], document.outer_end(tag))),
        high,
    ]
    texts = (visible_text(document.text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True))
    return any(map(words_of, texts))


def _is_within(name: Landmark, stretches: Sequence[_Stretch]) -> bool:
    """Whether an element of this name lies in one of the stretches, or holds one of its ends."""
    return any(
        document.is_like(tag, name) and not document.closing[tag] and document.content_end(tag) > start
        for document, (start, end), _, box in stretches
        for tag in range(box + 1, document.tag_before(end) + 1)
    )
