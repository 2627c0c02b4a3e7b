"""Learn how running text states tuples, after Snowball (Agichtein and Gravano 2000).

The wordings of known tuples are clustered. Each cluster's centre is a pattern, which matches other wordings
by their cosine. Departures: of the words to the left and right only a verb counts; an entity's label weighs
on a match and does not rule it out; a centre stays as it was made, so that it cannot drift; and where no word
is the relation's own, known values suggest patterns too.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TypeAlias

from wrappers.relations.corpus import Corpus
from wrappers.relations.evidence import TRUSTED, Ledger, Match, Rule, Section
from wrappers.relations.labels import SeedLabels
from wrappers.relations.mentions import Mention, Reader
from wrappers.relations.occurrences import Occurrence
from wrappers.relations.patterns import Template
from wrappers.relations.tagging import Tagger
from wrappers.relations.tuples import Row, Values, identity, row_of
from wrappers.relations.wordings import Wording, centre_of, neighbours
from wrappers.text.stems import stem

Order: TypeAlias = tuple[int, ...]

_MATCH, _CLOSE_MATCH = 0.5, 0.85  # degrees
# How much of a match's weight rests on its degree, and on its labels; with no telling word, they say more.
_DEGREE_POWER, _LABEL_POWER, _VAGUE_LABEL_POWER = 0.4, 0.2, 0.4
_UNCLEAR = 0.7
_SEVERAL = 3
# A role is borrowed if this share of its mentions fits the seeds' labels, and this of those is vouched for.
_FITTING, _VOUCHED = 0.4, 0.15


@dataclass(eq=False, slots=True)
class _Phrase:
    """`usual` is the cosine of its members with its centre. `taken` has the places of its matches' values.

    A role's matches need the `modifier` that all its members have, as "capital" in "capital city".
    """

    centre: Wording
    usual: float
    rule: Rule
    link: str  # of its role, if it is one
    modifier: str
    taken: set[tuple[int, int]] = field(default_factory=set)

    def admits(self, mention: Mention) -> bool:
        """Where a name stands between the values, a role is most often that name's."""
        if not self.link:
            return True
        is_alike = mention.role[1] == self.link if mention.role else not mention.wording.passes_name
        return is_alike and self.modifier in ("", mention.modifier)

    def degree(self, wording: Wording) -> float:
        """From 0 to 1. A wording that shares none of its telling words says something else."""
        own, other = self.centre.keywords, wording.keywords
        if (own or other) and own.keys().isdisjoint(other):
            return 0
        return min(1, self.centre.cosine(wording) / self.usual)


