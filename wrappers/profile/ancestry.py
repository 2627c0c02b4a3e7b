"""The elements that a page's record stands in, which tell its kind of page from look-alikes.

An archive that shows one post has the post's markup, but not inside `<body class=single>`. An ancestor is
written as its tag's name and the words of its id and class.
"""

import re
from collections.abc import Sequence

from wrappers.html.tree import Tree
from wrappers.profile.observing import Observation

_LEAST_PAGES = 3
_USUAL = 0.75
_MOST_ANCESTORS, _MOST_WORDS, _MOST_TRIES = 8, 6, 200
_WORD = re.compile(r"[\w-]+")


def ancestry_of(seen: Sequence[Observation]) -> tuple[str, ...]:
    """The named elements around the first page's values that most of the pages have too, outermost first."""
    if len(seen) < _LEAST_PAGES or seen[0].is_list:
        return ()
    ancestry = []
    for name, words in _ancestors(seen[0]):
        shares = {word: sum(stands_in([f"{name} {word}"], page) for page in seen) for word in words}
        if usual := [word for word in words if shares[word] >= _USUAL * len(seen)]:
            ancestry.append(" ".join([name, *sorted(usual, key=lambda word: -shares[word])[:_MOST_WORDS]]))
    return tuple(ancestry[:1] + ancestry[1:][1 - _MOST_ANCESTORS :])


def stands_in(ancestry: Sequence[str], seen: Observation) -> bool:
    """Whether these elements open, one after the other, before the page's last value."""
    text, end = seen.page.text, seen.span[1]
    at = max(text.find("<body", 0, end), 0)
    for ancestor in ancestry:
        name, *words = ancestor.split()
        for _ in range(_MOST_TRIES):
            if (hit := text.find(words[0], at, end)) < 0:
                return False
            at = text.find(">", hit) + 1 or end
            own = _WORD.findall(text, text.rfind("<", 0, hit), at)
            if own and own[0].lower() == name and set(own).issuperset(words):
                break
    return True


def _ancestors(seen: Observation) -> list[tuple[str, list[str]]]:
    tree = Tree(seen.page.text[: seen.span[1]], seen.page.plain)
    chains = [list(tree.ancestors(place.start))[::-1] for place in seen.places]
    chains = [chain for chain in chains if not {"head", "script"} & {tree.names[tag] for tag in chain}]
    shared = [tags[0] for tags in zip(*chains, strict=False) if len(set(tags)) == 1]
    named = ((tree.names[tag], tree.attributes(tag)) for tag in shared if tree.names[tag] != "html")
    return [(name, _WORD.findall(f"{own.get('id', '')} {own.get('class', '')}")) for name, own in named]
