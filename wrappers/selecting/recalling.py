"""Find a selector from values that are only roughly right, such as those of before a redesign."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

import parsel

from wrappers.pages import Page
from wrappers.selecting.marking import ParsedPage
from wrappers.selecting.proposing import Proposal, cheapest_first, proposals
from wrappers.selecting.selector import Selector

_MOST_PAGES, _OTHERS, _SEEDS, _PLACES = 20, 5, 3, 4
_ALIKE = 0.7
# On the scale of `paths`: the costs of being wrong on every page, and of finding nothing on the others.
_UNLIKENESS, _BARREN = 40, 10


class _Memory(NamedTuple):
    page: Page
    root: parsel.Selector
    values: Sequence[str]


def recall_selector(
    pages: Sequence[tuple[Page, Sequence[str]]], others: Sequence[Page] = (), likeness: float = _ALIKE
) -> Selector | None:
    """The selector whose results are most like each page's values of one field, if they have that `likeness`.

    The `others` are pages that should have a value too.
    """
    parsed = [_Memory(page, ParsedPage(page, []).root, values) for page, values in pages[:_MOST_PAGES]]
    memories = [one for one in parsed if one.root.type != "json"]
    seeds = [one for one in memories if one.values][:_SEEDS]
    if not seeds:
        return None
    roots = [ParsedPage(page, []).root for page in others[:_OTHERS]]
    best = _likest((one for seed in seeds for one in _proposals(seed)), memories, roots, likeness)
    return best and replace(best, example=next((one for seed in seeds for one in best.values(seed.root)), ""))


def _likest(
    proposed: Iterable[Proposal],
    memories: Sequence[_Memory],
    roots: Sequence[parsel.Selector],
    likeness: float,
) -> Selector | None:
    """The selector with the least sum of cost and flaws. It should match in each of the `roots` too."""
    is_many = any(len(one.values) > 1 for one in memories)
    # Pages that had no value keep a selector from finding too much, and earn it nothing.
    weight = _UNLIKENESS / sum(bool(one.values) for one in memories)
    allowed, best, least = (1 - likeness) * _UNLIKENESS, None, float("inf")
    for cost, selector in cheapest_first(proposed):
        selector, flaws = replace(selector, is_many=is_many), 0.0
        for memory in memories:
            if flaws > allowed or cost + flaws >= least:
                break
            found = selector.values(memory.root)[: None if is_many else 1]
            flaws += weight * (1 - _list_likeness([one for one in found if one.strip()], memory.values))
        if flaws <= allowed and cost + flaws < least:
            flaws += sum(_BARREN / len(roots) for root in roots if not selector.matches(root))
            best, least = (selector, cost + flaws) if cost + flaws < least else (best, least)
    return best


def _proposals(memory: _Memory) -> Iterator[Proposal]:
    """From the elements that hold the first or the middle value, or whose text is most like it."""
    root = memory.root.root
    texts = {
        element: str(element.xpath("normalize-space()"))
        for element in root.iter("*")
        if element.tag not in ("script", "style", "title")
    }
    for value in dict.fromkeys([memory.values[0], memory.values[len(memory.values) // 2]]):
        words = _words([value])
        near = (one for one, text in texts.items() if len(value) / 2 < len(text) < 2 * len(value))
        scores = {one: _likeness(words, _words(one.itertext())) for one in near}
        for element in nlargest(_PLACES, scores, key=scores.__getitem__):
            if scores[element] >= _ALIKE:
                yield from proposals(element, texts[element], root, memory.page, None)
        holders = "//*[@*=$value] | //body//*[not(self::script)][text()[contains(., $value)]]"
        for element in root.xpath(holders, value=value)[:_PLACES] if value.isprintable() else ():
            yield from proposals(element, value, root, memory.page, None)


def _list_likeness(found: Sequence[str], wanted: Sequence[str]) -> float:
    if not (found and wanted):
        return float(not (found or wanted))
    shorter, longer = sorted([len(found), len(wanted)])
    return _likeness(_words(found), _words(wanted)) * shorter / longer


def _words(texts: Iterable[str]) -> Counter[str]:
    return Counter(re.findall(r"\w+", " ".join(texts).casefold()))


def _likeness(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / max(one.total() + other.total(), 1)
