"""Find the sentences that hold the most, and the rarest, of a question's terms."""

import heapq
import math
import re
from bisect import insort
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wrappers.answering.questions import Question
from wrappers.answering.words import Word, cut, irregular_forms, related_words
from wrappers.relations.corpus import Corpus
from wrappers.text.stems import stem

_PAGES = 100
_PASSAGES = 40
_MOST_READ = 400  # sentences that are cut into words
_MOST_CHARACTERS = 2_000_000  # of the best pages together
_MOST_COPIES = 3  # of a sentence, so that boilerplate does not crowd out the rest
_LONGEST_CELL = 80
_LONGEST = 1_000
_PIECE = re.compile(rf"\S.{{0,{_LONGEST}}}(?!\S)|\S{{{_LONGEST}}}")
# A full stop after a short capitalised word (Mr., F., Inc.) ends no sentence.
_SENTENCE_END = re.compile(
    r"[。！？]|[.!?](?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]{2}\.)(?<!Prof\.)(?= [\"“]?[A-Z])"
)
_RELATED = 0.7  # of a term's weight, for a word that states the same
_IN_HEADING = 0.6  # for a term that the sentence lacks, but that its page opens with
_HEADING_LENGTH = 150
_WITHOUT_NAMES = 0.5  # of the coverage, for a sentence about none of the question's names


class Term(NamedTuple):
    word: Word
    weight: float  # its share of the question
    forms: dict[str, float]  # stems, and how well each stands for it


class Passage(NamedTuple):
    text: str
    url: str
    words: list[Word]
    spans: list[tuple[int, int]]
    places: dict[int, list[int]]  # for each term that it holds, the numbers of its words
    coverage: float
    is_on_topic: bool  # whether it has most of the words of the question's names, if there are any


def weighed_terms(corpus: Corpus, question: Question) -> list[Term]:
    """Rare words count most, and names more than others. A sentence may do without the noun that asks,
    and without a common word that no page uses."""
    weights, size = [], len(corpus)
    for word in question.terms:
        pages = sum(map(corpus.frequency, irregular_forms(word.lowered) or [word.text]))
        rarity = math.log(2 + size / (pages + 1 + size / 2000))
        role = 1.3 if word.is_capitalised else 0.4 if not pages else 0.6 if word.stem == question.focus else 1
        weights.append(rarity * role)
    return [
        Term(
            word, weight / sum(weights), dict.fromkeys(map(stem, _related(word)), _RELATED) | {word.stem: 1.0}
        )
        for word, weight in zip(question.terms, weights, strict=True)
    ]


def _related(word: Word) -> list[str]:
    return [] if word.is_capitalised else related_words(word.stem)


def best_passages(corpus: Corpus, terms: list[Term]) -> list[Passage]:
    """Best first."""
    likeliest = heapq.nlargest(_MOST_READ, _sentences_with_terms(corpus, terms), key=lambda found: found[0])
    passages: list[Passage] = []
    for most, text, url, headed in likeliest:
        if len(passages) == _PASSAGES and most <= passages[-1].coverage:
            break
        insort(passages, _read(text, url, headed, terms), key=lambda passage: -passage.coverage)
        del passages[_PASSAGES:]
    return passages


def _sentences_with_terms(corpus: Corpus, terms: list[Term]) -> Iterator[tuple[float, str, str, set[int]]]:
    """Each with a quick estimate of its coverage, its page's URL, and the terms in that page's heading."""
    spellings = [[term.word.lowered, *irregular_forms(term.word.lowered)] for term in terms]
    searches = [
        re.compile("|".join(re.escape(form.rstrip("i") or form) for form in (*term.forms, *spelled))).search
        for term, spelled in zip(terms, spellings, strict=True)
    ]
    room = _MOST_CHARACTERS
    copies: Counter[str] = Counter()
    for number in corpus.ranked([form for spelled in spellings for form in spelled], _PAGES):
        document = corpus.document(number)
        text = document.text
        heading = text[:_HEADING_LENGTH].partition("\n")[0].lower() if "\n" in text else ""
        headed = {n for n, search in enumerate(searches) if search(heading)}
        for sentence, following in dict.fromkeys(pairwise([*_sentences(text), ""])):
            lowered = sentence.lower()
            if held := {n for n, search in enumerate(searches) if search(lowered)}:
                if _is_caption(sentence, held) and 0 < len(following) <= _LONGEST_CELL:
                    sentence = f"{sentence.rstrip(':')}: {following}"
                copies[sentence] += 1
                if copies[sentence] > _MOST_COPIES:
                    continue
                most = sum(terms[n].weight * (1 if n in held else _IN_HEADING) for n in held | headed)
                yield most, sentence, document.url, headed
        if (room := room - len(text)) < 0:
            return


def _is_caption(line: str, held: set[int]) -> bool:
    """Whether a line is little more than terms, like a table's "Capital", so that the next says the rest."""
    return line.count(" ") <= len(held) and line[-1] not in ".!?"


def _sentences(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.sub("\\g<0>\n", text).split("\n"):
        yield from _PIECE.findall(sentence) if len(sentence) > _LONGEST else [sentence.strip()]


def _read(text: str, url: str, headed: set[int], terms: list[Term]) -> Passage:
    words, spans = cut(text)
    places, coverage = {}, 0.0
    for number, term in enumerate(terms):
        if held := [n for n, word in enumerate(words) if word.stem in term.forms]:
            places[number] = held
        strength = max((term.forms[words[n].stem] for n in held), default=_IN_HEADING * (number in headed))
        coverage += term.weight * strength
    names = {number for number, term in enumerate(terms) if term.word.is_capitalised}
    if names and names.isdisjoint(places.keys() | headed):
        coverage *= _WITHOUT_NAMES
    is_on_topic = not names or 2 * len(names & (places.keys() | headed)) > len(names)
    return Passage(text, url, words, spans, places, coverage, is_on_topic)
