"""From an occurrence to the templates that it suggests, after DIPRE (Brin 1998).

Departures: contexts are whole tokens of the page's outline, and no longer than it takes to tell a value's
place, where DIPRE keeps all that a group has in common. Numbers and other cells between the values are
wildcards. A wording that is trusted on one site is tried on the others.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from wrappers.html.syntax import INLINE_TAGS
from wrappers.relations.corpus import Document
from wrappers.relations.occurrences import LONGEST_MIDDLE, Occurrence
from wrappers.relations.outlines import text_of
from wrappers.relations.patterns import ANY_NUMBER, ANY_TEXT, LONGEST_VALUE, Template
from wrappers.relations.shapes import GOOD_FIT, Shape
from wrappers.relations.tuples import row_of
from wrappers.text.formats import NUMBER

_SYMBOLS = r"[^\w<>]{0,6}"
_LABEL = r"(?<![^\W\d_])[^\W\d_]++ ?[:：] ?(?:<[^>]*> ?){0,3}"
_PREFIX = re.compile(rf"(?:(?:<[^/>][^>]*> ?){{1,3}}|</[^>]*>|{_LABEL}){_SYMBOLS}$")
_SUFFIX = re.compile(r" ?(<[^>]*>|[^\w\s<])")
_NUMBER = re.compile(rf"(?<!\w){NUMBER}(?!\w)")
_NOTE = re.compile(r"^ ?\([^()<]*\)")
# Text between two tags, unless it is a label.
_INNER_TEXT = re.compile(r"(?<=>)[^<]*[^<: ] ?(?=<)")
_PIECE = re.compile(r"<[^>]*>|[^<]+")
_CELL_TAGS = INLINE_TAGS | {"td", "th"}
_MOST_WORDS = 8


def templates_of(occurrence: Occurrence) -> Iterator[Template]:
    """One template with the middles as they are, and others with wildcards. None in running text."""
    prefix = _PREFIX.search(_NUMBER.sub(ANY_NUMBER, occurrence.before(60)))
    suffix = _SUFFIX.match(occurrence.after(40))
    if not prefix or not suffix:
        return
    exact = tuple(_NUMBER.sub(ANY_NUMBER, middle) for middle in occurrence.middles)
    plain = tuple(_NOTE.sub("", middle) for middle in exact)
    loose = tuple(_INNER_TEXT.sub(ANY_TEXT, middle) for middle in plain)
    for middles in dict.fromkeys([exact, plain, loose]):
        words = sum(text_of(middle.replace(ANY_TEXT, "")).count(" ") for middle in middles)
        if all(middles) and words < _MOST_WORDS * len(middles):
            start = _tell_apart(prefix[0], occurrence.before(2 * LONGEST_MIDDLE), middles[0])
            yield Template(occurrence.order, start, middles, suffix[1])


def _tell_apart(prefix: str, before: str, middle: str) -> str:
    """Where cells are all alike, as in `<td>{a}</td><td>{b}`, go back to the tag that starts the row."""
    if not prefix.endswith(">") or not (middle.endswith(prefix) or prefix.startswith("<td>")):
        return prefix
    pieces = [piece if piece[0] == "<" else ANY_TEXT for piece in _PIECE.findall(before[before.find("<") :])]
    cell_tags = {ANY_TEXT, *_PIECE.findall(middle)}
    for at in reversed(range(len(pieces))):
        if pieces[at] not in cell_tags and pieces[at].strip("</>") not in _CELL_TAGS:
            return "".join(pieces[at:])
    return prefix


def wording_of(template: Template) -> Template | None:
    """The words between a template's values, without its markup, if there are words between them all."""
    middles = tuple(text_of(middle) for middle in template.middles)
    if all(re.fullmatch(r"[^\W\d_]+(?: [^\W\d_]+)*", middle) for middle in middles):
        return Template(template.order, "", middles, "")
    return None


def borrowed_occurrences(
    wording: Template, document: Document, shapes: Sequence[Shape]
) -> Iterator[Occurrence]:
    """The places where well-shaped values stand around a wording, in any markup."""
    for found in _expression(wording).finditer(document.outline):
        spans = tuple(found.span(slot + 1) for slot in range(len(shapes)))
        by_column = sorted(zip(wording.order, found.groups(), strict=True))
        values = tuple(shapes[column].clean(text) for column, text in by_column)
        if all(value and shape.fit(value) >= GOOD_FIT for shape, value in zip(shapes, values, strict=True)):
            yield Occurrence(row_of(values), document, wording.order, spans)


@cache
def _expression(wording: Template) -> re.Pattern[str]:
    value, gap = rf"([^< ][^<]{{0,{LONGEST_VALUE}}}?)", r"(?>[ ,:]|<[^>]*+>){1,12}+"
    steps = "".join(f"(?>{value}{gap}(?i:{re.escape(middle)}){gap})" for middle in wording.middles)
    return re.compile(rf"> ?{steps}{value}(?= ?<)")
