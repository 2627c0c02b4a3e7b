"""Where a value stands in its page's tree, and the twins that stand in the same place and were not taken."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from wrappers.html.surroundings import text_start
from wrappers.html.syntax import BLOCK_TAGS, Span
from wrappers.html.text import visible_text
from wrappers.html.tree import Tree
from wrappers.profile.neighbourhood import Neighbourhood, Text, is_shown_in, shown_start, sort_of_element
from wrappers.rules.located import Located

_LOOSE = frozenset({"font", "b", "i", "p", "center", "tbody"})  # old pages leave these open, or out
_DIGIT = re.compile(r"\d")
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

    def is_shown(self, value: Located) -> bool:
        """Whether a value is text, and not in an attribute or a script."""
        return shown_start(self._tree, value) is not None

    def leftovers(self, value: Located, free: Span) -> tuple[bool, ...]:
        """Whether its paragraph or cell has words before a value, and after it, within a stretch."""
        around, block = Neighbourhood(self._tree, free, {}), self._block(self._holder(value))
        sides = around.texts(value.start, backwards=True), around.texts(value.end)
        nearest = (next((one for one in side if any(map(str.isalnum, one.words))), None) for side in sides)
        return tuple(text is not None and self._block(text.holder) == block for text in nearest)

    def lookalikes(self, form: re.Pattern[str], records: Sequence[Span]) -> Iterator[tuple[Hashable, str]]:
        """The texts of a field's form that belong to no record of a list, in whatever markup."""
        tree, groups = self._tree, defaultdict(list)
        starts = [start for start, _ in records]
        for text in self._with_digits:
            at = bisect_right(starts, text.end) - 1
            if (at < 0 or records[at][1] < text.start) and (found := form.search(text.words)):
                around = ((tree.starts[one], tree.content_end(one)) for one in tree.ancestors(text.start))
                held = (bisect_left(starts, high) - bisect_left(starts, low) for low, high in around)
                if next(filter(None, held), 0) != 1:
                    side = "before" if at < 0 else "after" if at == len(starts) - 1 else "among"
                    groups[side, self._place(text.holder)].append(found[0])
        for (side, place), texts in groups.items():
            # One outside the list is the page's own date, say; many within it are a part of each record.
            if len(texts) < _TELLING * len(records) if side == "among" else len(texts) > 1:
                yield (side, place), texts[0]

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

    @cached_property
    def _with_digits(self) -> list[Text]:
        tree = self._tree
        spans = ((tag, *tree.text_before(tag)) for tag in range(len(tree.starts)))
        return [
            Text(visible_text(tree.text[start:end]), start, end, tag, tree.holder(tag))
            for tag, start, end in spans
            if _DIGIT.search(tree.text, start, end) and is_shown_in(tree, tree.holder(tag))
        ]

    def _block(self, element: int) -> int:
        while element >= 0 and self._tree.names[element] not in BLOCK_TAGS:
            element = self._tree.parent(element)
        return element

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
