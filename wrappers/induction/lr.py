"""Kushmerick's LR and HLRT classes: a left and a right delimiter for each column, and a head and a tail.

From Kushmerick, Weld and Doorenbos, "Wrapper Induction for Information Extraction" (1997). Departures:
delimiters are runs of tokens and not of characters, so that spacing, tag case and other attributes do not
matter; and a page may be labelled with only its first records if no delimiters fit otherwise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from wrappers.errors import LearningError
from wrappers.induction.document import Document, Placed
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label, Labelled, Shape
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.rules.catalog import Group, Layout, Listing, Rule, Step, Steps, Value, Verb
from wrappers.rules.landmarks import NEWLINE, Landmark
from wrappers.rules.runtime.finding import finder
from wrappers.rules.tokens import Comment, Tag

_LONGEST = 8  # tokens in a delimiter
_SEARCHED = 300  # tokens of a head or a tail


@dataclass(frozen=True)
class _Table:
    """A labelled page: the place of each column's value in each row."""

    document: Document
    rows: list[list[Occurrence]]


@dataclass(frozen=True)
class _Delimiters:
    name: str
    left: Landmark
    right: Landmark
    attribute: str  # for a value that stands in its left delimiter's last tag


def learn_delimiters(method: str, shape: Shape, cases: Sequence[Case[Labelled]]) -> Layout:
    """Raises LearningError, with the reason, where the class cannot express the site."""
    try:
        names, tables = _tables(shape, cases)
        rights = [_right(tables, k, name) for k, name in enumerate(names)]
        lefts = [_left(tables, k, name) for k, name in enumerate(names) if k]
        first, head, tail = _frame(tables, names[0], method == "hlrt", shape.is_list)
    except LearningError as reason:
        raise LearningError(f"{method.upper()} cannot express this site: {reason}") from None
    document, row = tables[0].document, tables[0].rows[0]
    columns = [
        _Delimiters(name, left, right, _attribute(document, place))
        for name, left, right, place in zip(names, [first, *lefts], rights, row, strict=True)
    ]
    start: Steps = (Step(Verb.SKIP_TO, head),) if head else ()
    passed: Steps = () if shape.is_list else start
    fields = {}
    for column, place in zip(columns, row, strict=True):
        passed += (Step(Verb.SKIP_TO, column.left),) if column.left else ()
        if column.attribute:
            rule = Rule((*passed, Step(Verb.ATTRIBUTE, names=(column.attribute,))))
        else:
            rule = Rule(passed, (Step(Verb.SKIP_TO, column.right),))
            passed += (Step(Verb.SKIP_UNTIL, column.right),)
        fields[column.name] = Value((rule,), link=place.is_link)
    record = Group(tuple((name, fields[name]) for name in shape.fields), len(fields))
    if not shape.is_list:
        return Layout(record, method=method)
    *leading, last = passed
    each = Rule((Step(Verb.SKIP_UNTIL, first),), (*leading, Step(Verb.SKIP_UNTIL, last.landmark)))
    return Layout(Listing(record, (Rule(start),), (each,), tail), method=method)


def _tables(shape: Shape, cases: Sequence[Case[Labelled]]) -> tuple[list[str], list[_Table]]:
    for name, child in shape.fields.items():
        if child.is_list or child.fields:
            raise LearningError(
                f"{name} holds {'records' if child.fields else 'several values'}, and a row is flat"
            )
    names: list[str] = []
    tables = []
    for case in cases:
        if rows := list(_rows(case, list(shape.fields), names)):
            tables.append(_Table(case.document, rows))
    if not tables:
        raise LearningError("no page has a whole row")
    return names, tables


def _rows(case: Case[Labelled], fields: list[str], order: list[str]) -> Iterator[list[Occurrence]]:
    """The places of each record's values. The first record of all fills in the `order` of the fields."""
    at, page = 0, case.document.name
    for record in case.label if isinstance(case.label, list) else filter(None, [case.label]):
        assert isinstance(record, dict)
        labels = {name: label for name, label in record.items() if isinstance(label, Label)}
        if missing := [name for name in fields if name not in labels]:
            raise LearningError(f"{missing[0]} is missing from a record of {page}")
        if not all(label.occurrences for label in labels.values()):
            return  # it has been reported; the rows before it still teach
        order[:] = order or _order(labels, case.high)
        if (row := _row([labels[name] for name in order], at, case.high)) is None:
            raise LearningError(f"the fields do not keep the order {', '.join(order)} on {page}")
        yield row
        at = row[-1].end


