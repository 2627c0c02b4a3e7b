"""Find where an element ends, in markup that may leave out or mistype its closing tags."""

import re
from collections.abc import Collection
from functools import cached_property, lru_cache

from wrappers.html.syntax import BLOCK_TAGS, COMMENT, LOOP, NAME_END, any_of

RAW_TEXT_TAGS = ("script", "style", "textarea")
_HEADINGS = [f"h{level}" for level in range(1, 7)]
# For tags that do not nest in themselves: the tags that nest them, and the tags that end them.
_ENDINGS: dict[str, tuple[Collection[str], Collection[str]]] = {
    "li": (["ul", "ol"], ["li"]),
    **{name: (["dl"], ["dt", "dd"]) for name in ("dt", "dd")},
    **{name: (["table"], ["td", "th", "tr"]) for name in ("td", "th")},
    "tr": (["table"], ["tr"]),
    "p": ([], BLOCK_TAGS - {"br", "center"}),
    "option": ([], ["option", "select"]),
    **{name: ([], _HEADINGS) for name in _HEADINGS},
    **{name: ([], [name]) for name in ("a", "b", "i", "u", "tt", *RAW_TEXT_TAGS)},
}


def passing(names: Collection[str], closing: Collection[str] = (), also: str = "") -> str:
    """Matches up to a tag of `names` or a closing tag of `closing`. `also` is more to pass after a "<"."""
    letters, last_letters = (
        "".join(sorted({n[0] + n[0].upper() for n in group})) for group in (names, {*names, *closing})
    )
    stops = [f"{slash}{any_of(group)}" for slash, group in (("", names), ("/", {*names, *closing})) if group]
    # Most tags are told by their first letter, which is much quicker than looking ahead.
    quick = f"[^{letters}!/<]|/[^{last_letters}<]" if last_letters else "[^!<]"
    careful = f"(?!(?:{'|'.join(stops)}){NAME_END})" if stops else ""
    return f"[^<]*+{LOOP}<(?:{quick}|{COMMENT[1:]}|{careful}{also})[^<]*+)*+"


class Closer:
    """Finds the end of the elements of one name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.nests, self.ends = _ENDINGS.get(name, ([name], []))
        self.nested_opening = f"<{any_of(self.nests)}{NAME_END}" if self.nests else "(?!)"

    def content_expression(self, depth: int = 0) -> str:
        """Matches content up to the element's end, or up to an element nested more than `depth` deep."""
        if self.name in RAW_TEXT_TAGS:
            return rf"[^<]*+{LOOP}<(?!/(?ai:{self.name}){NAME_END})[^<]*+)*+"
        nested = ""
        for _ in range(depth if self.nests else 0):
            name = f"{any_of(self.nests)}{NAME_END}"
            nested = f"|{name}{passing(self.nests, also=nested)}</{name}"
        return passing([*self.nests, *self.ends], also=nested)

    @cached_property
    def _shallow(self) -> re.Pattern[str]:
        return re.compile(f"{self.content_expression()}(?=({self.nested_opening})?)")

    @cached_property
    def _nesting(self) -> re.Pattern[str]:
        nests, ends = any_of(self.nests), f"|(/?{any_of(self.ends)})" if self.ends else ""
        return re.compile(rf"<(?:(?:({nests})|(/{nests}){ends}){NAME_END}|{COMMENT[1:]})")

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
