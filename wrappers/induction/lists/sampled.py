"""A user may label any few records of a list. The rows before and between them are records too, unless
something of the template sets them apart.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wrappers.errors import LearningError
from wrappers.examples import Assumed, Example, Listed, Record, labels_by_field
from wrappers.html.links import HREF
from wrappers.html.surroundings import skeleton_of
from wrappers.html.syntax import Span
from wrappers.html.text import fold, visible_text
from wrappers.induction.lists.items import FEW_ITEMS
from wrappers.pages import Page
from wrappers.profile.patterns import Patterns
from wrappers.rules.catalog import Layout, Listing, Rule
from wrappers.rules.landmarks import Landmark
from wrappers.rules.wrapper import Wrapper
from wrappers.text.words import has_digits
from wrappers.urls import address_shape

_MOST_AFTER = 20  # rows past the last label that are taken in
Learner = Callable[[Sequence[Example]], Wrapper]


def from_any_records(learn: Learner, examples: Sequence[Example]) -> Wrapper:
    """What `learn` makes of the examples, with the rows that it would pass over for no reason among them."""
    labels = (label for own in labels_by_field(examples).values() for label, _ in own)
    is_few = all(type(one.labels) in (list, tuple) and 0 < len(one.labels) <= FEW_ITEMS for one in examples)
    if not is_few or any(isinstance(label, Assumed) for label in labels):
        return learn(examples)
    try:
        wrapper = learn(examples)
    except LearningError:
        if whole := _with_like_rows(learn, examples, None):
            return whole
        raise
    whole = _with_like_rows(learn, examples, wrapper)
    return whole if whole and len(whole.problems) <= len(wrapper.problems) else wrapper


def _with_like_rows(learn: Learner, examples: Sequence[Example], wrapper: Wrapper | None) -> Wrapper | None:
    """None unless `wrapper` passes over such rows."""
    with suppress(LearningError):
        probe, root = wrapper, wrapper and wrapper.layouts[0].root
        if probe is None or (isinstance(root, Listing) and root.unless):  # the gaps may have bent its rules
            probe = learn([Example(one.page, _records(one)[:1]) for one in examples])
        layout = probe.layouts[0]
        if isinstance(layout.root, Listing) and layout.root.each and not layout.layer:
            signs = root.unless if isinstance(root, Listing) else ()
            unbounded = _unbounded(replace(layout.root, unless=signs), [one.page for one in examples])
            filled = [_with_skipped(example, wrapper, unbounded) for example in examples]
            if any(new is not old for new, old in zip(filled, examples, strict=True)):
                return learn(filled)
    return None


def _unbounded(listing: Listing, pages: Sequence[Page]) -> Wrapper:
    """The list from the top of the page on. It still leaves out rows by a sign that several of them have."""

    def leaving_out(*signs: Landmark) -> Wrapper:
        return Wrapper((Layout(replace(listing, rules=(Rule(),), repeats=False, unless=signs)),))

    def count(wrapper: Wrapper) -> int:
        return sum(len(wrapper.texts(page)) for page in pages)

    rows = count(leaving_out()) if listing.unless else 0
    return leaving_out(*(sign for sign in listing.unless if count(leaving_out(sign)) < rows - 1))


def _with_skipped(example: Example, wrapper: Wrapper | None, unbounded: Wrapper) -> Example:
    """The example with the like rows around its labels; itself if the wrapper passes over none of them."""
    page, labels = example.page, _records(example)
    rows, spans = unbounded.texts(page), unbounded.record_spans(page)
    numbers = [_row_of(label, rows) for label in labels]
    if min(numbers) < 0 or len(set(numbers)) < len(numbers) or len(rows) != len(spans):
        return example
    is_twin = _twin_test(page, rows, spans, numbers)

    def tags_after(number: int) -> list[tuple[str, str]]:
        return skeleton_of(page.text, spans[number][1], spans[number + 1][0])

    # A record may be one cell of its row. What stands between two labelled ones sets nothing apart.
    usual_gaps = [tags_after(number) for number in numbers if number + 1 in numbers]

    def adjoins(number: int, edge: int) -> bool:
        earlier, later = sorted((number, edge))
        has_words = bool(visible_text(page.text[spans[earlier][1] : spans[later][0]]))
        return is_twin(number) and (not has_words or tags_after(earlier) in usual_gaps)

    first, last = min(numbers), max(numbers)
    while first and adjoins(first - 1, first):
        first -= 1
    links = [_link_shapes(page, spans[number]) for number in (first, min(numbers))]
    is_entry = _has_figures(rows[first]) or (links[0] and links[0] == links[1])
    first += first < min(numbers) and not is_entry  # it may be a header
    skipped = [n for n in range(first, last) if n not in numbers and is_twin(n)]
    given = wrapper.texts(page) if wrapper and skipped and not wrapper.problems else []
    if all(rows[n] in given for n in skipped):
        return example
    while last + 1 < min(len(rows), max(numbers) + _MOST_AFTER) and adjoins(last + 1, last):
        skipped.append(last := last + 1)
    if last == max(numbers) and len(skipped) <= len(numbers):  # so few seem left out on purpose
        return example
    return Example(page, _with_assumed(dict(zip(numbers, labels, strict=True)), rows, skipped))


def _with_assumed(labels: dict[int, Any], rows: Sequence[Record], skipped: Sequence[int]) -> Listed:
    """The labels, given by row number, and the skipped rows as assumed ones, in the page's order."""
    assumed = {n: {name: Assumed(value) for name, value in rows[n].items()} for n in skipped}
    by_row = assumed | labels
    return Listed((by_row[n] for n in sorted(by_row)), goes_on=True)


