"""Whether a position is covered: inside a comment, a tag, raw text, a `<template>` or a `<noscript>`.

Only reading the page up to a position can tell, and that costs more than a whole extraction. So a few SIMD
searches first look for an opening without its closing before the position. Mostly there is none.
They do not look for the obsolete `<xmp>`.
"""

import re
from bisect import bisect
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise

from stringzilla import find, rfind

from wrappers.html.nesting import INERT
from wrappers.html.searching import encoded, folded, rfind_folded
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
# Stops at a covering tag, at a comment, and at a tag that the end of the stretch cuts.
_WHOLE_MARKUP = re.compile(
    f"[^<]*+{LOOP}<(?!{any_of(COVERING_TAGS)}{NAME_END})/?[A-Za-z]{TAG_REST}>[^<]*+)*+"
)
_SCRIPT = re.compile(r"<(?ai:script)[^<>]*+>\s*+\Z")  # old scripts stand in a comment, and run all the same
_OPENS_WITH_TAG = re.compile(r"[\s\ufeff]*+<")
_SHOWN = ("title", "xmp")  # what these hold is text, though no tag
_PAIRS = [(encoded(f"<{name}"), encoded(f"</{name}")) for name in ("script", "style", "title")]
_COMMON = ("a", "div", "span", "td", "tr", "font", "b", "br", "p", "li", "img", "i")
_EQUALS = frozenset("= \t\r\n")  # what stands before an opening quote
_NO_BRACKETS = bytes(set(range(256)) - set(b"<>"))
_NEAR = 200  # characters, within which it pays to ask first whether only whole tags come between


def passing(names: Collection[str], closing: Collection[str] = (), also: str = "") -> str:
    """An expression for whole tags and text, up to a tag of `names`, a closing tag of `closing`, or one of
    the covering tags. `also` is more to pass after a "<"."""
    opening, closing = {*names, *COVERING_TAGS}, {*names, *closing}
    stops, quick = f"{any_of(opening)}|/{any_of(closing)}", common_tags(opening, closing, TAG_REST)
    return f"[^<]*+{LOOP}<(?:{quick}|{also}(?!(?:{stops}){NAME_END}){MARKUP_REST})[^<]*+)*+"


def common_tags(opening: Collection[str], closing: Collection[str], attributes: str) -> str:
    """An expression, from after the "<", for the commonest tags but those named.

    Telling them by their spelling is much quicker than looking ahead.
    """
    opened, closed = (
        "|".join(spelling for name in _COMMON if name not in stops for spelling in (name, name.upper()))
        for stops in (opening, closing)
    )
    return f"/(?:{closed})>|(?:{opened})(?:>| {attributes})"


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
    if at - start < _NEAR and _WHOLE_MARKUP.fullmatch(text, start, at):
        return 0
    if _may_be_covered(text, start, (at,)) or (in_text and _is_in_tag(text, start, at, at)):
        return _read_up_to(text, start, at, end, in_text)
    return 0


def any_is_covered(text: str, tags: list[int]) -> bool:
    """Whether a tag at one of these places of a page is covered. It costs little more than asking for one."""
    tags.sort()
    return _may_be_covered(text, 0, tags) and any(
        cover_end(text, start, at, len(text)) for start, at in pairwise([0, *tags])
    )


def _may_be_covered(text: str, start: int, places: Sequence[int]) -> bool:
    """False if no cover that opens from `start` on is open at one of the places, which are in order."""
    first, last = places[0], places[-1]
    data = folded(text, last).data
    for opening, closing in _PAIRS:
        hit = rfind(data, opening, start, last)
        while hit >= first:
            before = bisect(places, hit)
            if find(data, closing, hit + 2, places[before]) < 0:
                return True
            hit = rfind(data, opening, start, places[before - 1])
        if hit >= 0 and find(data, closing, hit + 2, first) < 0:
            return True
    at = last
    while (hit := rfind(data, b"<!--", start, at)) >= 0:
        before = bisect(places, hit)
        if text.find("-->", hit + 2, places[before]) < 0:
            return True
        if not before:
            break
        at = places[before - 1]
    hit = last
    while (hit := rfind(data, b"<te", start, hit)) >= 0:  # folded, all the other covering tags begin so
        # Four letters tell these names apart. One that closes after the next has opened holds that.
        closed = find(data, b"</" + data[hit + 1 : hit + 5], hit, places[bisect(places, hit)])
        if closed < 0 or find(data, data[hit : hit + 5], hit + 1, closed) >= 0:
            return True
    for quote in "\"'":
        hit = last
        for at in reversed(places):
            if at <= hit:
                if (hit := text.rfind(quote, start, at)) <= 0:
                    break
                if text[hit - 1] in _EQUALS and _is_in_tag(text, start, hit, places[bisect(places, hit)]):
                    return True
    return False


def brackets_alternate(text: str, start: int, end: int) -> bool:
    """Whether "<" and ">" take turns in a stretch, so that no tag or comment in it holds one."""
    brackets = text[start:end].encode("latin-1", "replace").translate(None, _NO_BRACKETS)
    return bool(find(brackets, b"<<") < 0 and find(brackets, b">>") < 0)


def is_inert(text: str, at: int) -> bool:
    """Whether a position is in a `<noscript>`, a `<template>` or the like: markup, though not drawn."""
    openings = (rfind_folded(text, encoded(f"<{name}"), 0, at) for name in INERT)
    return any(hit >= 0 and covered_end(text, hit, len(text)) > at for hit in openings)


def _is_in_tag(text: str, start: int, inside: int, at: int) -> bool:
    """Whether the last tag that opens before `inside` reaches past `at`."""
    opening = text.rfind("<", start, inside)
    tag = _MARKUP.match(text, opening, at + 4) if opening >= 0 else None
    return tag is not None and tag.end() > at


def nearest_cover_end(text: str, start: int, at: int, end: int, in_text: bool = False) -> int:
    """As `cover_end`, for code and plain text, which cannot be read as markup from their start.

    Only the nearest comment counts, and `in_text` the nearest tag.
    """
    opening = rfind_folded(text, b"<!--", start, at + 3)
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
    while passed := _WHOLE_MARKUP.match(text, start, at):
        start = passed.end()
        if start >= at or not (markup := _MARKUP.match(text, start, end)):
            break
        covering = _COVERING.match(text, start, end)
        start = covered_end(text, start, end) if covering else markup.end()
        if start > at:
            is_shown = in_text and covering and covering[1].lower() in _SHOWN and markup.end() <= at
            return 0 if is_shown else start
    return 0
