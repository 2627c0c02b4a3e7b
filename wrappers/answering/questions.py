"""Read a question: the terms to search for, the kind of answer, and the statements that would answer it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeAlias

from wrappers.answering.words import (
    GRAMMAR,
    Word,
    cut,
    related_words,
    stemmed_lists,
)
from wrappers.errors import LimitError
from wrappers.limits import QUESTION_CHARACTERS
from wrappers.text.stems import stem

_ASKING = ("who", "whom", "whose", "when", "where", "why", "how", "what", "which")
_BE, _DO = ("is", "are", "was", "were", "'s"), ("do", "does", "did")
ARTICLES = ("a", "an", "the")
_PREPOSITIONS = {
    "date": ("in", "on", "since"),
    "year": ("in", "since"),
    "place": ("in", "at", "near", "from"),
}
_NAMING = ("called", "named", "as", "name")


_Expectation: TypeAlias = tuple[str, str, Sequence[Word]]  # the kind, the focus, and words that only ask


class Rewrite(NamedTuple):
    """The stems that stand just before and just after the answer in a statement, without articles."""

    before: tuple[str, ...]
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question:
    terms: tuple[Word, ...]
    kind: str  # a heading of the lexicon's "asking", or "name", "thing", "reason" or "expansion"
    focus: str  # the stem of the noun that names what is asked for, if there is one
    verb: str  # the stem of the main verb, if there is one
    rewrites: frozenset[Rewrite]


def read_question(text: str) -> Question:
    if len(text) > QUESTION_CHARACTERS:
        raise LimitError(f"the question has {len(text):,} characters; the limit is {QUESTION_CHARACTERS}")
    words = [word for word in cut(text)[0] if any(map(str.isalnum, word.text))]
    lowered = [word.lowered for word in words]
    asking = next((n for n, word in enumerate(lowered) if word in _ASKING), 0)
    opener, rest = "".join(lowered[asking : asking + 1]), words[asking + 1 :]
    if opener not in (*_ASKING, "name"):
        opener, rest = "what", words
    kind, focus, spent = _expected(opener, rest)
    terms = _terms([word for word in words if not word.is_function and word not in spent], opener)
    if kind == "count" and {"most", "can", "may"} & set(lowered):  # it asks for a limit
        terms += cut("maximum")[0]
    verb = _main_verb(rest, terms, focus)
    rewrites = frozenset(_rewrites(kind, rest, verb, focus, lowered[:asking]))
    return Question(tuple({word.stem: word for word in terms}.values()), kind, focus, verb, rewrites)


def _terms(content: list[Word], opener: str) -> list[Word]:
    """The words to search for: not the vague ones, nor the "Name" that asks, unless they are all."""
    own = content[opener == "name" :]
    return [word for word in own if word.is_capitalised or word.lowered not in GRAMMAR["vague"]] or content


def search_queries(text: str) -> list[str]:
    """What to type into a search that wants every word: the terms; those without the verb; the names."""
    question = read_question(text)
    nouns = [word for word in question.terms if word.stem not in (question.verb, question.focus)]
    choices = (question.terms, nouns, [word for word in nouns if word.is_capitalised])
    return list(dict.fromkeys(" ".join(word.text for word in words) for words in choices if words))


def _expected(opener: str, rest: Sequence[Word]) -> _Expectation:
    stems, last = {word.stem for word in rest}, rest[-1].lowered if rest else ""
    if opener in ("who", "whom", "whose"):
        return _expected_of_who(rest)
    if opener in ("when", "where", "why"):
        return {"when": "date", "where": "place", "why": "reason"}[opener], "", ()
    if opener == "how":
        return _expected_of_how(rest)
    if "stand" in stems and last == "for":
        return "expansion", "", [word for word in rest if word.stem == "stand"]
    if "die" in stems and last in ("of", "from"):
        return "disease", "", ()
    return _expected_of_what(rest)


def _expected_of_who(rest: Sequence[Word]) -> _Expectation:
    if len(rest) < 2 or rest[0].lowered not in _BE:
        return "person", "", ()
    focus = next(_focus_nouns(rest), None)
    is_definition = all(word.is_capitalised for word in rest[1:])
    return "occupation" if is_definition else "person", focus.stem if focus else "", ()


def _expected_of_what(rest: Sequence[Word]) -> _Expectation:
    stems = {word.stem for word in rest}
    unknown, noun = "name" if stems & {"name", "call"} else "thing", next(_focus_nouns(rest), None)
    for at, word in enumerate(rest[:5]):
        # "The number of columns" and "the most columns" ask how many.
        counted = _noun_run(rest[at + 1 + (word.lowered == "number") :])
        if word.lowered in ("number", "most", "fewest") and counted and counted[-1].lowered.endswith("s"):
            return "count", counted[-1].stem, [word]
    if noun is None:
        return unknown, "", ()
    kind = _kind_named(noun)
    if kind in ("organisation", "title", "person", "place") and {"kind", "type", "sort"} & stems:
        kind = ""
    return (kind, "", [noun]) if kind in ("year", "date") else (kind or unknown, noun.stem, ())


def _expected_of_how(rest: Sequence[Word]) -> _Expectation:
    degree = rest[0].lowered if rest else ""
    stems = {word.stem for word in rest}
    if degree == "many":
        nouns = _noun_run(rest[1:])
        return "count", nouns[-1].stem if nouns else "", ()
    if degree == "much":
        return "weight" if "weigh" in stems else "amount" if _noun_run(rest[1:]) else "money", "", ()
    if degree == "long":
        return "length or duration" if rest[1:2] and rest[1].lowered in _BE else "duration", "", rest[:1]
    if rest and (kind := _kind_named(rest[0])):
        return kind, "", rest[:1]
    return "disease" if "die" in stems else "thing", "", ()


def _kind_named(noun: Word) -> str:
    return next((kind for kind, nouns in stemmed_lists("asking").items() if noun.stem in nouns), "")


def _noun_run(words: Sequence[Word]) -> list[Word]:
    """The words of the noun phrase that these begin with."""
    run = list(takewhile(lambda word: not word.is_function, words))
    return run[:1] + list(takewhile(lambda word: word.is_capitalised or not word.is_verb, run[1:]))


def _focus_nouns(rest: Sequence[Word]) -> Iterator[Word]:
    """The nouns that may name what is asked for, likeliest first.

    `What city ...`, `What is the capital of ...`, `What is Peru's capital`, `What kind of animal ...`
    """
    words = [word for word in rest if word.lowered not in ARTICLES]
    if not words or words[0].lowered in _DO or words[0].is_verb:
        return
    is_copula = words[0].lowered in _BE
    phrase = _asking_phrase(words[is_copula:], is_copula)
    common = [word for word in phrase if not word.is_name and word.lowered != "value"]
    yield from filter(_kind_named, common[::-1] if is_copula else common)
    yield from (word for word in (common[-1:] if is_copula else common[:2][::-1]) if word.lowered != "name")


def _asking_phrase(words: Sequence[Word], is_copula: bool) -> list[Word]:
    """The noun phrase that these begin with, or that after "kind of" or after a possessive."""
    while words[1:] and words[0].lowered in GRAMMAR["vague"] and words[1].lowered == "of":
        words = words[2:]
    run = _noun_run(words)
    owned = words[len(run) :]
    if is_copula and "'s" in (lowered := [word.lowered for word in owned]) and "of" not in lowered[:1]:
        return _noun_run(owned[lowered.index("'s") + 1 :])
    return run


def _main_verb(rest: Sequence[Word], terms: Sequence[Word], focus: str) -> str:
    plain = [word for word in rest if word in terms and not (word.is_name or word.is_number)]
    plain = [word for word in plain if word.stem != focus]
    verbs = [word for word in plain if word.is_verb or word.lowered == "born"]
    if not verbs and not set(_DO).isdisjoint(word.lowered for word in rest):
        verbs = [word for word in plain if any(a.is_name for a, b in pairwise(rest) if b == word)] or plain[
            -1:
        ]
    return next((word.stem for word in verbs or set(plain).intersection(rest[:1])), "")


def _rewrites(
    kind: str, rest: Sequence[Word], verb: str, focus: str, fronted: Sequence[str]
) -> Iterator[Rewrite]:
    """`Who wrote Dune` becomes `_ wrote Dune`, `written by _` and `Dune by _`, and so on."""
    words = [word for word in rest if word.lowered not in ARTICLES]
    content = [word.stem for word in words if not word.is_function]
    if not content:
        return
    verbs = [verb, *map(stem, related_words(verb))] if verb else []
    prepositions = [*fronted[-1:], *(word.lowered for word in words[-1:] if word.is_function)]
    prepositions += _PREPOSITIONS.get("place" if kind in ("city", "country", "state") else kind, ())
    for subject in [*verbs, content[-1]]:
        yield from (Rewrite((subject, stem(preposition))) for preposition in prepositions)
    for other in verbs:
        yield Rewrite((other,))
        if kind == "person":
            yield from (Rewrite((other, "by")), Rewrite((content[-1], "by")), Rewrite((), (other,)))
            yield Rewrite((), (",", "who", other))
    if (words[0].lowered in _BE and not verb) or kind in ("name", "expansion", "thing", "title", "count"):
        yield from _equations(content[-1], content[0])
        yield from (Rewrite((content[0], "is")), Rewrite((), ("by", content[0])))
    if kind in ("name", "title"):
        yield from (Rewrite((stem(naming),)) for naming in _NAMING)
    if focus:
        yield from (*_equations(focus, focus), Rewrite((focus, "of")), Rewrite((), (focus,)))


def _equations(before: str, after: str) -> Iterator[Rewrite]:
    """`X is _`, `_, X` and the like."""
    yield Rewrite((before,))
    for link in (*map(stem, _BE[:4]), ",", "(", ":", "|", "="):
        yield from (Rewrite((before, link)), Rewrite((), (link, after)))
