"""Find where an element ends without building the page's tree, and ask the tree where that cannot tell.

Only the tags that could end the element are counted. That settles well-nested markup, and the closing tags
that HTML lets a page leave out. A tag whose effect depends on what is open outside is left to the tree. But a
cell is trusted to stand in a table, an item in a list, no link in another link, and no table between cells.
"""

import re
from functools import cached_property, lru_cache

from wrappers.html.covers import COVERING_TAGS, MARKUP_REST, cover_end, covered_end, passing
from wrappers.html.nesting import ENDS_PARAGRAPH, FORMATTING, HEADINGS, MISTYPED, SPECIAL, TABLE_PARTS
from wrappers.html.searching import encoded, find_folded, rfind_folded
from wrappers.html.syntax import HTML_TAGS, LOOP, NAME_END, TAG_REST, VOID_TAGS, any_of
from wrappers.html.tags import closes_itself, is_xml
from wrappers.html.tree import tree_around

_TABLE = TABLE_PARTS | {"table"}
_ROWS = frozenset({"tbody", "tfoot", "thead"})
_CELLS = frozenset({"td", "th", "caption", "colgroup"})
_BLOCKS = SPECIAL - COVERING_TAGS - {"body", "html"}
_LISTS = {"li": frozenset({"ul", "ol", "menu"}), "dd": frozenset({"dl"}), "dt": frozenset({"dl"})}
_TAG = rf"(?:<(/?)([A-Za-z][^\s/>]*+){TAG_REST}>?)?"
_LOOK_BACK = 5000  # characters
_JUMPS = range(600, 400_000)  # characters; a shorter stretch is read sooner, and the bound keeps time linear
_UNSURE = -1
_COMMENTS = f"<(?=[!?]|/[^A-Za-z]){MARKUP_REST}"
LEAVES = ("a", "b", "em", "font", "i", "span", "strong", "sup")  # what flat inline content may hold
_CELL = re.compile(rf"<(?ai:t[dh]|/table){NAME_END}")
_PARAGRAPHS = ENDS_PARAGRAPH | TABLE_PARTS


