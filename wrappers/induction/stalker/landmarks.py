"""The landmarks that can stand for a tag or a caption, each with a cost."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wrappers.html.captions import CAPTION_TAGS, COLONS
from wrappers.html.classes import is_generated, is_passing, is_styling, stem_of
from wrappers.html.syntax import BLOCK_TAGS, INLINE_TAGS
from wrappers.induction.costs import ATTRIBUTES, BARE, FAIR, HEAVY, LARGE, SLIGHT, SMALL, TAGS, TIE
from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.rules.landmarks import FLAGS, Landmark
from wrappers.rules.tokens import Comment, Tag, Text, Token, Wildcard
from wrappers.text.subjects import names_field

_PRESENTATIONAL = frozenset(
    {"align", "bgcolor", "color", "colspan", "face", "height", "size", "style", "target", "valign", "width"}
)
_ORDINARY_TAGS = (
    BLOCK_TAGS | INLINE_TAGS | {"meta", "link", "script", "input", "option", "select", "button", "svg"}
)
_USABLE_VALUE = re.compile(r"""[^"'<>*!\n\r\t]{1,150}""")


class Costed(NamedTuple):
    landmark: Landmark
    cost: float


def tag_landmarks(document: Document, tag: int, field: str = "") -> Sequence[Costed]:
    """The ways to name a tag, best first. The tag alone is always among them."""
    token = document.token(tag)
    if isinstance(token, Comment):
        is_usable = 2 < len(token.text) < 60 and "<" not in token.text and "--" not in token.text
        return [Costed((token,), LARGE)] if is_usable else []
    if document.closing[tag]:
        return [Costed((token,), BARE + SLIGHT)]
    return _variants(document.names[tag], tuple(document.attributes(tag).items()), field)


@lru_cache(maxsize=8192)
def _variants(name: str, attributes: tuple[tuple[str, str], ...], field: str) -> Sequence[Costed]:
    bare = TAGS.get(name, BARE if name in _ORDINARY_TAGS else FAIR - names_field(name, field) * FAIR)
    found = [Costed((Tag(name),), bare)]
    for key, value, cost in _conditions(attributes):
        cost = min(cost, bare + (FAIR if is_passing(value) else SLIGHT))
        cost -= min(FAIR, cost - TIE) * names_field(value if value != "*" else key, field)
        found.append(Costed((Tag(name, ((key, value),)),), cost + 0.02 * (len(value) < 5)))
    return sorted(found, key=lambda variant: variant.cost)


def _conditions(attributes: tuple[tuple[str, str], ...]) -> Iterator[tuple[str, str, float]]:
    for key, value in attributes:
        if not re.fullmatch(r"[a-z][\w-]*", key):
            continue
        if key == "class":
            yield from ((key, form, cost) for form, cost in _class_forms(value))
        elif key in FLAGS:
            yield key, "*", SMALL
        elif key in ("href", "src"):
            if (
                folder := re.match(r"[a-z]+:(?!/)|(?!\.)[^?#\d]*?[^/?#\d:]{3}[/?]", value)
            ) and _USABLE_VALUE.fullmatch(folder[0]):
                yield key, folder[0] + "*", HEAVY
        elif key.startswith("data-") and key not in ATTRIBUTES:
            yield key, "*", HEAVY + is_generated(key)
            if re.fullmatch(r"[a-zA-Z_-]{3,30}", value):
                yield key, value, LARGE
        elif _USABLE_VALUE.fullmatch(value) and value == value.strip():
            if value == "application/ld+json":
                yield key, value, SMALL
            elif key in ATTRIBUTES:
                yield from ((key, form, cost) for form, cost in _forms(value, ATTRIBUTES[key]))
            elif key in _PRESENTATIONAL:
                yield key, value, HEAVY


def _class_forms(classes: str) -> Iterator[tuple[str, float]]:
    """The best of a tag's classes, and all that last together, which are as weak as the weakest."""
    words = list(filter(_USABLE_VALUE.fullmatch, classes.split()))
    costs = sorted((cost - len(form) / 1000, form) for word in words for form, cost in _forms(word, FAIR))
    yield from ((form, cost) for cost, form in costs[:4])
    if 1 < len(words) <= 6:
        yield " ".join([word for word in words if not is_passing(word)] or words), costs[-1][0] + SLIGHT


def _forms(value: str, cost: float) -> Iterator[tuple[str, float]]:
    """The ways to write an attribute's value, with their costs: its stem, if it has one, and itself."""
    if stem := stem_of(value):
        yield stem + "*", cost + SMALL
    is_look = cost > 0.5 if ":" in value[:8] else is_styling(value)  # og:title is no look; md:flex is
    yield value, cost + HEAVY * (is_generated(value) or is_passing(value)) + LARGE * is_look


def caption_landmarks(document: Document, tag: int, low: int, field: str) -> list[Costed]:
    """The ways to name the text that stands before a tag: its last words, alone or between their tags."""
    start, end = document.text_before(tag)
    tokens = [placed.token for placed in document.tokens_before(end, max(low, start), 7)]
    words = [token.text for token in tokens if isinstance(token, Text)]
    if start in document.data or not any(word.isalpha() for word in words) or tag >= len(document.names):
        return []
    cost = _caption_cost(words, document.names[tag], field)
    after = (document.token(tag),) if document.closing[tag] else ()
    if len(tokens) == 7:
        return [Costed((*tokens[-3:], *after), cost + LARGE)]
    found = [Costed((*tokens, *after), cost + SMALL)]
    if tag and document.starts[tag - 1] >= low and document.names[tag - 1] != COMMENT_NAME:
        found = [Costed((document.token(tag - 1), *tokens, *after), cost + SMALL)]
        if len(tokens) > 2 and len(words[0]) > 3:
            found.append(Costed((document.token(tag - 1), tokens[0]), cost + LARGE))
    if len(tokens) > 2 and words[-2].isalpha():
        found.append(Costed((*tokens[-2:], *after), cost + FAIR))
    return found


def _caption_cost(words: list[str], next_tag: str, field: str) -> float:
    """Words are a likelier caption with a colon, in a caption's tag, or like the field's name."""
    cost = LARGE * any(map(str.isdecimal, words[-4:])) - SMALL * names_field(" ".join(words), field)
    cost += LARGE * (max(map(len, words)) < 3 and "".join(words).isascii())
    if words[-1] in COLONS:
        return cost - SLIGHT
    if next_tag in ("h1", "title") or any(word in COLONS for word in words):
        return cost + HEAVY  # the page's own name, or a caption together with its value
    return cost if next_tag in CAPTION_TAGS else cost + (FAIR if next_tag in ("a", "button") else SMALL)


def wildcards(token: Token, classes: Sequence[Wildcard] = ()) -> list[Wildcard]:
    """The classes that a token belongs to, narrowest first."""
    if not isinstance(token, Text):
        return [Wildcard("HtmlTag")] if isinstance(token, Tag) else []
    text = token.text
    own = [wildcard for wildcard in classes if text.casefold() in map(str.casefold, wildcard.terms)]
    if text.isalpha():
        cases = ["AllCaps", "Capitalized"] if text.isupper() else ["Capitalized"] if text[0].isupper() else []
        names = [*cases, "Alphabetic", "Word"]
    else:
        names = ["Numeric", "AlphaNumeric"] if text.isdecimal() else ["Symbol"]
    return own + [Wildcard(name) for name in names]
