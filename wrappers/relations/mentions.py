"""Read running text for entities that stand in one sentence."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, pairwise

from wrappers.html.syntax import Span
from wrappers.relations.corpus import Corpus
from wrappers.relations.occurrences import Lexicon, folded_in_place
from wrappers.relations.references import Named, resolved
from wrappers.relations.roles import role_in
from wrappers.relations.tagging import Tagger
from wrappers.relations.tuples import Values
from wrappers.relations.wordings import NAME, NUMBER, SORTS, YEAR, Wording, context_words, is_noun, sort_of
from wrappers.text.names import NAMES
from wrappers.text.words import any_of, terms_of
from wrappers.urls import site_of

_MOST_WORDS, _MOST_ENTITIES = 20, 4  # between two values
_NEARBY = 60  # characters
# A long paragraph is read in parts, which end with a sentence if they can.
_LONG_LINE = re.compile(r"(?m)(?:^|(?<= ))(?=.{2000})(.{500,1998}[.!?]|.{500,1999}) ")
_ASIDE = re.compile(r"\([^()]*\)")
_BREAK = re.compile(
    rf"""["“”]|''|``|(?<!\b[a-z])[.!?] ?(?![ a-z,){NUMBER}{YEAR}]|$)|(?:(?<=\w\w)|(?<=[{SORTS})])|^)\. $"""
)
_TIED_TO_LEFT = re.compile(r"(?:^ (?:of|at|for|on) (?:the )?| in | an? (?:[a-z]+ ){0,2})$")
# These go with the nearest name, whatever that is part of: "Ann Lee of Acme in Oslo".
_ATTACHED = re.compile(r" (?:of|in|at) (?:the )?| ?['’]s ")
_TIED_TO_RIGHT = re.compile(r" ?['’]s\b|-[a-z]")
_WITHIN = re.compile(" at (?:the )?")
_HONORIFIC = re.compile(rf"\b(?=[A-Z]){any_of(NAMES['title'])} ?\. $")
_NEXT_WORD = re.compile(r" ([a-z]+)")
_VERB = r"\b(?P<verb>[A-Za-z]{2,}ed|[Bb]orn|[Bb]uilt|[Ww]ritten|(?<=the )[a-z]{3,}ing of)"
_BRACKETS = r"(?: \([^()]*\))?"
_LINK = r"\b(?P<link>(?i:in|on|at|by) (?:[A-Z\d]\w*,? ){0,2})"
# "Founded in 1912, Acme", "In 1912 Acme was founded" and "founded Acme in 1912" all read "Acme founded in
# 1912". A bar stands for a value.
_TURNED = [
    re.compile(rf"(?:^|[.!?] )(?=[A-Z])(?:\w+ly )?{_VERB} {_LINK}\|[ ,]+(?:the )?\|"),
    re.compile(
        rf"{_LINK}\|[ ,]+(?:when )?(?:the )?(?:[a-z-]+ )?\|{_BRACKETS} (?:was|were) (?:\w+ly )?{_VERB}"
    ),
]
_ACTIVE = re.compile(rf"{_VERB} (?:the )?\| +(?:(?:in|at) [{NAME} ,.]+)?{_LINK}\|")


@dataclass(frozen=True, eq=False, slots=True)
class Mention:
    """Entities of one sentence, with the text between them. `span` is their place in the page's text,
    and the text `around` them tells a second statement from a copy.

    It is not `clear` if an entity is an aside or part of a longer phrase: "a director of Jewish studies".
    """

    values: Values
    labels: tuple[str, ...]
    middles: tuple[str, ...]
    wording: Wording
    page: int
    site: str
    span: Span
    around: str
    clear: bool
    role: tuple[str, ...] = ()  # what the first entity is to the second: a noun and its link
    modifier: str = ""  # the word before that noun


