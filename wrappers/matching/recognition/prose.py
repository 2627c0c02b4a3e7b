"""Where an article's paragraphs share their element with a header or a footer, tell those from content."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from wrappers.html.slots import Piece, Slot
from wrappers.html.text import visible_text
from wrappers.html.tree import Tree
from wrappers.profile.neighbourhood import sort_of_element

_PROSE = frozenset({"p", "ul", "ol", "dl", "pre", "blockquote", "figure", "table", "h3", "h4"})


class _Blocks(NamedTuple):
    """An element's children: those from its first paragraph to its last, and the others, nearest first."""

    before: list[int]
    within: list[int]
    after: list[int]


def prose_of(tree: Tree, whole: Piece) -> Piece | None:
    """The run of paragraphs in an element."""
    blocks = [child for child in tree.children(whole.holder.tag) if tree.names[child] in _PROSE]
    if not any(tree.names[block] == "p" for block in blocks):
        return None
    piece = _spanning(tree, replace(whole, kind=whole.kind + 2, run=0), blocks)
    return piece if piece.text else None


def with_outer_content(trees: Sequence[Tree], runs: Slot) -> Slot:
    """Runs of paragraphs, each with the content that it happens to begin or end with, such as a listing.

    A header or a footer is on most pages, or has markup that never stands between paragraphs.
    """
    pages = [[_blocks(tree, run) for run in cell] for tree, cell in zip(trees, runs, strict=True)]
    before, within, after = (
        Counter(
            sort
            for tree, cell in zip(trees, pages, strict=True)
            for blocks in cell
            for sort in {sort_of_element(tree, child) for child in blocks[side]}
        )
        for side in range(3)
    )
    count = sum(map(len, runs))

    def content(tree: Tree, children: list[int], at_edge: Counter[str]) -> list[int]:
        def is_content(child: int) -> bool:
            sort = sort_of_element(tree, child)
            return 2 * at_edge[sort] <= count and (sort in within or sort == "h2")

        return list(takewhile(is_content, children))

    def widened(tree: Tree, run: Piece, blocks: _Blocks) -> Piece:
        outer = content(tree, blocks.before, before) + content(tree, blocks.after, after)
        return _spanning(tree, run, outer + blocks.within) if outer else run

    return [
        [widened(tree, *pair) for pair in zip(cell, blocks, strict=True)]
        for tree, cell, blocks in zip(trees, runs, pages, strict=True)
    ]


def _blocks(tree: Tree, run: Piece) -> _Blocks:
    blocks = _Blocks([], [], [])
    for child in tree.children(run.holder.tag):
        blocks[(tree.starts[child] >= run.start) + (tree.starts[child] >= run.end)].append(child)
    blocks.before.reverse()
    return blocks


def _spanning(tree: Tree, piece: Piece, blocks: Sequence[int]) -> Piece:
    start, end = tree.starts[min(blocks)], tree.outer_end(max(blocks))
    return replace(piece, text=visible_text(tree.text[start:end]), start=start, end=end)
