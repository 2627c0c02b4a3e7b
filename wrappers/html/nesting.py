"""Which element each tag stands in and where it ends, by the tree construction of the HTML standard.

Every element is one stretch of the source, so nothing is implied, cloned or moved: there is no `<tbody>` that
the page does not write, and what a table may not hold stays in it. Cells and rows need no table around them.
For old pages, a `<b>` that is never closed ends at the next `<b>`, and a `<p>` may hold a `<center>`.
"""

from collections import defaultdict
from collections.abc import Iterable

from wrappers.html.syntax import BLOCK_TAGS, FALLBACK_TAGS, RAW_TEXT_TAGS, VOID_TAGS
from wrappers.html.tags import COMMENT_NAME, Markup, closes_itself

HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
TABLE_PARTS = frozenset({"caption", "colgroup", "tbody", "td", "tfoot", "th", "thead", "tr"})
FORMATTING = frozenset("a b big code em font i nobr s small strike strong tt u".split())
MISTYPED = frozenset({"b", "i", "tt", "u"})  # old pages write `<b>bold<b>`
INERT = FALLBACK_TAGS | {"template"}
WALLS = INERT | {"applet", "marquee", "object", "table"}  # a closing tag in one ends nothing outside it
ENDS_PARAGRAPH = (BLOCK_TAGS - TABLE_PARTS - {"br", "body", "center"}) | {"xmp"}
# The standard's "special" elements, which the closing tag of an inline element cannot end.
SPECIAL = (BLOCK_TAGS | WALLS | TABLE_PARTS | {"button", "html", "select"}) - VOID_TAGS

_ONCE = frozenset({"html", "head", "body"})
_GROUPS = {
    "#special": SPECIAL,
    "#wall": WALLS,
    "#item wall": SPECIAL - {"address", "div", "p"},
    "#heading": HEADINGS,
    "#foreign": {"svg", "math"},
    "#cell": {"td", "th", "caption", "colgroup"},
    "#rows": {"tbody", "thead", "tfoot"},
}
_GROUPS_OF = {
    name: [group for group, names in _GROUPS.items() if name in names] for name in SPECIAL | {"svg", "math"}
}
_ENDED_AT_TOP = {
    **dict.fromkeys(HEADINGS, HEADINGS),
    **{name: frozenset({"rb", "rp", "rt"}) for name in ("rb", "rp", "rt")},
    "option": frozenset({"option"}),
    "optgroup": frozenset({"option", "optgroup"}),
}
# The opening tags that may end an element.
ENDING = (
    ENDS_PARAGRAPH | TABLE_PARTS | FALLBACK_TAGS | _ONCE | {*_ENDED_AT_TOP, "a", "button", "nobr", *MISTYPED}
)
_OPEN = -1