def _places(label: Label, low: int, high: int) -> Iterator[Occurrence]:
    return (place for place in label.within(low, high) if place.medium is Medium.TEXT or place.is_link)


def _order(labels: dict[str, Label], high: int) -> list[str]:
    """The order of the values where they stand closest together."""
    rarest = min((list(_places(label, 0, high)) for label in labels.values()), key=len)
    options = [
        {
            n: min((p.start for p in _places(label, 0, high)), key=lambda at: abs(at - pivot.start))
            for n, label in labels.items()
        }
        for pivot in rarest[:20]
    ]
    if not options:
        raise LearningError("a value stands in a script or an attribute, where no tokens delimit it")
    closest = min(options, key=lambda starts: max(starts.values()) - min(starts.values()))
    return sorted(labels, key=lambda name: closest[name])


def _row(labels: list[Label], at: int, high: int) -> list[Occurrence] | None:
    """The first run of the values in order, drawn as tight as it can be."""
    row: list[Occurrence] = []
    for label in labels:
        places = list(_places(label, row[-1].end if row else at, high))[:50]
        if not places:
            return None
        row.append(next(place for place in places if place.cost < min(other.cost for other in places) + 0.5))
    for k in range(len(row) - 2, -1, -1):
        row[k] = [p for p in _places(labels[k], row[k].start, row[k + 1].start) if p.cost <= row[k].cost][-1]
    return row


def _attribute(document: Document, place: Occurrence) -> str:
    return document.attribute_at(place.start) if place.is_link else ""


def _edges(document: Document, place: Occurrence) -> Occurrence:
    """A link is delimited as its whole tag is."""
    if not place.is_link:
        return place
    end = document.ends[document.tag_before(place.start) + 1]
    return Occurrence(end, end, end, end)


def _named(document: Document, placed: Sequence[Placed]) -> Iterator[Landmark]:
    """A run of tokens as it is, and with its first tag's best attribute."""
    tokens = tuple(token for token, _, _ in placed)
    if not any(isinstance(token, Comment) for token in tokens):
        yield tokens
        if isinstance(tokens[0], Tag):
            for named, _ in tag_landmarks(document, document.tag_after(placed[0].start))[:2]:
                yield named + tokens[1:]


def _suffixes(table: _Table, k: int) -> Iterator[Landmark]:
    place = _edges(table.document, table.rows[0][k])
    low = _edges(table.document, table.rows[0][k - 1]).end if k else 0
    before = table.document.tokens_before(place.start, low, _LONGEST)
    for length in range(1, len(before) + 1):
        yield from _named(table.document, before[-length:])
    yield (NEWLINE,)


def _stops_at(document: Document, left: Landmark, at: int, place: Occurrence) -> bool:
    found, place = finder(left).first(document.text, at, len(document.text)), _edges(document, place)
    return found is not None and place.earliest <= found.end() <= place.start


def _right(tables: list[_Table], k: int, name: str) -> Landmark:
    """A common prefix of what follows each value, that is inside none."""
    document, place = tables[0].document, tables[0].rows[0][k]
    if place.is_link:
        return ()
    after = document.tokens_after(place.end, len(document.text), _LONGEST)
    for right in [*(tuple(p.token for p in after[:n]) for n in range(1, len(after) + 1)), (NEWLINE,)]:
        search = finder(right).first
        ends = (
            (search(t.document.text, row[k].start, len(t.document.text)), row[k])
            for t in tables
            for row in t.rows
        )
        if all(found and place.end <= found.start() <= place.latest for found, place in ends):
            return right
    raise LearningError(f"no right delimiter follows every {name} and is inside none")


