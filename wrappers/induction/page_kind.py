"""Tell pages of the labelled kind from others: a site's index, its error page, another site."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from statistics import quantiles

from wrappers.examples import Record
from wrappers.html.captions import are_other_columns, heading_words
from wrappers.html.searching import holds
from wrappers.html.syntax import ICON_TAGS, Span
from wrappers.induction.document import Document
from wrappers.induction.labels.tree import Case, Labelled, leaves
from wrappers.induction.stalker.landmarks import caption_landmarks, tag_landmarks
from wrappers.pages import Page
from wrappers.profile.ancestry import ancestry_of, stands_in
from wrappers.profile.building import usual_echoes
from wrappers.profile.observing import Observation, Observer
from wrappers.profile.teasers import is_teaser, lacks_name
from wrappers.rules.catalog import Layout, Listing, Value
from wrappers.rules.landmarks import Landmark
from wrappers.rules.located import Located
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.finding import Finder, Match, finder
from wrappers.rules.runtime.scanner import LayoutScanner
from wrappers.rules.tokens import Text
from wrappers.rules.wrapper import Wrapper
from wrappers.text.shapes import digit_share
from wrappers.urls import address_shape, paging_of

_AROUND = 12  # tags on each side of a value
_MARKS = 3
_CODE = 0.2  # the share of digits that makes a value a code
_FEW_RECORDS = 5  # which may all have a field by chance
_CHROME = frozenset({"html", "head", "body", "title", "meta", "link", "script", "input", "select", "option"})


def kinship(cases: Sequence[Case[Labelled]], pages: Sequence[Page]) -> list[float]:
    """For each page, how much it has of what the labelled pages all have around their values: 0 to 1."""
    literals, blank = _shared_literals(cases), any(case.label is None for case in cases)
    if len(literals) < 3 and not (literals and blank):
        return [1.0] * len(pages)
    shares = [sum(holds(page.text, literal) for literal in literals) / len(literals) for page in pages]
    # One labelled page cannot tell its own data from the template, so the other pages set the scale.
    usual = max(0.5, quantiles(shares, n=4, method="inclusive")[-1]) if len(shares) > 1 else 1.0
    return [min(1.0, share / usual) for share in shares]


def _shared_literals(cases: Sequence[Case[Labelled]]) -> list[str]:
    """The longest literals around the values of each labelled page that are on none of another kind."""
    surroundings, blank = [], []
    for case in cases:
        labels = [leaf for leaf in leaves(case.label) if leaf.occurrences]
        starts = [min(leaf.occurrences, key=lambda place: place.cost).start for leaf in labels[:20]]
        if starts:
            surroundings.append(
                {finder(mark).literal for at in starts for mark, _ in _around(case.document, at)}
            )
        elif case.label is None:
            blank.append(case.document.text)
    shared = set.intersection(*surroundings) if surroundings else set()
    literals = [literal for literal in shared if literal and not any(literal in text for text in blank)]
    return sorted(literals, key=lambda literal: (-len(literal), literal))[:24]


def look_alikes(layout: Layout, labelled: Sequence[Page], pages: Sequence[Page]) -> set[Page]:
    """The pages that give a record but are of another kind.

    They only announce it. Or they are at an address unlike the labelled ones, and have it in other elements
    or without a field that all the pages at like addresses have.
    """
    if isinstance(layout.root, Listing):
        return _other_lists(layout, labelled, pages)
    observer = Observer(Wrapper((layout,)))
    own, others = (
        [seen for seen in map(observer.observe, some) if seen.records] for some in (labelled, pages)
    )
    echoes = _names(layout, own)
    # An article number is in the address too, but a page may well not show it.
    worded = {path: echoes[path] for path in echoes if digit_share(own[0].place(path) or "") < _CODE}
    teasers = {seen.page for seen in others if is_teaser(seen, echoes) or lacks_name(seen, worded)}
    forms = {address_shape(page.url or "").form for page in labelled}
    strangers = [seen for seen in others if address_shape(seen.page.url or "").form not in forms]
    left_out = teasers | {seen.page for seen in strangers}
    ancestry = ancestry_of([seen for seen in own + others if seen.page not in left_out]) if strangers else ()
    siblings = [set(seen.records[0]) for seen in own + others if seen.page not in left_out]
    always = set.intersection(*siblings) if len(siblings) > _FEW_RECORDS else set()
    return teasers | {
        seen.page for seen in strangers if always.difference(seen.records[0]) or not stands_in(ancestry, seen)
    }


def _other_lists(layout: Layout, labelled: Sequence[Page], pages: Sequence[Page]) -> set[Page]:
    """The lists at another path that have other columns than the labelled pages.

    Or, at a path of another form, they wholly lack a field which every record of the labelled pages has.
    """
    observer = Observer(Wrapper((layout,)))
    paths = {_path_of(page) for page in labelled}
    elsewhere = [observer.observe(page) for page in pages if _path_of(page) not in paths]
    own = [observer.observe(page) for page in labelled[: 3 if elsewhere else 0]]
    records = [set(record) for seen in own for record in seen.records]
    always = set.intersection(*records) if len(records) > _FEW_RECORDS else set()
    forms = {address_shape(page.url or "").form for page in labelled}
    headings = [heading_words(seen.page.text, seen.span[0]) for seen in own]

    def is_other(seen: Observation) -> bool:
        if always.difference(*seen.records) and address_shape(seen.page.url or "").form not in forms:
            return True
        found = heading_words(seen.page.text, seen.span[0])
        return all(are_other_columns(usual, found) for usual in headings)

    return {seen.page for seen in elsewhere if seen.records and is_other(seen)}


def _path_of(page: Page) -> str:
    """Without its numbers, as the list of another year is the same list."""
    return re.sub(r"\d+", "", paging_of(page.url or "").series.partition("?")[0])


def _names(layout: Layout, labelled: Sequence[Observation]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """The fields that name the labelled pages, each with what repeats it: the title, the address."""
    paths: list[tuple[str, ...]] = [(name,) for name, node in layout.record.fields if isinstance(node, Value)]
    places = {path: [(seen, place) for seen in labelled if (place := seen.place(path))] for path in paths}
    echoes = {path: usual_echoes(found) for path, found in places.items() if len(found) == len(labelled)}
    return {path: found for path, found in echoes.items() if found}


def with_marks(
    layout: Layout,
    values: Sequence[tuple[Document, Sequence[int]]],
    records: Mapping[Page, list[Record]],
    others: Sequence[Page],
) -> Layout:
    """Add landmarks close to the values, that are on all the pages of the kind and on few others."""
    pages = list(records)  # the labelled ones first
    document, positions = values[0]
    extents = _extents(records[document.page][0])
    chosen: list[Finder] = []
    start, has_owner = None, False
    for search in _ranked(document, positions, pages, others)[: 5 * _MARKS]:
        if any(search.literal == other.literal for other in chosen) or (len(chosen) == _MARKS and start):
            continue
        found = [search.anywhere(page.text, 0, len(page.text)) for page in pages]
        is_data = found[0] and any(low <= found[0].start() < high for low, high in extents)
        is_owner = _owns_value(document, positions, found[0])
        if is_data or (is_owner and has_owner):
            continue
        if _is_template(layout, document, positions, found, len(values)):
            has_owner |= is_owner
            # Of two before the values, the first may belong to something that other pages lack.
            comes_first = _stands_once_before(search, document.text, min(positions))
            if not start and comes_first and _may_resume(layout, search.landmark, records):
                start, chosen = search, [search, *chosen[: _MARKS - 1]]
            elif len(chosen) < _MARKS:
                chosen.append(search)
    chosen = _telling(chosen, layout, others)
    start = start if start in chosen else None
    # The scanner seeks each mark from the one before it, and then from the page's start.
    text = document.text
    at = text.find(start.literal) if start else 0
    chosen.sort(key=lambda search: (search is not start, text.find(search.literal, at) % (len(text) + 1)))
    return replace(layout, marks=tuple(search.landmark for search in chosen), resumes=start is not None)


def _stands_once_before(search: Finder, text: str, position: int) -> bool:
    first = search.anywhere(text, 0, len(text))
    return bool(first and first.start() < position and not search.anywhere(text, first.end(), position))


def _owns_value(document: Document, positions: Sequence[int], mark: Match | None) -> bool:
    """Whether a mark's element holds just one of several values.

    Such marks must not be the majority: a page may lack them with their values, and a list's cards have them.
    """
    tag = document.tag_after(mark.start()) if mark else len(document.names)
    held = {at for at in positions if tag in document.ancestors(at)}
    return len(held) == 1 < len(positions)


def _extents(record: Record) -> list[Span]:
    return [(one.start, one.end) for one in record.values() if isinstance(one, Located)]


def _telling(marks: list[Finder], layout: Layout, others: Sequence[Page]) -> list[Finder]:
    """The marks; or, if they let a page of another kind give records, those of them that it lacks."""
    scanner = LayoutScanner(replace(layout, marks=tuple(mark.landmark for mark in marks)), locates=True)
    admitted = [page.text for page in others[:10] if scanner.records(page)]
    return [
        mark for mark in marks if not any(mark.anywhere(text, 0, len(text)) for text in admitted)
    ] or marks


def _is_template(
    layout: Layout, document: Document, positions: Sequence[int], found: Sequence[Match | None], labelled: int
) -> bool:
    """Whether a landmark is on every page. A few may lack one that holds a value, as they may be strays."""
    if found[0] is None or not all(found[:labelled]):
        return False
    tag = document.tag_after(found[0].start())
    if isinstance(layout.root, Listing) and layout.root.unless:
        cutter = Cutter(replace(layout.root, unless=()))
        left_out = (
            span
            for span in cutter.spans(document.text, 0, len(document.text))
            if Cutter(layout.root).leaves_out(document.text, span)
        )
        if any(start <= found[0].end() <= end for start, end in islice(left_out, 1)):
            return False
    holds_value = any(tag in document.ancestors(position) for position in positions[:1])
    return sum(map(bool, found)) >= (0.85 if holds_value else 1) * len(found)


def _may_resume(layout: Layout, mark: Landmark, records: Mapping[Page, list[Record]]) -> bool:
    """Whether the rules find just the same when they begin at the mark, which saves each the way there."""
    resuming = LayoutScanner(replace(layout, marks=(mark,), resumes=True), locates=True)
    return all(resuming.records(page) == found for page, found in records.items() if resuming.fits(page.text))


def _ranked(
    document: Document, positions: Sequence[int], pages: Sequence[Page], others: Sequence[Page]
) -> list[Finder]:
    costs: dict[Landmark, float] = {}
    for position in positions:
        for mark, cost in _around(document, position):
            costs[mark] = min(cost, costs.get(mark, cost))
    holders = {
        mark.landmark
        for position in positions
        for tag in islice(document.ancestors(position), 1, 6)
        for mark in tag_landmarks(document, tag)[:2]
    }
    rated = []
    for mark, cost in sorted(costs.items(), key=lambda pair: pair[1] - (pair[0] in holders))[:40]:
        literal = finder(mark).literal
        is_unproven = len(pages) < 3 and any(isinstance(token, Text) for token in mark)  # it may be data
        lacking = sum(not holds(page.text, literal) for page in pages) / len(pages)
        if len(literal) > 2 and lacking < 0.15 and not is_unproven:
            cost += 8 * lacking + 3 * sum(holds(page.text, literal) for page in others) / (len(others) or 1)
            cost += 0.4 * (document.text.count(literal) > 1) - 0.5 * (mark in holders)
            slowness = (
                min(1, document.text.count(literal, 0, min(positions)) / 8) - min(len(literal), 12) / 30
            )
            rated.append((cost + slowness, finder(mark)))
    return [search for _, search in sorted(rated, key=lambda pair: pair[0])]


def _around(document: Document, position: int) -> Iterator[tuple[Landmark, float]]:
    middle = document.tag_before(position)
    near = range(max(0, middle - _AROUND), min(len(document.names), middle + _AROUND))
    for tag in dict.fromkeys([*islice(document.ancestors(position), 6), *near]):
        if document.names[tag] in _CHROME or document.names[tag] in ICON_TAGS:
            continue
        distance = min(abs(tag - middle), _AROUND) / 20
        yield from ((mark, cost + distance) for mark, cost in tag_landmarks(document, tag)[:2] if cost < 1.5)
        if not document.text_before(tag)[0] <= position <= document.starts[tag]:
            yield from (
                (mark, cost + 0.4 + distance) for mark, cost in caption_landmarks(document, tag, 0, "")[:1]
            )
