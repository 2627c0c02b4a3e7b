"""The kinds of element that pages have. A selector that breaks meets a new kind; new content seldom does."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from wrappers.pages import Page

_TAG = re.compile(r"<([a-zA-Z][\w-]*+)([^<>]*+)>")
_NAMES = re.compile(r"""\s(?:class|id|itemprop)=(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_MOST_KINDS = 3000


def usual_kinds(pages: Iterable[Page]) -> tuple[str, ...]:
    counts = Counter(kind for page in pages for kind in sorted(_kinds_in(page)))
    return tuple(sorted(kind for kind, _ in counts.most_common(_MOST_KINDS)))


def share_a_new_kind(pages: Sequence[Page], usual: Collection[str]) -> bool:
    """Whether half of the pages have one same kind of element that is not usual."""
    known = set(usual)
    counts = Counter(kind for page in pages for kind in _kinds_in(page) - known)
    return 2 * max(counts.values(), default=0) >= len(pages)


def _kinds_in(page: Page) -> set[str]:
    """Such as `p` and `p.price`. A name with a digit is most often that of one item."""
    kinds = set()
    for tag, attributes in set(_TAG.findall(page.text)):
        names = (name for found in _NAMES.findall(attributes) for name in "".join(found).split())
        kinds |= {tag, *(f"{tag}.{name}" for name in names if not re.search(r"\d", name))}
    return kinds
