"""Answer a question by redundancy: what many sentences say in the place of the answer is likely to be it.

From Dumais, Banko, Brill, Lin and Ng, "Web Question Answering: Is More Always Better?" (2002). Departures:
passages are found by the question's terms, and the rewrites only weigh the k-grams in them, since a small
corpus seldom holds the very statement. A k-gram's vote falls with its distance from the terms. Copies of one
sentence count as one.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, TypeAlias

from wrappers.answering.kinds import MEASURED
from wrappers.answering.passages import Passage, Term, best_passages, weighed_terms
from wrappers.answering.phrases import Phrase, phrases
from wrappers.answering.questions import ARTICLES, Question, Rewrite, read_question
from wrappers.answering.words import OPENING_QUOTES, Word
from wrappers.errors import WrapperError
from wrappers.relations.corpus import Corpus

Gram: TypeAlias = tuple[str, ...]

_MOST_ANSWERS = 10
_MOST_SOURCES = 5
_MOST_TILED = 60
_LEAST_COVERAGE = 0.35  # of the question, by some passage
_SHARPNESS = 5  # how fast a passage's say falls with the terms that it lacks
_REACH = 6  # words from a term, at which its pull is halved
_UNSAID = frozenset({*ARTICLES, *OPENING_QUOTES, "''", "”", "value"})  # "the default value is"


class Source(NamedTuple):
    """A sentence that supports an answer. `url` is empty if its page had none."""

    sentence: str
    url: str


@dataclass(frozen=True)
class Answer:
    """`score` runs from 0 to 1 and grows with the evidence; it is not a probability."""

    text: str
    score: float
    sources: tuple[Source, ...]


class _Vote(NamedTuple):
    weight: float
    text: str
    source: Source


def answer(corpus: Corpus, question: str) -> list[Answer]:
    """The likeliest answers to a short question of fact in English, best first; none if no sentence fits."""
    if not isinstance(corpus, Corpus) or not isinstance(question, str):
        raise WrapperError("answer takes a wrappers.Corpus and a question as text")
    asked = read_question(question)
    terms = weighed_terms(corpus, asked)
    passages = best_passages(corpus, terms) if terms else []
    if not any(passage.is_on_topic and passage.coverage >= _LEAST_COVERAGE for passage in passages):
        return []
    if asked.kind == "thing" and _takes_a_number(asked, passages):
        asked = replace(asked, kind="number")
    votes: dict[Gram, list[_Vote]] = defaultdict(list)
    for passage in passages:
        for phrase in phrases(passage, asked):
            own = passage.words[phrase.first : phrase.last]
            gram = tuple(word.stem for word in own if not word.is_function)
            gram = (f"-{gram[0]}", *gram[1:]) if own[0].text in "-−" else gram
            text = passage.text[passage.spans[phrase.first][0] : passage.spans[phrase.last - 1][1]]
            votes[gram].append(
                _Vote(_weight(phrase, passage, asked, terms), text, Source(passage.text, passage.url))
            )
    return list(islice(_tiled(votes), _MOST_ANSWERS))


def _takes_a_number(question: Question, passages: Sequence[Passage]) -> bool:
    """Whether what the passages state in the place of the answer is mostly a number, as for a port."""
    votes = {True: 0.0, False: 0.0}
    for passage in passages:
        for phrase in phrases(passage, question):
            is_number = _has_number(phrase, passage)
            # A word right beside the noun is more often the rest of its phrase, as in "port number".
            is_apart = is_number or not phrase.first or passage.words[phrase.first - 1].is_function
            if is_apart and _statements(phrase, passage, question):
                votes[is_number] += _relevance(passage)
    return votes[True] > max(votes[False], _relevance(passages[0])) / 2


def _has_number(phrase: Phrase, passage: Passage) -> bool:
    """Whether it opens with a number, perhaps after a minus or a currency sign."""
    first, *rest = passage.words[phrase.first : phrase.last]
    return first.is_number or (first.is_function and any(word.is_number for word in rest[:1]))


def _is_adverb(word: Word) -> bool:
    return word.is_verb and word.lowered.endswith("ly")


def _relevance(passage: Passage) -> float:
    return math.exp(_SHARPNESS * (passage.coverage - 1))


def _weight(phrase: Phrase, passage: Passage, question: Question, terms: Sequence[Term]) -> float:
    nearness = total = 0.0
    for number, places in passage.places.items():
        distance = min(max(phrase.first - place, place - phrase.last + 1, 1) for place in places)
        weight = terms[number].weight * (
            2 if terms[number].word.stem in (question.verb, question.focus) else 1
        )
        nearness += weight / (1 + (distance - 1) / _REACH)
        total += weight
    closeness = 0.15 + math.pow(nearness / (total or 1), 1.5)
    stated, fit = min(2, _statements(phrase, passage, question)), phrase.fit
    if _has_number(phrase, passage) and question.kind in MEASURED and fit > 0.02:
        fit = max(fit, 0.6) if stated else fit
    return fit * _relevance(passage) * closeness * (1 + 0.7 * stated)


def _statements(phrase: Phrase, passage: Passage, question: Question) -> int:
    """How many of the question's rewrites the passage is, with this phrase as their answer."""
    before, after = (
        tuple(word.stem or word.text for word in side if word.lowered not in _UNSAID and not _is_adverb(word))
        for side in (
            passage.words[max(0, phrase.first - 5) : phrase.first],
            passage.words[phrase.last : phrase.last + 5],
        )
    )
    found = {Rewrite(before[-n:]) for n in (1, 2)} | {Rewrite((), after[:n]) for n in (1, 2, 3)}
    return len(found & question.rewrites)


def _strength(votes: Sequence[_Vote]) -> float:
    """Each further sentence adds less than the one before."""
    best: dict[str, float] = {}
    for vote in votes:
        best[vote.source.sentence] = max(vote.weight, best.get(vote.source.sentence, 0))
    return sum(weight / (1 + rank / 2) for rank, weight in enumerate(sorted(best.values(), reverse=True)))


def _overlap(one: Gram, other: Gram) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) < len(long) and (short[-1] == long[-1] or len(short) > 1) and set(short) <= set(long)


def _tiled(votes: dict[Gram, list[_Vote]]) -> Iterator[Answer]:
    """Join the k-grams that overlap, such as "Herbert" and "Frank Herbert", under the fullest likely one."""
    own = {gram: _strength(cast) for gram, cast in votes.items()}
    likely = sorted(own, key=lambda gram: -own[gram])[:_MOST_TILED]
    tiles = {gram: [other for other in likely if _overlap(gram, other)] for gram in likely}
    pooled = {
        gram: votes[gram]
        + [vote._replace(weight=vote.weight / 2) for other in tiles[gram] for vote in votes[other]]
        for gram in likely
    }
    taken: set[Gram] = set()
    for score, gram in sorted(((_strength(pooled[gram]), gram) for gram in likely), reverse=True):
        if gram in taken:
            continue
        fuller = [other for other in tiles[gram] if len(other) > len(gram) and own[other] > 0.15 * own[gram]]
        shown = max((other for other in fuller if other not in taken), key=own.__getitem__, default=gram)
        taken.update([gram, shown], (other for other in tiles[shown] if len(shown) > 1))
        best = sorted(votes[shown], reverse=True) + sorted(pooled[gram], reverse=True)
        sources = tuple(dict.fromkeys(vote.source for vote in best))[:_MOST_SOURCES]
        yield Answer(best[0].text, round(score / (1 + score), 4), sources)
