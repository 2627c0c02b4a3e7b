"""Captions: the words of a template that name a value. They stand before it, head its column, or are its key.

A crawl reads captions on pages for which it builds no tree, so these look only at the text near a position.
Profiles in wrapper files hold captions as `as_caption` spells them.
"""

import re
from functools import lru_cache

from rapidfuzz import fuzz

from wrappers.html.text import visible_text
from wrappers.pages import Page
from wrappers.text.words import has_letters, words_of

COLONS = (":", "：")
CAPTION_TAGS = frozenset("th td dt label caption b strong h1 h2 h3 h4 h5 h6".split())
CAPTION_CLASSES = frozenset({"label", "caption", "key", "term"})

_WINDOW, _WIDE_WINDOW = 400, 2000
_SIGHTINGS = 20
_TITLING_TAG = re.compile(
    rf"<(?:{'|'.join(sorted(CAPTION_TAGS))})\b|{'|'.join(sorted(CAPTION_CLASSES))}", re.IGNORECASE
)
_SET_APART = re.compile(
    rf"<(?i:{'|'.join(sorted(CAPTION_TAGS - {'td', 'h1'}))})\b[^<>]*+>\s*+([^<>\d]{{2,40}})<"
)
_LONGEST_CAPTION = 60
_JSON_KEY = re.compile(r"""([\w@$-]+)\\?["']\s*:\s*\[?\s*\\?["']?$""")
_NUMBER = re.compile(r"(?<![&#\w])\d")
_LIGATURE = re.compile(r"[a-z]+(?:_[a-z]+)+")
_CELL = re.compile(r"<t([dh])\b[^>]*>", re.IGNORECASE)
_ROW = re.compile(r"<tr\b", re.IGNORECASE)
_HEADING = re.compile(
    r"<(?:h[1-6]|th(?=[^<>]*colspan)|caption|legend)\b[^<>]*>((?s:.){1,200}?)</(?:h\d|th|cap|leg)",
    re.IGNORECASE,
)


def caption_of(page: Page, position: int, in_list: bool = False, low: int = 0) -> tuple[str, bool]:
    """A value's column heading or else the words before it, and whether those are set like a caption.

    `low` is where its record begins: what stands above a list is no caption of the first value in it.
    """
    text = page.text
    low = max(low, position - _WINDOW)
    if page.plain:
        words = text[low:position].rstrip().rpartition("\n")[2].strip()
        return _tidy(words), words.endswith(COLONS)
    if text[position - 1 : position] in "\"'" and (key := key_before(text, position)):
        return _tidy(key), True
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
    has_colon = (visible_text(words) if "&" in words else words).endswith(COLONS)
    return caption, has_colon or _TITLING_TAG.search(text, opening, closing) is not None


@lru_cache(maxsize=2048)
def _tidy(markup: str) -> str:
    return as_caption(visible_text(markup)[-_LONGEST_CAPTION:])


def as_caption(text: str) -> str:
    """A text, spelled as it would be if it were a caption; nothing if it cannot be one."""
    words = text.strip(" :：*#¶-–|").casefold() if len(text) <= _LONGEST_CAPTION else ""
    return words if has_letters(words) else ""


def column_heading(text: str, position: int, in_list: bool) -> str:
    """The caption at the top of the table's column that holds a position, if it has one."""
    headings, column = _columns_at(text, position, in_list)
    return headings[column] if 0 <= column < len(headings) else ""


def heading_words(text: str, position: int) -> tuple[str, ...]:
    """The words at the top of all the columns of the table that holds a position, each once."""
    return tuple(dict.fromkeys(words_of(" ".join(_columns_at(text, position, True)[0]))))


def are_other_columns(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two tables list different things: they share few `heading_words`, or only some, reordered."""
    shared = [word for word in one if word in other]
    is_reordered = shared != [word for word in other if word in one]
    if is_reordered and len(shared) < min(len(one), len(other)):
        return True
    return bool(one and other) and 2 * len(shared) <= len({*one, *other})


def _columns_at(text: str, position: int, in_list: bool) -> tuple[list[str], int]:
    """The headings of the table that holds a position, and the number of its column."""
    if not _CELL.search(text, max(0, position - 2 * _WINDOW), position):
        return [], -1
    table = max(text.rfind("<table", 0, position), text.rfind("<TABLE", 0, position))
    if table < 0 or not (first := _ROW.search(text, table, position)):
        return [], -1
    row = max(text.rfind("<tr", table, position), text.rfind("<TR", table, position))
    if not (second := _ROW.search(text, first.end(), position)) or text.find("</table", row, position) >= 0:
        return [], -1
    column = len(_CELL.findall(text, row, position)) - 1
    return _headings(text[first.start() : second.start()], in_list), column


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


def key_before(text: str, position: int) -> str:
    """The key of the JSON value at a position, if it is one."""
    key = _JSON_KEY.search(text, max(0, position - 50), position)
    return key[1] if key else ""


def captions_on(page: Page) -> set[str]:
    """The short texts of a page that are set like captions or headings, as they are written."""
    return set(_SET_APART.findall(page.text))


def same_caption(one: str, other: str) -> bool:
    """Whether two captions are one, but for a plural, a count or a word more."""
    return one == other or fuzz.partial_ratio(one, other) > 80


def is_adorned(caption: str, plain: str) -> bool:
    """Whether a caption is another but for an icon's sign or ligature, as a sorted column's heading is."""
    rest = caption.replace(plain, "", 1).strip()
    return plain in caption and (not any(map(str.isalnum, rest)) or _LIGATURE.fullmatch(rest) is not None)


def has_caption(page: Page, caption: str) -> bool:
    """Whether the page has this caption as the whole text between two tags, or at the start of a line."""
    text, at = page.text.casefold(), -1
    for _ in range(_SIGHTINGS):
        if (at := text.find(caption, at + 1)) < 0:
            break
        before, after = text[max(0, at - 80) : at].rstrip(" \t"), text[at + len(caption) :][:80].lstrip()
        if before.endswith((">", "\n")) and after.startswith(("<", ":")):
            return True
    return False
