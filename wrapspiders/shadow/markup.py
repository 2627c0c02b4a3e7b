"""The kinds of element that pages have. A selector that breaks meets a new kind; new content seldom does."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from wrappers.pages import Page

_TAG = re.compile(r"<([a-zA-Z][\w-]*+)([^<>]*+)>")
_NAMES = re.compile(r"""\s(?:class|id|itemprop)=(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_WORD = re.compile(r"""[^\s"'=]++(?!=)""")
_MOST_KINDS = 3000


def usual_kinds(pages: Iterable[Page]) -> tuple[str, ...]:
    counts = Counter(kind for page in pages for kind in sorted(kinds_in(page)))
    return tuple(sorted(kind for kind, _ in counts.most_common(_MOST_KINDS)))


def named_kinds(kinds: Iterable[str], texts: Iterable[str]) -> tuple[str, ...]:
    """The kinds whose names stand in these texts as they would in a selector."""
    names = {name for text in texts for name in re.findall(r"""[.#"'=]([\w-]+)""", text)}
    return tuple(kind for kind in kinds if kind.partition(".")[2] in names)


def replaced_kinds(
    pages: Sequence[Page], named: Iterable[str], usual: Collection[str]
) -> dict[str, list[str]]:
    """The `named` kinds that no page has any more, each with the new kinds of its tag, if there are any."""
    counts = Counter(kind for page in pages for kind in kinds_in(page))
    new = sorted(counts.keys() - set(usual), key=lambda kind: (-counts[kind], kind))
    heirs = {
        old: [kind for kind in new if kind.startswith(f"{old.partition('.')[0]}.") and counts[kind] > 1]
        for old in named
        if old not in counts
    }
    return {old: own for old, own in heirs.items() if own}


def share_a_new_kind(pages: Sequence[Page], usual: Collection[str]) -> bool:
    """Whether half of the pages have one same kind of element that is not usual."""
    known = set(usual)
    counts = Counter(kind for page in pages for kind in kinds_in(page) - known)
    return 2 * max(counts.values(), default=0) >= len(pages)


def with_a_new_kind(
    pages: Sequence[Page], usual: Collection[str], others: Sequence[Page], least: int
) -> list[Page]:
    """Those with a kind of element that `least` of them have, and is neither usual nor on the `others`."""
    if len(pages) < least:
        return []
    known = set(usual).union(*map(kinds_in, others))
    kinds = [kinds_in(page) - known for page in pages]
    counts = Counter(kind for own in kinds for kind in own)
    return [page for page, own in zip(pages, kinds, strict=True) if any(counts[one] >= least for one in own)]


def with_names(page: Page, names: Mapping[str, str]) -> Page:
    """The page with some of its kinds, such as `p.amount`, turned into others of the same tag."""

    def in_tag(tag: re.Match[str]) -> str:
        def renamed(word: re.Match[str]) -> str:
            return names.get(f"{tag[1]}.{word[0]}", f".{word[0]}").partition(".")[2]

        return _NAMES.sub(lambda found: _WORD.sub(renamed, found[0]), tag[0]) if tag[1] in tags else tag[0]

    tags = {kind.partition(".")[0] for kind in names}
    return Page(_TAG.sub(in_tag, page.text), page.url, date=page.date)


def kinds_in(page: Page) -> set[str]:
    """Such as `p` and `p.price`. A name with a digit is most often that of one item."""
    kinds = set()
    for tag, attributes in set(_TAG.findall(page.text)):
        names = (name for found in _NAMES.findall(attributes) for name in "".join(found).split())
        kinds |= {tag, *(f"{tag}.{name}" for name in names if not re.search(r"\d", name))}
    return kinds
