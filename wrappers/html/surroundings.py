"""What stands around a value on its page: its tags, its line, and the other places that repeat it."""

import re
from urllib.parse import unquote

from wrappers.html.captions import key_before
from wrappers.html.classes import telling_words
from wrappers.html.syntax import BLOCK_TAGS, CLOSING_TAG, OPENING_TAG, TAG_END, any_of
from wrappers.html.tags import COMMENT_NAME, read_tags
from wrappers.html.text import visible_text
from wrappers.pages import Page
from wrappers.text.words import terms_of, words_of

_SAME_TAGS = {"strong": "b", "em": "i", "ol": "ul", **{f"h{level}": "h" for level in range(1, 7)}}
_WINDOW, _WIDE_WINDOW = 400, 2000
_STRUCK = re.compile(
    r"<(?:del|s|strike)[\s>]|line-through"
    r"""|\s(?:class|id|data-[\w-]+)\s*=\s*["']?(?:[^"'<>=]*[\s_-])?(?:old|was|struck|strike\w*|crossed)[\s"'_>-]""",
    re.IGNORECASE,
)
_NAMING_ATTRIBUTE = re.compile(
    r"""\s(?:class|id|itemprop|property|name|data-test\w*|data-field)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""",
    re.IGNORECASE,
)
_TAG_START = re.compile(
    r"""<(/?\w*+)(?:[^<>]{0,300}?\b((?:class|style)=["']?[^"'<>\d]*+["']?(?: style)?)|)"""
)
_OPENED = re.compile(rf"(?:\s*+{OPENING_TAG}){{0,4}}")
_OPENED_BEFORE = re.compile(rf"(?:{OPENING_TAG}\s*+){{1,4}}\Z")
_OPENED_AFTER = re.compile(rf"[\s,]*+(?:{CLOSING_TAG}[\s,]*+){{0,4}}((?:{OPENING_TAG}\s*+){{1,4}})[^<\s]")
_FIRST_CLASS = re.compile(r"""^class=["']?([\w-]*)""")
_NEXT_ITEM = re.compile(r"(?:</\w+>){1,3}[,;]\s*<")
_TITLE = re.compile(rf"<(?ai:title){TAG_END}([^<]*+)")
_BLOCK_EDGE = re.compile(rf"</?{any_of(BLOCK_TAGS | {'title'})}{TAG_END}")


def text_start(text: str, value: str, start: int) -> int:
    """Where a value itself begins, past the tags and any caption that its stretch opens with."""
    word, at = value[:12].partition(" ")[0], start
    while (found := text.find(word, at, start + _WIDE_WINDOW)) >= 0:
        if text.rfind("<", start, found) <= text.rfind(">", start, found):
            return found
        at = text.find(">", found) + 1 or len(text)
    return past_opening_tags(text, start, len(text))  # the word is spelt with an entity


def holder_of(text: str, position: int) -> str:
    """The tag that a value stands in or directly after."""
    opening = text.rfind("<", max(0, position - _WINDOW), position)
    return text[opening : min(text.find(">", opening) + 1 or position, position)] if opening >= 0 else ""


def is_struck(text: str, position: int) -> bool:
    """Whether a value is crossed out, as a former price is."""
    opened = text[max(0, position - 160) : past_opening_tags(text, position, len(text))].rpartition("</")[2]
    return _STRUCK.search(opened) is not None and any(_STRUCK.search(tag) for _, tag in _openings(opened))


def past_opening_tags(text: str, start: int, end: int) -> int:
    """The position after the first few tags that a stretch opens with."""
    opened = _OPENED.match(text, start, end)
    return opened.end() if opened else start


def _openings(markup: str) -> list[tuple[str, str]]:
    """The name and the whole of each opening tag."""
    tags = (tag for tag in read_tags(markup) if not tag[3] and tag[2] != COMMENT_NAME)
    return [(name, markup[start:end]) for start, end, name, _ in tags]


def names_around(text: str, position: int) -> set[str]:
    """The words with which the markup names a value: in the tags opened just before it, or as its key."""
    window = text[max(0, position - _WIDE_WINDOW) : position]
    if key := key_before(text, position):
        return set(words_of(key))
    if window.rfind("<") > window.rfind(">"):
        window += text[position : position + _WINDOW].partition(">")[0] + ">"
        tags = _openings(window[window.rfind("<") :])[-1:]
    else:
        tags = _openings(window.rpartition("</")[2])[-3:]
    return {
        word for _, tag in tags for name in _NAMING_ATTRIBUTE.findall(tag) for word in telling_words(name)
    }


def tags_around(text: str, position: int) -> set[str]:
    """The names of the tags opened just before a value, but for those that say nothing of it."""
    opened = text[max(0, position - _WIDE_WINDOW) : position].rpartition("</")[2]
    names = [name for name, _ in _openings(opened) if name not in ("div", "span")][-4:]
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


def follows_link(text: str, position: int) -> bool:
    """Whether the last word before a position is a link's, as a category before the tags is."""
    _, closed, between = text[max(0, position - _WINDOW) : position].rpartition("</a>")
    return bool(closed) and not any(map(str.isalnum, visible_text(between)))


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
    named = ((tag, _NAMING_ATTRIBUTE.search(tag)) for _, tag in _openings(text[max(0, start) : end]))
    return [tag[: name.end()] for tag, name in named if name and name.end() < 100]


def tag_before(text: str, position: int) -> str:
    """The last tag opened before a position, as `opening_tags` gives it; nothing if it has no class or id."""
    low = max(0, position - _WINDOW)
    opened = "".join(tag for _, tag in _openings(text[low:position])[-1:])
    return "".join(opening_tags(opened, 0, len(opened)))


def skeleton(text: str, start: int, end: int) -> tuple[str, ...]:
    """The names of the first tags of a stretch."""
    return tuple(name for name, _ in skeleton_of(text, start, min(end, start + 6000))[:60] if name)


def skeleton_of(text: str, start: int, end: int) -> list[tuple[str, str]]:
    """The tags of a stretch, each with its class up to a digit: a quick key for its markup."""
    return _TAG_START.findall(text, start, end)


def first_tags(text: str, start: int, end: int, number: int) -> tuple[tuple[str, str], ...]:
    """The beginning of `skeleton_of`, without reading the rest."""
    rest = text[start:end].split("<", number + 1)[number + 1 :]
    return tuple(skeleton_of(text, start, min(end, len(text)) - len(rest[0]) - 1 if rest else end))


def last_tags(text: str, start: int, end: int, number: int) -> tuple[tuple[str, str], ...]:
    """Likewise, its end."""
    return tuple(skeleton_of(text, start + len(text[start:end].rsplit("<", number)[0]), end))


def like_follower(text: str, start: int, end: int) -> range:
    """Where the tags of a next value stand, if it is marked up like this one or follows a line break."""
    own = _OPENED_BEFORE.search(text, max(0, start - _WINDOW), start)
    if own and (after := _OPENED_AFTER.match(text, end, end + _WINDOW)):
        before, later = tag_sorts(text, *own.span()), tag_sorts(text, *after.span(1))
        if later[0] in before or later == ["<br >"]:
            return range(after.start(1), after.end())
    return range(0)


def tag_sorts(text: str, start: int, end: int) -> list[str]:
    """The opening tags of a stretch, each as its name and first class."""
    tags = [(name, own) for name, own in skeleton_of(text, start, end) if name[:1].isalpha()]
    return [f"<{name} {''.join(_FIRST_CLASS.findall(own))}>" for name, own in tags]
