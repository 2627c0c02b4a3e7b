"""What stands around a value on its page: its caption, its tag, and the other places that repeat it."""

import re
from functools import lru_cache
from urllib.parse import unquote

from wrappers.html.syntax import BLOCK_TAGS
from wrappers.html.text import visible_text
from wrappers.pages import Page
from wrappers.text.tokens import LETTER
from wrappers.text.words import terms_of, words_of

_SAME_TAGS = {"strong": "b", "em": "i", "ol": "ul", **{f"h{level}": "h" for level in range(1, 7)}}
_STYLING_WORDS = frozenset(
    [
        "active",
        "align",
        "auto",
        "base",
        "block",
        "bold",
        "border",
        "bottom",
        "box",
        "center",
        "col",
        "container",
        "flex",
        "font",
        "full",
        "gap",
        "grid",
        "heading",
        "hidden",
        "inner",
        "items",
        "justify",
        "left",
        "max",
        "min",
        "none",
        "outer",
        "print",
        "right",
        "row",
        "space",
        "text",
        "top",
        "wrap",
        "wrapper",
    ]
)
_WINDOW, _WIDE_WINDOW = 400, 2000
_LONGEST_CAPTION = 60
_TITLING_TAG = re.compile(r"<(?:t[hd]|dt|label|h[1-6]|b|strong)\b|label|caption|key|term", re.IGNORECASE)
_JSON_KEY = re.compile(r"""([\w@$-]+)\\?["']\s*:\s*\[?\s*\\?["']?$""")
_LETTER = re.compile(LETTER)
_NUMBER = re.compile(r"(?<![&#\w])\d")
_CELL = re.compile(r"<t([dh])\b[^>]*>", re.IGNORECASE)
_ROW = re.compile(r"<tr\b", re.IGNORECASE)
_STRUCK = re.compile(
    r"<(?:del|s|strike)[\s>]|line-through|[\s\"'_=-](?:old|was|struck|strike\w*|crossed)[\s\"'_>-]",
    re.IGNORECASE,
)
_NAMING_ATTRIBUTE = re.compile(
    r"""\s(?:class|id|itemprop|property|name|data-test\w*|data-field)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""",
    re.IGNORECASE,
)
_OPENING = re.compile(r"<([A-Za-z][\w:-]*)[^<>]{0,1500}>")
_HEADING = re.compile(
    r"<(?:h[1-6]|th(?=[^<>]*colspan)|caption|legend)\b[^<>]*>((?s:.){1,200}?)</(?:h\d|th|cap|leg)",
    re.IGNORECASE,
)
_OPENED = re.compile(r"(?:\s*<\w[^<>]{0,200}>){1,4}")
_NEXT_ITEM = re.compile(r"(?:</\w+>){1,3}[,;]\s*<")
_TITLE = re.compile(r"<title[^>]*>([^<]*)", re.IGNORECASE)
_BLOCK_EDGE = re.compile(rf"</?(?:{'|'.join(sorted(BLOCK_TAGS))}|title)\b[^<>]*>", re.IGNORECASE)


def caption_of(page: Page, position: int, in_list: bool = False, low: int = 0) -> tuple[str, bool]:
    """A value's column heading or else the words before it, and whether those are set like a caption.

    `low` is where its record begins: what stands above a list is no caption of the first value in it.
    """
    text = page.text
    low = max(low, position - _WINDOW)
    if page.plain:
        words = text[low:position].rstrip().rpartition("\n")[2].strip()
        return _tidy(words), words.endswith(":")
    if text[position - 1 : position] in "\"'" and (
        key := _JSON_KEY.search(text, max(0, position - 50), position)
    ):
        return _tidy(key[1]), True
    end = position
    low = max(0, text.rfind("<", 0, low + 1)) if in_list else low
    while (opening := text.rfind("<", low, end)) >= 0:
        closing = text.find(">", opening, end)
        words = text[closing + 1 : end].strip() if closing >= 0 else ""
        if words and ((caption := _tidy(words)) or _NUMBER.search(words)):
            break
        end = opening
    else:
        caption, words, opening, closing = "", "", low, low
    if (end < position or in_list) and (heading := column_heading(text, position, in_list)):
        return heading, True
    return caption, words.endswith(":") or _TITLING_TAG.search(text, opening, closing) is not None


@lru_cache(maxsize=2048)
def _tidy(markup: str) -> str:
    return as_caption(visible_text(markup)[-_LONGEST_CAPTION:])


def as_caption(text: str) -> str:
    """A text, spelled as it would be if it were a caption; nothing if it cannot be one."""
    words = text.strip(" :：*#¶-–|").casefold() if len(text) <= _LONGEST_CAPTION else ""
    return words if _LETTER.search(words) else ""


def column_heading(text: str, position: int, in_list: bool) -> str:
    if not _CELL.search(text, max(0, position - 2 * _WINDOW), position):
        return ""
    table = max(text.rfind("<table", 0, position), text.rfind("<TABLE", 0, position))
    if table < 0 or not (first := _ROW.search(text, table, position)):
        return ""
    if not (second := _ROW.search(text, first.end(), position)):
        return ""
    row = max(text.rfind("<tr", table, position), text.rfind("<TR", table, position))
    headings = _headings(text[first.start() : second.start()], in_list)
    column = len(_CELL.findall(text, row, position)) - 1
    is_outside = text.find("</table", row, position) >= 0
    return headings[column] if 0 <= column < len(headings) and not is_outside else ""


