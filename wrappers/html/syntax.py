"""The regular expressions that say what a tag, a comment and an entity are.

Every repetition is possessive or bounded, so that no page makes a search go back over its text.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]

# Opens a group that is repeated possessively. Before 3.11.5 only the slower atomic one is right.
LOOP = "(?:" if sys.version_info >= (3, 11, 5) else "(?>"
# The first branch is for attributes as most sites write them, and is several times quicker.
ATTRIBUTES = (
    rf"""(?>{LOOP} ?[a-zA-Z-]++="[^"]*+"){{1,40}}+(?=>)"""
    rf"""|[^<>=]*+{LOOP}(?:=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+)|<)[^<>=]*+){{0,200}}+)"""
)
# From within a tag's name up to its ">" or the page's end. It never fails, which suits one pass over a page.
# ATTRIBUTES is bounded instead, which suits a search that tries many places.
TAG_REST = rf"""[^>=]*+{LOOP}=(?:"[^"]*+"?|\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))[^>=]*+)*+"""
NAME_END = r"(?=[\s/>])"
TAG_END = rf"(?:>|[\s/]{ATTRIBUTES}>)"
TAG, OPENING_TAG, CLOSING_TAG = (rf"<{slash}[A-Za-z][\w:.-]*+{TAG_END}" for slash in ("/?", "", "/"))
COMMENT = rf"<!--(?:-?>|[^-]*+{LOOP}-(?!-!?>)[^-]*+)*+(?:--!?>|))"
# What a browser also takes for a comment: a doctype, `<?xml ...>`, `<![if ...]>`, `</ >`.
BOGUS_COMMENT = r"<(?:!(?!--|\[CDATA\[)|\?|/(?=[^A-Za-z]))[^>]*+>?"
ENTITY = r"&#?[A-Za-z0-9]{1,31};"
SPACE_ENTITY = r"&(?:nbsp|#160|#x[Aa]0);"
ATTRIBUTE_VALUE = r"""(?>"[^"]*+"|'[^']*+'|[^\s>]*+)"""

ICON_TAGS = frozenset({"svg", "use", "path", "i"})  # often of a state, which other records are not in
INLINE_TAGS = frozenset(
    "a abbr acronym b bdi bdo big blink cite code data del dfn em font i img ins kbd label mark nobr q s"
    " samp small span strike strong sub sup time tt u var wbr".split()
)
BLOCK_TAGS = frozenset(
    "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset"
    " figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre search"
    " section summary table tbody td tfoot th thead tr ul".split()
)
VOID_TAGS = frozenset(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track"
    " wbr".split()
)
RAW_TEXT_TAGS = frozenset({"script", "style", "textarea", "title", "xmp"})
# Raw text too, to a browser of today. They hold markup for the browsers that lack something.
FALLBACK_TAGS = frozenset({"iframe", "noembed", "noframes", "noscript"})
HTML_TAGS = (
    INLINE_TAGS
    | BLOCK_TAGS
    | VOID_TAGS
    | RAW_TEXT_TAGS
    | FALLBACK_TAGS
    | {"button", "colgroup", "head", "html", "object", "option", "select", "svg", "template"}
)

_ATTRIBUTE = re.compile(r"""([^\s>/][^\s>/=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
_TAG_NAME = re.compile(r"</?[^\s/>]*")


def attribute_spans(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Yield the name, and the start and end of the value, of each attribute of the tag at text[start:end]."""
    name = _TAG_NAME.match(text, start, end)
    for found in _ATTRIBUTE.finditer(text, name.end() if name else start, end - 1):
        group = found.lastindex or 1
        yield found[1].lower(), *(found.span(group) if group > 1 else (found.end(), found.end()))


def any_of(names: Iterable[str]) -> str:
    """Matches one of the names in any letter case. Branching on the first letter makes a mismatch quick."""
    branches = []
    for first, group in groupby(sorted(names), key=lambda name: name[0]):
        rests = "|".join(re.escape(name[1:]) for name in sorted(group, key=len, reverse=True))
        branches.append(f"[{re.escape(first + first.upper())}](?ai:{rests})")
    return f"(?:{'|'.join(branches) or '(?!)'})"
