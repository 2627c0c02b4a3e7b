"""Take a record's values by the shape of its markup.

A rule whose landmarks are all tags finds the same place in any two records that have the same tags. So the
rules run on one record, and its markup becomes an expression with a group at each place. That matches the
other records several times quicker than the rules search them. A record that it does not match is left to the
rules.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, repeat
from statistics import mode
from typing import NamedTuple

from wrappers.html.syntax import Span, attribute_spans
from wrappers.html.tags import read_tags
from wrappers.html.text import MAY_HIDE
from wrappers.rules.catalog import BACKWARD_VERBS, JSON_VERBS, STRUCTURE_VERBS, Rule, Verb
from wrappers.rules.landmarks import GAP, value_conditions
from wrappers.rules.runtime.automata import Automaton
from wrappers.rules.tokens import Tag

_NAME = re.compile(r"<([\w:.-]+)")
_BLANK = re.compile(GAP)
PATIENCE = 50  # records; it doubles with each attempt, as one takes some milliseconds
_LONGEST = 20_000
_BEYOND_TAGS = JSON_VERBS | (STRUCTURE_VERBS - {Verb.CHILD})
_TEXT, _VALUE = "text", "the value of an attribute"
_ANY_VALUE = {'"': '[^"]*+', "'": "[^']*+"}


class _Piece(NamedTuple):
    start: int
    end: int
    source: str
    holds: str | None = None


class Stencil(NamedTuple):
    pattern: re.Pattern[str]
    names: list[str]  # of its groups


class Stencils:
    """Keeps a stencil that fits most of a list's records, once enough have come by to pay for one."""

    def __init__(self, automata: Mapping[str, Automaton]) -> None:
        self._automata = automata
        self._stencil: Stencil | None = None
        self._unmatched, self._patience = 0, PATIENCE

    def columns(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> dict[str, tuple[str, ...]]:
        """For some fields, what their rule finds in each record; "" for a record that does not fit."""
        stencil = self._stencil
        matches = list(map(stencil.pattern.match, repeat(text), starts, ends)) if stencil else []
        misses = matches.count(None) if stencil else len(starts)
        if misses * 2 > len(starts) and self._automata:
            self._unmatched += misses
            if self._unmatched >= self._patience:
                self._renew(text, starts, ends, len(starts) - misses)
        if not stencil or misses == len(starts):
            return {}
        nothing = ("",) * len(stencil.names)
        rows = [found.groups() if found else nothing for found in matches]
        return dict(zip(stencil.names, zip(*rows, strict=True), strict=True))

    def _renew(self, text: str, starts: Sequence[int], ends: Sequence[int], matched: int) -> None:
        self._unmatched, self._patience = 0, self._patience * 2
        tag_counts = list(map(text.count, repeat("<"), starts, ends))
        usual = tag_counts.index(mode(tag_counts))
        stencil = _stencil_of(text, starts[usual], ends[usual], self._automata)
        if stencil and sum(map(bool, map(stencil.pattern.match, repeat(text), starts, ends))) > max(
            matched, len(starts) / 3
        ):
            self._stencil = stencil


def goes_by_tags(rule: Rule) -> bool:
    steps = rule.start + rule.end
    if any(step.verb is Verb.ATTRIBUTE for step in rule.start[: None if rule.end else -1]):
        return False
    return all(
        step.verb not in _BEYOND_TAGS
        and all(isinstance(token, Tag) for token in step.landmark)
        and all(number > 0 for number in step.numbers)
        for step in steps
    )


def _stencil_of(text: str, low: int, high: int, automata: Mapping[str, Automaton]) -> Stencil | None:
    """The stencil of one record, for the fields that these rules find in it."""
    pieces = _record_pieces(text, low, high, [automaton.rule for automaton in automata.values()])
    groups: dict[str, Span] = {}
    reach = low
    for name, automaton in automata.items() if pieces else ():
        start, end, _ = automaton.run(text, low, high) or (0, -1, 0)
        shown = _value_pieces(text, start, end, automaton.rule, pieces)
        if shown and not any(first <= shown[-1] and shown[0] <= last for first, last in groups.values()):
            groups[name] = shown[0], shown[-1]
            reach = max(reach, _reach(text, end, high, automaton))
    sources = [piece.source for piece in pieces if piece.start < reach or piece.end == reach]
    for first, last in groups.values():
        sources[first] = "(" + sources[first]
        sources[last] += ")"
    source = "".join(sources) + (r"\Z" if reach == high else "")
    return Stencil(re.compile(source), sorted(groups, key=groups.__getitem__)) if groups else None


def _record_pieces(text: str, low: int, high: int, rules: list[Rule]) -> list[_Piece]:
    """The pieces of a record; none if it can have no stencil."""
    steps = [step for rule in rules for step in rule.start + rule.end]
    tags = {token for step in steps for token in step.landmark if isinstance(token, Tag)}
    gaps_matter = any(len(step.landmark) > 1 or step.verb is Verb.NEXT_LANDMARK for step in steps)
    pieces = list(_pieces(text, low, high, tags, gaps_matter)) if high - low < _LONGEST else []
    return pieces if all(piece.source for piece in pieces) else []


def _value_pieces(text: str, start: int, end: int, rule: Rule, pieces: list[_Piece]) -> list[int]:
    """The numbers of the pieces that decide a value. Its tags are among them if they may hide some of it."""
    wanted = _VALUE if any(step.verb is Verb.ATTRIBUTE for step in rule.start) else _TEXT
    with_tags = wanted is _TEXT and MAY_HIDE.search(text, start, max(start, end)) is not None
    return [
        number
        for number, piece in enumerate(pieces)
        if start <= piece.start <= piece.end <= end and (with_tags or piece.holds is wanted)
    ]


def _reach(text: str, end: int, high: int, automaton: Automaton) -> int:
    """How far a rule read to find a value that ends at `end`. What follows may be anything."""
    steps = automaton.rule.start + automaton.rule.end
    if not automaton.ends_itself or any(step.verb in BACKWARD_VERBS for step in steps):
        return high
    tags = 1 + max(len(step.landmark) for step in steps)
    following = list(islice(read_tags(text, end, high), tags))
    return following[-1][1] if len(following) == tags else high


def _pieces(text: str, at: int, high: int, tags: set[Tag], gaps_matter: bool) -> Iterator[_Piece]:
    """The record's markup with all that no rule reads left open. A piece without a source cannot be so."""
    for markup in [*read_tags(text, at, high), None]:
        end = markup[0] if markup else high
        if text.find("<", at, end) >= 0:
            yield _Piece(at, end, "")
        elif _BLANK.fullmatch(text, at, end):
            yield from [_Piece(at, end, re.escape(text[at:end]))] * (at < end)
        else:
            yield _Piece(at, end, f"(?!{GAP}(?:<|\\Z))" * gaps_matter + "[^<]*+", _TEXT)
        if markup:
            yield from _tag_pieces(text, markup[0], markup[1], tags)
            at = markup[1]


def _tag_pieces(text: str, at: int, end: int, tags: set[Tag]) -> Iterator[_Piece]:
    name = found[1].lower() if (found := _NAME.match(text, at)) else ""
    conditions = sorted({attribute for tag in tags if tag.name == name for attribute in tag.attributes})
    for key, start, stop in attribute_spans(text, at, end) if name else ():
        quote = (
            text[start - 1]
            if text[start - 1] in _ANY_VALUE and text.startswith(text[start - 1], stop)
            else ""
        )
        if not quote and start == stop:
            continue
        opening = start - len(quote)
        tests = [
            test for wanted, value in conditions if wanted == key for test, _ in value_conditions(key, value)
        ]
        # Each condition must come out as it does here; it surely does where the value is the same.
        alike = "".join(
            f"(?{'=' if re.compile(test).match(text, opening, end) else '!'}{test})" for test in tests
        )
        same = re.escape(text[opening : stop + 1])
        yield _Piece(
            at, start, re.escape(text[at:opening]) + (f"(?:(?={same})|{alike})" if alike else "") + quote
        )
        yield _Piece(start, stop, _ANY_VALUE.get(quote, r"""[^\s"'<>=]++"""), _VALUE)
        at = stop
    yield _Piece(at, end, re.escape(text[at:end]))
