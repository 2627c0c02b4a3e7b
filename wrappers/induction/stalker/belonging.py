"""A page about one thing also shows its values by chance: in menus, in teasers, and as former prices."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from itertools import combinations, islice
from math import log2

from wrappers.html.surroundings import first_tags, is_struck
from wrappers.html.text import visible_text
from wrappers.induction.costs import ELSEWHERE, HEAVY, LARGE, SLIGHT
from wrappers.induction.document import Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Sample
from wrappers.induction.stalker.candidates import Candidate, LabelCase
from wrappers.profile.amounts import DEEPEST_CUT, amount_in
from wrappers.text.formats import amounts_of
from wrappers.text.shapes import MONEY_IN_TEXT
from wrappers.text.subjects import concept_of

_MOST_PLACES, _LEVELS, _SIBLINGS = 400, 6, 12
_NEAR = 20  # tags from the main heading, within which all places are as likely
_BESIDE, _SIGHTINGS = 350, 200  # characters; places of one amount that are looked at


def with_places_weighed(case: LabelCase) -> LabelCase:
    """The case with a cost on those places of its label that are less likely the page's own than another."""
    if not case.label or case.low or not 1 < len(places := case.label.occurrences) <= _MOST_PLACES:
        return case
    document = case.document
    heading = document.names.index("h1") if "h1" in document.names else None
    is_teaser = cache(partial(_is_teaser, document))
    costs = [
        place.cost
        + LARGE * any(map(is_teaser, islice(document.ancestors(place.start), _LEVELS)))
        + (_remoteness(document, place, heading) if place.medium is Medium.TEXT else 0)
        for place in places
    ]
    shift = min(costs) - min(place.cost for place in places)
    weighed = [replace(place, cost=cost - shift) for place, cost in zip(places, costs, strict=True)]
    return replace(case, label=replace(case.label, occurrences=weighed))


def _remoteness(document: Document, place: Occurrence, heading: int | None) -> float:
    distance = 0 if heading is None else abs(document.tag_before(place.start) - heading)
    return HEAVY * is_struck(document.text, place.start) + SLIGHT * log2(max(1, distance / _NEAR))


def _is_teaser(document: Document, element: int) -> bool:
    """Whether it is one of several like elements that each lead to another page."""

    def markup(one: int) -> tuple[str, ...]:
        tags = first_tags(document.text, document.starts[one], document.content_end(one), 3)
        return tuple(name for name, _ in tags)

    def leads_away(one: int) -> bool:
        return document.text.find("href=", document.starts[one], document.content_end(one)) >= 0

    own = markup(element)
    like = [one for one in document.children(document.parent(element))[:_SIBLINGS] if markup(one) == own]
    return len(like) > 2 and leads_away(element) and all(map(leads_away, like))


def doubt_former_prices(field: str, voters: Sequence[Candidate], samples: Sequence[Sample]) -> None:
    """Labels of a day without a sale fit the list price too. Of two answers that a page shows side by side,
    the higher is that one.
    """
    if not (concept := concept_of([field])) or concept.struck or concept.sorts[:1] != ("money",):
        return
    for number, sample in enumerate(samples):
        amounts = {voter: _amount(str(voter.answers[number] or "")) for voter in voters}
        pairs = combinations(sorted(set(filter(None, amounts.values()))), 2)
        former = {high for low, high in pairs if low >= DEEPEST_CUT * high and _adjoin(sample, low, high)}
        for voter in voters:
            if amounts[voter] in former:
                voter.likeness[number] = min(voter.likeness[number], ELSEWHERE)


def _amount(answer: str) -> Decimal | None:
    return amount_in(answer) or min(
        amounts_of(answer) if answer.replace(".", "").isdecimal() else (), default=None
    )


def _adjoin(sample: Sample, lower: Decimal, higher: Decimal) -> bool:
    text = sample.page.text
    digits = re.compile(rf"{int(higher) % 1000}(?!\d)")
    for found in islice(digits.finditer(text, sample.low, sample.high), _SIGHTINGS):
        window = text[max(sample.low, found.start() - _BESIDE) : min(sample.high, found.end() + _BESIDE)]
        shown = visible_text(window.partition(">")[2].rpartition("<")[0].replace("<", " <"))
        if {lower, higher} <= {amount_in(one[0]) for one in MONEY_IN_TEXT.finditer(shown)}:
            return True
    return False
