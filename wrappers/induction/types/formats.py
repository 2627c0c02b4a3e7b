"""Work out how a site writes a field's values.

The labels speak first, then the field's other texts, then the rest of the pages, and last their language.
Where all that leaves a text with two meanings, the user is asked.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from wrappers.errors import OpenFormatError
from wrappers.html.text import visible_text
from wrappers.pages import Page
from wrappers.rules.typed import reader
from wrappers.text.formats import CURRENCY
from wrappers.types.currencies import SHARED_SIGNS, SIGNS, signs_in
from wrappers.types.dates import (
    ISO_DAY,
    as_date,
    is_same_date,
    language_of,
    languages_with,
    locale_of,
    read_date,
)
from wrappers.types.marks import is_glyph, mark_of
from wrappers.types.model import DECIMAL_MARKS, ORDERS, YEARS, FieldType
from wrappers.types.numbers import amount_of, numbers_in

_PAGES_READ, _TEXTS_READ = 8, 300
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_SHORT_DATE = re.compile(r"(?<!\d)\d\d([-/.年]) ?\d\d?[-/.月] ?\d\d?(?!\d)")
_NUMERIC_DATE = re.compile(r"(?<![\d/.-])\d\d?([-/.])\d\d?\1(?:\d{4}|\d\d)(?![\d/-])")
_MONEY = re.compile(rf"(?:{CURRENCY}) ?\d[\d.,]*+|(?<![\d.,])\d[\d.,]*+ ?(?:{CURRENCY})")
_STATED_CURRENCY = re.compile(r"""(?i:currency(?:_?code)?)\W{1,12}(?:content\W{1,3})?([A-Z]{3})\b""")
# Languages that have one decimal mark wherever they are written.
_MARK_OF_LANGUAGE = {
    **dict.fromkeys("en ja zh zh-Hant ko th he hi ms".split(), "."),
    **dict.fromkeys("de fr it nl pt pl cs sk sl hr sr bg ru uk tr el ro hu sv da nb fi id vi".split(), ","),
}


@dataclass(frozen=True)
class Evidence:
    """A field's texts and its labels, each with its page."""

    field: str
    texts: Sequence[tuple[str, Page]]
    labels: Sequence[tuple[Any, Page]] = ()

    @cached_property
    def sample(self) -> list[tuple[str, Page]]:
        """Distinct texts, in an even spread."""
        distinct = list({text: (text, page) for text, page in self.texts}.values())
        return distinct[:: len(distinct) // _TEXTS_READ + 1]

    @cached_property
    def pages(self) -> list[Page]:
        return list(dict.fromkeys(page for _, page in self.texts))[:_PAGES_READ]

    @cached_property
    def language(self) -> str:
        return next(iter(Counter(filter(None, map(language_of, self.pages))).most_common(1)), [""])[0]

    def values(self, kind: FieldType) -> list[Any]:
        read = reader(kind)
        return [read(text, page) for text, page in self.sample]

    def parsed(self, kind: FieldType) -> int:
        return sum(value is not None for value in self.values(kind))

    def lost(self, kind: FieldType) -> list[tuple[Any, Page]]:
        """The labels that no text of their page gives in this format."""
        read, texts = reader(kind), dict[Page, dict[str, Any]]()
        for text, page in self.texts if self.labels else ():
            texts.setdefault(page, {})[text] = read(text, page)
        return [(label, page) for label, page in self.labels if not _is_given(label, texts.get(page, {}))]


def _is_given(label: Any, values: dict[str, Any]) -> bool:
    """Whether a label is one of the values, or is the text of one."""
    if isinstance(label, str):
        if label in values:
            return values[label] is not None
        if not _PLAIN_NUMBER.fullmatch(label):
            with suppress(ValueError):
                return _is_given(as_date(label), values)
            return any(value is not None for value in values.values())
    if isinstance(label, date):
        return any(is_same_date(label, value) for value in values.values())
    return any(value == float(label) or value == Decimal(label) for value in values.values())


def with_format(kind: FieldType, evidence: Evidence) -> FieldType:
    """The type with what was not said of its format filled in. Raises OpenFormatError."""
    if kind.name == "number":
        return _with_decimal_mark(_with_part(kind, evidence), evidence)
    if kind.name == "date":
        return _with_year(_with_order(_with_language(kind, evidence), evidence), evidence)
    if kind.name == "currency":
        return _with_sign(kind, evidence)
    return (
        _with_marks(kind, evidence)
        if kind.name in ("flag", "count") and not (kind.marks or kind.word)
        else kind
    )


def _best(options: Sequence[FieldType], evidence: Evidence) -> list[FieldType]:
    """Those that give back the most labels, and then read the most texts."""
    scores = [(-len(evidence.lost(kind)), evidence.parsed(kind)) for kind in options]
    return [kind for kind, score in zip(options, scores, strict=True) if score == max(scores)]


def _require_agreement(choices: dict[str, FieldType], evidence: Evidence) -> None:
    columns = [evidence.values(kind) for kind in choices.values()]
    for (text, _), *values in zip(evidence.sample, *columns, strict=True):
        if len(set(values) - {None}) > 1:
            raise OpenFormatError(evidence.field, text, dict(zip(choices, values, strict=True)))


def _with_part(kind: FieldType, evidence: Evidence) -> FieldType:
    """Of the numbers in `4.5 out of 5`, the one that is labelled, or is money, or varies; else the first."""
    written = [label for label, _ in evidence.labels if isinstance(label, str)]
    found = [numbers_in(text) for text, _ in evidence.sample]
    usual = Counter(map(len, filter(None, found))).most_common(1)
    parts = kind.parts or max([*(len(numbers_in(label)) for label in written), *dict(usual), kind.part])
    if parts < 2 or kind.part:
        return replace(kind, parts=parts if parts > 1 else 0, part=kind.part if parts > 1 else 0)
    return _likeliest_part(kind, parts, [numbers for numbers in found if len(numbers) == parts], evidence)


def _likeliest_part(
    kind: FieldType, parts: int, rows: list[list[re.Match[str]]], evidence: Evidence
) -> FieldType:
    """The type that reads the likeliest of `parts` numbers; `rows` are those of each text with so many."""
    columns = list(zip(*rows, strict=True))
    options = [replace(kind, part=part, parts=parts) for part in range(1, parts + 1)]
    losses = [len(evidence.lost(option)) for option in options]
    best = [number for number, loss in enumerate(losses) if loss == min(losses)] if columns else [0]
    money = [n for n in best if columns and all(_is_money(number) for number in columns[n])]
    if len(money) > 1:
        _require_agreement({f"number:{n + 1}": options[n] for n in money}, evidence)
    varying = [n for n in best if columns and len({number[0] for number in columns[n]}) > 1]
    return options[(money or varying or best)[0]]


def _is_money(number: re.Match[str]) -> bool:
    return bool(number["money"] or re.match(r" ?[€£$](?! ?\d)", number.string[number.end() :]))


def _with_decimal_mark(kind: FieldType, evidence: Evidence) -> FieldType:
    options = [
        replace(kind, decimal=mark, percent=percent)
        for percent in dict.fromkeys([kind.percent, True])
        for mark in kind.decimal or ".,"
    ]
    best = _best(options, evidence)
    best = [option for option in best if option.percent == best[0].percent]
    if len(best) == 1:
        return best[0]
    unsaid = replace(best[0], decimal="")
    doubtful = [
        text
        for (text, _), value, pointed in zip(
            evidence.sample, evidence.values(unsaid), evidence.values(best[0]), strict=True
        )
        if value is None and pointed is not None
    ]
    if evidence.parsed(unsaid) > evidence.parsed(best[0]) and not doubtful:
        return unsaid  # the site has both, and each text shows its own
    if mark := _mark_of_site(evidence, doubtful):
        return replace(unsaid, decimal=mark)
    _require_agreement(
        {f"number:{name}": replace(unsaid, decimal=mark) for name, mark in DECIMAL_MARKS.items()}, evidence
    )
    return unsaid


def _mark_of_site(evidence: Evidence, doubtful: Sequence[str]) -> str:
    """The decimal mark of the pages' prices; or one that is usual, if it makes thousands of `1,299`."""
    prices = (price for page in evidence.pages for price in _MONEY.findall(visible_text(page.text)))
    numbers = [number for price in prices for number in numbers_in(price)]
    fitting = {"".join(mark for mark in ".," if amount_of(number, mark) is not None) for number in numbers}
    if len(marks := fitting & {".", ","}) == 1:
        return marks.pop()
    is_dollars = doubtful and all(
        re.search(r"[$£¥₹] ?\d+,\d", text) and "R$" not in text for text in doubtful
    )
    mark = _MARK_OF_LANGUAGE.get(evidence.language, "." if is_dollars else "")
    return "" if any(re.search(rf"\d[{mark}]\d{{3}}", text) for text in doubtful if mark) else mark


def _with_language(kind: FieldType, evidence: Evidence) -> FieldType:
    if kind.language:
        return kind

    def unread(language: str) -> list[str]:
        options = (replace(kind, language=language, order=order, year="past") for order in ORDERS)
        rows = zip(evidence.sample, *map(evidence.values, options), strict=True)
        return [text for (text, _), *values in rows if not any(values)]

    own = evidence.language if evidence.language != "en" else ""
    left = {own: unread(own)}
    left |= {language: unread(language) for language in languages_with(left[own])}
    best = [language for language in left if len(left[language]) == min(map(len, left.values()))]
    if own not in best:
        _require_agreement({f"date:{one}": replace(kind, language=one) for one in best}, evidence)
    return replace(kind, language=best[0])


def _with_order(kind: FieldType, evidence: Evidence) -> FieldType:
    if kind.order:
        return kind
    options = {order: replace(kind, order=order, year="past") for order in ORDERS}
    if not any(_SHORT_DATE.search(text) for text, _ in evidence.sample):
        del options["YMD"]
    if len({tuple(evidence.values(option)) for option in options.values()}) == 1:
        return kind
    orders = [option.order for option in _best(list(options.values()), evidence)]
    if (
        "YMD" in orders
        and len(orders) > 1
        and _years(options["YMD"], evidence) > _years(options[orders[0]], evidence)
    ):
        orders.remove("YMD")  # days, taken for years, scatter
    if len(orders) > 1:
        orders = _orders_of_site({order: options[order] for order in orders}, evidence) or orders
    _require_agreement({f"date:{order}": options[order] for order in orders}, evidence)
    return replace(kind, order=orders[0] if len(orders) == 1 else "")


def _years(kind: FieldType, evidence: Evidence) -> int:
    years = [int(value[:4]) for value in evidence.values(kind) if value]
    return max(years, default=0) - min(years, default=0)


def _orders_of_site(options: dict[str, FieldType], evidence: Evidence) -> list[str]:
    """The order of the dates in the pages' markup, or of their other dates, or of their language."""
    stated = {day for page in evidence.pages for day in ISO_DAY.findall(page.text)}
    days = {
        order: {value[:10] for value in evidence.values(kind) if value} for order, kind in options.items()
    }
    common = set.intersection(*days.values())
    if len(echoed := [order for order in options if (days[order] - common) & stated]) == 1:
        return echoed
    others = _numeric_dates(evidence)
    fitting = [
        order for order, kind in options.items() if all(read_date(text, kind, None) for text in others)
    ]
    if len(fitting) == 1:
        return fitting
    # English is written in either order, and is what a theme says where no one has changed it.
    language = next(iter(options.values())).language
    return [order for order in options if language and order == locale_of(language).info.get("date_order")]


def _numeric_dates(evidence: Evidence) -> set[str]:
    """The pages' dates in digits that have the field's separators and end in a full year."""
    marks = {found[1] for text, _ in evidence.sample for found in _NUMERIC_DATE.finditer(text)}
    found = (one for page in evidence.pages for one in _NUMERIC_DATE.finditer(visible_text(page.text)))
    return {one[0] for one in found if one[1] in marks and one[0][-4:].isdecimal()}


def _with_year(kind: FieldType, evidence: Evidence) -> FieldType:
    options = {f"date:{year}": replace(kind, year=year) for year in YEARS}
    if kind.year or evidence.parsed(options["date:past"]) == evidence.parsed(kind):
        return kind
    losses = {name: len(evidence.lost(option)) for name, option in options.items()}
    options = {name: option for name, option in options.items() if losses[name] == min(losses.values())}
    _require_agreement(options, evidence)
    return next(iter(options.values()))


def _with_sign(kind: FieldType, evidence: Evidence) -> FieldType:
    """A sign such as `$` means the currency that was named, or the one that the pages' markup states."""
    signs = Counter(sign for text, _ in evidence.sample for sign in signs_in(text))
    shared = [sign for sign, _ in signs.most_common() if sign in SHARED_SIGNS]
    if kind.sign or not (shared or kind.code):
        return kind
    if kind.code:
        from price_parser.parser import extract_currency_symbol

        others = [sign for sign in signs if SIGNS.get(sign) == "GBP" and kind.code != "GBP"]
        others += (
            [] if signs else [extract_currency_symbol(text, None) or "" for text, _ in evidence.sample[:1]]
        )
        return replace(kind, sign=next(iter(shared + others), "").strip())
    stated = {code for page in evidence.pages for code in _STATED_CURRENCY.findall(page.text)}
    codes = stated.intersection(SHARED_SIGNS[shared[0]].split())
    return replace(kind, sign=shared[0], code=codes.pop()) if len(codes) == 1 else kind


def _with_marks(kind: FieldType, evidence: Evidence) -> FieldType:
    labels = [label for label, _ in evidence.labels if isinstance(label, str)]
    texts = labels or [text for text, _ in evidence.sample]
    if {text.casefold() for text, _ in evidence.sample} & {"true", "false"}:
        return replace(kind, marks=("true",))
    if kind.name == "count":  # of `★★★☆☆`, the first
        rows = [text.replace(" ", "").replace("\ufe0f", "") for text in texts]
        is_drawn = rows and all(is_glyph(glyph) for row in rows for glyph in row)
        return (
            replace(kind, marks=(Counter(row[0] for row in rows).most_common(1)[0][0],)) if is_drawn else kind
        )
    marks = {mark_of(text): text for text in texts}
    if not labels and len(marks) > 1:
        choices: dict[str, object] = {
            f"flag:{text}": f"true where it says {text!r}" for text in [*marks.values()][:4]
        }
        raise OpenFormatError(evidence.field, texts[0], choices)
    return replace(kind, marks=tuple(marks.values()))
