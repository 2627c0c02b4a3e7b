"""What all the steps of one learning share."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import tee

from wrappers.html.captions import CAPTION_TAGS, COLONS
from wrappers.html.classes import is_plain
from wrappers.html.searching import holds
from wrappers.html.tree import Tree, living_tree
from wrappers.induction.labels.tree import Sample
from wrappers.rules.catalog import Rule
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.automata import Automaton
from wrappers.rules.runtime.finding import Finder, Match, finder
from wrappers.rules.runtime.grids import Grid, grid_around
from wrappers.rules.runtime.paths import Element, children
from wrappers.rules.tokens import Tag, Text, Wildcard

_CAPTION_WORDS = 4  # with its colon; more are a sentence
_SEARCHED = 1_500_000  # characters, above which a landmark is told by its literal alone


class _RememberingFinder(Finder):
    """Most candidate rules begin alike, so most searches have been made before."""

    def __init__(self, landmark: Landmark) -> None:
        super().__init__(landmark)
        self._seen: dict[tuple[int, int, int], Match | None] = {}
        self._ends: dict[tuple[int, int, int], tuple[int, Tree | None]] = {}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return finder(self.landmark).pattern

    def first(self, text: str, start: int, end: int) -> Match | None:
        key = (id(text), start, end)
        if key not in self._seen:
            self._seen[key] = super().first(text, start, end)
        return self._seen[key]

    def ending(self, name: str) -> Callable[[str, int, int], int]:
        end_of, ends = super().ending(name), self._ends

        def remembered(text: str, start: int, limit: int) -> int:
            if (key := (id(text), start, limit)) not in ends:
                ends[key] = end_of(text, start, limit), living_tree(text)
            return ends[key][0]

        return remembered


@dataclass
class Context:
    """The pages must outlive it, as searches are remembered by the identity of their text."""

    classes: Sequence[Wildcard] = ()
    work: int = 0  # counted and not timed, so that results repeat
    _children: dict[tuple[int, int, int], Iterator[Element]] = field(default_factory=dict)
    _finders: dict[Landmark, Finder] = field(default_factory=dict)

    def finder(self, landmark: Landmark) -> Finder:
        if (found := self._finders.get(landmark)) is None:
            found = self._finders[landmark] = _RememberingFinder(landmark)
        return found

    def automaton(self, rule: Rule, in_script: bool = False) -> Automaton:
        return Automaton(rule, self.finder, in_script, self._remembered_children)

    def _remembered_children(self, text: str, low: int, high: int) -> Iterator[Element]:
        key = (id(text), low, high)
        if key not in self._children:
            [self._children[key]] = tee(children(text, low, high), 1)
        return copy(self._children[key])


class SiteTemplate:
    """Tells the landmarks that belong to a site's template from those that belong to one page's data."""

    def __init__(self, labelled: Sequence[Sample], unlabelled: Sequence[Sample]) -> None:
        self._labelled, self._unlabelled = labelled[:4], unlabelled[:12]
        self.stretches = [*labelled[:6], *unlabelled[:24]]
        self._is_small = sum(high - low for _, low, high in self.stretches) < _SEARCHED
        self._shares: dict[str | Landmark, float] = {}

    def failures(self, automaton: Automaton) -> float:
        """From 0 to 1, how often a rule finds nothing. An unlabelled stretch may rightly lack the value."""
        failed = sum(automaton.run(page.text, low, high) is None for page, low, high in self._labelled)
        is_seen = not self._unlabelled or any(
            automaton.run(page.text, low, high) for page, low, high in self._unlabelled
        )
        return 0.7 * failed / len(self._labelled) + 0.3 * (not is_seen)

    def rarity(self, landmark: Landmark) -> float:
        """0 for a landmark that is in every stretch, up to 1 for one that is in only one."""
        words = [token.text for token in landmark if isinstance(token, Text)]
        if words and len(self.stretches) > 1 and self._is_small:
            if landmark not in self._shares:
                search = finder(landmark).anywhere
                lacking = sum(not search(page.text, low, high) for page, low, high in self.stretches)
                self._shares[landmark] = min(1.0, lacking / (len(self.stretches) - 1))
            return self._shares[landmark]
        tags = [token for token in landmark if isinstance(token, Tag)]
        classes = [
            word for tag in tags for word in dict(tag.attributes).get("class", "").split() if is_plain(word)
        ]
        return max(map(self._lack, [max([finder(landmark).literal, *words], key=len), *classes]))

    def is_data(self, landmark: Landmark) -> bool:
        """Whether it has a number that some stretches lack, or words that only one has and are no caption."""
        words = [token.text for token in landmark if isinstance(token, Text)]
        if any(word.isdecimal() and self._lack(word) > 0 for word in words):
            return True
        is_known = bool(words) and len(self.stretches) > 2 and not _may_be_caption(landmark, words)
        return is_known and any(word.isalpha() and self._lack(word) == 1 for word in words)

    def is_shortened(self, caption: Landmark) -> bool:
        """Whether some stretches have only its first word in its place: `Country` for `Country / Region`."""
        is_whole = isinstance(caption[0], Tag) and isinstance(caption[-1], Tag)
        if not (is_whole and self._is_small and 0 < self.rarity(caption) < 0.9):
            return False
        colon = [token for token in caption[-2:-1] if isinstance(token, Text) and token.text in COLONS]
        forms = finder(caption), finder((*caption[:2], *colon, caption[-1]))
        found = {
            tuple(bool(form.anywhere(page.text, a, b)) for form in forms) for page, a, b in self.stretches
        }
        return (False, True) in found and (True, True) not in found

    @cached_property
    def grids(self) -> list[Grid]:
        """The tables that the stretches are rows of."""
        around = (grid_around(page.text, low) for page, low, _ in self.stretches)
        return list({(id(grid.text), grid.start): grid for grid in around if grid}.values())

    def _lack(self, literal: str) -> float:
        if len(self.stretches) < 2 or not literal:
            return 0.0
        if literal not in self._shares:
            lacking = sum(not holds(page.text, literal, low, high) for page, low, high in self.stretches)
            self._shares[literal] = lacking / (len(self.stretches) - 1)
        return self._shares[literal]


def _may_be_caption(landmark: Landmark, words: Sequence[str]) -> bool:
    """A few words with a colon, or words within a caption's tag."""
    edges = (landmark[0], False), (landmark[-1], True)
    return (len(words) <= _CAPTION_WORDS and not set(words).isdisjoint(COLONS)) or any(
        isinstance(tag, Tag) and tag.name in CAPTION_TAGS and tag.closing == closes for tag, closes in edges
    )
