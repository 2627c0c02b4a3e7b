"""How well a phrase fits the kind of answer that a question expects: 1 is a plain fit."""

import re
from collections.abc import Sequence

from wrappers.answering.questions import Question
from wrappers.answering.words import OPENING_QUOTES, Word, stemmed_lists
from wrappers.text.lexicon import word_lists
from wrappers.text.names import KINDS, NAMES, PLACES, listed_kind
from wrappers.text.quantities import YEAR

PLACE_KINDS = ("place", "city", "country", "state")
NAMED = frozenset({"person", "organisation", "title", *PLACE_KINDS})
MEASURED = frozenset({"count", "amount", "number", "length or duration", *word_lists("measures")})
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_WITH_FOCUS = 2.5  # "Landmark Tower" for "What tower ..."


def _units_in(words: Sequence[Word]) -> set[str]:
    """What the units among some words measure."""
    stems = {word.stem for word in words} | {word.text for word in words}
    return {kind for kind, units in stemmed_lists("measures").items() if not units.isdisjoint(stems)}


def fit_of_date(words: Sequence[Word], first: int, last: int, question: Question) -> float:
    has_month = any(word.lowered in NAMES["month"] for word in words[first:last])
    has_year = not has_month or re.search(YEAR, _text(words[first:last]))
    return 1.0 if has_year else 0.4 if question.kind == "date" else 0.05


def fit_of_number(words: Sequence[Word], first: int, last: int, question: Question) -> float:
    own, kind = words[first:last], question.kind
    units, alone = _units_in(own), own[0].lowered if len(own) == 1 else ""
    if re.fullmatch(YEAR, alone):
        return 0.1 if question.focus in (word.stem for word in words[last : last + 1]) else 0.01
    bare = 0.05 if _ORDINAL.fullmatch(alone) else 0.2 if alone == "one" else 1.0
    if kind == "number":
        return bare
    if kind not in MEASURED:
        return 0.1 if units else 0.05
    if kind == "count":
        is_counted = question.focus in (word.stem for word in words[first : last + 3])
        return 1.0 if is_counted else 0.02 if units else bare * 0.4
    return _fit_of_measure(units, alone, kind)


def _fit_of_measure(units: set[str], alone: str, kind: str) -> float:
    if units & set(kind.split(" or ")) or (units and kind == "amount"):
        return 1.0
    if kind == "age" and re.fullmatch(r"\d\d?s?", alone):
        return 0.8
    return 0.1 if not units or kind == "area" else 0.03


def fit_of_words(words: Sequence[Word], first: int, last: int, question: Question) -> float:
    own, kind = words[first:last], question.kind
    before = "".join([word.lowered for word in words[max(0, first - 2) : first] if word.text != "."][-1:])
    guess = _guess(own, before)
    fit = 0.5 if _has_doubtful_capital(own, before) and guess != "place" else 1.0
    if kind == "person":
        return _fit_of_person(own, before, guess, fit)
    if question.focus in (own[0].stem, own[-1].stem) and (own[0].is_capitalised or kind != "thing"):
        fit *= _WITH_FOCUS
    if kind in PLACE_KINDS:
        return _fit_of_place(own, before, words[last : last + 2], guess, kind) * fit
    if kind in NAMED or kind == "name":
        return _fit_of_name(own, before, guess, kind) * fit
    if kind in KINDS and kind != "thing":
        return 1.0 if _is_listed(own, kind) else fit * 0.1
    if len(own) == 1 and own[0].text.islower() and own[0].text.endswith("ing"):  # more often a verb
        fit /= 3
    return fit * {"people": 0.2, "person": 0.35}.get(guess, 0.5 if own[0].is_capitalised else 0.6)


def _has_doubtful_capital(own: Sequence[Word], before: str) -> bool:
    """A sentence or a headline puts capitals on words that are no names."""
    opens = len(own) == 1 and before in ("", *OPENING_QUOTES)
    return own[0].is_capitalised and (opens or own[0].text.isupper())


def _fit_of_person(own: Sequence[Word], before: str, guess: str, fit: float) -> float:
    unknown = 0.25 if before in ("the", "in", "a") else 0.7 if len(own) > 1 else 0.45
    return 1.0 if guess == "person" else 0.08 if guess else fit * unknown


def _fit_of_name(own: Sequence[Word], before: str, guess: str, kind: str) -> float:
    is_marked = guess == kind if kind == "organisation" else before in OPENING_QUOTES
    fit = 1.0 if is_marked else 0.8 if kind == "name" else 0.25 if guess == "person" else 0.6
    is_unlikely = guess == "people" or _text(own) in PLACES or not own[0].is_capitalised
    return fit * (0.2 if is_unlikely else 1) * (1 if len(own) > 1 else 0.7)


def _is_listed(own: Sequence[Word], kind: str) -> bool:
    is_listed = any(word.stem in stemmed_lists("kinds")[kind] for word in own[-2:])
    return is_listed or (kind == "occupation" and _text(own).endswith(("ist", "ian")))


def _fit_of_place(own: Sequence[Word], before: str, after: Sequence[Word], guess: str, kind: str) -> float:
    if guess == "place" if kind == "place" else _text(own) in KINDS[kind]:
        return 1.0
    if guess in ("person", "people") or _text(own) in PLACES:
        return 0.06
    has_region = len(after) == 2 and after[0].text == "," and after[1].lowered in PLACES
    is_located = has_region or before in ("in", "at", "near", "from")
    # The lists of countries and states are nearly whole, so what they lack is seldom one.
    return (0.7 if is_located else 0.2) * (0.3 if kind in ("country", "state") else 1)


def _guess(own: Sequence[Word], before: str) -> str:
    """What a name is by the lexicon: a place, an organisation, a people, a thing or a person; or nothing."""
    if kind := listed_kind([word.lowered for word in own]):
        return kind
    if before in NAMES["title"]:
        return "person"
    return "thing" if own[-1].stem in stemmed_lists("kinds")["thing"] or _text(own) in NAMES["month"] else ""


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.lowered for word in words)