class Nesting:
    """Lists with an entry for each tag. An element is the number of its opening tag, and -1 is the page."""

    def __init__(self, text: str, tags: list[Markup], end: int, is_xml: bool) -> None:
        self.parents = [-1] * len(tags)
        self.content_ends = [tag[1] for tag in tags]
        self.closers: dict[int, int] = {}  # for the elements that end at a closing tag of their own
        self.open_after: list[int] = []  # the innermost element
        self._tags, self._stack = tags, [-1]
        self._opened: defaultdict[str, list[int]] = defaultdict(list)  # by name and by group; some have ended
        self._last_closers = {tag[2]: number for number, tag in enumerate(tags) if tag[3] and tag[2] in _ONCE}
        self._doubled: dict[int, int] = {}  # where an element's own opening tag comes again
        self._read(text, is_xml)
        self._end_above(-1, end)
        for element in self._doubled.keys() - self.closers.keys():
            self.content_ends[element] = self._doubled[element]

    def _read(self, text: str, is_xml: bool) -> None:
        tags, stack, opened, content_ends = self._tags, self._stack, self._opened, self.content_ends
        void = {COMMENT_NAME} if is_xml else {COMMENT_NAME, *VOID_TAGS}
        for tag, (start, end, name, closes) in enumerate(tags):
            if closes:
                if (top := stack[-1]) >= 0 and tags[top][2] == name and name not in _ONCE:
                    content_ends[stack.pop()], self.closers[top] = start, tag
                elif (element := self._innermost(name) if is_xml else self._closed_by(tag)) >= 0:
                    self._close(element, tag, lifts=not is_xml and (name in FORMATTING or name == "form"))
                self.parents[tag] = stack[-1]
            else:
                opens = is_xml or name not in ENDING or self._make_room(name, start)
                self.parents[tag] = stack[-1]
                if text[end - 2] == "/" and closes_itself(text, start, end):
                    opens = opens and not (is_xml or self._may_close_itself(name))
                if opens and name not in void:
                    stack.append(tag)
                    content_ends[tag] = _OPEN
                    opened[name].append(tag)
                    for group in _GROUPS_OF.get(name, ()):
                        opened[group].append(tag)
            self.open_after.append(stack[-1])

    def _may_close_itself(self, name: str) -> bool:
        is_foreign = name in _GROUPS["#foreign"] or self._innermost("#foreign") > self._innermost("#special")
        return is_foreign or name in RAW_TEXT_TAGS or name in FALLBACK_TAGS

    def _innermost(self, name: str) -> int:
        elements = self._opened[name]
        while elements and self.content_ends[elements[-1]] != _OPEN:
            elements.pop()
        return elements[-1] if elements else -1

    def _in_scope(self, name: str, walls: Iterable[str] = ("#wall",)) -> int:
        """The innermost open element of a name or group, unless one of the walls is open inside it."""
        element = self._innermost(name)
        return element if element < 0 or element >= max(map(self._innermost, walls)) else -1

    def _make_room(self, name: str, at: int) -> bool:
        """End the elements that an opening tag ends. False if the tag itself is ignored."""
        if name in _ONCE:
            if name == "body":
                self._end(self._in_scope("head"), at)
            return self._innermost(name) < 0 and self._innermost("body") < 0
        if name in MISTYPED:
            if (element := self._innermost(name)) >= 0:
                self._doubled.setdefault(element, at)
            return True
        if name in FALLBACK_TAGS:
            return self._innermost(name) < 0
        if name in TABLE_PARTS:
            self._clear_table(name, at)
        elif name in ("li", "dd", "dt"):
            items = ("li",) if name == "li" else ("dd", "dt")
            self._end(max(self._in_scope(item, ["#item wall"]) for item in items), at)
        elif name in ("a", "nobr") and (element := self._in_scope(name)) >= 0:
            self._lift(element, at)
        elif name == "button" or (name == "table" and self._innermost("#cell") < self._innermost(name)):
            self._end(self._in_scope(name), at)
        if name in ENDS_PARAGRAPH and self._opened["p"]:
            self._end(self._in_scope("p", ("#wall", "#cell", "button")), at)
        while (top := self._stack[-1]) >= 0 and self._tags[top][2] in _ENDED_AT_TOP.get(name, ()):
            self._end(top, at)
        return True

    def _clear_table(self, name: str, at: int) -> None:
        """End all that is open in the row, the group of rows or the table that a new part belongs to."""
        holders = ["tr", "#rows"] if name in ("td", "th") else ["#rows"] if name == "tr" else []
        holder = max(self._in_scope(holder) for holder in [*holders, "table"])
        if holder >= 0:
            self._end_above(holder, at)
        else:
            self._end(self._in_scope("#cell"), at)
            self._end(self._in_scope("tr"), at)

    def _closed_by(self, tag: int) -> int:
        """The element that a closing tag ends, or -1."""
        start, _, name, _ = self._tags[tag]
        if name in ("body", "html"):  # a pasted document brings its own
            return self._in_scope(name) if self._last_closers[name] == tag else -1
        if name in INERT or name == "head":
            return self._innermost(name)
        if name in TABLE_PARTS or name == "table":
            element = self._in_scope(name, ["table", *INERT])
            if (
                element < 0
                and name in ("tr", "tbody")
                and self._in_scope("#rows" if name == "tbody" else name) < 0
            ):
                self._end(self._in_scope("#cell"), start)  # the row, or the group of rows, was implied
                self._end(self._in_scope("tr"), start)
            return element
        if name in SPECIAL or name in FORMATTING:
            walls = ("ul", "ol") if name == "li" else ("button",) if name == "p" else ()
            return self._in_scope("#heading" if name in HEADINGS else name, ("#wall", *walls))
        return self._in_scope(name, ["#special"])

    def _close(self, element: int, tag: int, lifts: bool) -> None:
        self.closers[element] = tag
        if self._tags[tag][2] == "form" and self._tags[self._stack[-1]][2] in ("p", "li", "dd", "dt"):
            self._end(self._stack[-1], self._tags[tag][0])
        (self._lift if lifts else self._end)(element, self._tags[tag][0])

    def _lift(self, element: int, at: int) -> None:
        """End an element, as in `<b><p>x</b>y</p>`: the blocks in it stay open, and pass to its parent."""
        block = self._innermost("#special")
        if block <= element:
            return self._end(element, at)
        self._end_above(block, at)
        stack = self._stack
        if element in stack[-50:]:
            depth = stack.index(element, -50)
            self.parents[stack[depth + 1]] = stack[depth - 1]
            self.content_ends[stack.pop(depth)] = at
        return None

    def _end(self, element: int, at: int) -> None:
        if element >= 0:
            self._end_above(element - 1, at)

    def _end_above(self, element: int, at: int) -> None:
        while self._stack[-1] > element:
            self.content_ends[self._stack.pop()] = at
