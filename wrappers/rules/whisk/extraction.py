"""What a set of WHISK rules takes from a text: values by their points, or frames."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wrappers.html.syntax import Span
from wrappers.html.text import fold
from wrappers.rules.whisk.clues import clue
from wrappers.rules.whisk.patterns import ENOUGH, Slots, TextRule, search, split_shared
from wrappers.rules.whisk.prose import Prose

folded = lru_cache(maxsize=2**15)(fold)


class Frame(NamedTuple):
    """The slots of one record by field, and the stretch that they cover without the shared ones."""

    span: Span
    slots: dict[str, Span]


class Ballot:
    """Each rule gives its points once to every value that it finds, however often that stands."""

    def __init__(self, rules: Sequence[TextRule]) -> None:
        self._points = [rule.points for rule in rules]
        self._finders = [(n, search(rule.pattern)) for n, rule in enumerate(rules) if not rule.is_clue]
        self._clues = [(n, clue(rule.pattern)) for n, rule in enumerate(rules) if rule.is_clue]

    def votes(self, prose: Prose) -> dict[str, dict[int, Span]]:
        """For each value, folded: the numbers of the rules that find it, and where each first does."""
        found = [(number, span) for number, pattern in self._finders for [span] in pattern.everywhere(prose)]
        spans = sorted({span for _, span in found})
        found += [(number, span) for number, pattern in self._clues for span in pattern.among(spans, prose)]
        values = {span: folded(prose.text[span[0] : span[1]]) for span in spans}
        votes: dict[str, dict[int, Span]] = defaultdict(dict)
        for number, span in found:
            votes[values[span]].setdefault(number, span)
        return votes

    def winners(self, prose: Prose) -> list[Span]:
        """The values with enough points, best first. Of two that overlap, only the better is one."""
        points = self._points.__getitem__
        totals = [
            (-total, spans[max(spans, key=points)])
            for spans in self.votes(prose).values()
            if (total := sum(map(points, spans))) >= ENOUGH
        ]
        winners, taken = [], bytearray(len(prose.text))
        for _, (start, end) in sorted(totals):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                winners.append((start, end))
        return winners


def frames_of(rule: TextRule, prose: Prose) -> Iterator[Frame]:
    head, body = split_shared(rule)
    headings = deque(search(head).everywhere(prose) if head else ())
    shared: Slots = ()
    at = 0
    for slots in search(body).everywhere(prose):
        while headings and headings[0][-1][1] <= slots[0][0]:
            heading = headings.popleft()
            shared = heading if heading[0][0] >= at else shared  # one within a frame heads nothing
        at = slots[-1][1]
        if shared or not head:
            yield Frame((slots[0][0], at), dict(zip(rule.output, shared + slots, strict=True)))


def merged_frames(rules: Sequence[TextRule], prose: Prose) -> list[Frame]:
    """The frames of all rules in the text's order. Where two overlap, the earlier rule's stands, and the
    other adds the fields that it lacks if they agree on the rest."""
    frames: list[Frame] = []
    owners = [-1] * len(prose.text) if len(rules) > 1 else []
    for rule in rules:
        for frame in frames_of(rule, prose):
            start, end = frame.span
            overlapped = set(owners[start:end]) - {-1}
            if len(overlapped) == 1 and _agree(frames[number := min(overlapped)], frame):
                (low, high), slots = frames[number]
                frames[number] = Frame((min(low, start), max(high, end)), slots | frame.slots)
            elif overlapped:
                continue
            else:
                number = len(frames)
                frames.append(frame)
            if owners:
                owners[start:end] = [number] * (end - start)
    return sorted(frames, key=lambda frame: frame.span)


def _agree(one: Frame, other: Frame) -> bool:
    common = one.slots.keys() & other.slots.keys()
    added = [span for name, span in other.slots.items() if name not in common]
    return (
        bool(common)
        and all(one.slots[name] == other.slots[name] for name in common)
        and not any(start < high and low < end for start, end in added for low, high in one.slots.values())
    )
