"""The element tree of a page, with the place of every tag and text in its source.

>>> tree = Tree("<div><span>a</div><div>b</div>")
>>> [tree.text[tree.ends[element] : tree.content_end(element)] for element in tree.elements()]
['<span>a', 'a', 'b']
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakValueDictionary

from wrappers.html.nesting import Nesting
from wrappers.html.syntax import Span, attribute_spans
from wrappers.html.tags import COMMENT_NAME, is_json, is_xml, read_tags

_CODE = ("script", "style")


class Tree:
    """Tags are numbered in the order in which they stand, and a comment counts as a tag.

    An element is the number of its opening tag, and -1 stands for the page. JSON and plain text have no tags.
    """

    def __init__(self, text: str, plain: bool = False, within: Span | None = None) -> None:
        self.text = text
        self.low, self.high = within or (0, len(text))
        self.is_json, self.is_xml = not within and is_json(text), is_xml(text)
        self._tags = [] if plain or self.is_json else list(read_tags(text, self.low, self.high, self.is_xml))
        self.starts = [tag[0] for tag in self._tags]
        self.ends = [tag[1] for tag in self._tags]
        self.names = [tag[2] for tag in self._tags]
        self.closing = [tag[3] for tag in self._tags]
        self._attributes: dict[int, dict[str, str]] = {}
        self._inner: dict[int, Tree] = {}
        if self._tags and not within:
            _living[id(text)] = self

    @cached_property
    def _nesting(self) -> Nesting:
        return Nesting(self.text, self._tags, self.high, self.is_xml)

    @cached_property
    def texts(self) -> list[Span]:
        """The stretches between the tags, without scripts and styles. Some may be hidden."""
        spans = () if self.is_json else map(self.text_before, range(len(self.names) + 1))
        return [span for span in spans if span[0] < span[1]]

    @cached_property
    def scripts(self) -> list[Span]:
        """The content of each script, or the whole of a JSON page."""
        if self.is_json:
            return [(0, len(self.text))]
        following = [*self.starts[1:], self.high]
        return [
            (self.ends[tag], following[tag])
            for tag, name in enumerate(self.names)
            if name == "script" and self._opens_code(tag)
        ]

    def _opens_code(self, tag: int) -> bool:
        return self.names[tag] in _CODE and not self.closing[tag] and self.text[self.ends[tag] - 2] != "/"

    def text_before(self, tag: int) -> Span:
        """The text between a tag and the one before it, which is empty for a script's or a style's."""
        end = self.starts[tag] if tag < len(self.starts) else self.high
        if tag and self._opens_code(tag - 1):
            return end, end
        return self.ends[tag - 1] if tag else self.low, end

    def tag_before(self, position: int) -> int:
        """The last tag that ends at or before the position; -1 for none."""
        return bisect_right(self.ends, position) - 1

    def tag_after(self, position: int) -> int:
        """The first tag that starts at or after the position; the number of tags for none."""
        return bisect_left(self.starts, position)

    def elements(self) -> list[int]:
        return [
            tag for tag, (*_, name, closes) in enumerate(self._tags) if not closes and name != COMMENT_NAME
        ]

    def parent(self, tag: int) -> int:
        return self._nesting.parents[tag]

    def children(self, element: int) -> list[int]:
        return self._children.get(element, [])

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for element in self.elements():
            children.setdefault(self.parent(element), []).append(element)
        return children

    def holder(self, tag: int) -> int:
        """The innermost element around `text_before(tag)`."""
        return self._nesting.open_after[tag - 1] if tag else -1

    def ancestors(self, position: int, low: int = 0) -> Iterator[int]:
        """The elements open at the position that begin at or after `low`, innermost first."""
        element, parents = self.holder(self.tag_before(position) + 1), self._nesting.parents
        while element >= 0 and self.starts[element] >= low:
            yield element
            element = parents[element]

    def content_end(self, element: int) -> int:
        """Where an element's content ends. It starts at `ends[element]`."""
        return self._nesting.content_ends[element]

    def outer_end(self, element: int) -> int:
        """Where an element ends, with its closing tag if it has one."""
        closer = self._nesting.closers.get(element)
        return self.content_end(element) if closer is None else self.ends[closer]

    def is_closed(self, element: int) -> bool:
        """Whether a closing tag of its own ends the element."""
        return element in self._nesting.closers

    def attributes(self, tag: int) -> dict[str, str]:
        """A tag's attributes as they are written. Of two with one name, the first counts."""
        if tag not in self._attributes:
            found = self._attributes[tag] = {}
            for name, start, end in attribute_spans(self.text, self.starts[tag], self.ends[tag]):
                found.setdefault(name, self.text[start:end])
        return self._attributes[tag]

    def around(self, position: int) -> "Tree":
        """This tree if a tag ends at the position. Else the tree of the script, comment or string there."""
        tag = self.tag_before(position)
        if tag >= 0 and self.ends[tag] == position:
            return self
        tag += 1
        is_in_tag = tag < len(self.starts) and self.starts[tag] < position
        low = self.starts[tag] + 1 if is_in_tag else self.ends[tag - 1] if tag else self.low
        high = self.ends[tag] if is_in_tag else self.text_before(tag)[1]
        if low not in self._inner:
            self._inner[low] = Tree(self.text, within=(low, high))
        return self._inner[low]


_living: WeakValueDictionary[int, Tree] = WeakValueDictionary()
_recent: list[Tree] = []
_KEPT = 2_000_000  # characters; the learner runs many rules on each of some twenty pages


def living_tree(text: str) -> Tree | None:
    """The page's tree, if one was built. Whoever holds it saves `tree_around` from building it again."""
    return _living.get(id(text))


def tree_around(text: str, position: int) -> Tree:
    """The tree that has the tag which ends at a position. One that is in use, or a recent one, is reused."""
    global _recent
    if (tree := _living.get(id(text))) is None:
        tree = _living[id(text)] = Tree(text)
        _recent = [tree, *_recent[: min(31, _KEPT // max(len(one.text) for one in [tree, *_recent]))]]
    return tree.around(position)
