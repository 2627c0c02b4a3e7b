"""The scanner of a node that has WHISK rules. Its landmark rules say which text those read."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from wrappers.html.syntax import Span
from wrappers.pages import Page
from wrappers.rules.catalog import Group, Listing, Node, Value
from wrappers.rules.located import Located
from wrappers.rules.runtime.automata import Automaton
from wrappers.rules.whisk.clauses import Division, takes_clauses
from wrappers.rules.whisk.extraction import Ballot, merged_frames
from wrappers.rules.whisk.prose import Prose

_shared_prose = lru_cache(maxsize=1)(Prose)  # the fields of a record read one text in turn
_division = lru_cache(maxsize=16)(Division)


class TextScanner:
    def __init__(
        self, node: Value | Listing, locates: bool, in_script: bool, beside: Sequence[Node] = ()
    ) -> None:
        """`beside` are the fields of its record, with which it may share out the text."""
        self._node, self._locates = node, locates
        self._automata = [Automaton(rule, in_script=in_script) for rule in node.rules]
        self._record = node.item if isinstance(node, Listing) and isinstance(node.item, Group) else None
        self._winners: Callable[[Prose], list[Span]]
        if takes_clauses(node.whisk):
            others = (other for other in beside or [node] if not isinstance(other, Group))
            sharers = [other for other in others if other.rules == node.rules and takes_clauses(other.whisk)]
            division = _division(tuple(one.whisk for one in sharers))
            self._winners = partial(division.winners, field=sharers.index(node))
        else:
            self._winners = Ballot(() if self._record else node.whisk).winners

    def one(self, page: Page, low: int, high: int, unproven: list[int] | None = None) -> Any:
        prose = self._prose(page, low, high)
        if self._record:
            names = [name for name, _ in self._record.fields]
            return [
                {name: self._value(prose, slots[name]) for name in names if name in slots}
                for _, slots in merged_frames(self._node.whisk, prose)
            ]
        winners = self._winners(prose)
        if isinstance(self._node, Value):
            return self._value(prose, winners[0]) if winners else ""
        return [self._value(prose, span) for span in winners]

    def many(self, page: Page, spans: Sequence[Span]) -> list[Any]:
        return [self.one(page, low, high) for low, high in spans]

    def frame_spans(self, page: Page) -> list[Span]:
        prose = self._prose(page, 0, len(page.text))
        return [prose.in_page(frame.span) for frame in merged_frames(self._node.whisk, prose)]

    def _prose(self, page: Page, low: int, high: int) -> Prose:
        for automaton in self._automata:
            if found := automaton.run(page.text, low, high):
                prose = _shared_prose(page, found[0], found[1], automaton.decode)
                if not prose.text.isspace():
                    return prose
        return Prose(page, low, low)

    def _value(self, prose: Prose, span: Span) -> str:
        return Located.at(prose.value(span), *prose.in_page(span)) if self._locates else prose.value(span)
