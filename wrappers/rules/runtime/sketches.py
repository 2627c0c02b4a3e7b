"""Turn one stretch of markup into an expression for all stretches in which some rules find the same places.

The expression spells out each tag, and leaves open the texts and the attributes' values. Where a landmark
could begin, it asks that the landmark comes out as it does in the sample.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from wrappers.html.syntax import COMMENT, LOOP, TAG_REST, Span, attribute_spans
from wrappers.html.tags import COMMENT_NAME, raw_text, read_tags
from wrappers.html.text import MAY_HIDE
from wrappers.rules.catalog import Rule, Verb
from wrappers.rules.landmarks import ANY_TAG, Landmark, token_expressions, value_conditions
from wrappers.rules.runtime.elements import LEAVES
from wrappers.rules.runtime.finding import finder
from wrappers.rules.tokens import Comment, Tag

_ANY_TEXT = "[^<]*+"
_ANY_VALUE = {'"': '[^"]*+', "'": "[^']*+", "": r"""[^\s"'<>]++"""}
_SHOWN = re.compile(r"(?:\A|>)\s*+[^<\s]")
_TEXT, _BLANK, _VALUE, _MARKUP = range(4)


class _Piece(NamedTuple):
    start: int
    end: int
    source: str
    kind: int = _MARKUP


class Sketch:
    """The pieces of a stretch: tags, cut at their attributes' values, and the gaps between them.

    A landmark may read on up to `limit`. `edges` are the places at which a landmark begins or ends a value,
    each with whether it is the end of that landmark's words.
    """

    def __init__(
        self, text: str, span: Span, limit: int, rules: Sequence[Rule], edges: Mapping[int, bool]
    ) -> None:
        self._text, self._limit, self._edges = text, limit, edges
        self._landmarks: dict[Landmark, None] = {}
        for step in (step for rule in rules for step in rule.start + rule.end if step.landmark):
            parts = [(tag,) for tag in step.landmark] if step.verb is Verb.PATH else [step.landmark]
            self._landmarks.update(dict.fromkeys(parts))
        self._flow = self._flow_of(text[span[0] : span[1]].lower())
        self._pieces = list(self._read(*span))
        self._groups: dict[str, Span] = {}  # the first piece of each, and the one after its last

    def extend(self, end: int, source: str) -> None:
        """Go on up to `end` with an expression that is given."""
        self._pieces.append(_Piece(self._pieces[-1].end, end, source))

    def capture(self, name: str, start: int, end: int, exactly: bool) -> bool:
        """Give a place a group, if it lies between pieces. If not `exactly`, tags at its edges stay out."""
        pieces = self._pieces
        held = [n for n, piece in enumerate(pieces) if start <= piece.start and piece.end <= end]
        if not held or (pieces[held[0]].start, pieces[held[-1]].end) != (start, end):
            return False
        shown = [n for n in held if pieces[n].kind == _TEXT]
        kept = shown if shown and not exactly and not MAY_HIDE.search(self._text, start, end) else held
        first, last = kept[0], kept[-1] + 1
        for n in held:
            if pieces[n].kind == _BLANK and not first <= n < last:
                pieces[n] = self._literal(pieces[n].start, pieces[n].end, _BLANK)
        self._groups[name] = first, last
        return True

    def sources(self, at: int = -1) -> tuple[str, str]:
        """The expression, in two parts: the second begins with the piece that has the character `at`."""
        sources = [piece.source for piece in self._pieces]
        nested: list[Span] = []
        for name, (first, last) in sorted(self._groups.items(), key=lambda group: group[1][1] - group[1][0]):
            if any(a < first < b < last or first < a < last < b for a, b in nested):
                content = "".join(piece.source for piece in self._pieces[first:last])
                sources[first] = f"(?=(?P<{name}>{content})){sources[first]}"
            else:
                sources[first] = f"(?P<{name}>{sources[first]}"
                sources[last - 1] += ")"
                nested.append((first, last))
        cut = next((n for n, piece in enumerate(self._pieces) if piece.start <= at < piece.end), len(sources))
        return "".join(sources[:cut]), "".join(sources[cut:])

    def _literal(self, start: int, end: int, kind: int) -> _Piece:
        return _Piece(start, end, re.escape(self._text[start:end]), kind)

    def _flow_of(self, markup: str) -> re.Pattern[str]:
        """Matches text with line breaks and small inline elements that no landmark names."""
        tokens = {token for landmark in self._landmarks for token in landmark}
        named = {token.name for token in tokens if isinstance(token, Tag)}
        free = [] if ANY_TAG in tokens else [name for name in ("br", *LEAVES) if name not in named]
        leaves = [
            f"(?ai:{name})(?:>|[ /]{TAG_REST}>)" + ("" if name == "br" else f"[^<]*+</(?ai:{name})>")
            for name in free
            if f"<{name}>" in markup or f"<{name} " in markup or f"<{name}/" in markup
        ]
        return re.compile(f"[^<]*+{LOOP}<(?:{'|'.join(leaves)})[^<]*+)*+" if leaves else _ANY_TEXT)

    def _read(self, at: int, high: int) -> Iterator[_Piece]:
        opened = ""
        for start, end, name, closes in [*read_tags(self._text, at, high), (high, high, "", False)]:
            if opened in ("script", "style") and closes:
                yield _Piece(at, at := start, raw_text(opened), _TEXT)
            elif start >= at:
                gap = list(self._gap_pieces(at, start, high, is_content=closes and name == opened))
                yield from gap
                at, opened = gap[-1].end, ""
            if name and start == at:
                yield from self._tag_pieces(start, end, name, closes)
                at, opened = end, "" if closes else name

    def _gap_pieces(self, at: int, end: int, high: int, is_content: bool) -> Iterator[_Piece]:
        """From `at` to the next tag, or past the tags that flow with the text."""
        worded = max((edge for edge, is_so in self._edges.items() if is_so and at < edge <= end), default=at)
        if worded > at:
            yield self._literal(at, at := worded, _TEXT)
        flow = self._flow.match(self._text, at, high)
        if at == end and (at in self._edges or not is_content):
            yield _Piece(at, at, "")  # were there text, nothing would say on which side of an edge it is
        elif flow and len(_SHOWN.findall(flow[0])) > 1 and flow.end() >= end:
            yield _Piece(at, flow.end(), self._flow.pattern, _TEXT)
        else:
            yield _Piece(at, end, _ANY_TEXT, _TEXT if is_content or self._text[at:end].strip() else _BLANK)

    def _tag_pieces(self, at: int, end: int, name: str, closes: bool) -> Iterator[_Piece]:
        text = self._text
        if name == COMMENT_NAME:
            comments = (landmark for landmark in self._landmarks if isinstance(landmark[0], Comment))
            before = "".join(outcome(landmark, text, at, self._limit) for landmark in comments)
            is_plain = text.startswith("<!--", at) and text.endswith("-->", at, end)
            yield _Piece(at, end, before + (f"(?>{COMMENT})(?<=>)" if is_plain else re.escape(text[at:end])))
            return
        firsts = [landmark[0] for landmark in self._landmarks]
        tags = [tag for tag in firsts if isinstance(tag, Tag) and (tag.name, tag.closing) == (name, closes)]
        yield from _spelled(text, at, end, tags, "".join(self._following(at, end)))

    def _following(self, at: int, end: int) -> Iterator[str]:
        """The `outcome` of what follows a tag in each landmark that begins with it."""
        for landmark in self._landmarks:
            if landmark[1:] and finder(landmark[:1]).pattern.match(self._text, at, end):
                yield outcome(landmark, self._text, end, self._limit, skipped=1)


