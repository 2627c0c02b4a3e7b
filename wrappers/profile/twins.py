"""Where a value stands in its page's tree, and the twins that stand in the same place and were not taken."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from wrappers.html.surroundings import text_start
from wrappers.html.text import visible_text
from wrappers.html.tree import Tree
from wrappers.profile.neighbourhood import Neighbourhood, sort_of_element
from wrappers.rules.located import Located

_LOOSE = frozenset({"font", "b", "i", "p", "center", "tbody"})  # old pages leave these open, or out
_DEEPEST = 8
_TELLING = 0.7  # the share of a place's elements that must be values, for the others to be missed ones


class Places:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def place(self, value: Located) -> Hashable:
        """The same for values that stand in like elements, in the same column of a table."""
        return self._place(self._holder(value))

    def neighbours(self, value: Located) -> list[str]:
        """The texts just before and just after a value."""
        around = Neighbourhood(self._tree, (0, len(self._tree.text)), {})
        sides = around.texts(value.start, backwards=True), around.texts(value.end)
        return [next((text.words for text in side), "") for side in sides]

    def twins(self, values: Sequence[Located]) -> Iterator[tuple[Hashable, str]]:
        """The text of each element that holds none of a field's values, in a place where others do.

        With each comes what sets it apart: the side that it is on, and what it shares a parent with.
        """
        tree, holders = self._tree, set(map(self._holder, values)) - {-1}
        places, parents = set(map(self._place, holders)), set(map(self._container, holders))
        names = {tree.names[holder] for holder in holders}
        like = [one for name in sorted(names) for one in self._by_name[name] if self._place(one) in places]
        first, last, is_telling = (
            min(holders, default=0),
            max(holders, default=0),
            len(holders) >= _TELLING * len(like),
        )
        for one in like:
            side = "before" if one < first else "after" if one > last else "among"
            if one not in holders and (is_telling or side != "among"):
                text = visible_text(tree.text[tree.ends[one] : tree.content_end(one)])
                yield (side, self._container(one) in parents), text

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        elements = defaultdict(list)
        for element in self._tree.elements():
            elements[self._tree.names[element]].append(element)
        return elements

    def _holder(self, value: Located) -> int:
        """The innermost element around all of a value, or the one whose attribute it is."""
        tree = self._tree
        start = text_start(tree.text, value, value.start)
        tag = tree.tag_before(start) + 1
        if tag < len(tree.starts) and tree.starts[tag] < start:
            return -1 if tree.closing[tag] else tag
        return next((one for one in tree.ancestors(value.start) if tree.content_end(one) >= value.end), -1)

    def _above(self, element: int) -> list[int]:
        tree, above = self._tree, list[int]()
        while element >= 0 and (element := tree.parent(element)) >= 0 and len(above) < _DEEPEST:
            above += [] if tree.names[element] in _LOOSE else [element]
        return above

    def _container(self, element: int) -> int:
        lists = (one for one in self._above(element) if self._tree.names[one] in ("table", "ul", "ol", "dl"))
        return next(lists, -1)

    def _place(self, element: int) -> Hashable:
        tree, above = self._tree, self._above(element)
        cell = next((one for one in [element, *above][:3] if one >= 0 and tree.names[one] == "td"), None)
        column = None if cell is None else bisect_left(tree.children(tree.parent(cell)), cell)
        return sort_of_element(tree, element), column, *(tree.names[one] for one in above)
