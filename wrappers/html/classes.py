"""What the name of a class or an id is worth: whether a build made it up, or it only sets a look."""

import re
from functools import lru_cache

from wrappers.text.words import words_of

_FRAMEWORK = r"(?:css|sc|jsx|svelte|emotion)-"
_GENERATED = re.compile(rf"\d{{3}}|[a-zA-Z]\d+[a-zA-Z]|^{_FRAMEWORK}|[a-z][A-Z]{{2}}|^_|[&=?]|:r\w+:")
_STEM = re.compile(r"(.{3,}?(?:__|--|[-_]))(?=[\w-]*[\dA-Z])[\w-]{4,10}|(.*?[A-Za-z]{3}[-_]?)\d+")
_PASSING = "odd(?:row)?|even(?:row)?|alt|alternate|first|last|active|selected|current|clear(?:fix)?"
_UTILITIES = (
    "[mp][trblxyse]?|[wh]|col|row|gap|text|font|bg|border|flex|grid|items|justify|align|d|u|is|has|js"
    "|pull|float|rounded|shadow|leading|tracking|space|min|max|z|span|btn|ng|v"
)
_LOOKS = (
    "left|right|center|bold|small|large|block|inline|hidden|relative|absolute|container|wrapper"
    "|uppercase|truncate"
)
_VAGUE = (
    "auto|base|big|body|bottom|box|cell|color|column|content|ctl|data|details?|div|field|full|heading|icon"
)
_VAGUE += (
    "|info|inner|item|label|lbl|link|list|main|none|normal|outer|page|print|standard|style|top|txt|val|wrap"
)
_STYLING = re.compile(rf"[:\[/]|^-?(?:{_UTILITIES})(?:-|\d|$)|^(?:{_LOOKS}|{_PASSING})$")
_SAYS_NOTHING = re.compile(rf".?.?|value|{_UTILITIES}|{_LOOKS}|{_PASSING}|{_VAGUE}")
_COMES_AND_GOES = re.compile(rf"(?i:(?:.*[-_])?(?:{_PASSING}))|.?")


def is_generated(name: str) -> bool:
    """Whether a name, such as `Price_amount__x7Gh2` or `post-4711`, lasts only for one build or one page."""
    stem = _STEM.fullmatch(name)
    return bool(_GENERATED.search(name.removeprefix("ctl00")) or (stem and "__" in (stem[1] or "")))


def stem_of(name: str) -> str:
    """The start that outlasts a generated name, such as `Price_amount__`. Empty if there is none."""
    found = _STEM.fullmatch(name)
    stem = found[1] or found[2] if found and is_generated(name) else ""
    return "" if _GENERATED.search(stem) else stem


@lru_cache(maxsize=8192)
def lasting_name(name: str) -> str:
    """What like elements share of a name: no hash and no number. Empty for a state, such as `odd`."""
    shared = re.sub(rf"^{_FRAMEWORK}.*|__(?=\w*\d)\w{{5}}$|[-_]*\d+", "", name)
    return "" if _COMES_AND_GOES.fullmatch(shared) else shared


def is_passing(name: str) -> bool:
    """Whether a class comes and goes with an element's place or state, as `field-odd` and `active` do."""
    return len(name) > 1 and _COMES_AND_GOES.fullmatch(name) is not None


def is_styling(name: str) -> bool:
    """Whether a class sets a look or a state, as `mt-4`, `md:flex` and `active` do."""
    return _STYLING.search(name) is not None


def telling_words(name: str) -> list[str]:
    """The words of a name that say what its element holds: `price` of `price-box__inner`."""
    return [word for word in words_of(name) if not _SAYS_NOTHING.fullmatch(word)]


def is_plain(name: str) -> bool:
    """Whether a class can be written in a rule's list of classes as it is."""
    return name.replace("-", "_").isidentifier()
