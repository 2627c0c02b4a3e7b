"""The signs that an amount of money is not the one to pay now, or not the whole of it."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, takewhile
from typing import NamedTuple

from wrappers.html.surroundings import is_struck, names_around
from wrappers.html.syntax import LOOP
from wrappers.profile.model import Field
from wrappers.profile.neighbourhood import HEADINGS, Neighbourhood, Sign, Text, Topic, quote
from wrappers.rules.located import Located
from wrappers.text.formats import amounts_of
from wrappers.text.shapes import MONEY_IN_TEXT, sort_of
from wrappers.text.words import words_of

# Words that explain another amount. They only spare a stop: without them the amount is a rival.
# Those of `_REDUCED` likewise let a repair take it.
OTHER_AMOUNTS = (
    "member members club trade",
    "shipping delivery postage",
    "saving savings save discount",
    "related similar recommended upsell",
)

_REDUCED = frozenset("sale special now reduced final jetzt aktionspreis promo solde oferta ahora".split())

_NEAR, _FAR = 4, 12  # texts on each side: in which a rival casts doubt, and in which it is remembered
DEEPEST_CUT = Decimal("0.25")  # the share of a price that is left in the best of sales
_HIGHEST_FORMER = Decimal("2.5")
_EXPLAINING = frozenset(" ".join(OTHER_AMOUNTS).split())
_STATED = re.compile(r"""[pP]rice(?::amount)?\\?["'](?:\s*+:\s*+|\s++content=)\\?["']?(\d++(?:\.\d++)?)""")
_SPLIT = re.compile(rf"\d{LOOP}\s*+<[^<>]*+>)++\s*+\d\d(?![\d.,])")
_CENTS = re.compile(r"[.,]?\s?\d\d(?:\s?\W)?")
_HAS_CENTS = re.compile(r"\d[.,]\d\d?(?!\d)")
_SIGNED = re.compile(r"(?:[+−-]|\d\s?[x×])\s?\Z")


class Rival(NamedTuple):
    """Another amount near a value, in the same record."""

    amount: Decimal
    written: str
    text: Text
    is_near: bool
    is_explained: bool  # as a surcharge, a saving, a rate or an instalment
    is_reduced: bool  # by its name or its caption


def amount_in(text: str) -> Decimal | None:
    found = MONEY_IN_TEXT.search(text)
    return _amount(found) if found else None


def _amount(found: re.Match[str]) -> Decimal:
    figure = "".join(found[found.lastindex or 0].split())
    amounts = amounts_of(figure) or {Decimal(0)}
    return min(amounts) if _HAS_CENTS.search(figure) else max(amounts)


def stated_amounts(text: str) -> set[Decimal]:
    """The prices in a page's structured data: schema.org's, in JSON or as microdata, and Open Graph's."""
    amounts, at = set(), 0
    while (at := text.find("rice", at + 1)) > 0:
        if found := _STATED.match(text, at - 1):
            amounts.add(Decimal(found[1]))
    return amounts


def amount_signs(field: Field, record: Neighbourhood, stated: set[Decimal]) -> Iterator[Sign]:
    value = record.places[field.path]
    if (own := amount_in(value)) in stated:
        yield Sign(field, Topic.DATA)
    if is_struck(record.tree.text, record.starts[field.path]):
        yield Sign(field, Topic.STRUCK, "", f"{quote(value)} crossed out", value)
    if _is_split(value, record):
        yield Sign(field, Topic.SPLIT, "", f"{quote(value)}, whose cents are set apart", value)
    if has_several_amounts(value):
        yield Sign(field, Topic.SEVERAL, "", f"{quote(value)}, which is more than one amount", value)
    if own == 0 and own not in stated:
        yield Sign(field, Topic.BLANK, "0", f"{quote(value)}, as if a script were to fill it in", value)
    if own:
        yield from _rival_signs(field, record, own, stated)
        yield from _data_signs(field, record, own, stated)


def successor(field: Field, record: Neighbourhood, stated: set[Decimal]) -> Located | None:
    """The amount in a value's stead: the one in the page's data, or a lower one if that is the sale price."""
    value = record.places[field.path]
    inner = takewhile(lambda text: text.start < value.end, record.texts(value.start))
    rivals = [*_amounts(record, inner if has_several_amounts(value) else iter(())), *rivals_of(field, record)]
    plain = [rival for rival in rivals if rival.is_near and not rival.is_explained]
    own = amount_in(value) or 0
    if stated and own not in stated:
        plain = [rival for rival in plain if rival.amount in stated][:1]
    else:
        is_former = is_struck(record.tree.text, record.starts[field.path])
        plain = [
            one for one in plain if DEEPEST_CUT * own <= one.amount < own and (is_former or one.is_reduced)
        ]
    return Located.at(plain[0].written, plain[0].text.start, plain[0].text.end) if len(plain) == 1 else None


def rivals_of(field: Field, record: Neighbourhood) -> Iterator[Rival]:
    """The amounts on either side of a value that are not struck, and are no other field's or record's."""
    value, tree = record.places[field.path], record.tree

    def is_in_record(text: Text) -> bool:
        around = {tree.names[element] for element in islice(tree.ancestors(text.start), 6)}
        is_new_part = bool(around & {"footer", "nav", "aside"} - own_parts)
        return not is_new_part and (
            not around & HEADINGS or text.start < value.start or bool(amount_in(text.words))
        )

    own_parts = {tree.names[element] for element in tree.ancestors(value.start)}
    own_card = record.card_around(record.starts[field.path])
    for texts in (record.texts(value.start, backwards=True), record.texts(value.end)):
        for rival in _amounts(record, takewhile(is_in_record, islice(texts, _FAR))):
            if not record.is_value(rival.text) and record.card_around(rival.text.start) in (None, own_card):
                yield rival


def _amounts(record: Neighbourhood, texts: Iterator[Text]) -> Iterator[Rival]:
    page = record.tree.text
    for distance, text in enumerate(texts):
        for found in MONEY_IN_TEXT.finditer(text.words) if not is_struck(page, text.start) else ():
            before = "".join(one.words for one in islice(record.texts(text.start, backwards=True), 1))
            after = text.words[found.end() :] or next((one.words for one in record.texts(text.end)), "")
            lead = text.words[: found.start()] or (before if len(before) < 20 else "")
            said = {*words_of(f"{lead} {text.words[found.end() :]}"), *names_around(page, text.start)}
            is_explained = bool(_SIGNED.search(lead) or after.lstrip().startswith("/") or said & _EXPLAINING)
            written = text.words if sort_of(text.words) == "money" else found[0]
            yield Rival(_amount(found), written, text, distance < _NEAR, is_explained, bool(said & _REDUCED))


def _rival_signs(field: Field, record: Neighbourhood, own: Decimal, stated: set[Decimal]) -> Iterator[Sign]:
    value, holder = record.places[field.path], record.sort(record.holder(field.path))
    is_at_home = not Sign(field, Topic.PLACE, record.place(field.path)).is_new and sort_of(value) == "money"
    sorts: list[str] = []
    for rival in rivals_of(field, record):
        sorts.append(sort := record.sort(rival.text.holder))
        share = rival.amount / own
        if rival.amount == own or (own in stated and rival.amount not in stated):
            casts_doubt = False
        elif is_at_home:
            is_comparable = share >= DEEPEST_CUT and (share < 1 or sort == holder)
            casts_doubt = is_comparable and not rival.is_explained
        elif share > 1:
            casts_doubt = sort == holder or share > _HIGHEST_FORMER
        else:
            casts_doubt = sort == holder or not rival.is_explained
        doubt = f"{quote(value)} beside {quote(rival.written)}" if casts_doubt and rival.is_near else ""
        yield Sign(field, Topic.RIVAL, f"{sorts.count(sort)} {sort}", doubt, value, rival.written)


def _data_signs(field: Field, record: Neighbourhood, own: Decimal, stated: set[Decimal]) -> Iterator[Sign]:
    """The page's data used to have this field's amount, and now have another that the page shows."""
    value = record.places[field.path]
    if stated and own not in stated and not Sign(field, Topic.DATA).is_new:
        for text in record.texts(min(record.starts.values())):
            if sort_of(text.words) == "money" and amount_in(text.words) in stated:
                doubt = f"{quote(value)}, where the page's data say {quote(text.words)}"
                yield Sign(field, Topic.RIVAL, f"in the data {record.sort(text.holder)}", doubt, value)


def with_cents(field: Field, record: Neighbourhood) -> Located:
    """A value whose cents are set apart, written with the decimal mark that the field's values had."""
    value = record.places[field.path]
    following, markup = next(record.texts(value.end), None), record.tree.text[value.start : value.end]
    if _SPLIT.search(markup) or not following:
        return Located.at(with_own_cents(field, value, markup), value.start, value.end)
    return Located.at(value + _cents_mark(field) + following.words.lstrip(".,"), value.start, following.end)


def with_own_cents(field: Field, value: str, markup: str) -> str:
    """An amount with a decimal mark, if its markup sets the cents apart."""
    is_split = _SPLIT.search(markup) and not _HAS_CENTS.search(value)
    return re.sub(r"\s?(\d\d\D*)\Z", rf"{_cents_mark(field)}\1", value) if is_split else value


def _cents_mark(field: Field) -> str:
    marks = (found[0][1] for values in field.known for one in values if (found := _HAS_CENTS.search(one)))
    return next(marks, ".")


def _is_split(value: Located, record: Neighbourhood) -> bool:
    if _HAS_CENTS.search(value) or not any(map(str.isdigit, value)):
        return False
    following = next(record.texts(value.end), None)
    is_cut = bool(following and following.start - value.end < 120 and _CENTS.fullmatch(following.words))
    return is_cut or _SPLIT.search(record.tree.text, value.start, value.end) is not None


def has_several_amounts(value: str) -> bool:
    """A range, which rises and has a sign or a word between its ends, is one price."""
    found = list(islice(MONEY_IN_TEXT.finditer(value), 3))
    if len(found) != 2:
        return len(found) > 2
    return _amount(found[0]) >= _amount(found[1]) or not value[found[0].end() : found[1].start()].strip()
