"""A last check before a value is filled in: a rule that finds none may run on to the next heading's."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from wrappers import Wrapper
from wrappers.pages import Page
from wrapspiders.shadow.forms import as_list
from wrapspiders.shadow.norm import Norm
from wrapspiders.shadow.pairs import Pair

_HEADING = re.compile(r"(?i)<(dt|th|h[2-6])\b[^<>]*+>((?>(?!</?\1\b)[\s\S]){0,300}+)</\1")
_STEADY = 0.95  # of a field's values stand under its own heading, if it has one


def captioned_fields(wrapper: Wrapper, pairs: Iterable[Pair]) -> tuple[str, ...]:
    """Those that have a heading of their own on these healthy pages."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        for name, _, caption in _captioned(wrapper, pair.page) if pair.page and pair.items else ():
            counts[name][caption] += 1
    return tuple(name for name, own in counts.items() if max(own.values()) >= _STEADY * own.total())


def usual_captions(norm: Norm, wrapper: Wrapper, pairs: Iterable[Pair]) -> dict[str, set[str]]:
    """For each such field, its headings now: those above its remembered values, or else the commonest."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    proven: defaultdict[str, set[str]] = defaultdict(set)
    for pair in pairs:
        for name, value, caption in _captioned(wrapper, pair.page) if pair.page else ():
            counts[name][caption] += 1
            if value in norm.former_texts(pair, name):
                proven[name].add(caption)
    return {
        name: proven[name] or {counts[name].most_common(1)[0][0]} for name in norm.captioned if counts[name]
    }


def miscaptioned(usual: Mapping[str, set[str]], wrapper: Wrapper, page: Page) -> set[str]:
    found = _captioned(wrapper, page) if usual else ()
    return {name for name, _, caption in found if name in usual and caption not in usual[name]}


def _captioned(wrapper: Wrapper, page: Page) -> list[tuple[str, str, str]]:
    """Each field's values, with the words of the last heading before each."""
    headings = list(_HEADING.finditer(page.text))
    ends = [one.end() for one in headings]
    words = ["", *(re.sub(r"<[^<>]*+>|[\W\d]", "", one[2]) for one in headings)]
    return [
        (name, value, words[bisect_right(ends, value.start)])
        for record in wrapper.locate(page)
        for name, values in record.items()
        for value in as_list(values)
        if not isinstance(value, dict)
    ]
