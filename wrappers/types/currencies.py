"""The ISO 4217 code of the currency that a text shows."""

import re
from collections.abc import Callable
from functools import cache

from wrappers.types.model import FieldType

# Signs that mean one currency. price-parser's own table has gaps, and gives rare currencies their say.
SIGNS = {
    sign: code
    for code, *signs in map(
        str.split,
        "EUR € euro euros|GBP £|USD US$ U$S|CAD C$ CA$ CDN$ Can$|AUD A$ AU$|NZD NZ$|HKD HK$|SGD S$ SG$"
        "|TWD NT$|MXN MX$ Mex$|BRL R$|ARS AR$|CLP CL$|COP CO$ COL$|DOP RD$|UYU $U|PEN S/|JPY 円 JP¥"
        "|CNY CN¥ RMB|KRW ₩ 원"
        "|INR ₹|RUB ₽ руб|UAH ₴ грн|KZT ₸|TRY ₺ TL|PLN zł|CZK Kč|HUF Ft|RON lei|BGN лв|RSD дин|CHF SFr|ILS ₪"
        "|THB ฿ บาท|VND ₫ đ|PHP ₱|IDR Rp|MYR RM|NGN ₦|GHS ₵|KES KSh|BDT ৳|GEL ₾|AMD ֏|AZN ₼|MNT ₮|CRC ₡|PYG ₲"
        "|EGP E£ ج.م|AED د.إ|SAR ر.س".split("|"),
    )
    for sign in signs
}
# Signs that several share, with the commonest of those.
SHARED_SIGNS = {
    "$": "USD CAD AUD NZD MXN SGD HKD ARS CLP COP TWD",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "元": "CNY TWD HKD",
    "kr": "SEK NOK DKK ISK",
    "Rs": "INR PKR LKR NPR",
    "Fr": "CHF XOF XAF",
    "R": "ZAR",
}


@cache
def _codes() -> frozenset[str]:
    from price_parser.parser import CURRENCY_CODES  # type: ignore[attr-defined]

    return frozenset(CURRENCY_CODES) - {"XXX", "RMB", "NTD"} | frozenset(SIGNS.values())


@cache
def _sign() -> re.Pattern[str]:
    letter = "[A-Za-zÀ-ӿ]"
    signs = (
        (f"(?<!{letter})" if sign[0].isalpha() else "")
        + re.escape(sign)
        + (f"(?!{letter})" if sign[-1].isalpha() else "")
        for sign in sorted([*SIGNS, *SHARED_SIGNS], key=len, reverse=True)
    )
    # A code may be a word too, as ALL and TRY are, so it counts only alone or beside an amount.
    code = r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])"
    return re.compile(
        rf"^[A-Za-z]{{3}}$|{code}(?= ?[\d$¥£])|(?:(?<=[\d$])|(?<=[\d$] )|(?<=\()){code}|" + "|".join(signs)
    )


def signs_in(text: str) -> list[str]:
    """The codes and the signs of currencies in a text."""
    found = _sign().findall(text)
    signs = (sign if sign in SIGNS or sign in SHARED_SIGNS else sign.upper() for sign in found)
    return [sign for sign in signs if sign in SIGNS or sign in SHARED_SIGNS or sign in _codes()]


def currency_reader(kind: FieldType) -> Callable[[str], str | None]:
    """A function from a text to its currency's code. It gives None unless the text shows just one."""
    known = SIGNS | {kind.sign: kind.code} if kind.code else SIGNS

    def read(text: str) -> str | None:
        signs = signs_in(text)
        codes = {sign for sign in signs if sign in _codes()}
        codes |= {SIGNS[sign] for sign in signs if sign in SIGNS and sign != kind.sign}
        codes = codes or {known[sign] for sign in signs if sign in known}
        if not signs and kind.sign and kind.sign in text:
            return kind.code or None
        return codes.pop() if len(codes) == 1 else None

    return read