def outcome(landmark: Landmark, text: str, at: int, limit: int, skipped: int = 0) -> str:
    """Asks that a landmark, without its first `skipped` tokens, matches if it does here, and else that it
    fails as soon."""
    for source in accumulate(token_expressions(landmark)[skipped:]):
        if not (found := re.compile(source).match(text, at, limit)):
            return f"(?!{source})"
    if not (found and found[0].endswith(">")):
        return f"(?={source})"
    tags = [token for token in landmark[skipped:] if isinstance(token, Tag)]
    usual = ""  # the tags as they are written here, which is several times quicker to match
    for start, end, _, _ in read_tags(text, *found.span()) if len(tags) + skipped == len(landmark) else ():
        usual += re.escape(text[at:start]) + "".join(
            piece.source for piece in _spelled(text, start, end, tags)
        )
        at = end
    return f"(?={usual}{re.escape(text[at : found.end()])}|{source})"


def _spelled(text: str, at: int, end: int, tags: Sequence[Tag], following: str = "") -> Iterator[_Piece]:
    """A tag, with its attributes' values as open as the conditions of `tags` allow."""
    conditions = sorted({condition for tag in tags for condition in tag.attributes})
    for key, start, stop in attribute_spans(text, at, end):
        quote = text[start - 1] if text[start - 1] in "\"'" and text.startswith(text[start - 1], stop) else ""
        if quote or start < stop:
            opening = start - len(quote)
            values = [value for wanted, value in conditions if wanted == key]
            alike, value = _attribute_sources(key, values, text[opening : stop + 1], quote)
            yield _Piece(at, start, re.escape(text[at:opening]) + alike + quote)
            yield _Piece(start, stop, value, _VALUE)
            at = stop
    yield _Piece(at, end, re.escape(text[at:end]) + following)


def _alike(key: str, values: Sequence[str], written: str) -> str:
    """Asks that each condition on an attribute comes out as it does here."""
    tests = [test for value in values for test, _ in value_conditions(key, value)]
    alike = "".join(f"(?{'=' if re.match(test, written) else '!'}{test})" for test in tests)
    return f"(?>(?={re.escape(written)})|{alike})" if alike and key == "class" else alike


def _attribute_sources(key: str, values: Sequence[str], written: str, quote: str) -> tuple[str, str]:
    """The expressions for an attribute: the test of its conditions, and its value within the quotes."""
    alike, value = _alike(key, values, written), _ANY_VALUE[quote]
    if len(values) == 1 and key != "class" and alike.startswith("(?=") and (quote or values[0][-1:] != "*"):
        # Spelling out what the one condition asks is quicker than testing it.
        stem = values[0].removesuffix("*")
        return "", re.escape(stem) + ("" if stem == values[0] else value)
    return alike, value