class Phrases:
    def __init__(self, corpus: Corpus, ledger: Ledger, tagger: Tagger, min_support: int) -> None:
        self._corpus, self._ledger, self._min_support = corpus, ledger, min_support
        self._reader = Reader(corpus, tagger, list(ledger.seeds.values()))
        self._searched: dict[str, int] = {}  # up to which page each word was looked for; "" is any
        self._observed: set[tuple[Row, int]] = set()
        self._mentions: dict[object, list[Mention]] = defaultdict(list)  # by places and term
        self._phrases: dict[object, list[_Phrase]] = defaultdict(list)  # by places
        self._unmatched: dict[Order, dict[Wording, dict[Row, Mention]]] = defaultdict(dict)
        self._by_role: dict[tuple[str, ...], list[Mention]] = defaultdict(list)
        self._by_link: dict[str, list[Mention]] = defaultdict(list)
        self._roles: dict[tuple[str, Order], dict[Row, str]] = defaultdict(dict)  # of known tuples, by link
        self._labels = SeedLabels(len(ledger.shapes))

    def give(self, template: Template) -> None:
        """Take a pattern of the user's."""
        seed = next(iter(self._ledger.seeds.values()))
        for mention in self._reader.made_up(tuple(seed[at] for at in template.order), template.middles):
            self._adopt([[mention]], template.order, 0).given = True

    def observe(self, occurrence: Occurrence, values: Values) -> None:
        """Take the wordings of a known tuple, if it is stated in running text."""
        row, page = occurrence.row, occurrence.document.number
        if len(set(row)) < len(row) or (row, page) in self._observed or not occurrence.is_in_prose:
            return
        self._observed.add((row, page))
        for mention in self._reader.stating(page, values):
            order, wording = tuple(map(values.index, mention.values)), mention.wording
            if row in self._ledger.seeds:
                self._labels.add(row, mention, order)
                self._note([mention])
            if mention.role:
                noun, link = mention.role
                self._roles[link, order].setdefault(row, noun)
            if not self._is_matched(wording, order, _MATCH):
                self._unmatched[order].setdefault(wording, {})[row] = mention

    def match(self, round_number: int) -> None:
        """Make patterns of what was observed, and read the pages that they may match."""
        for order in self._unmatched:
            self._cluster(order, round_number)
        needs_no_word = any(phrase.rule.vague for phrase in self._trusted())
        any_role = [key for key, roles in self._roles.items() if len(set(roles.values())) >= _SEVERAL]
        if any_role:
            self._searched.setdefault("", 0)
        self._read()
        for (role, mentions), (link, order) in product(self._by_role.items(), any_role):
            if role[1] == link:
                self._borrow_role(mentions, order, round_number)
        for mentions, order in product(self._by_link.values(), [(0, 1), (1, 0)] if needs_no_word else []):
            self._borrow_link(mentions, order, round_number)

    def _read(self) -> None:
        wanted: dict[int, list[str]] = defaultdict(list)
        size = len(self._corpus)
        for word, after in self._searched.items():
            for page in self._corpus.containing([word], after) if word else range(after + 1, size + 1):
                wanted[page].append(word[: max(3, len(stem(word)) - 1)])
            self._searched[word] = size
        for page in sorted(wanted):
            self._note([mention for word in wanted[page] for mention in self._reader.mentions(page, word)])

    def _cluster(self, order: Order, round_number: int) -> None:
        """Adopt each cluster that has enough tuples. The more are known, the more meet by chance.

        A trusted pattern lends its main word to a smaller one: "founded by" to "founded".
        """
        unmatched, seeds = self._unmatched[order], self._ledger.seeds
        least = self._min_support + math.log(self._ledger.known / len(seeds), 4)
        lent = {phrase.centre.main_word for phrase in self._trusted() if not phrase.rule.borrowed} - {None}
        near = neighbours(unmatched)
        for wording in sorted(near, key=lambda one: -len({row for n in near[one] for row in unmatched[n]})):
            members = defaultdict(list)
            for other in near[wording]:
                for row, mention in unmatched.get(other, {}).items():
                    members[row].append(mention)
            is_lent = wording.main_word in lent and (len(members) > 1 or members.keys() & seeds.keys())
            if wording in unmatched and (len(members) >= least or is_lent):
                self._adopt(members.values(), order, round_number, borrowed=bool(is_lent))
                for other in near[wording]:
                    unmatched.pop(other, None)

    def _borrow_role(self, mentions: Sequence[Mention], order: Order, round_number: int) -> None:
        """Adopt a role, such as "professor", if the names around it are often known, or like the seeds."""
        clear = _distinct(mentions)
        fitting = [mention for mention in clear if self._labels.fit(mention, order) > 0.5]
        vouched = [
            one for one in fitting if self._is_familiar(one, order) or self._labels.tell_apart(one, order)
        ]
        if len(fitting) >= _FITTING * len(clear) and len(vouched) >= max(2, _VOUCHED * len(fitting)):
            self._borrow(vouched, order, round_number)

    def _borrow_link(self, mentions: Sequence[Mention], order: Order, round_number: int) -> None:
        """A link such as "of" says so little that it rests on the labels alone."""
        typical = [mention for mention in _distinct(mentions) if self._labels.are_typical(mention, order)]
        if len(typical) >= _SEVERAL:
            self._borrow(typical, order, round_number)

    def _borrow(self, mentions: Sequence[Mention], order: Order, round_number: int) -> None:
        centre = centre_of([[mention.wording] for mention in mentions])
        others = (one.centre for one in self._phrases[centre.places] if one.rule.template.order == order)
        if all(centre.cosine(other) < _CLOSE_MATCH for other in others):
            self._adopt([[mention] for mention in mentions], order, round_number, borrowed=True)

    def _is_familiar(self, mention: Mention, order: Order) -> bool:
        """Whether it has a value that a trusted tuple has and others may share, such as an employer.

        What was itself found by borrowing does not count, or each loan would lead further astray.
        """
        return any(
            column not in self._ledger.keys[:1] and self._ledger.has_value(column, identity(value))
            for column, value in zip(order, mention.values, strict=True)
        )

    def _adopt(
        self, members: Collection[list[Mention]], order: Order, round_number: int, borrowed: bool = False
    ) -> Rule:
        """Make a pattern of some tuples' mentions, and match it to what was read."""
        centre = centre_of([[mention.wording for mention in stated] for stated in members])
        cosines = {mention: centre.cosine(mention.wording) for stated in members for mention in stated}
        shown = max(cosines, key=lambda one: (round(cosines[one], 1), -len("".join(one.middles))))
        is_shared = not borrowed and all(mention.modifier == shown.modifier for mention in cosines)
        modifier = shown.modifier if is_shared else ""
        middles = (f", {' '.join((modifier, *shown.role))} ",) if modifier else shown.middles
        rule = Rule(Template(order, "", middles, ""), "", round_number, prose=True, borrowed=borrowed)
        rule.vague, rule.known, rule.sections = centre.is_vague, self._ledger.known, [Section(rule)]
        phrase = _Phrase(
            centre, sum(cosines.values()) / len(cosines), rule, "".join(shown.role[1:]), modifier
        )
        for word in centre.keywords.values() or [""]:
            self._searched.setdefault(word, 0)
        read = dict.fromkeys(one for term in centre.handles for one in self._mentions[centre.places, term])
        self._record((one for one in read if not self._is_matched(one.wording, order, _CLOSE_MATCH)), phrase)
        self._phrases[centre.places].append(phrase)
        return rule

    def _trusted(self) -> Iterator[_Phrase]:
        return (one for group in self._phrases.values() for one in group if one.rule.confidence >= TRUSTED)

    def _is_matched(self, wording: Wording, order: Order, degree: float) -> bool:
        trusted = (phrase for phrase in self._phrases[wording.places] if phrase.rule.confidence >= TRUSTED)
        return any(one.rule.template.order == order and one.degree(wording) >= degree for one in trusted)

    def _note(self, mentions: Iterable[Mention]) -> None:
        by_places = defaultdict(list)
        for mention in mentions:
            wording = mention.wording
            by_places[wording.places].append(mention)
            for term in wording.keywords or wording.vector:
                self._mentions[wording.places, term].append(mention)
            if mention.role:
                self._by_role[mention.role].append(mention)
            elif wording.link:
                self._by_link[wording.link].append(mention)
        for places, alike in by_places.items():
            for phrase in self._phrases[places]:
                self._record(alike, phrase)

    def _record(self, mentions: Iterable[Mention], phrase: _Phrase) -> None:
        """Of the mentions that share a value's place, the best is a match: the nearest, between equals."""
        order, [section] = phrase.rule.template.order, phrase.rule.sections
        weights = {mention: weight for mention in mentions if (weight := self._weight(mention, phrase))}
        for one in sorted(weights, key=lambda one: (-weights[one], one.span[1] - one.span[0])):
            values = tuple(value for _, value in sorted(zip(order, one.values, strict=True)))
            ends = {(one.page, end) for end in one.span}
            if ends.isdisjoint(phrase.taken) or row_of(values) in self._ledger.seeds:
                phrase.taken |= ends
                match = Match(values, section, one.page, one.site, one.span, (one.around,), weights[one])
                self._ledger.record(match)

    def _weight(self, mention: Mention, phrase: _Phrase) -> float:
        rule, degree, labels = phrase.rule, phrase.degree(mention.wording), self._labels
        order = rule.template.order
        if not phrase.admits(mention):
            return 0
        if degree < _MATCH or (rule.vague and rule.borrowed and not labels.are_typical(mention, order)):
            return 0
        fit = labels.fit(mention, order) ** (_VAGUE_LABEL_POWER if rule.vague else _LABEL_POWER)
        clarity = 1 if mention.clear or labels.are_mostly_tied else _UNCLEAR
        return float(degree**_DEGREE_POWER * fit * clarity)


def _distinct(mentions: Iterable[Mention]) -> Collection[Mention]:
    """One clear mention of each tuple."""
    return {mention.values: mention for mention in mentions if mention.clear}.values()
