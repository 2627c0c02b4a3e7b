"""Line up the pieces of several pages, or several records, into columns.

As in Arasu and Garcia-Molina, "Extracting Structured Data from Web Pages" (ExAlg, 2003), a value's role is
told by the template around it. Departure: each piece has several addresses (a named element, the last text of
the template, its path), and the addresses that make the most convincing columns take their pieces first.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from wrappers.html.slots import Piece
from wrappers.html.syntax import INLINE_TAGS
from wrappers.matching.outline import Stretch

_TELLING_TAGS = frozenset(
    {"h1", "h2", "h3", "h4", "dt", "title", "time", "address", "cite", "del", "ins", "blockquote"}
)
_ENTRY_TAGS = frozenset({"h2", "h3", "h4", "dt", "th"})
_MOST_POSITIONS = 8
_PROSE = 45  # the mean characters of a piece of free text


@dataclass(eq=False)
class Column:
    """One field: for each stretch, its pieces."""

    pieces: list[list[Piece]]
    trust: float  # in the address that gathered the pieces
    caption: str = ""
    is_list: bool = False
    importance: float = 0.0
    covers: Sequence[Piece] = ()  # the pieces that its own were joined from
    part_of: Column | None = field(default=None, repr=False)

    @property
    def all_pieces(self) -> list[Piece]:
        return list(chain.from_iterable(self.pieces))

    @property
    def first(self) -> Piece:
        return next(chain.from_iterable(self.pieces))

    @property
    def support(self) -> float:
        return sum(map(bool, self.pieces)) / len(self.pieces)

    @property
    def distinct_values(self) -> int:
        return len({tuple(piece.text for piece in own) for own in self.pieces if own})


def text_spread(stretches: Sequence[Stretch]) -> Counter[str]:
    """In how many of the stretches each text stands."""
    return Counter(
        text for stretch in stretches for text in {c.text for c in stretch.pieces if not c.attribute}
    )


def prose_columns(stretches: Sequence[Stretch], taken: set[Piece]) -> list[Column]:
    """The named elements that hold free text, such as a description with its own paragraphs and lists."""
    columns = []
    for held in _by_named_box(stretches):
        lengths = [sum(len(piece.text) for piece in own) for own in held.values()]
        counts = Counter(map(len, held.values()))
        mean = sum(lengths) / sum(map(len, held.values()))
        if len(held) * 2 < len(stretches) or max(counts.values()) > 0.7 * len(held) or mean < _PROSE:
            continue
        spans = {n: stretches[n].pieces_within(own[0].start, own[-1].end) for n, own in held.items()}
        covers = [piece for own in spans.values() for piece in own]
        foreign = [piece for piece in covers if not piece.attribute and (piece in taken or not piece.weight)]
        if len(foreign) < 0.1 * len(covers) and sum(piece.is_constant for piece in foreign) < len(held):
            pieces = [
                [held[n][0].through(one.document.text, held[n][-1])] if n in held else []
                for n, one in enumerate(stretches)
            ]
            columns.append(Column(pieces, 0.9, covers=covers))
    return columns


def _by_named_box(stretches: Sequence[Stretch]) -> list[dict[int, list[Piece]]]:
    """For each place of a named element, the texts of data in it, by the number of their stretch."""
    found: dict[Hashable, dict[int, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    for number, stretch in enumerate(stretches):
        for piece in stretch.pieces:
            boxes = (one for one in piece.holder.lineage(stretch.low + 1) if one.word)
            if piece.weight and not piece.attribute and (box := next(boxes, None)):
                found[box.place, box.word][number].append(piece)
    return list(found.values())


def addressed_columns(stretches: Sequence[Stretch], taken: set[Piece]) -> list[Column]:
    """The columns among the pieces that are not yet taken."""
    columns = []
    owners: dict[Piece, Column] = {}
    for column in sorted(_candidates(stretches, taken), key=_merit, reverse=True):
        pieces = column.covers or column.all_pieces
        claims = Counter(owners[piece] for piece in pieces if piece in owners)
        if claims.total() <= 0.2 * len(pieces):
            column.pieces = [[piece for piece in own if piece not in owners] for own in column.pieces]
            columns.append(column)
            owners.update((piece, column) for piece in pieces if piece not in owners)
        elif len(claims) == 1 and _completes(column, owner := next(iter(claims)), claims.total()):
            owner.pieces = column.pieces
            owners.update(dict.fromkeys(pieces, owner))
    return columns


def _candidates(stretches: Sequence[Stretch], taken: set[Piece]) -> list[Column]:
    """The columns of every address that enough stretches have. They overlap."""
    spread = text_spread(stretches)
    found: dict[tuple[float, Hashable], dict[int, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    for number, stretch in enumerate(stretches):
        once = Counter(piece.text for piece in stretch.pieces if not piece.attribute)
        anchor = ""
        for piece in stretch.pieces:
            if (
                piece not in taken
                and not piece.holder.is_aside
                and (not piece.is_constant or stretch.low or _is_telling(piece))
            ):
                for address in _addresses(piece, anchor, stretch.low):
                    found[address][number].append(piece)
            if (
                not piece.attribute
                and once[piece.text] == 1
                and spread[piece.text] >= max(2, 0.9 * len(stretches))
            ):
                anchor = piece.text
    return [
        column
        for (trust, _), pieces in found.items()
        if len(pieces) >= min(len(stretches), max(2, 0.1 * len(stretches)))
        for column in _readings(
            stretches, [pieces.get(number, []) for number in range(len(stretches))], trust
        )
    ]


def _completes(column: Column, other: Column, shared: int) -> bool:
    """A nameless column gives way to one with all of its pieces, and with those that its address missed."""
    is_single = not (column.is_list or column.covers or other.is_list or other.covers)
    return is_single and other.trust <= 0.5 and shared == len(other.all_pieces)


def _is_telling(piece: Piece) -> bool:
    return piece.is_heading or any(one.itemprop for one in piece.holder.lineage(most=2))


def _addresses(piece: Piece, anchor: str, low: int) -> Iterator[tuple[float, Hashable]]:
    """Each with the trust that it deserves."""
    lineage = list(piece.holder.lineage(low, 8))
    way: tuple[Hashable, ...] = (piece.attribute,)
    named = 0
    for depth, element in enumerate(lineage):
        if named < 2 and (element.words or element.name in _TELLING_TAGS):
            trust = 0.9 - 0.1 * min(depth, 4) - 0.1 * named
            if element.name in _TELLING_TAGS:
                yield trust - 0.05, (element.name, way)
            for word in element.words[:3]:
                yield trust + 0.2 * (word == element.itemprop), (element.name, word, way)
            named += 1
        if element.name != "font":
            way += (element.name, element.column * (element.start > low))
    blocks = tuple(
        (one.name, one.column * (one.start > low)) for one in lineage if one.name not in INLINE_TAGS
    )
    yield 0.5, (anchor, way)
    if low:
        yield 0.45, way
        yield 0.3, (blocks, piece.attribute, any(one.name == "a" for one in lineage))
    else:
        yield 0.35, (piece.kind, blocks)


def _readings(stretches: Sequence[Stretch], pieces: list[list[Piece]], trust: float) -> Iterator[Column]:
    """The columns of one address: several fields if its pieces are a fixed number, else a list or a text."""
    counts = Counter(map(len, filter(None, pieces)))
    if counts[1] >= 0.9 * counts.total():
        yield Column([own[:1] for own in pieces], trust - 0.2 * (len(counts) > 1))
        return
    first = next(own for own in pieces if len(own) > 1)
    if positions := _fixed_positions(counts, first):
        yield from (Column([own[at : at + 1] for own in pieces], trust - 0.15) for at in range(positions))
    elif not first[0].attribute and all(map(_are_adjacent, stretches, pieces)):
        yield _text_or_list(stretches, pieces, first, trust - 0.1)
    elif stretches[0].low and (not first[0].attribute or counts.most_common(1)[0][0] == 1):
        yield Column([own[:1] for own in pieces], trust - 0.4)
    elif trust > 0.5 and _are_entries(pieces):
        yield Column(pieces, trust - 0.3, is_list=True)


def _fixed_positions(counts: Counter[int], first: list[Piece]) -> int:
    """How many fields an address holds, from the `counts` of its pieces; 0 if it is no fixed number."""
    usual, often = counts.most_common(1)[0]
    is_linked = first[0].holder.within("a", most=2)
    if max(counts) == 2 and first[0].holder.block.column and not is_linked:  # a table cell of two lines
        usual, often = 2, counts.total()
    is_fixed = often >= 0.75 * counts.total() and usual <= (2 if is_linked else _MOST_POSITIONS)
    return usual if is_fixed and not _are_named_as_many(first) else 0


def _are_entries(pieces: list[list[Piece]]) -> bool:
    """Short texts that each head a part of their page, as its subheadings or the terms of a glossary do."""
    every = list(chain.from_iterable(pieces))
    heads = sum(
        one.holder.block.name in _ENTRY_TAGS and len(one.text) < 80 and not one.attribute for one in every
    )
    return heads >= 0.9 * len(every) and len({one.holder.block for one in every}) >= 0.9 * len(every)


def _text_or_list(
    stretches: Sequence[Stretch], pieces: list[list[Piece]], first: list[Piece], trust: float
) -> Column:
    """Adjacent pieces as one text, if they are its lines or paragraphs, and else as a list."""
    pairs = list(zip(stretches, pieces, strict=True))
    are_lines = first[0].holder is first[1].holder or first[0].holder.name == "p"
    if not are_lines or any(any(_between(*pair)) for pair in pairs):
        return Column(pieces, trust, is_list=True)
    joined = [[own[0].through(one.document.text, own[-1])] if own else [] for one, own in pairs]
    return Column(joined, trust, covers=list(chain.from_iterable(pieces)))


def _are_named_as_many(pieces: Sequence[Piece]) -> bool:
    """Short items of one sort, in an element such as `<ul class="tags">`."""
    holder = pieces[0].holder
    is_plural = holder.parent is not None and any(word.endswith("s") for word in holder.parent.words)
    looks = {(piece.holder.parent, piece.holder.words, piece.text[0].isalpha()) for piece in pieces}
    are_short = all(len(piece.text.split()) < 4 and not piece.attribute for piece in pieces)
    return is_plural and holder.name in ("li", "a") and len(looks) == 1 and are_short


def _between(stretch: Stretch, pieces: list[Piece]) -> Iterator[Piece]:
    own = set(pieces)
    if len(pieces) > 1:
        inside = stretch.pieces_within(pieces[0].start, pieces[-1].start)
        yield from (piece for piece in inside if piece not in own and not piece.attribute)


def _are_adjacent(stretch: Stretch, pieces: list[Piece]) -> bool:
    return len({piece.text for piece in _between(stretch, pieces)}) <= 1


def _merit(column: Column) -> float:
    """Values of one field tend to begin alike, and to be of like length."""
    looks = Counter(
        (piece.text[0].isalpha(), len(piece.text).bit_length() // 2) for piece in column.all_pieces
    )
    return column.trust + column.support + 0.3 * max(looks.values()) / looks.total()
