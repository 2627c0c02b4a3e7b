"""The semantic classes that WHISK rules know without being told, as regular expressions."""

from functools import cache

from wrappers.rules.tokens import BUILT_IN_CLASSES, CAPITAL
from wrappers.text import formats
from wrappers.text.formats import END, START
from wrappers.text.lexicon import word_lists
from wrappers.text.names import KINDS, PLACES
from wrappers.text.words import LETTER, UNSPACED, any_of

_SPACED_LETTER = rf"[^\W\d_{UNSPACED}]"
_NAME_WORD = rf"{CAPITAL}{LETTER}{{1,30}}+(?>['’-]{CAPITAL}{LETTER}{{1,30}}+){{0,2}}+{END}"
_INITIAL = rf"{CAPITAL}(?:\.\s?+| )"
_PHRASE_WORD = rf"(?={CAPITAL}|\d)[^\W_]{{1,30}}+(?>['’/-][^\W_]{{1,30}}+){{0,3}}+{END}"

# What a match of a class must begin with, where that rules out most of a text.
FIRST_CHARACTERS = {
    **dict.fromkeys(("Capitalized", "AllCaps", "GivenName", "Name", "Person"), CAPITAL),
    **dict.fromkeys(("Numeric", "Digit", "Number", "Time"), r"\d"),
    "Phrase": rf"[\d{CAPITAL[1:]}",
    "Symbol": r"[^\sA-Za-z0-9]",
    "Newline": r"\n",
}


@cache
def text_classes() -> dict[str, str]:
    words = {heading: any_of(terms) for heading, terms in word_lists("names").items()}
    title = rf"{words['title']}\.?\s?+"
    surname = rf"(?>{_INITIAL}){{0,3}}+(?:{words['particle']} ){{0,2}}{_NAME_WORD}"
    return BUILT_IN_CLASSES | {
        "Token": rf"(?:(?<!{_SPACED_LETTER}){_SPACED_LETTER}++|(?<!\d)\d++|(?!{_SPACED_LETTER})[^\s\d])",
        "Lowercase": rf"(?<!{LETTER})(?!{CAPITAL}){LETTER}++",
        "GivenName": rf"{START}(?={CAPITAL}){words['given']}",
        "Month": START + formats.MONTH,
        "Weekday": START + words["weekday"],
        "Initial": rf"(?<!{LETTER}){CAPITAL}(?!{LETTER})",
        "Place": rf"{START}(?={CAPITAL}){any_of(PLACES)}",
        "Organisation": rf"{START}(?={CAPITAL}){any_of(KINDS['organisation'])}",
        "Clauses": r"(?!)",  # it has a meaning only as a whole rule: see `clauses`
        "Year": r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)",
        "Digit": r"(?<!\d)\d(?!\d)",
        "Number": formats.NUMBER,
        "Money": formats.MONEY,
        "Time": formats.TIME,
        "Date": formats.DATE,
        "Email": formats.EMAIL,
        "Url": formats.URL,
        "Name": rf"{START}(?={CAPITAL})(?:{title})?(?>{_INITIAL}){{0,3}}+{_NAME_WORD}(?> {surname}){{1,2}}+",
        "Person": rf"{START}(?={CAPITAL})(?:(?:{title}){{1,2}}{surname}(?: {surname})?"
        rf"|(?:{_INITIAL})?{words['given']}(?: (?={CAPITAL}){words['given']}(?= {CAPITAL}))?\s{surname}"
        rf"|{_NAME_WORD} (?={CAPITAL}\.){surname})",
        "Phrase": rf"{START}{_PHRASE_WORD}(?> (?:& )?{_PHRASE_WORD}){{0,11}}+",
    }
