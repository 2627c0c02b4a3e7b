"""The steps that go by a page's structure: to a child, down a path of children, and up to an ancestor.

They build no tree. A child is the next opening tag, and its sibling the next one after its end.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

from wrappers.html.covers import MARKUP_REST
from wrappers.html.syntax import LOOP, TAG_REST
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.elements import closer
from wrappers.rules.runtime.finding import finder
from wrappers.rules.tokens import Tag

T = TypeVar("T")

_NEXT_OPENING = re.compile(
    rf"[^<]*+{LOOP}<(?![A-Za-z]){MARKUP_REST}[^<]*+)*+<([A-Za-z][^\s/>]*+)(?:>|{TAG_REST}>)"
)
_MOST_NESTED = 32  # beginnings of a path inside each other; each costs a pass over its content
_REACH, _MOST_PASSED = 50_000, 200  # characters and like elements, past which no ancestor is sought


class Element(NamedTuple):
    opening: int  # where its tag begins
    start: int
    end: int
    name: str


def children(text: str, at: int, high: int) -> Iterator[Element]:
    """The elements of a stretch that no other element in it holds."""
    while tag := _NEXT_OPENING.match(text, at, high):
        name, start = tag[1].lower(), tag.end()
        at = closer(name).end(text, start, high)
        yield Element(tag.start(1) - 1, start, at, name)


Children = Callable[[str, int, int], Iterator[Element]]


def children_like(
    landmark: Landmark, text: str, low: int, high: int, children: Children = children
) -> Iterator[Element]:
    match = finder(landmark).pattern.match
    return (child for child in children(text, low, high) if match(text, child.opening, child.start))


def around(landmark: Landmark, text: str, position: int, _: int) -> Iterator[Element]:
    """The elements like the landmark that hold a position, innermost first."""
    [tag], edge = landmark, position
    assert isinstance(tag, Tag)
    for _ in range(_MOST_PASSED):
        if (found := finder(landmark).last(text, max(0, position - _REACH), edge)) is None:
            return
        edge = found.start()
        if (end := closer(tag.name).end(text, found.end(), len(text))) >= position:
            yield Element(edge, found.end(), end, tag.name)


def nth(items: Iterator[T], number: int) -> T | None:
    """Counted from 1, or back from the end if negative."""
    if number > 0:
        return next(islice(items, number - 1, None), None)
    listed = list(items)
    return listed[number] if -number <= len(listed) else None


def path_ends(
    path: Landmark, text: str, at: int, high: int, children: Children = children
) -> Iterator[Element]:
    """Each element that is like the last tag, whose parent is like the one before it, and so on.

    None of them lies in another.
    """
    first, reach = path[0], at
    assert isinstance(first, Tag)
    waiting: list[Element] = []  # an outer path's ends may come after those of one inside it
    around: list[int] = []
    while found := finder(path[:1]).first(text, at, high):
        at = found.end()
        around = [end for end in around if end >= at]
        if at > reach and len(around) < _MOST_NESTED:
            top = Element(found.start(), at, closer(first.name).end(text, at, high), first.name)
            around.append(top.end)
            waiting += _descend(path[1:], text, top, children)
            waiting.sort(reverse=True)
        while waiting and waiting[-1].opening <= at:
            if (element := waiting.pop()).opening >= reach:
                reach = element.end
                yield element
    for element in reversed(waiting):
        if element.opening >= reach:
            reach = element.end
            yield element


def _descend(path: Landmark, text: str, top: Element, children: Children) -> list[Element]:
    level = [top]
    for tag in path:
        level = [
            child
            for parent in level
            for child in children_like((tag,), text, parent.start, parent.end, children)
        ]
    return level