def _left(tables: list[_Table], k: int, name: str) -> Landmark:
    """A common suffix of what precedes each value, that stands no earlier after the value before it."""
    rows = [(table.document, row) for table in tables for row in table.rows]
    if all(
        row[k - 1].is_link and row[k].earliest <= _edges(document, row[k - 1]).end for document, row in rows
    ):
        return ()  # a link's text begins where its tag ends
    for left in _suffixes(tables[0], k):
        if all(_stops_at(document, left, _edges(document, row[k - 1]).end, row[k]) for document, row in rows):
            return left
    raise LearningError(f"no left delimiter comes right before every {name} and nowhere earlier in its row")


def _frame(
    tables: list[_Table], name: str, has_head: bool, is_list: bool
) -> tuple[Landmark, Landmark, Landmark]:
    """The first left delimiter, the head and the tail, which depend on each other."""
    firsts = [
        left
        for left in dict.fromkeys(_suffixes(tables[0], 0))
        if all(
            _stops_at(t.document, left, row[-1].end, following[0])
            for t in tables
            for row, following in pairwise(t.rows)
        )
    ]
    reason = f"no left delimiter comes right before every {name} and nowhere between the rows"
    for is_complete in (True, False):
        for left in firsts:
            head = next(
                (h for h in _heads(tables[0], has_head) if all(_opens(t, h, left) for t in tables)), None
            )
            if head is None:
                reason = f"what comes before {name} also stands in the page's head"
                continue
            for tail in _tails(tables[0], has_head) if is_list else ():
                if all(_closes(table, head, left, tail, is_complete) for table in tables):
                    return left, head, tail
                reason = f"what comes before {name} also stands in the page's tail"
            if not is_list:
                return left, head, ()
    raise LearningError(reason + ("" if has_head else '; try method="hlrt"'))


def _runs(document: Document, placed: list[Placed], backwards: bool) -> Iterator[Landmark]:
    starts = range(len(placed) - 1, -1, -1) if backwards else range(len(placed))
    runs = (run for start in starts for n in (1, 2, 3) for run in _named(document, placed[start : start + n]))
    # Words may be one page's data, so markup goes first.
    return iter(sorted(dict.fromkeys(runs), key=lambda run: not all(isinstance(token, Tag) for token in run)))


def _heads(table: _Table, has_head: bool) -> Iterator[Landmark]:
    start = _edges(table.document, table.rows[0][0]).start
    if has_head:
        yield from _runs(
            table.document, table.document.tokens_before(start, 0, _SEARCHED)[:-1], backwards=True
        )
    yield ()


def _tails(table: _Table, has_tail: bool) -> Iterator[Landmark]:
    document, end = table.document, table.rows[-1][-1].end
    if has_tail:
        yield from _runs(
            document, document.tokens_after(end, len(document.text), _SEARCHED)[1:], backwards=False
        )
    yield ()


def _after_head(table: _Table, head: Landmark) -> int | None:
    found = finder(head).first(table.document.text, 0, len(table.document.text)) if head else None
    return found.end() if found else None if head else 0


def _opens(table: _Table, head: Landmark, left: Landmark) -> bool:
    at = _after_head(table, head)
    return at is not None and _stops_at(table.document, left, at, table.rows[0][0])


def _closes(table: _Table, head: Landmark, left: Landmark, tail: Landmark, is_complete: bool) -> bool:
    """The tail comes neither before the first row nor between two, and comes before any further `left`."""
    document, text, end = table.document, table.document.text, table.rows[-1][-1].end
    stop = finder(tail).first(text, end, len(text)) if tail else None
    starts = [_after_head(table, head) or 0, *(row[-1].end for row in table.rows[:-1])]
    gaps = zip(starts, (row[0].start for row in table.rows), strict=True)
    if tail and (stop is None or any(finder(tail).first(text, *gap) for gap in gaps)):
        return False
    further = finder(left).first(text, end, stop.start() + 1 if stop else len(text))
    if is_complete or further is None:
        return further is None
    # Rows that were left unlabelled follow as the labelled ones follow each other.
    tags = [
        document.names[document.tag_after(a[-1].end) : document.tag_after(b[0].start)]
        for a, b in pairwise(table.rows)
    ]
    return document.names[document.tag_after(end) : document.tag_after(further.end())] in tags
