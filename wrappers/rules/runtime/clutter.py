"""The elements in a long value that call themselves an advert, a share box or related links."""

import re
from collections.abc import Iterator
from functools import lru_cache

from wrappers.html.text import visible_text
from wrappers.rules.runtime.elements import closer
from wrappers.rules.runtime.paths import Element

_ADVERT = r"ads?|advert[a-z]*|adsbygoogle|adslot|sponsored|promo|outbrain|taboola|newsletter|werbung|anzeige"
_LINKS = (
    r"share|sharing|shar(?:edaddy|ethis|ebar|ebox)|addthis|addtoany|social"
    r"|related[a-z]*|recommended|subscribe"
)
_CLASS = re.compile(r"""class=(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+))""")
_NAME = re.compile(rf"(?<![a-z])(?:({_ADVERT})|{_LINKS})(?![a-z])")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BLOCK = re.compile(r"<(div|aside|section|nav|ul|ol|p|ins|form|figure|footer)\s[^<>]*+>")
_CONTROL = re.compile(r"<(?:a|button|input)[\s>]")
# A state of the content, as `has-ads`, or content that is about the thing, as `social-embed`.
_NOT_CLUTTER = re.compile(r"(?:has|no|with|without|is|tag|category)[-_]|.*(?:embed|free)")
_LONGEST, _MOST = 1000, 200  # characters of text in one; and candidates, each of which costs a pass


def clutter_in(markup: str) -> Iterator[Element]:
    """In order, and none inside another. What is named for sharing or for related pages must hold a link."""
    reach, tried = 0, 0
    for found in _CLASS.finditer(markup):
        if found.start() < reach or not (sort := _sort_of(found[found.lastindex or 0])):
            continue
        if tag := _BLOCK.match(markup, max(reach, markup.rfind("<", reach, found.start()))):
            end = closer(tag[1]).end(markup, tag.end(), len(markup))
            content = markup[tag.end() : end]
            text = visible_text(content)
            if len(text) < _LONGEST and (sort == "advert" or not text or _CONTROL.search(content)):
                reach = end
                yield Element(tag.start(), tag.end(), end, tag[1])
            elif (tried := tried + 1) > _MOST:
                return


@lru_cache(maxsize=1024)
def _sort_of(classes: str) -> str:
    for name in _WORD_START.sub("-", classes).lower().split():
        if (found := _NAME.search(name)) and not _NOT_CLUTTER.match(name):
            return "advert" if found[1] else "links"
    return ""
