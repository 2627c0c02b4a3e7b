"""Find the sentences that hold the most, and the rarest, of a question's terms."""

import heapq
import math
import re
from bisect import insort
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from wrappers.answering.questions import Question
from wrappers.answering.words import Word, cut, irregular_forms, related_words
from wrappers.relations.corpus import Corpus
from wrappers.relations.outlines import as_outline, text_of
from wrappers.text.stems import stem

_PAGES = 100
_PASSAGES = 40
_MOST_READ = 400  # sentences that are cut into words
_MOST_CHARACTERS = 2_000_000  # of the best pages together
_MOST_COPIES = 3  # of a sentence, so that boilerplate does not crowd out the rest
_LONGEST_CELL, _LONGEST_ROW = 80, 300
_ROW = re.compile(r"<tr>(?>[^<]++|<(?!/?(?:tr|table)>)[^>]*+>)*+(?!<table>)")
_CELL_TAG = re.compile("<t[dh]>")
_CELL, _HEADER = " | ", "\x02"  # the second marks a row of headers, and no outline holds it
_LONGEST = 1_000
_PIECE = re.compile(rf"\S.{{0,{_LONGEST}}}(?!\S)|\S{{{_LONGEST}}}")
# A full stop after a short capitalised word (Mr., F., Inc.) ends no sentence.
_SENTENCE_END = re.compile(
    r"[。！？]|[.!?](?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]{2}\.)(?<!Prof\.)(?= [\"“]?[A-Z])"
)
_RELATED = 0.7  # of a term's weight, for a word that states the same
_IN_HEADING = 0.7  # for a term that the sentence lacks, but that stands in its heading or its page's title
_IN_OPENING = 0.5  # for one in the sentence that a page without a title opens with
_AS_HEADING = 1.3  # for a term that is the whole heading: what follows is about just that
_HEADING_LENGTH, _HEADING_WORDS = 150, 6
_WITHOUT_NAMES = 0.5  # of the coverage, for a sentence about none of the question's names


Headed: TypeAlias = dict[int, float]  # the terms in a sentence's headings, and how much each counts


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
        role = (
            1.3
            if word.is_name or (pages and word.stem == question.verb)
            else 0.4
            if not pages
            else 0.6
            if word.stem == question.focus
            else 1
        )
        weights.append(rarity * role)
    return [
        Term(
            word, weight / sum(weights), dict.fromkeys(map(stem, _related(word)), _RELATED) | {word.stem: 1.0}
        )
        for word, weight in zip(question.terms, weights, strict=True)
    ]


def _related(word: Word) -> list[str]:
    return [] if word.is_name else related_words(word.stem)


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


def _sentences_with_terms(corpus: Corpus, terms: list[Term]) -> Iterator[tuple[float, str, str, Headed]]:
    """Each with a quick estimate of its coverage, its page's URL, and the terms in its headings."""
    spellings = [[term.word.lowered, *irregular_forms(term.word.lowered)] for term in terms]
    starts = (
        "|".join(re.escape(form.rstrip("i") or form) for form in (*term.forms, *spelled))
        for term, spelled in zip(terms, spellings, strict=True)
    )
    searches = [re.compile(f"(?<![a-z_])(?:{start})").search for start in starts]

    @cache
    def held_by(text: str) -> set[int]:
        lowered = text.lower()
        return {number for number, search in enumerate(searches) if search(lowered)}

    room = _MOST_CHARACTERS
    copies: Counter[tuple[str, str]] = Counter()
    for number in corpus.ranked([form for spelled in spellings for form in spelled], _PAGES):
        document = corpus.document(number)
        for sentence, heading, title in dict.fromkeys(_headed_sentences(document.outline)):
            if held := held_by(sentence):
                copies[sentence, heading] += 1
                is_title = len(title) < _HEADING_LENGTH and not title.endswith(".")
                headed = dict.fromkeys(held_by(title), _IN_HEADING if is_title else _IN_OPENING)
                headed |= dict.fromkeys(held_by(heading), _IN_HEADING)
                subject = heading.partition(" (")[0]
                if " " not in subject:
                    headed |= dict.fromkeys(held_by(subject), _AS_HEADING)
                most = sum(terms[n].weight * max(n in held, headed.get(n, 0)) for n in {*held, *headed})
                if copies[sentence, heading] <= _MOST_COPIES:
                    yield most, sentence, document.url, headed
        if (room := room - len(document.outline)) < 0:
            return


def _headed_sentences(outline: str) -> Iterator[tuple[str, str, str]]:
    """Each sentence with its heading and its page's title. A short row of a table is one sentence.

    A heading is a table's header, or any line of a few words that is no sentence. Where a few more words
    follow it, it is their caption, and the two are read together.
    """
    lines = text_of(_ROW.sub(_as_line, outline), "\n").split("\n")
    title, heading = lines[0][:_HEADING_LENGTH] if len(lines) > 1 else "", ""
    for line, following in pairwise([*lines, ""]):
        is_heading = _CELL not in line and line.count(" ") < _HEADING_WORDS and line[-1:] not in ".!?。"
        if line.startswith(_HEADER):
            heading = line
        elif is_heading and 0 < len(following) <= _LONGEST_CELL and following[-1] not in ".:":
            yield f"{line.rstrip(':')}: {following.lstrip(_HEADER)}", heading, title
        else:
            yield from ((sentence, heading, title) for sentence in _sentences(line))
        heading = line if is_heading else heading


def _as_line(row: re.Match[str]) -> str:
    cells = [text for cell in _CELL_TAG.split(row[0]) if (text := text_of(cell))]
    if max(map(len, cells), default=0) > _LONGEST_ROW:
        return row[0]
    return f"<tr>{'' if '<td>' in row[0] else _HEADER}{as_outline(_CELL.join(cells))}</tr>"


def _sentences(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.sub("\\g<0>\n", text).split("\n"):
        yield from _PIECE.findall(sentence) if len(sentence) > _LONGEST else [sentence.strip()]


def _read(text: str, url: str, headed: Headed, terms: list[Term]) -> Passage:
    words, spans = cut(text)
    places, coverage = {}, 0.0
    for number, term in enumerate(terms):
        if held := [n for n, word in enumerate(words) if word.stem in term.forms]:
            places[number] = held
        strength = max([headed.get(number, 0), *(term.forms[words[n].stem] for n in held)])
        coverage += term.weight * strength
    names = {number for number, term in enumerate(terms) if term.word.is_name}
    if names and names.isdisjoint({*places, *headed}):
        coverage *= _WITHOUT_NAMES
    is_on_topic = not names or 2 * len(names & ({*places, *headed})) > len(names)
    return Passage(text, url, words, spans, places, coverage, is_on_topic)