class Reader:
    """Finds mentions of the seeds' sorts. Tagging is slow, so only wanted lines are tagged, once."""

    def __init__(self, corpus: Corpus, tagger: Tagger, seeds: Sequence[Values]) -> None:
        self._corpus, self._tagger, self._width = corpus, tagger, len(seeds[0])
        self._sorts = set(map(_sorts_of, seeds))
        share = cache(lambda word: (corpus.frequency(word) + 1) / (len(corpus) + 1))
        self._wording = cache(lambda middles, sorts: Wording.of(middles, sorts, share))
        self._tagged: dict[tuple[int, int], list[Named]] = {}
        self._read: set[tuple[int, int]] = set()
        self._page, self._site, self._text, self._folded = 0, "", "", ""

    def mentions(self, page: int, wanted: str) -> Iterator[Mention]:
        """Those in the lines that hold some letters, unless they were read before."""
        for offset, line in self._lines(page, wanted):
            if (page, offset) not in self._read:
                self._read.add((page, offset))
                yield from self._in_line(line, offset, self._entities(line, offset))

    def stating(self, page: int, values: Values) -> Iterator[Mention]:
        """The mentions of a known tuple, also where the tagger cuts its values otherwise."""
        for offset, line in self._lines(page, max(terms_of(folded_in_place(values[0])), key=len, default="")):
            if len({entity.value for entity in _places_of(values, line)}) == len(values):
                yield from self._stating(line, offset, self._entities(line, offset), values)

    def made_up(self, values: Values, middles: Sequence[str]) -> Iterator[Mention]:
        """The mention, on no page, that some values make with these texts between them."""
        line = "".join(map("".join, zip(values, (*middles, ""), strict=True)))
        return self._stating(line, 0, self._tag(line), values)

    def _stating(self, line: str, offset: int, entities: list[Named], values: Values) -> Iterator[Mention]:
        for known in _places_of(values, line):
            over = [entity for entity in entities if entity.start < known.end and known.start < entity.end]
            if not any(entity.value in values for entity in over):
                start, end = min(one.start for one in (known, *over)), max(one.end for one in (known, *over))
                joined = Named(start, end, [*over, known][0].label, known.value)
                entities = sorted([joined, *(entity for entity in entities if entity not in over)])
        return self._in_line(line, offset, entities, set(values))

    def _lines(self, page: int, wanted: str) -> Iterator[tuple[int, str]]:
        if page != self._page:
            document = self._corpus.document(page)
            self._page, self._site = page, site_of(document.url)
            self._text = _LONG_LINE.sub("\\1\n", f"{document.text}\n")
            self._folded = folded_in_place(self._text)
        text, folded, wanted, end = self._text, self._folded, folded_in_place(wanted), 0
        while end < len(text) and (at := folded.find(wanted, end)) >= 0:
            start, end = text.rfind("\n", 0, at) + 1, text.index("\n", at) + 1
            yield start, text[start : end - 1]

    def _tag(self, line: str) -> list[Named]:
        entities = (Named(start, end, label, line[start:end]) for start, end, label in self._tagger(line))
        return resolved(sorted(entity for entity in entities if entity.value), line)

    def _entities(self, line: str, offset: int) -> list[Named]:
        if (self._page, offset) not in self._tagged:
            self._tagged[self._page, offset] = self._tag(line)
        return self._tagged[self._page, offset]

    def _in_line(
        self, line: str, offset: int, entities: Sequence[Named], only: Collection[str] = ()
    ) -> Iterator[Mention]:
        edges = [0, *(edge for entity in entities for edge in entity[:2]), len(line)]
        gaps = [
            _HONORIFIC.sub("", line[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)
        ]
        sorted_gaps = [_stand_in(entity, line) + gap for entity, gap in zip(entities, gaps[1:], strict=True)]
        for first in (at for at, entity in enumerate(entities) if not only or entity.value in only):
            later = range(first + 1, min(len(entities), first + self._width + _MOST_ENTITIES))
            for rest in combinations(later, self._width - 1):
                run = [entities[at] for at in (first, *rest)]
                values = [entity.value for entity in run]
                if _sorts_of(values) in self._sorts and (not only or set(values) == only):
                    between = [
                        "".join([gaps[a + 1], *sorted_gaps[a + 1 : b]]) for a, b in pairwise((first, *rest))
                    ]
                    around = gaps[first][-_NEARBY:], gaps[rest[-1] + 1][:_NEARBY]
                    yield from self._mention(line, offset, run, between, *around)

    def _mention(
        self, line: str, offset: int, run: list[Named], between: list[str], before: str, after: str
    ) -> Iterator[Mention]:
        """`between` has each other entity's sort in its place. Gives nothing for values too far apart."""
        bare = _ASIDE.sub("", "|".join(between))
        if _BREAK.search(bare) or len({entity.value for entity in run}) < len(run):
            return
        middles = [line[left.end : right.start] for left, right in pairwise(run)]
        following = _NEXT_WORD.match(after)
        is_tied_right = bool(_TIED_TO_RIGHT.match(after) or (following and is_noun(following[1])))
        is_tied = (
            is_tied_right
            or ")" in bare
            or bool(_TIED_TO_LEFT.search(before) and not _ATTACHED.fullmatch(bare))
        )
        role = role_in(before, bare, after) if [sort_of(one.value) for one in run] == [NAME, NAME] else None
        if role:
            # "The head of the Lab at Acme" is more Acme's than the Lab's.
            is_tied = bool(_WITHIN.fullmatch(after)) or (is_tied_right and not role.follows)
            run = run[::-1] if role.is_turned else run
            for modifier, _, noun in (nouns.rpartition(" ") for nouns in role.nouns):
                said = [f", {noun} {role.link} "]
                for mention in self._stated(line, offset, run, said, said, not is_tied):
                    yield replace(mention, role=(noun, role.link), modifier=modifier)
            return
        for expression in (*_TURNED, _ACTIVE) if len(run) == 2 and bare.count(" ") < 8 else ():
            if found := expression.search(f"{before}|{bare}|{after}"):
                between = middles = [f" {found['verb'].split()[0]} {found['link'].split()[0]} ".lower()]
                run, is_tied = run if expression is _ACTIVE else run[::-1], False
                break
        yield from self._stated(line, offset, run, between, middles, not is_tied)

    def _stated(
        self, line: str, offset: int, run: list[Named], between: list[str], middles: list[str], clear: bool
    ) -> Iterator[Mention]:
        span = offset + min(one.start for one in run), offset + max(one.end for one in run)
        words = tuple(map(context_words, between))
        # What is said of a "he" comes after it, so the words before it state nothing.
        if max(map(len, words)) <= _MOST_WORDS and _stand_in(run[-1], line) in SORTS:
            _, _, labels, values = zip(*run, strict=True)
            wording = self._wording(words, "".join(map(sort_of, values)))
            around = line[max(0, span[0] - offset - _NEARBY) : span[1] - offset + _NEARBY]
            where = self._page, self._site, span, around
            yield Mention(values, labels, tuple(middles), wording, *where, clear)


def _stand_in(entity: Named, line: str) -> str:
    """An entity's sort. Within a sentence a pronoun stays a word, being no rival of the names near it."""
    written = line[entity.start : entity.end]
    return written if written in ("he", "she") else sort_of(entity.value)


def _places_of(values: Values, line: str) -> list[Named]:
    lexicon = Lexicon()
    phrases = {lexicon.add(value): value for value in values}
    found = lexicon.find(line)
    return [Named(*span, "name", phrases[phrase]) for phrase in found for span in found[phrase]]


def _sorts_of(values: Sequence[str]) -> str:
    return "".join(sorted(sort_of(value).replace(YEAR, NUMBER) for value in values))
