"""Whether a position is covered: inside a comment, a tag, raw text, a `<template>` or a `<noscript>`.

Only reading the page up to a position can tell, and that costs more than a whole extraction. So a few SIMD
searches first look for an opening without its closing before the position. Mostly there is none.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from functools import cache

from stringzilla import find, rfind

from wrappers.html.nesting import INERT
from wrappers.html.searching import encoded, folded, rfind_ascii, rfind_wide
from wrappers.html.syntax import (
    BOGUS_COMMENT,
    COMMENT,
    LOOP,
    NAME_END,
    RAW_TEXT_TAGS,
    TAG,
    TAG_REST,
    any_of,
)
from wrappers.html.tags import closes_itself, is_json, is_xml, raw_text_end

COVERING_TAGS = RAW_TEXT_TAGS | INERT
# From a "<" to the end of the tag or comment that it opens, if it opens one.
MARKUP_REST = rf"(?>/?[A-Za-z]{TAG_REST}>?|{COMMENT[1:]}|{BOGUS_COMMENT[1:]}|)"
_MARKUP = re.compile(f"<{MARKUP_REST}")
_COVERING = re.compile(rf"<({any_of(COVERING_TAGS)}){NAME_END}{TAG_REST}>?")
_COMMENT, _TAG = re.compile(COMMENT), re.compile(TAG)
_SCRIPT = re.compile(r"<(?ai:script)[^<>]*+>\s*+\Z")  # old scripts stand in a comment, and run all the same
_OPENS_WITH_TAG = re.compile(r"[\s\ufeff]*+<")
_SHOWN = ("title", "xmp")  # what these hold is text, though no tag
_RARE = ("<sty", "<tit", "<te", "<no", "<if", "<xm")  # how all the covering tags but <script> begin
_COMMON = ("a", "div", "span", "td", "tr", "font", "b", "br", "p", "li", "img", "i")
_EQUALS = "= \t\r\n"  # what stands before an opening quote
_NEAR = 120  # characters that are read sooner than searched
_AHEAD = 8000


def passing(names: Collection[str], closing: Collection[str] = (), also: str = "") -> str:
    """An expression for whole tags and text, up to a tag of `names`, a closing tag of `closing`, or one of
    the covering tags. `also` is more to pass after a "<"."""
    opening, closing = {*names, *COVERING_TAGS}, {*names, *closing}
    # The commonest tags are told by their spelling, which is much quicker than looking ahead.
    opened, closed = (
        "|".join(spelling for name in _COMMON if name not in stops for spelling in (name, name.upper()))
        for stops in (opening, closing)
    )
    stops = f"{any_of(opening)}|/{any_of(closing)}"
    quick = f"/(?:{closed})>|(?:{opened})(?:>| {TAG_REST})"
    return f"[^<]*+{LOOP}<(?:{quick}|{also}(?!(?:{stops}){NAME_END}){MARKUP_REST})[^<]*+)*+"


@cache
def _up_to(*names: str) -> re.Pattern[str]:
    return re.compile(passing((), names))


def covered_end(text: str, start: int, end: int) -> int:
    """Where the content ends of the covering element whose tag is at `start`."""
    depth = 0
    while tag := _COVERING.match(text, start, end):
        name, start = tag[1].lower(), tag.end()
        if name == "template":
            depth += 1
        elif not closes_itself(text, *tag.span()) and (name in ("script", "style") or not is_xml(text)):
            start = raw_text_end(name, text, start, end)
        while depth and (passed := _up_to("template").match(text, start, end)):
            start = passed.end()
            if not text.startswith("</", start, end):
                break
            depth -= 1
            start += bool(depth)
        if not depth:
            break
    return start


def cover_end(text: str, start: int, at: int, end: int, in_text: bool = False) -> int:
    """Where the markup ends that covers `at`, for one who reads from `start`; 0 if none does.

    `in_text` says that text stands at `at`, not a tag.
    """
    global _latest
    page = _latest
    if page.text is not text or page.length < at:
        if at - start < _NEAR:
            return _read_up_to(text, start, at, end, in_text)
        _latest = page = _Suspects(text, at + _AHEAD, page if page.text is text else None)
    data, width, (script, script_end, comment, comment_end) = page.data, page.width, page.needles
    low, high = start * width, at * width
    if (hit := rfind(data, script, low, high)) >= 0 and find(data, script_end, hit, high) < 0:
        return _read_up_to(text, start, at, end, in_text)
    if (hit := rfind(data, comment, low, high)) >= 0 and find(data, comment_end, hit + 2 * width, high) < 0:
        return _read_up_to(text, start, at, end, in_text)
    for quote in "\"'":
        hit = text.rfind(quote, start, at)
        if hit > 0 and text[hit - 1] in _EQUALS and _is_in_tag(text, start, hit, at):
            return _read_up_to(text, start, at, end, in_text)
    is_suspect = bisect_left(page.starts, at) != bisect_right(page.ends, at)
    if is_suspect or (in_text and _is_in_tag(text, start, at, at)):
        return _read_up_to(text, start, at, end, in_text)
    return 0


def is_inert(text: str, at: int) -> bool:
    """Whether a position is in a `<noscript>`, a `<template>` or the like: markup, though not drawn."""
    copy = folded(text, at)
    openings = (rfind(copy.data, encoded(f"<{name}", copy.width), 0, at * copy.width) for name in INERT)
    return any(hit >= 0 and covered_end(text, hit // copy.width, len(text)) > at for hit in openings)


def _is_in_tag(text: str, start: int, inside: int, at: int) -> bool:
    """Whether the last tag that opens before `inside` reaches past `at`."""
    opening = text.rfind("<", start, inside)
    tag = _MARKUP.match(text, opening, at + 4) if opening >= 0 else None
    return tag is not None and tag.end() > at


def nearest_cover_end(text: str, start: int, at: int, end: int, in_text: bool = False) -> int:
    """As `cover_end`, for code and plain text, which cannot be read as markup from their start.

    Only the nearest comment counts, and `in_text` the nearest tag.
    """
    opening = (rfind_ascii if text.isascii() else rfind_wide)(text, "<!--", start, at + 3)
    if opening >= 0 and text.find("-->", opening + 4, at) < 0:
        comment = _COMMENT.match(text, opening, end)
        if comment and comment.end() > at and not _SCRIPT.search(text, max(0, opening - 200), opening):
            return comment.end()
    opening = text.rfind("<", start, at) if in_text else -1
    tag = _TAG.match(text, opening, end) if opening >= 0 else None
    return tag.end() if tag and tag.end() > at else 0


def _read_up_to(text: str, start: int, at: int, end: int, in_text: bool) -> int:
    if is_json(text) or not (_OPENS_WITH_TAG.match(text, 0, 2000) or "</" in text[-2000:]):
        return nearest_cover_end(text, start, at, end, in_text)
    while passed := _whole_markup().match(text, start, at):
        start = passed.end()
        if start >= at or not (markup := _MARKUP.match(text, start, end)):
            break
        covering = _COVERING.match(text, start, end)
        start = covered_end(text, start, end) if covering else markup.end()
        if start > at:
            is_shown = in_text and covering and covering[1].lower() in _SHOWN and markup.end() <= at
            return 0 if is_shown else start
    return 0


@cache
def _whole_markup() -> re.Pattern[str]:
    """Stops at a covering tag, at a comment, and at a tag that the end of the stretch cuts."""
    tag = rf"(?!{any_of(COVERING_TAGS)}{NAME_END})/?[A-Za-z]{TAG_REST}>"
    return re.compile(f"[^<]*+{LOOP}<{tag}[^<]*+)*+")


class _Suspects:
    """The stretches of a page's first `length` characters that the rarer covering tags may cover."""

    __slots__ = ("data", "ends", "length", "needles", "settled", "starts", "text", "width")
    length: int
    starts: list[int]
    ends: list[int]

    def __init__(self, text: str, length: int, earlier: "_Suspects | None" = None) -> None:
        length = max(length, earlier.length * 3 // 2) if earlier else length
        copy = folded(text, length)
        self.text, self.length, self.data, self.width = text, length, copy.data, copy.width
        data, width, limit = copy.data, copy.width, length * copy.width
        self.needles, rare, (slash, template) = _needles(width)
        self.settled: int = max(0, limit - 16 * width)  # where the search goes on if the stretch grows
        starts: list[int] = earlier.starts[:] if earlier else []
        ends: list[int] = earlier.ends[:] if earlier else []
        for opening in rare:
            end = earlier.settled if earlier else 0
            while (hit := find(data, opening, end, limit)) >= 0:
                name = data[hit + width : hit + 5 * width]  # four letters tell the names apart
                end = find(data, slash + name, hit, limit)
                if end < 0 or (
                    name == template and find(data, opening + name[2 * width :], hit + width, end) >= 0
                ):
                    end, self.settled = limit, min(self.settled, hit)
                starts.append(hit // width)
                ends.append(end // width + (end == limit))
        self.starts, self.ends = sorted(starts), sorted(ends)


@cache
def _needles(width: int) -> list[list[bytes]]:
    groups = ("<script", "</script", "<!--", "-->"), _RARE, ("</", "temp")
    return [[encoded(literal, width) for literal in group] for group in groups]


_latest = _Suspects(" ", 1)
