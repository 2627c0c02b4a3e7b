"""Landmarks, which are runs of consecutive tokens, and the expressions that match them."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from wrappers.html.syntax import (
    ATTRIBUTE_VALUE,
    ATTRIBUTES,
    ENTITY,
    LOOP,
    NAME_END,
    SPACE_ENTITY,
    TAG,
    TAG_END,
    any_of,
)
from wrappers.rules.tokens import (
    BUILT_IN_CLASSES,
    Comment,
    Tag,
    Text,
    Token,
    Wildcard,
    is_unspaced,
    tokens_of,
)
from wrappers.text.words import LETTER

Landmark: TypeAlias = tuple[Token, ...]

ANY_TAG = Wildcard("HtmlTag")
NEWLINE = Wildcard("Newline")
GAP = rf"\s*+{LOOP}{SPACE_ENTITY}\s*+)*+"
_GAP_IN_LINE = rf"{LOOP}[^\S\n]|{SPACE_ENTITY})*+"
_OTHER_ATTRIBUTES = rf"(?:[\s/]*+[^\s=<>]++(?:\s*+=\s*+{ATTRIBUTE_VALUE}|)){{0,200}}?\s*+"
FLAGS = ("selected", "checked")  # attributes that need no value
LACKING = "!*"  # in the place of a value: the tag has no such attribute


def expression(landmark: Landmark) -> str:
    """The regular expression that matches a landmark."""
    return "".join(token_expressions(landmark))


def token_expressions(landmark: Landmark) -> list[str]:
    """Those of its tokens, each but the first with the gap before it."""
    gaps = ["", *(_GAP_IN_LINE if token == NEWLINE else GAP for token in landmark[1:])]
    return [gap + _token_expression(token) for gap, token in zip(gaps, landmark, strict=True)]


def attribute_prefix(name: str) -> str:
    """Matches from just after a tag's name up to the value of its attribute."""
    return rf"{_OTHER_ATTRIBUTES}(?ai:{re.escape(name)})\s*+=\s*+"


def begins_with_markup(landmark: Landmark) -> bool:
    return isinstance(landmark[0], Tag | Comment) or landmark[0] == ANY_TAG


def _token_expression(token: Token) -> str:
    if isinstance(token, Tag):
        conditions = "".join(_attribute_expression(*attribute) for attribute in token.attributes)
        general = f"{any_of([token.name])}{NAME_END}{conditions}{ATTRIBUTES}>"
        if not token.attributes:
            general = f"{re.escape(token.name)}>|{any_of([token.name])}{TAG_END}"
        return f"<{'/' * token.closing}(?:{_usual_spelling(token)}{general})"
    if isinstance(token, Comment):
        return r"<!--\s*+" + r"\s++".join(map(re.escape, token.text.split())) + r"\s*+-->"
    if isinstance(token, Text):
        return _text_expression(token)
    if not token.terms:
        return BUILT_IN_CLASSES[token.name]
    terms = map(tokens_of, sorted(token.terms, key=len)[::-1])
    return f"(?i:{'|'.join(expression(term) for term in terms if term)})"


def _usual_spelling(tag: Tag) -> str:
    """A branch for the tag as most sites write it, which matches many times quicker than the general one."""
    if len(tag.attributes) != 1 or re.search(r"[!|]|\*.", (value := tag.attributes[0][1])):
        return ""
    written = f'(?ai:{re.escape(f"{tag.name} {tag.attributes[0][0]}")})="{re.escape(value.removesuffix("*"))}'
    return written + ('[^"]*+"' if value.endswith("*") else '"') + f"(?:>|{ATTRIBUTES}>)|"


def _attribute_expression(name: str, value: str) -> str:
    if value == LACKING:
        return rf"(?!{_OTHER_ATTRIBUTES}(?ai:{re.escape(name)})[\s/>=])"
    if name in FLAGS and value == "*":
        return rf"(?={_OTHER_ATTRIBUTES}(?ai:{name})[\s/>=])"
    prefix = attribute_prefix(name)
    return "".join(
        f"(?{'=' if holds else '!'}{prefix}{test})" for test, holds in value_conditions(name, value)
    )


def value_conditions(name: str, value: str) -> Iterator[tuple[str, bool]]:
    """Expressions for what follows an attribute's "=", each with whether it must match or must not."""
    if name != "class":
        literal = re.escape(value.removesuffix("*"))
        yield rf"[\"']?{literal}" if value.endswith("*") else rf"(?:[\"']{literal}[\"']|{literal}[\s>])", True
    for word in value.split() if name == "class" else ():
        options = "|".join(map(re.escape, word.removeprefix("!").removesuffix("*").split("|")))
        ending = "" if word.endswith("*") else r"[\s\"'>]"
        yield rf"(?:[\"'](?:[^\"'\s]*+\s)*?|)(?:{options}){ending}", not word.startswith("!")


def _text_expression(token: Text) -> str:
    text = token.text
    literal = f"(?i:{re.escape(text)})" if token.any_case else re.escape(text)
    # The look-behind comes second so that a search still starts from the literal.
    for same_kind, is_kind in (
        (r"\d", text.isdecimal()),
        (LETTER, text.isalnum() and not is_unspaced(text[0])),
    ):
        if is_kind:
            return f"{literal}(?<!{same_kind}.{{{len(text)}}})(?!{same_kind})"
    return {"&": f"(?!{ENTITY})&", "<": f"(?!{TAG}|<!--)<"}.get(text, literal)