@lru_cache(maxsize=64)
def _headings(row: str, in_list: bool) -> list[str]:
    parts = _CELL.split(row)[1:]
    kinds = {kind.lower() for kind in parts[::2]}
    is_header = kinds == {"h"} or (
        in_list and kinds == {"d"} and not any(map(str.isdigit, visible_text(row)))
    )
    return list(map(_tidy, parts[1::2])) if is_header and len(parts) > 2 else []


def headings_before(text: str, position: int) -> list[str]:
    """The last texts before a value that are set like headings, nearest first."""
    found = _HEADING.findall(text, max(0, position - _WIDE_WINDOW), position)
    return list(filter(None, map(as_caption, map(visible_text, reversed(found[-3:])))))


def text_start(text: str, value: str, start: int) -> int:
    """Where a value itself begins, past the tags and any caption that its stretch opens with."""
    word, at = value[:12].partition(" ")[0], start
    while (found := text.find(word, at, start + _WIDE_WINDOW)) >= 0:
        if text.rfind("<", start, found) <= text.rfind(">", start, found):
            return found
        at = text.find(">", found) + 1 or len(text)
    return start


def holder_of(text: str, position: int) -> str:
    """The tag that a value stands in or directly after."""
    opening = text.rfind("<", max(0, position - _WINDOW), position)
    return text[opening : min(text.find(">", opening) + 1 or position, position)] if opening >= 0 else ""


def is_struck(text: str, position: int) -> bool:
    """Whether a value is crossed out, as a former price is."""
    inner = _OPENED.match(text, position)
    opened = text[max(0, position - 160) : inner.end() if inner else position].rpartition("</")[2]
    return (
        any(_STRUCK.search(tag[0]) for tag in _OPENING.finditer(opened)) if _STRUCK.search(opened) else False
    )


def names_around(text: str, position: int) -> set[str]:
    """The words with which the markup names a value: in the tags opened just before it, or as its key."""
    window = text[max(0, position - _WIDE_WINDOW) : position]
    if key := _JSON_KEY.search(window[-50:]):
        return set(words_of(key[1]))
    if window.rfind("<") > window.rfind(">"):
        window += text[position : position + _WINDOW].partition(">")[0] + ">"
        tags = list(_OPENING.finditer(window))[-1:]
    else:
        tags = list(_OPENING.finditer(window.rpartition("</")[2]))[-3:]
    words = (word for tag in tags for name in _NAMING_ATTRIBUTE.findall(tag[0]) for word in words_of(name))
    return {word for word in words if len(word) > 2 and word not in _STYLING_WORDS}


def tags_around(text: str, position: int) -> set[str]:
    """The names of the tags opened just before a value, but for those that say nothing of it."""
    opened = text[max(0, position - _WIDE_WINDOW) : position].rpartition("</")[2]
    names = [name.lower() for name in _OPENING.findall(opened) if name.lower() not in ("div", "span")][-4:]
    return {_SAME_TAGS.get(name, name) for name in names} | {"h1"}.intersection(names)


def edges_of(page: Page, start: int, end: int) -> tuple[str, str]:
    """The text that shares a value's line, before it and after it."""
    before, after = page.text[max(0, start - 200) : start], page.text[end : end + 200]
    if page.plain:
        return before.rpartition("\n")[2].strip(), after.partition("\n")[0].strip()
    before, after = _BLOCK_EDGE.split(before)[-1], _BLOCK_EDGE.split(after)[0]
    following = "," if goes_on(page.text, end) else visible_text(after.partition("<")[0])
    return visible_text(before.rpartition(">")[2]), following


def is_in_sentence(text: str, position: int) -> bool:
    """Whether words stand before a value in its paragraph or cell."""
    before = _BLOCK_EDGE.split(text[max(0, position - _WIDE_WINDOW) : position])
    return (
        len(before) > 1 and bool(visible_text(before[-1])) and before[-1].rfind("<") <= before[-1].rfind(">")
    )


def goes_on(text: str, end: int) -> bool:
    """Whether a value is followed by others like it, as the first of several links is."""
    return _NEXT_ITEM.match(text, end) is not None


def echoes_of(page: Page) -> dict[str, str]:
    """The words of the places that repeat a page's main values and outlive most redesigns."""
    title = _TITLE.search(page.text)
    places = {
        "url": unquote(page.url or "").partition("//")[2],
        "title": visible_text(title[1]) if title else "",
    }
    return {name: as_echo(text) for name, text in places.items()}


def as_echo(text: str) -> str:
    return f" {' '.join(terms_of(text[:500]))} "


def opening_tags(text: str, start: int, end: int) -> list[str]:
    """The tags with a class or an id in a stretch, each up to the end of that attribute."""
    tags = _OPENING.finditer(text, max(0, start), end)
    named = ((tag[0], _NAMING_ATTRIBUTE.search(tag[0])) for tag in tags)
    return [tag[: name.end()] for tag, name in named if name and name.end() < 100]
