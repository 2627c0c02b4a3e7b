"""Find where an element ends, in markup that may leave out or mistype its closing tags."""

import re
from functools import cached_property, lru_cache

from wrappers.markup import BLOCK_TAGS, COMMENT, NAME_END

_HEADINGS = "h[1-6]"
_BLOCKS = "|".join(sorted(BLOCK_TAGS - {"br", "center"}))
# For tags that do not nest in themselves: the tags that nest them, and the tags that end them.
_ENDINGS = {
    "li": ("[uo]l", "/?li"),
    **dict.fromkeys(["dt", "dd"], ("dl", "/?d[td]")),
    **dict.fromkeys(["td", "th"], ("table", "/?t[dhr]")),
    "tr": ("table", "/?tr"),
    "p": ("", f"/?(?:{_BLOCKS})"),
    "option": ("", "/?option|/select"),
    **{f"h{level}": ("", f"/?{_HEADINGS}") for level in range(1, 7)},
    **{name: ("", f"/?{name}") for name in ("a", "b", "i", "u", "tt")},
}
RAW_TEXT_TAGS = ("script", "style", "textarea")


class Closer:
    """Finds the end of the elements of one name."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._nests, self._ends = _ENDINGS.get(name, (re.escape(name), ""))

    def content_expression(self, depth: int) -> str:
        """Matches content up to the element's end, or up to an element nested more than `depth` deep."""
        if self._name in RAW_TEXT_TAGS:
            return rf"(?:[^<]++|<(?!/(?i:{self._name}){NAME_END}))*+"
        stops = "|".join(filter(None, [self._nests and f"/?{self._nests}", self._ends]))
        return self._content(stops, depth if self._nests else 0)

    def _content(self, stops: str, depth: int) -> str:
        nested = ""
        if depth:
            inner = self._content(f"/?{self._nests}", depth - 1)
            nested = f"|{self.nested_opening}{inner}</(?i:{self._nests}){NAME_END}"
        return rf"[^<]*+(?:(?:<(?!!--|(?i:{stops}){NAME_END})|{COMMENT}{nested})[^<]*+)*+"

    @property
    def nested_opening(self) -> str:
        nests = self._nests and self._name not in RAW_TEXT_TAGS
        return f"<(?i:{self._nests}){NAME_END}" if nests else "(?!)"

    @cached_property
    def _shallow(self) -> re.Pattern[str]:
        return re.compile(f"{self.content_expression(0)}(?=({self.nested_opening})?)")

    @cached_property
    def _nesting(self) -> re.Pattern[str]:
        ends = f"|({self._ends})" if self._ends else ""
        return re.compile(rf"<(?:(?i:({self._nests})|(/{self._nests}){ends}){NAME_END}|{COMMENT[1:]})")

    def end(self, text: str, start: int, limit: int) -> int:
        """Where the content that begins at `start` ends, or `limit` if it does not end before."""
        content = self._shallow.match(text, start, limit)
        if content is None or content.lastindex is None:
            return content.end() if content else limit
        depth = 0
        for tag in self._nesting.finditer(text, content.end(), limit):
            kind = tag.lastindex
            if kind == 1:
                depth += 1
            elif kind and not depth:
                return tag.start()
            elif kind == 2:
                depth -= 1
        return limit


@lru_cache(maxsize=512)
def closer(name: str) -> Closer:
    return Closer(name)