def _records(example: Example) -> list[Any]:
    return list(example.labels)


def _row_of(label: object, rows: Sequence[Record]) -> int:
    """The number of the first row that has the most of a record's labels; -1 if none has any."""
    texts = {fold(str(value)) for value in label.values()} if isinstance(label, dict) else set()
    shared = [len(texts.intersection(fold(str(value)) for value in row.values())) for row in rows]
    return shared.index(max(shared)) if any(shared) else -1


def _twin_test(
    page: Page, rows: Sequence[Record], spans: Sequence[Span], labelled: Sequence[int]
) -> Callable[[int], bool]:
    """A function that says whether a row has a labelled one's tags and fields, with values of their sorts."""

    is_inside = all(page.text.endswith(">", 0, start) for start, _ in spans)  # of the row's own tag

    def tags(number: int) -> list[tuple[str, str]]:
        start, end = spans[number]
        return skeleton_of(page.text, page.text.rfind("<", 0, start) if is_inside else start, end)

    def is_built_like(number: int, model: int) -> bool:
        own, theirs = tags(number), tags(model)
        length = min(len(own), len(theirs)) if len(rows) - 1 in (number, model) else None  # the last runs on
        return own[:length] == theirs[:length] and rows[number].keys() == rows[model].keys()

    names = {name for n in labelled for name in rows[n]}
    usual = {name: Patterns.of([str(rows[n][name]) for n in labelled if name in rows[n]]) for name in names}
    return lambda number: (
        any(is_built_like(number, model) for model in labelled)
        and all(
            isinstance(value, str) and not usual[name].is_odd(value) for name, value in rows[number].items()
        )
    )


def _link_shapes(page: Page, span: Span) -> list[tuple[object, ...]]:
    """Where a row's links lead, in general. Those of a header sort the list."""
    start = page.text.rfind("<", 0, span[0] + 1)
    return [address_shape(href)[1:] for href in HREF.findall(page.text, start, span[1])]


def _has_figures(row: Record) -> bool:
    """Whether it has digits or a link, as a header seldom does."""
    return any(has_digits(str(value)) or "://" in str(value) for value in row.values())
