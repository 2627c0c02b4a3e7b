"""Routes that cut a value from its text by counting words, parts, or the characters of a fixed-width line."""

from collections.abc import Iterator
from itertools import islice

from wrappers.induction.costs import BARE, FAIR, LARGE, SLIGHT, SMALL, TIE
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Occurrence
from wrappers.induction.stalker.refining import Refiner, Route, join
from wrappers.rules.catalog import Step, Verb
from wrappers.rules.runtime.runs import Word, line_words, parts, word_spans

_MOST_WORDS = 60


def word_routes(document: Document, place: Occurrence, low: int, high: int) -> list[Route]:
    """Routes to a value that is a run of whole words in a stretch, by their count from either end."""
    spans = list(islice(word_spans(document.text, low, high), _MOST_WORDS + 1))
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    if place.start not in starts or place.end not in ends:
        return []
    first, last = starts.index(place.start) + 1, ends.index(place.end) + 1
    back = len(spans) + 1
    # A name may have any number of words. A date has always as many.
    is_worded = document.text[place.start : place.end].replace(" ", "").isalpha()
    options = {(first, last): FAIR * is_worded + TIE * first}
    if len(spans) <= _MOST_WORDS and (first, last) != (1, len(spans)):
        options[first, last - back] = SMALL + TIE * (first + back - last)
        options[first - back, last - back] = FAIR * is_worded + SMALL + TIE * (back - last)
    return [
        Route((Step(Verb.WORDS, numbers=tuple(dict.fromkeys(numbers))),), LARGE + cost)
        for numbers, cost in options.items()
    ]


def word_starts(refiner: Refiner, place: Occurrence) -> Iterator[Route]:
    """Routes to a value by its words: in the element that holds it or, in a record, after the last tag."""
    document = refiner.document
    holder = next(refiner.holders(place.start, place.end), None)
    tag = document.tag_before(place.start)
    if holder is not None:
        if cuts := word_routes(document, place, *document.content(holder)):
            is_whole = document.ends[holder] >= place.earliest and place.admits(document.content_end(holder))
            yield from () if is_whole else join(refiner.to_tag(holder, Verb.ENTER)[:2], cuts)
    elif refiner.low and tag >= 0 and document.starts[tag] >= refiner.low:
        cuts = word_routes(document, place, document.ends[tag], refiner.high)[:1]
        yield from join(refiner.to_tag(tag, Verb.SKIP_TO)[:1], cuts)
    elif refiner.low:
        yield from word_routes(document, place, refiner.low, refiner.high)


def line_starts(refiner: Refiner, place: Occurrence) -> Iterator[Route]:
    """Routes to a column of fixed-width text, for a record that is one line of it."""
    document, low = refiner.document, refiner.low
    if not low or not document.is_preformatted(place.start):
        return
    own = parts(document.text, low, refiner.high)
    lines = [parts(page.text, start, end) for page, start, end in refiner.template.stretches]
    if not own or sum(len(line) > 1 for line in lines) * 2 <= len(lines):
        return
    # Tags show where a value is better than spaces do, and a long link may push the columns aside.
    tagged = BARE if document.tag_after(low) < document.tag_after(own[-1].end) else 0.0
    for number, part in enumerate(own, 1):
        if (part.start, part.end) == (place.start, place.end):
            is_full = all(len(line) in (0, len(own)) for line in lines)
            yield Route((Step(Verb.PART, numbers=(number,)),), tagged + (SLIGHT if is_full else LARGE))
    words = [
        word for word in line_words(document.text, low, refiner.high) if place.start <= word.start < place.end
    ]
    if words and (words[0].start, words[-1].end) == (place.start, place.end):
        others = [list(line_words(page.text, start, end)) for page, start, end in refiner.template.stretches]
        yield Route((Step(Verb.CHARACTERS, numbers=_column_range(words, others)),), tagged + SMALL)


def _column_range(value: list[Word], lines: list[list[Word]]) -> tuple[int, int]:
    """From the gutter before a value to the middle of the next, or up to a column that is flush left."""
    starts = {word.first for line in lines for word in line}
    filled = {at for line in lines for word in line for at in range(word.first, word.last + 1)}
    first, last = value[0].first, value[-1].last
    while first - 1 in filled:
        first -= 1
    while last + 1 in filled or (
        last + 2 in filled and sum(any(w.first == last + 2 for w in line) for line in lines) * 2 < len(lines)
    ):
        last += 1
    following = min((start for start in starts if start > last), default=0)
    is_flush = sum(any(word.first == following for word in line) for line in lines) * 2 > len(lines)
    return first, following - 2 if is_flush else (last + following) // 2 if following else 999
