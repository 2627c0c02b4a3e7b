"""`Part` and `Characters` go by a line as it is shown."""

import re

from hypothesis import given
from hypothesis import strategies as st

from wrappers.rules.runtime.runs import characters, part, parts

# What is written, and what it shows. A word is "x", and "|" takes no room but parts two words.
SHOWN = {"ab": "xx", "7": "x", "&amp;": "x", " ": " ", "&nbsp;": " ", "\t": "  ", "<b>": "|", "</b>": "|"}
SHOWN |= {'<a title="a  b">': "|", "<!-- a  b -->": "|"}
LINES = st.lists(st.sampled_from(list(SHOWN)), max_size=14)


def words_of(pieces):
    """The start and end of each word, and its first and last column."""
    words, at, column, is_open = [], 0, 0, False
    for piece in pieces:
        shown = SHOWN[piece].strip("|")
        if "x" in shown:
            start, _, first, _ = words.pop() if is_open else (at, 0, column + 1, 0)
            words.append((start, at + len(piece), first, column + len(shown)))
        at, column, is_open = at + len(piece), column + len(shown), "x" in shown
    return words


@given(LINES, st.integers(1, 12), st.integers(0, 6))
def test_characters_are_the_words_that_reach_into_the_range(pieces, first, more):
    line = "".join(pieces)
    inside = [word for word in words_of(pieces) if word[3] >= first and word[2] <= first + more]
    expected = (inside[0][0], inside[-1][1]) if inside else None
    assert characters((first, first + more), f"{line} \nnext", 0, len(line) + 6) == expected


@given(LINES)
def test_parts_are_set_apart_by_two_columns(pieces):
    line, shown = "".join(pieces), "".join(SHOWN[piece] for piece in pieces).replace("|", "")
    columns = [(found.start() + 1, found.end()) for found in re.finditer("x(?: ?x)*", shown)]
    found = parts(line, 0, len(line))
    assert [(one.first, one.last) for one in found] == columns
    assert {edge for one in found for edge in one[:2]} <= {
        edge for word in words_of(pieces) for edge in word[:2]
    }
    assert [part((number + 1,), line, 0, len(line)) for number in range(len(found) + 1)] == [
        *(one[:2] for one in found),
        None,
    ]
