"""Propose types for the untyped fields of a wrapper."""

import re
from collections.abc import Iterable, Sequence

from wrappers.errors import OpenFormatError
from wrappers.induction.types.formats import Evidence, with_format
from wrappers.induction.types.setting import evidence_for, own_pages
from wrappers.pages import Page, PageLike
from wrappers.profile.observing import cells, values_of
from wrappers.rules.catalog import Value, walk
from wrappers.rules.typed import field_nodes, misfit
from wrappers.rules.wrapper import Wrapper
from wrappers.text.words import words_of
from wrappers.types.currencies import signs_in
from wrappers.types.marks import is_glyph, mark_of
from wrappers.types.model import FieldType
from wrappers.types.numbers import numbers_in
from wrappers.types.prose import paragraphs

_MOST_PAGES, _MOST_TEXTS = 20, 40
_USUAL = 0.8  # of a field's texts must fit
_LONG = 200  # characters
# Digits that name something, and that no one would add up.
_IDENTIFIER = re.compile(
    r"(?<![a-z])(?:id|sku|isbn|ean|upc|gtin|mpn|asin|code|zip|postcode|phone|tel|fax|ref|no|number|version|model"
    r"|docket|case|name|title|address)(?![a-z])"
)
_MAY_BE_DATE = re.compile(r"\d[-/.年] ?\d\d?[-/.月] ?\d|\d.*[^\W\d]|[^\W\d].*\d")
_STRUCTURE = re.compile(r"<(?:h[1-6]|ul|ol|table|pre)[\s>]", re.IGNORECASE)


def propose_types(wrapper: Wrapper, pages: Iterable[PageLike] = ()) -> dict[str, str]:
    """A type for each untyped field whose values on the pages, or in the profile, nearly all have it."""
    shown, proposals = own_pages(wrapper, pages)[:_MOST_PAGES], {}
    links = {
        path
        for one in wrapper.layouts
        for path, node in walk(one.root)
        if isinstance(node, Value) and node.link
    }
    for name, (path, node) in field_nodes(wrapper.layouts).items():
        if name in wrapper.types or path in links or misfit(FieldType("number"), node):
            continue
        evidence = Evidence(name, evidence_for(wrapper, name, shown).sample[:_MOST_TEXTS])
        if evidence.texts and (
            kind := _long_type(wrapper, path, evidence, shown) or _short_type(wrapper, path, evidence, shown)
        ):
            proposals[name] = kind
    return proposals


def _long_type(wrapper: Wrapper, path: tuple[str, ...], evidence: Evidence, pages: Sequence[Page]) -> str:
    if max(len(text) for text, _ in evidence.texts) < _LONG:
        return ""
    markups = [
        page.text[one.start : one.end] for page in pages for one in values_of(wrapper.locate(page), path)[:5]
    ]
    if any(_STRUCTURE.search(markup) for markup in markups):
        return "markdown"
    return "paragraphs" if any("\n\n" in paragraphs(markup) for markup in markups) else ""


def _short_type(wrapper: Wrapper, path: tuple[str, ...], evidence: Evidence, pages: Sequence[Page]) -> str:
    texts = [text for text, _ in evidence.texts]
    if {text.casefold() for text in texts} <= {"true", "false"}:
        return "flag"
    if all(is_glyph(glyph) for text in texts for glyph in text.replace(" ", "")) and max(map(len, texts)) > 1:
        return "count"
    if all(signs_in(text) == [text] for text in texts):
        return "currency"
    is_name = _IDENTIFIER.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path[-1]).lower())
    if not is_name and _are_dates(evidence):
        return "date"
    if not is_name and _are_numbers(texts):
        return "number"
    found = [cell for page in pages for cell in cells(wrapper.texts(page), path)]
    is_badge = len(texts[0]) < 30 and len(set(map(mark_of, texts))) == 1 and not numbers_in(texts[0])
    return "flag" if is_badge and 1 < len(found) - found.count(None) < _USUAL * len(found) else ""


def _are_dates(evidence: Evidence) -> bool:
    texts = [text for text, _ in evidence.texts]
    if sum(len(text) < 60 and bool(_MAY_BE_DATE.search(text)) for text in texts) < len(
        texts
    ) / 2 or _is_money(texts):
        return False
    try:
        kind = with_format(FieldType("date"), evidence)
    except OpenFormatError as question:
        return "date:past" not in question.choices or "date" in evidence.field
    # `2h` and `3 days` may as well be lengths of time.
    later = Evidence(
        evidence.field, [(text, page) for text, page in evidence.texts if len(words_of(text)) > 2]
    )
    return evidence.parsed(kind) >= _USUAL * len(texts) and (
        later.parsed(kind) > 0 or not _are_numbers(texts)
    )


def _is_money(texts: Sequence[str]) -> bool:
    return sum(bool(signs_in(text)) for text in texts) >= len(texts) / 2


def _are_numbers(texts: Sequence[str]) -> bool:
    """Whether most texts are one number, with a currency or with the few words that the others have."""
    frames = []
    for text in texts:
        numbers = numbers_in(text)
        if len(numbers) == 1 or (len(numbers) == 2 and re.search(r"\D(?:5|10|100)\D*$", text)):
            digits, rest = numbers[0]["digits"], text[: numbers[0].start()] + " " + text[numbers[0].end() :]
            is_code = re.match(r"0\d|\d{10}", digits) or digits.count(".") > 1 > len(
                re.findall(r"\.\d{3}", digits)
            )
            is_joined = re.search(r"[^\W\d][-_/#]?$", text[: numbers[0].start()]) and not signs_in(text)
            if not (is_code or is_joined) and len(words_of(rest)) <= 4:
                frames.append("".join(word[:4] for word in words_of(rest)))
    return len(frames) >= _USUAL * len(texts) and len(set(frames)) <= 1 + len(texts) // 4
