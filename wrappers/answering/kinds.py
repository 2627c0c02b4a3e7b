"""How well a phrase fits the kind of answer that a question expects: 1 is a plain fit."""

import re
from collections.abc import Sequence

from wrappers.answering.questions import Question
from wrappers.answering.words import OPENING_QUOTES, Word, stemmed_lists
from wrappers.text.lexicon import word_lists

YEAR = re.compile(r"(?:1\d|20)\d\ds?")
PLACE_KINDS = ("place", "city", "country", "state")
NAMED = frozenset({"person", "organisation", "title", *PLACE_KINDS})
MEASURED = frozenset({"count", "amount", "length or duration", *word_lists("measures")})
_NAMES, _KINDS = word_lists("names"), word_lists("kinds")
_PLACES = _KINDS["country"] | _KINDS["state"] | _KINDS["city"] | _KINDS["continent"]
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_WITH_FOCUS = 2.5  # "Landmark Tower" for "What tower ..."


def units_in(words: Sequence[Word]) -> set[str]:
    """What the units among some words measure."""
    stems = {word.stem for word in words} | {word.text for word in words}
    return {kind for kind, units in stemmed_lists("measures").items() if not units.isdisjoint(stems)}


def fit_of_date(words: Sequence[Word], first: int, last: int, question: Question) -> float:
    has_year = not any(word.lowered in _NAMES["month"] for word in words[first:last]) or YEAR.fullmatch(
        words[last - 1].lowered
    )
    return 1.0 if has_year else 0.4 if question.kind == "date" else 0.05


def fit_of_number(words: Sequence[Word], first: int, last: int, question: Question) -> float:
    own, kind = words[first:last], question.kind
    units, alone = units_in(own), own[0].lowered if len(own) == 1 else ""
    if YEAR.fullmatch(alone):
        return 0.1 if question.focus in (word.stem for word in words[last : last + 1]) else 0.01
    if kind not in MEASURED:
        return 0.2 if units else 0.1
    if kind == "count":
        if question.focus in (word.stem for word in words[first : last + 3]):
            return 1.0
        return 0.02 if units or _ORDINAL.fullmatch(alone) else 0.1 if alone == "one" else 0.4
    if units & set(kind.split(" or ")) or (units and kind == "amount"):
        return 1.0
    if kind == "age" and re.fullmatch(r"\d\d?s?", alone):
        return 0.8
    return 0.1 if not units or kind == "area" else 0.03


def fit_of_words(words: Sequence[Word], first: int, last: int, question: Question) -> float:
    own, kind = words[first:last], question.kind
    before = "".join([word.lowered for word in words[max(0, first - 2) : first] if word.text != "."][-1:])
    guess = _guess(own, before)
    # A sentence or a headline puts capitals on words that are no names.
    is_doubtful = own[0].is_capitalised and (
        (len(own) == 1 and before in ("", *OPENING_QUOTES)) or own[0].text.isupper()
    )
    fit = 0.5 if is_doubtful and guess != "place" else 1.0
    if kind == "person":
        unknown = 0.25 if before in ("the", "in", "a") else 0.7 if len(own) > 1 else 0.45
        return 1.0 if guess == "person" else 0.08 if guess else fit * unknown
    if question.focus in (own[0].stem, own[-1].stem):
        fit *= _WITH_FOCUS
    if kind in PLACE_KINDS:
        return _fit_of_place(own, before, words[last : last + 2], guess, kind) * fit
    if kind in NAMED or kind == "name":
        is_marked = guess == kind if kind == "organisation" else before in OPENING_QUOTES
        fit *= 1.0 if is_marked else 0.8 if kind == "name" else 0.25 if guess == "person" else 0.6
        is_unlikely = guess == "people" or _text(own) in _PLACES or not own[0].is_capitalised
        return fit * (0.2 if is_unlikely else 1) * (1 if len(own) > 1 else 0.7)
    if kind in _KINDS and kind != "thing":
        is_listed = any(word.stem in stemmed_lists("kinds")[kind] for word in own[-2:])
        return (
            1.0 if is_listed or (kind == "occupation" and _text(own).endswith(("ist", "ian"))) else fit * 0.1
        )
    return fit * {"people": 0.2, "person": 0.35}.get(guess, 0.5 if own[0].is_capitalised else 0.6)


def _fit_of_place(own: Sequence[Word], before: str, after: Sequence[Word], guess: str, kind: str) -> float:
    if guess == "place" if kind == "place" else _text(own) in _KINDS[kind]:
        return 1.0
    if guess in ("person", "people") or _text(own) in _PLACES:
        return 0.06
    has_region = len(after) == 2 and after[0].text == "," and after[1].lowered in _PLACES
    is_located = has_region or before in ("in", "at", "near", "from")
    # The lists of countries and states are nearly whole, so what they lack is seldom one.
    return (0.7 if is_located else 0.2) * (0.3 if kind in ("country", "state") else 1)


def _guess(own: Sequence[Word], before: str) -> str:
    """What a name is by the lexicon: a place, an organisation, a people, a thing or a person; or nothing."""
    listed = stemmed_lists("kinds")
    has_given_name = any(word.lowered in _NAMES["given"] for word in own[:-1])
    if _text(own) in _PLACES or (not has_given_name and {own[0].stem, own[-1].stem} & listed["place"]):
        return "place"
    if any(word.stem in listed["organisation"] for word in own):
        return "organisation"
    if own[-1].lowered.removesuffix("s") in _KINDS["nationality"]:
        return "people"
    if has_given_name or before in _NAMES["title"]:
        return "person"
    return "thing" if own[-1].stem in listed["thing"] or _text(own) in _NAMES["month"] else ""


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.lowered for word in words)