class Closer:
    """Finds the end of the elements of one name. This class counts only the tags of that name, as for XML.

    `opening` and `closing` are the tags that may end the element; `closing` is None where any may.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.opening: frozenset[str] = frozenset({name})
        self.closing: frozenset[str] | None = self.opening
        self.ending = f"/{any_of([name])}"  # the tags that surely end it, if they come before those others

    def flat_content(self, depth: int = 0) -> str:
        """An expression for the content, which matches only where no tag in it needs counting.

        It may hold `<div>`s to this depth.
        """
        own = f"/{re.escape(self.name)}>"
        return f"(?:[^<]*+(?=<{own})|{self._passing(depth)}(?=<(?:{own}|(?:{self.ending}){NAME_END})))"

    def _passing(self, depth: int) -> str:
        return passing(self.opening | (self.closing or set()))

    @cached_property
    def _next_tag(self) -> re.Pattern[str]:
        return re.compile(f"{self._passing(1)}(){_TAG}")

    @property
    def _next_nested_tag(self) -> re.Pattern[str]:
        return self._next_tag

    def end(self, text: str, start: int, limit: int) -> int:
        """Where the content that begins at `start` ends, or `limit` if it does not end before."""
        if text[start - 2] != "/" or not closes_itself(text, 0, start):
            end = self.count(text, start, limit)
        elif self.name in VOID_TAGS or is_xml(text):
            end = start
        elif self.name in COVERING_TAGS or _has_foreign_elements(text):
            end = _UNSURE
        else:  # outside SVG and MathML the slash counts for nothing
            end = self.count(text, start, limit)
        if end != _UNSURE:
            return end
        tree = tree_around(text, start)
        element = tree.tag_before(start)
        return (
            min(tree.content_end(element), limit) if element >= 0 and tree.ends[element] == start else limit
        )

    def count(self, text: str, start: int, limit: int) -> int:
        """As `end`, but -1 where only the tree can tell."""
        match, nested, stack = self._next_tag.match, self._next_nested_tag.match, [self.name]
        at = self._jump(text, start, limit)
        while (found := (nested if len(stack) > 1 else match)(text, at, limit)) and (name := found[3]):
            name, opening, at = name.lower(), found.start(1), found.end()
            if found[2]:
                if stack[-1] == name:
                    stack.pop()
                elif (verdict := self._close(name, stack, text, start)) is not None:
                    return opening if verdict else _UNSURE
                if not stack:
                    return opening
            elif name in COVERING_TAGS:
                at = _past_closing_tag(text, covered_end(text, opening, limit), limit, name)
            elif (at := self._open(name, stack, text, opening, at, limit)) <= opening:
                return at
        return limit

    def _jump(self, text: str, start: int, limit: int) -> int:
        """A place between tags, up to which no tag needs counting."""
        return start

    def _open(self, name: str, stack: list[str], text: str, opening: int, at: int, limit: int) -> int:
        """Note the tag at text[opening:at], and give where to go on; `opening` if the element ends there."""
        if not closes_itself(text, opening, at):
            stack.append(name)
        return at

    def _close(self, name: str, stack: list[str], text: str, start: int) -> bool | None:
        """For a closing tag that is not the innermost element's: whether it surely ends this element, or
        None to go on."""
        if name not in stack[-20:]:
            return None if name in COVERING_TAGS else False
        while stack.pop() != name:
            pass
        return None


class _Covering(Closer):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.closing = None

    def flat_content(self, depth: int = 0) -> str:
        return f"[^<]*+(?=</{self.name}>)"

    def count(self, text: str, start: int, limit: int) -> int:
        opening = text.rfind("<", 0, start)
        if text[opening + 1 : opening + 1 + len(self.name)].lower() != self.name:
            return _UNSURE
        if is_xml(text) and self.name not in ("script", "style"):
            return super().count(text, start, limit)
        return covered_end(text, opening, limit)


class _Root(Closer):
    """`<html>` and `<body>` end at their last closing tag, as a pasted document brings its own."""

    def flat_content(self, depth: int = 0) -> str:
        return "(?!)"

    def count(self, text: str, start: int, limit: int) -> int:
        end = rfind_folded(text, encoded(f"</{self.name}"), start, len(text))
        if end < 0 or end >= limit:
            return limit
        return _UNSURE if cover_end(text, start, end, len(text)) else end


class _Head(Closer):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.opening = frozenset({"head", "body"})

    def _open(self, name: str, stack: list[str], text: str, opening: int, at: int, limit: int) -> int:
        return opening if name == "body" else at


class _TablePart(Closer):
    """Only the tags of its own table end it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        outer = _TABLE - (_CELLS if name not in _CELLS else set()) - ({"tr"} if name in _ROWS else set())
        self.opening = self.closing = frozenset({name}) if name == "table" else outer
        self._closers = self.opening - (_CELLS - {name})
        self.ending = f"/{any_of(self._closers)}" + (
            "" if name == "table" else f"|{any_of(outer - {'table'})}"
        )

    def _jump(self, text: str, start: int, limit: int) -> int:
        if limit - start < _JUMPS.start:
            return start
        closing = b"</table" if "tr" not in self.opening else encoded(f"</{self.name}")
        at = find_folded(text, closing, start, min(limit, start + _JUMPS.stop))
        if at - start < _JUMPS.start * len(self.opening) // 3:
            return start  # each name costs two searches
        for opening in (f"<{slash}{name}" for name in self.opening for slash in ("", "/")):
            if at - start not in _JUMPS:
                return start
            if (hit := find_folded(text, encoded(opening), start, at)) >= 0:
                at = hit
        is_between_tags = text[at] == "<" and text.rfind("<", start, at) <= text.rfind(">", start, at)
        return at if is_between_tags and not cover_end(text, start, at, limit) else start

    def _open(self, name: str, stack: list[str], text: str, opening: int, at: int, limit: int) -> int:
        if name != "table":
            return opening if len(stack) == 1 else at
        # A table outside any cell is a mistyped closing tag, to a browser too.
        is_in_cell = _CELL.match(text, max(0, text.rfind("<", 0, opening))) is not None
        if not (is_in_cell or _latest(_TABLE, text, opening) in ("td", "th", "/table")):
            return _UNSURE
        if self.name != name:
            return _past_table(text, at, limit)
        stack.append(name)
        return at

    def _close(self, name: str, stack: list[str], text: str, start: int) -> bool | None:
        return True if len(stack) == 1 and name in self._closers else None


