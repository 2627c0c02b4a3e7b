"""Read the ways in which English gives one name a role at another, so that they all count as one wording.

"Ann, the head of Acme", "Ann is head of Acme", "Ann, Acme's head", "Acme head Ann" and "the head of Acme,
Ann" each say that Ann is `head` of Acme. In the expressions, a bar stands for a value.
"""

import re
from itertools import groupby, takewhile
from typing import NamedTuple

from wrappers.relations.wordings import NAME, NUMBER, is_noun

_WORD = r"[a-z][a-z-]*+"
_LINK = r"(?:of|at|for|with|in|from)"
_ARTICLE = r"(?:(?:an?|the|its|their) )"
_OWNS = r" ?['’]s?"
_NOUNS = rf"(?P<nouns>(?:(?:(?!{_LINK} ){_WORD}|[{NAME},]) ?){{1,8}}?)"
_IS = (
    r"(?:(?:is|was|ha[sd] been|became|will be(?:come)?|remains)(?: named| elected| appointed)?"
    r"|(?:serve|work)[sd]?(?:ed)? as)"
)
_AGE = rf"(?: ?, {NUMBER}(?= ?,))?"
_APPOSED = rf"{_AGE}(?: ?,)? (?:(?:who )?{_IS} )?(?:(?:now|then|also|[a-z]+ly) )?"
# What the role is about, or in which part: "a professor of law at", "the head of the Lab at".
_FIELD = rf"(?:(?:(?:of|for|in) (?P<field>(?:(?:{_WORD}|{NAME}) ){{1,5}}?)))??"
_FORWARD = re.compile(rf"{_APPOSED}{_ARTICLE}?{_NOUNS}(?<= ){_FIELD}(?P<link>{_LINK}) (?:the )?")
_BEFORE_OWNER = re.compile(rf"{_APPOSED}(?P<article>{_ARTICLE}(?:{_WORD} )?)?")
_AFTER_OWNER = re.compile(rf"(?P<owns>{_OWNS})? ((?:{_WORD} ?){{1,7}})(?P<end>[,.;]|$)?")
_TITLE = re.compile(
    rf"(?P<owns>{_OWNS})? {_NOUNS}(?:(?<= )(?:of|for) (?P<field>(?:{_WORD} ?){{1,3}}))??(?P<comma>,)? "
)
_ROLE_OF = re.compile(rf"(?:^|\b(?i:the|an?) ){_NOUNS}(?<= )(?P<link>{_LINK}) (?:the )?$")
_JOINS = ("and", ",")


class Role(NamedTuple):
    """`nouns` has each role's last noun, after the word that modifies it, if any.

    It `is_turned` if the second name has the role at the first.
    """

    nouns: list[str]
    is_turned: bool = False
    follows: bool = False  # it stands after both names
    link: str = "of"  # or "in" or "from", which say something else: "a lawyer in Rome"


def role_in(before: str, between: str, after: str) -> Role | None:
    """`before` and `after` reach to the next entities; in `between`, others stand as their sorts."""
    between = between.lower()  # "Acme President Ann Lee"
    if (found := _FORWARD.fullmatch(between)) and (nouns := _nouns_of(found)):
        return Role(nouns, link=_link_of(found))
    if (found := _BEFORE_OWNER.fullmatch(between)) and (nouns := _following(found, after)):
        return Role(nouns, follows=True)
    if (found := _TITLE.fullmatch(between)) and (nouns := _title(found, before)):
        return Role(nouns, is_turned=True)
    # After a comma, the role is that of the name before: "Ann, the head of Acme, Bob, ...".
    if between.strip() == "," and not before.lstrip().startswith(",") and (found := _ROLE_OF.search(before)):
        return Role(nouns, is_turned=True, link=_link_of(found)) if (nouns := _nouns_of(found)) else None
    return None


def _link_of(found: re.Match[str]) -> str:
    return found["link"] if found["link"] in ("in", "from") else "of"


def _following(opening: re.Match[str], after: str) -> list[str]:
    """The role that follows the second name, as in "Ann, an Acme engineer"."""
    if not (opening[0].strip() and (found := _AFTER_OWNER.match(after))):
        return []
    words = found[2].split()
    own = list(takewhile(lambda word: word in _JOINS or _may_be_role(word), words))
    is_whole = len(own) == len(words) and found["end"] is not None
    return _heads(own) if is_whole or found["owns"] or opening["article"] else []


def _title(found: re.Match[str], before: str) -> list[str]:
    """Without a possessive or an article, a comma may as well part two names of a list."""
    has_article = re.search(rf"(?i:\b{_ARTICLE})(?:{_WORD} )?$", before)
    words = found["nouns"].replace(",", " , ").split()
    if NAME in words or "," in words or (found["comma"] and not (found["owns"] or has_article)):
        return []
    return _nouns_of(found)


def _nouns_of(found: re.Match[str]) -> list[str]:
    field = (found.groupdict().get("field") or "").split()
    if not all(word in ("the", "and", NAME) or is_noun(word.replace("-", "")) for word in field):
        return []
    return _heads(found["nouns"].replace(",", " , ").split())


def _heads(words: list[str]) -> list[str]:
    """Empty unless the words are noun phrases, joined by "and" or commas."""
    if not words or words[0] in _JOINS:
        return []
    if not all(word in (*_JOINS, NAME, "a", "the") or _may_be_role(word) for word in words):
        return []
    phrases = [
        " ".join(own).split("-")[-1].split()
        for joins, own in groupby(words, _JOINS.__contains__)
        if not joins
    ]
    if not all(phrase and _is_singular(phrase[-1]) for phrase in phrases):
        return []
    return [" ".join(filter(is_noun, phrase[-2:])) for phrase in phrases]


def _may_be_role(word: str) -> bool:
    return "-" in word or is_noun(word)


def _is_singular(word: str) -> bool:
    """A word in -s, -ed or -ing is more often a verb here."""
    return is_noun(word) and not re.search(r"[^s]s$|.[^e]ed$|...ing$", word)
