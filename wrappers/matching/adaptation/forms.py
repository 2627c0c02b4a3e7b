"""The sort of a value, the ways to cut one out of a longer text, and how alike two sites' values look."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from statistics import fmean
from typing import TypeAlias

from wrappers.html.slots import Piece
from wrappers.html.text import fold
from wrappers.text.formats import CURRENCY, DATE, EMAIL, amounts_of, dates_in
from wrappers.text.shapes import digit_share, features_of, shape_of, sort_of
from wrappers.text.words import LETTER, has_digits, has_letters, terms_of, words_of

Cut: TypeAlias = Callable[[str], tuple[str, str] | None]  # the words before the value, and the value

LONGEST_CUT, _PROSE = 300, 130  # characters
_FIGURE = r"(?<![\d.,])\d++(?>[.,'’]\d++|\s\d{3}(?!\d))*+(?:[.,][-–])?"
_UNIT = (
    rf"(?:{CURRENCY}|(?<!{LETTER})(?:USD|EUR|GBP|CHF|[ACHNSZ][A-Z]D|[A-Z]{{2}}[KNRY]|RUB|UAH|HUF|BRL"
    rf"|(?i:kr|zł|kč|ft|lei|rs|rp|tl|руб|грн|лв|р)\.?)(?!{LETTER})|[円元원])"
)
_MONEY = re.compile(rf"{_UNIT}\s?{_FIGURE}|{_FIGURE}\s?{_UNIT}")
_NUMBER = re.compile(_FIGURE)
_WHOLE_NUMBER = re.compile(rf"(?<![\w/-]){_FIGURE}(?![/-]?[A-Za-z]*\d)")  # and no part of a code
_DATE = re.compile(
    r"\b(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago\b|"
    rf"(?:\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?"
    rf"(?:\d{{4}}-\d\d-\d\dT[\d:.+Z-]+"
    rf"|\d{{4}} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]"
    rf"|\b\d\d?\.? (?:de )?{LETTER}{{3,12}}\.?,? (?:de )?(?:19|20)\d\d\b"
    rf"|(?<![\w/.-]){DATE}(?: \d\d\b(?!:))?(?![\w/-])|\b{LETTER}{{3,10}}\.? (?:\d\d?, )(?:19|20)\d\d\b"
    r"|\b(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.?,? (?:19|20)\d\d\b)"
)
_TIME_OF_DAY = re.compile(r"\.?|[ ,T-].{0,7}\d[:.h]\d\d.{0,16}")
_PHONE = re.compile(
    r"(?<![\w-])(?:\+\d[\d ()./-]{7,18}\d"
    r"|(?:1[ -])?\(?\d{2,5}\)?[ /.-] ?\d{3,4}[ .-]\d{3,4})(?![\w-])"
)
_EMAIL = re.compile(EMAIL)
_CODE = re.compile(r"(?<![\w.:/–‑-])(?=[\w.:/,–‑-]*\d)\w+(?:[.:/,–‑-]\w+)*(?: / \d[\w-]+)*")
_LINK = re.compile(r"(?:https?:)?//\S|www\.\S+$|/[\w%.?-]+(?:[/?]\S*)?$")
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.IGNORECASE)
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|rtf|zip|mp3)\b", re.IGNORECASE)
_DOWNLOAD = re.compile(r"download|document|attachment|media|doc\b|_doc|file(?!name)", re.IGNORECASE)
_ODD_EDGES = [re.compile(edge) for edge in (r"^[^\s\d]{0,4}\d", r"\d[^\s)]{0,4}$", r"\)$")]
_LAST_CODE = re.compile(r"()(.+?)(?:, | [-–|•] )\(?\w{0,4}\d[^,]{0,25}")
_CAPTIONED = re.compile(rf"({LETTER}[^:：\d]{{0,35}}(?:\d\d)?) ?(?:: |：|# ?|:(?=\d))(.+)")
_BYLINE = re.compile(r"((?i:(?:\w+ )?by|von|par|por|di|door)) (.+)")
_EDGES = " :|,;•·»–—-\u200e\u200f"
_NEAR_SORTS = [
    {"number", "code", "phone"},
    {"number", "money"},
    {"words", "prose"},
]


@lru_cache(maxsize=65536)
def sort_of_text(text: str) -> str:
    """One of link, picture, date, money, phone, email, number, code, words and prose; or nothing."""
    if _LINK.match(text):
        return "picture" if _PICTURE.search(text) else "link"
    if len(text) > _PROSE or not has_digits(text):
        return (
            "prose"
            if len(text) > _PROSE
            else "email"
            if _EMAIL.fullmatch(text)
            else "words"
            if has_letters(text)
            else ""
        )
    if (date := _DATE.match(text)) and _TIME_OF_DAY.fullmatch(text, date.end()):
        return "date"
    for sort, pattern in (("money", _MONEY), ("phone", _PHONE), ("email", _EMAIL), ("number", _NUMBER)):
        if pattern.fullmatch(text):
            return "money" if sort == "number" and sort_of(text) else sort
    is_code = " " not in text or (digit_share(text) > 0.25 and not _DATE.search(text))
    return "code" if len(text) < 45 and is_code else "words"


def has_day(date: str) -> bool:
    return len(re.findall(r"\d+", date)) > 1 or date.endswith(" ago")


def sort_of_piece(piece: Piece) -> str:
    if piece.is_link:
        return "picture" if piece.holder.name == "img" or _PICTURE.search(piece.text) else "link"
    return sort_of_text(piece.text)


def may_be(piece: Piece, sort: str) -> bool:
    """Whether a piece may be a value of a field that is of this sort on another site."""
    own = sort_of_piece(piece)
    is_mixed = {own, sort} == {"words", "code"} and has_digits(piece.text) and has_letters(piece.text)
    return own == sort or is_mixed or any({own, sort} <= near for near in _NEAR_SORTS)


@lru_cache(maxsize=65536)
def meanings(text: str, sort: str) -> frozenset[object]:
    """What two spellings of one value share: its amount, its day, or its letters and digits."""
    if sort == "money" and (number := _NUMBER.search(text)):
        amounts: set[Decimal] = amounts_of(number[0].rstrip(".,-–"))
        return frozenset(amounts)
    days = dates_in(text.replace("T", " T")) if sort == "date" else []
    return frozenset(days[0][1] if days else [fold("".join(terms_of(text[:200])))])


def _found(pattern: re.Pattern[str], text: str) -> tuple[str, str] | None:
    found = pattern.search(text)
    return found and (text[: found.start()], found[0])


def _unit(text: str) -> tuple[str, str] | None:
    money = _MONEY.search(text)
    return money and (text[: money.start()], _NUMBER.sub("", money[0]))


def _after(pattern: re.Pattern[str], text: str) -> tuple[str, str] | None:
    found = pattern.fullmatch(text)
    return found and (found[1], found[2])


def _rest(opening: re.Pattern[str], text: str) -> tuple[str, str] | None:
    found = opening.match(text)
    return found and ("", text[found.end() :])


def _before(separator: str, text: str) -> tuple[str, str] | None:
    return ("", text.partition(separator)[0]) if separator in text else None


def _before_last_bracket(text: str) -> tuple[str, str] | None:
    return ("", text.rpartition(" (")[0]) if text.endswith(")") else None


_CUTS: Mapping[str, Sequence[Cut]] = {
    "money": [partial(_found, _MONEY)],
    "currency": [_unit],
    "date": [partial(_found, _DATE)],
    "phone": [partial(_found, _PHONE)],
    "email": [partial(_found, _EMAIL)],
    "number": [partial(_found, _WHOLE_NUMBER), partial(_found, _CODE)],
    "code": [partial(_found, _CODE), partial(_before, " ("), partial(_before, ", ")],
    "words": [
        partial(_after, _BYLINE),
        partial(_rest, _CODE),
        partial(_after, _LAST_CODE),
        _before_last_bracket,
        partial(_before, " - "),
        partial(_rest, _DATE),
    ],
}


def cuts_for(sort: str) -> Iterator[Cut]:
    """The ways in which a text may hold a value of a sort beside other things."""
    yield partial(_after, _CAPTIONED)
    yield from _CUTS.get(sort, ())


def reading(piece: Piece, cut: Cut | None) -> Piece:
    """The value that a cut leaves of a piece, with the words before it as its caption; else the whole."""
    text = piece.text if piece.is_link else piece.text.strip(_EDGES)
    found = cut(text) if cut and len(text) < LONGEST_CUT and not piece.is_link else None
    before, value = (found[0].strip(_EDGES), found[1].strip(_EDGES)) if found else ("", text)
    if value == piece.text or not value:
        return piece
    part = piece.reading(value)
    if before:
        part.caption, part.has_colon = before, True
    return part


def looks_of(values: Sequence[str]) -> dict[str, float]:
    """For each trait that these values show, the share that have it."""
    counts = Counter(trait for value in values for trait in _traits(value))
    least = 2 if len(values) > 3 else 1
    return {trait: count / len(values) for trait, count in counts.items() if count >= least}


def likeness(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """From 0 to 1: how much of two sets of values' traits they share."""
    shared = sum(min(share, other.get(trait, 0)) for trait, share in one.items())
    return shared / (sum(one.values()) + sum(other.values()) - shared or 1)


@lru_cache(maxsize=65536)
def _traits(value: str) -> frozenset[str]:
    size = len(value).bit_length()
    traits = {*features_of(value[:200]), f"under {size}", f"under {size + 1}", f"shape {shape_of(value)}"}
    if value.isdecimal():
        traits |= {f"{len(value)} long", f"{len(value)} digits"}
    return frozenset(traits - {"letters", "no digits"})


def file_share(links: Sequence[str]) -> float:
    """How far some links lead to files to download, and not to pages."""
    return fmean(1 if _FILE.search(link) else 0.6 if _DOWNLOAD.search(link) else 0 for link in links)


def edge_shares(values: Sequence[str]) -> list[float]:
    """The shares of some values that open with a code, end with a number, and end with a bracket."""
    return [fmean(edge.search(value) is not None for value in values) for edge in _ODD_EDGES]


def stock_words(values: Sequence[str]) -> dict[str, float]:
    """The words that a good share of several values have, such as a unit, with that share."""
    counts = Counter(word for value in values for word in set(words_of(value[:100])))
    return {word: count / len(values) for word, count in counts.items() if count >= max(2, 0.3 * len(values))}