class _Block(Closer):
    """Inline tags do not end it, nor does a paragraph's."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        is_item = name in _LISTS
        self.closing = (_BLOCKS | {"body", "html"}) - ({"p"} if is_item else {"p", "form"}) | {name}
        self.opening = TABLE_PARTS | {*_LISTS} | (HEADINGS if name in HEADINGS else set())
        self._siblings = {item for item in _LISTS if _LISTS[item] == _LISTS.get(name)}
        if is_item:
            self.ending = f"/{any_of([name, *_LISTS[name]])}|{any_of(self._siblings)}"
        elif name == "p":
            self.opening |= ENDS_PARAGRAPH
            self.closing |= {"form"}
            self.ending += f"|{any_of(ENDS_PARAGRAPH)}"

    def _passing(self, depth: int) -> str:
        inner = f"div(?:>| {TAG_REST}){closer('div')._passing(depth - 1)}</div>|" if depth else ""
        inner += f"ul(?:>| {TAG_REST}){closer('ul')._passing(0)}</ul>|" if depth else ""
        return passing(self.opening | (self.closing or set()), also="" if self.name == "p" else inner)

    def _open(self, name: str, stack: list[str], text: str, opening: int, at: int, limit: int) -> int:
        if name in TABLE_PARTS:
            return opening if _ends_its_like(name, text, opening) else _UNSURE
        if stack in (["p"], ["p", "center"]) and self.name == "p" and name in ENDS_PARAGRAPH:
            return opening
        if name == "table":
            return _past_table(text, at, limit)
        if name in _LISTS and _LISTS[name].isdisjoint(stack[-20:]):
            return opening if name in self._siblings and {*stack[1:]} <= {"div"} else _UNSURE
        if name in HEADINGS and stack[-1] in HEADINGS:
            return _UNSURE
        if name in _LISTS and len(stack) > 1:
            if _LISTS.get(stack[-1]) == _LISTS[name]:
                stack.pop()  # the item before it was left open
            elif stack[-1] in ("div", "address") and stack[-2] != "dl":
                return _UNSURE  # it ends this block too, if that stands in an item
        if name not in VOID_TAGS:
            stack.append(name)
        return at

    def _close(self, name: str, stack: list[str], text: str, start: int) -> bool | None:
        if len(stack) == 1 and name in _LISTS.get(self.name, ()):
            return True
        if name in HEADINGS or name == "form" or (name == "li" and not {"ul", "ol"}.isdisjoint(stack[-20:])):
            if name not in HEADINGS or stack[-1] not in HEADINGS:
                return False
            name = stack[-1]
        return _is_open(name, text, start) if super()._close(name, stack, text, start) is False else None


class _List(_Block):
    """The tags of items do not end it. They count only inside another block, which they may end."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.opening, self.closing = self.opening - {"li"}, (self.closing or frozenset()) - {"li"}

    @property
    def _next_nested_tag(self) -> re.Pattern[str]:
        return closer("div")._next_tag


