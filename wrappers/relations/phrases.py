"""Learn how running text states tuples, after Snowball (Agichtein and Gravano 2000).

A phrase is the words between tagged entities, and matches other wordings by the cosine of their term
vectors. Departures: each wording of a known tuple is a pattern, where Snowball takes the centres of
clusters; the words to the left and right, which it weighs little, are left out; an entity's label weighs
on a match, by how many seeds have it, and does not rule it out; known values, and not only known
tuples, suggest phrases.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from wrappers.relations.corpus import Corpus
from wrappers.relations.evidence import TRUSTED, Ledger, Match, Rule, Section
from wrappers.relations.mentions import Mention, Reader, is_in_prose
from wrappers.relations.occurrences import Occurrence
from wrappers.relations.outlines import text_of
from wrappers.relations.patterns import Template
from wrappers.relations.tagging import Tagger
from wrappers.relations.tuples import Row, Values, row_of
from wrappers.relations.wordings import Wording, WordingIndex

_FAMILIAR_VALUES = 3
_TELLING_SHARE = 0.02
_MOST_PAGES = 100
_FAMILIAR_SHARE = 0.4
_UNCLEAR = 0.6
_SIMILARITY_POWER = 0.5
_LABEL_POWER = 0.2


@dataclass(eq=False, slots=True)
class _Phrase:
    """The known `rows` and `values` that were met in a wording.

    `support` and `familiar` also have those that were met in wordings like it.
    """

    wording: Wording
    order: tuple[int, ...]
    rows: set[Row] = field(default_factory=set)
    support: set[Row] = field(default_factory=set)
    section: Section | None = None
    values: set[str] = field(default_factory=set)
    familiar: set[str] = field(default_factory=set)


class Phrases:
    def __init__(self, corpus: Corpus, ledger: Ledger, tagger: Tagger, min_support: int) -> None:
        self._corpus, self._ledger, self._min_support = corpus, ledger, min_support
        share = cache(lambda word: (corpus.frequency(word) + 1) / (len(corpus) + 1))
        self._wording = cache(lambda middles: Wording.of(middles, share))
        self._reader = Reader(corpus, tagger, len(ledger.shapes), share)
        self._searched: dict[str, int] = {}
        self._mentions: dict[Wording, list[Mention]] = defaultdict(list)
        self._mentions_of: dict[Row, list[Mention]] = defaultdict(list)
        self._wordings: WordingIndex[Wording] = WordingIndex()
        self._phrases: dict[tuple[Wording, tuple[int, ...]], _Phrase] = {}
        self._index: WordingIndex[_Phrase] = WordingIndex()
        self._followers: dict[Wording, list[tuple[Section, float]]] = defaultdict(list)
        self._share = share
        self._words = [Counter[str]() for _ in ledger.shapes]
        self._rules: dict[Rule, Wording] = {}
        self._mentions_with: dict[str, list[tuple[Mention, int]]] = defaultdict(list)
        self._supported: dict[_Phrase, None] = {}
        self._seeds_by_label: list[dict[str, set[Row]]] = [defaultdict(set) for _ in ledger.shapes]

    def give(self, template: Template) -> None:
        """Take a pattern of the user's."""
        self._adopt(self._phrase(template.middles, template.order), 0, given=True)

    def observe(self, occurrence: Occurrence) -> None:
        """Take the wordings of a known tuple, if it is stated in running text."""
        row, document = occurrence.row, occurrence.document
        if len(set(row)) < len(row) or not is_in_prose(occurrence):
            return
        self._note(
            self._reader.mentions(document.number, text_of(document.outline[slice(*occurrence.spans[0])]))
        )
        for mention in self._mentions_of.pop(tuple(sorted(row)), ()):
            phrase = self._phrase(mention.middles, tuple(map(row.index, row_of(mention.values))))
            if row in self._ledger.seeds:
                for column, label in zip(phrase.order, mention.labels, strict=True):
                    self._seeds_by_label[column][label].add(row)
            phrase.rows.add(row)
            for alike in self._waiting_like(phrase):
                alike.support.add(row)

    def borrow(self, column: int, value: str) -> None:
        """Take the wordings around a value that many tuples may share, such as an employer."""
        if not self._rules or len(self._ledger.shapes) > 2 or self._share(value) > _TELLING_SHARE:
            return
        if " " in value:
            self._words[column].update(set(filter(str.istitle, value.split())))
        for page in self._corpus.containing([value], limit=_MOST_PAGES):
            self._note(self._reader.mentions(page, value))
        for mention, place in self._mentions_with.pop(value, ()):
            phrase = self._phrase(mention.middles, (0, 1) if place == column else (1, 0))
            phrase.values.add(value)
            for alike in self._waiting_like(phrase):
                alike.familiar.add(value)

    def match(self, round_number: int) -> None:
        supported, self._supported = self._supported, {}
        for phrase in supported:
            if len(phrase.support) >= self._min_support or len(phrase.familiar) >= _FAMILIAR_VALUES:
                self._adopt(phrase, round_number)
        wanted: dict[int, list[str]] = defaultdict(list)
        for keyword, searched in self._searched.items():
            if keyword.isalnum():
                pages = self._corpus.containing([keyword], after=searched)
            else:
                pages = [page for page, _ in self._corpus.urls(after=searched)]
            for page in pages:
                wanted[page].append(keyword)
            self._searched[keyword] = len(self._corpus)
        for page in sorted(wanted):
            for keyword in wanted[page]:
                self._note(self._reader.mentions(page, keyword))

        self._lend_trust()

    def _lend_trust(self) -> None:
        """Credit a phrase that is framed like a trusted one, if its values are of the known kinds.

        No president of a university need be called its professor for "a professor at" to be learned.
        """
        frames = {rule: (rule.template.order, wording.frame) for rule, wording in self._rules.items()}
        trusted = {
            frame for rule, frame in frames.items() if rule.confidence >= TRUSTED and not rule.borrowed
        }
        for rule, frame in frames.items():
            if frame in trusted and not (rule.vague or rule.borrowed or rule.confidence >= TRUSTED):
                rows = {
                    match.values for match in rule.sections[0].matches if match.similarity > _UNCLEAR + 0.1
                }
                rule.borrowed = sum(map(self._has_usual_word, rows)) >= max(5, _FAMILIAR_SHARE * len(rows))

    def _has_usual_word(self, values: Values) -> bool:
        pairs = zip(self._words, values, strict=True)
        return any(words[word] >= _FAMILIAR_VALUES for words, value in pairs for word in value.split())

    def _waiting_like(self, phrase: _Phrase) -> list[_Phrase]:
        """The phrases like this one that are not rules yet. They are looked at in the next `match`."""
        alike = [other for other in self._index.like(phrase.wording) if other.order == phrase.order]
        waiting = [other for other in alike if not other.section]
        self._supported.update(dict.fromkeys(waiting))
        for other in alike:
            phrase.support |= other.rows
            phrase.familiar |= other.values
        return waiting

    def _phrase(self, middles: tuple[str, ...], order: tuple[int, ...]) -> _Phrase:
        key = self._wording(middles), order
        if key not in self._phrases:
            self._phrases[key] = _Phrase(*key)
            self._index.add(key[0], self._phrases[key])
        return self._phrases[key]

    def _adopt(self, phrase: _Phrase, round_number: int, given: bool = False) -> None:
        rule = Rule(
            Template(phrase.order, "", phrase.wording.middles, ""),
            "",
            round_number,
            prose=True,
            given=given,
            vague=phrase.wording.is_vague,
        )
        phrase.section = Section(rule)
        rule.sections.append(phrase.section)
        self._rules[rule] = phrase.wording
        for keyword in phrase.wording.keywords:
            self._searched.setdefault(keyword, 0)
        for wording, similarity in self._wordings.like(phrase.wording).items():
            self._followers[wording].append((phrase.section, similarity))
            for mention in self._mentions[wording]:
                self._record(mention, phrase.section, similarity)

    def _note(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            wording = self._wording(mention.middles)
            if wording not in self._mentions:
                self._wordings.add(wording, wording)
                for phrase, similarity in self._index.like(wording).items():
                    if phrase.section:
                        self._followers[wording].append((phrase.section, similarity))
            self._mentions[wording].append(mention)
            self._mentions_of[tuple(sorted(row_of(mention.values)))].append(mention)
            if mention.clear and not wording.is_vague:
                for place, value in enumerate(mention.values):
                    self._mentions_with[value].append((mention, place))
            for section, similarity in self._followers.get(wording, ()):
                self._record(mention, section, similarity)

    def _record(self, mention: Mention, section: Section, similarity: float) -> None:
        order = section.rule.template.order
        weight = similarity**_SIMILARITY_POWER * (1 if mention.clear else _UNCLEAR)
        for column, label in zip(order, mention.labels, strict=True):
            seeds = self._seeds_by_label[column]
            commonest = max(map(len, seeds.values()), default=0)
            weight *= ((len(seeds.get(label, ())) + 0.5) / (commonest + 0.5)) ** _LABEL_POWER
        values = tuple(value for _, value in sorted(zip(order, mention.values, strict=True)))
        self._ledger.record(
            Match(values, section, mention.page, mention.site, mention.span, mention.middles, weight)
        )