class _Inline(Closer):
    """The closing tag of any element around it may end it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.opening, self.closing = ENDS_PARAGRAPH | TABLE_PARTS | {name, "optgroup"}, None

    def _passing(self, depth: int) -> str:
        void = rf"<{any_of(VOID_TAGS - {'hr'})}{NAME_END}{TAG_REST}"
        return f"[^<]*+{LOOP}(?:{void}|{_COMMENTS}|<(?![A-Za-z/]))[^<]*+)*+"

    def flat_content(self, depth: int = 0) -> str:
        leaves = "|".join(f"{name}(?=[ >]){TAG_REST}>[^<]*+</{name}" for name in LEAVES if name != self.name)
        content = f"[^<]*+{LOOP}<(?:(?:br|img)(?=[ />]){TAG_REST}|{leaves})>[^<]*+)*+"
        return f"{content}(?=</(?ai:{re.escape(self.name)})>)"

    def count(self, text: str, start: int, limit: int) -> int:
        if (self.name not in HTML_TAGS or self.name in VOID_TAGS) and is_xml(text):
            return _counter(self.name).count(text, start, limit)
        end = start if self.name in VOID_TAGS else super().count(text, start, limit)
        is_open = (
            self.name in MISTYPED
            and end > start
            and _past_closing_tag(text, end, limit, f"{self.name}>") == end
        )
        return _UNSURE if is_open and self._may_end_between(text, start, end) else end

    def _open(self, name: str, stack: list[str], text: str, opening: int, at: int, limit: int) -> int:
        if name == self.name == "a" or (name in ("option", "optgroup") and stack == ["option"]):
            return opening
        if name == self.name and name in MISTYPED and (len(stack) > 8 or name in stack[1:]):
            return _UNSURE  # counting on from each of many would be quadratic
        if name in TABLE_PARTS or name in _LISTS or name in ("nobr", "body", "optgroup"):
            return opening if _ends_its_like(name, text, opening) else _UNSURE
        if name in ENDS_PARAGRAPH and _latest(_PARAGRAPHS, text, opening) in ("p", ""):
            return _UNSURE
        if name in _BLOCKS:
            end = closer(name).count(text, at, limit)
            if end == _UNSURE or (name != "table" and self._may_end_between(text, at, end)):
                return _UNSURE
            past = _past_closing_tag(text, end, limit, name)
            return _UNSURE if past == end < limit else past
        if name not in VOID_TAGS:
            stack.append(name)
        return at

    def _close(self, name: str, stack: list[str], text: str, start: int) -> bool | None:
        return _is_open(name, text, start) if super()._close(name, stack, text, start) is False else None

    def _may_end_between(self, text: str, start: int, end: int) -> bool:
        """Whether a tag of its own name ends it inside a block, as in `<b><p>x</b>y</p>`."""
        own = _counter(self.name)
        if self.name == "a" or self.name in MISTYPED:
            return (found := own._next_tag.match(text, start, end)) is not None and found[3] is not None
        return self.name in FORMATTING and own.count(text, start, end) < end


@lru_cache(maxsize=4)
def _has_foreign_elements(text: str) -> bool:
    return any(find_folded(text, encoded(name), 0, len(text)) >= 0 for name in ("<svg", "<math"))


@lru_cache(maxsize=512)
def _backwards(names: frozenset[str]) -> re.Pattern[str]:
    return re.compile(f"(?s:.*)<(/?{any_of(names)}){NAME_END}")


def _latest(names: frozenset[str], text: str, at: int) -> str:
    """The last tag of these names shortly before a position, as "td" or "/td"; "" for none."""
    found = _backwards(names).match(text, max(0, at - _LOOK_BACK), at)
    is_tag = found is not None and not cover_end(text, max(0, at - 4 * _LOOK_BACK), found.start(1) - 1, at)
    return found[1].lower() if found and is_tag else ""


def _is_open(name: str, text: str, at: int) -> bool:
    """Whether it is plain from the tags just before a position that a block of this name is open there."""
    at = text.rfind("<", 0, at)
    if name in ("td", "th", "tr", "table"):
        return _latest(_TABLE, text, at) in ((name,) if name in _CELLS else ("td", "th"))
    return name in _BLOCKS and name != "form" and _latest(_BLOCKS, text, at) == name


def _ends_its_like(name: str, text: str, at: int) -> bool:
    """Whether the tag at a position plainly ends a cell or a list's item that was left open."""
    if name in _LISTS:
        return _LISTS.get(_latest(_BLOCKS, text, at)) == _LISTS[name]
    return name in TABLE_PARTS and _latest(_TABLE, text, at) in ("td", "th")


def _past_table(text: str, start: int, limit: int) -> int:
    end = closer("table").count(text, start, limit)
    return end if end == _UNSURE else _past_closing_tag(text, end, limit, "table")


def _past_closing_tag(text: str, at: int, limit: int, name: str) -> int:
    is_there = text[at : at + len(name) + 2].lower() == f"</{name}"
    return min(limit, at + len(name) + 2) if is_there else at


_counter = lru_cache(maxsize=512)(Closer)


@lru_cache(maxsize=512)
def closer(name: str) -> Closer:
    if name in COVERING_TAGS:
        return _Covering(name)
    if name in ("html", "body", "head"):
        return _Head(name) if name == "head" else _Root(name)
    if name in ("ul", "ol"):
        return _List(name)
    return _TablePart(name) if name in _TABLE else _Block(name) if name in _BLOCKS else _Inline(name)
