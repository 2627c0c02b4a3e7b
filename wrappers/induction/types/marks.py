"""Find the mark that labels such as `True` and `4` stand for, by what sets their records apart.

The mark's texts then take the labels' place: a badge's words, or the class of each star. So a flag or a count
has ordinary rules, which are verified and repaired like any other.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from wrappers.errors import LearningError, OpenFormatError
from wrappers.examples import Example, labels_by_field, relabelled
from wrappers.html.syntax import Span
from wrappers.html.text import fold
from wrappers.induction.costs import FAIR, HEAVY, SLIGHT, SMALL, TIE
from wrappers.induction.document import Document
from wrappers.induction.types.signs import Place, Signs, signs_of
from wrappers.pages import Page
from wrappers.rules.catalog import Group, Listing, Node
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.runtime.scanner import scanner_for
from wrappers.rules.wrapper import Wrapper
from wrappers.text.subjects import names_field
from wrappers.types.marks import is_glyph, mark_counter, mark_of
from wrappers.types.model import FieldType

_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), 1) | dict.fromkeys(("false", "no", "n", "0"), 0)
_HOLDERS = {"text": 0.0, "caption": SLIGHT, "alt": SMALL, "title": SMALL, "class": SMALL, "src": FAIR}
_MOST_PAGES, _MOST_RECORDS, _SOUGHT_AHEAD, _DEEPEST = 12, 60, 30, 3
_DRAWING = re.compile(r"[*$+]|[^\0-\x7f]")
_ITEMS = ("li", "tr", "div", "article", "section")


class _Record(NamedTuple):
    labels: dict[str, Any]  # empty for an unlabelled one
    signs: Signs
    heading: int  # where its page has one; a mark is likelier near it


class _Mark(NamedTuple):
    place: Place
    kind: FieldType

    def texts(self, record: _Record) -> list[str]:
        return [text for _, text in record.signs.get(self.place, ())]

    def counts(self, records: Sequence[_Record]) -> list[int]:
        count = mark_counter(self.kind)
        counts = (sum(map(count, self.texts(record))) for record in records)
        return [min(one, 1) if self.kind.name == "flag" else one for one in counts]


def needs_mark(kind: FieldType, labels: Sequence[tuple[Any, Page]]) -> bool:
    """Whether some labels only say how many marks there are, or that there is one."""
    if kind.name == "count":
        return any(str(label).isdecimal() for label, _ in labels)
    is_json = any(isinstance(label, bool) and Document(page).is_json for label, page in labels[:1])
    return kind.name == "flag" and not (
        is_json and any(str(label).lower() in page.text for label, page in labels)
    )


def with_marks(
    learn: Callable[[Sequence[Example]], Wrapper],
    examples: Sequence[Example],
    pages: Sequence[Page],
    kinds: Mapping[str, FieldType],
) -> dict[str, FieldType]:
    """The fields' types with their marks. In the examples, the marks' texts replace their labels."""
    is_nested = any("." in name for name in kinds) or any(
        isinstance(one.labels, Sequence) for one in examples
    )
    root: Node = Group(())
    if is_nested:  # only the other fields' rules show where each record is
        others = [relabelled(one, lambda _, label, __: label, without=kinds) for one in examples]
        if not any(labels_by_field(others).values()):
            raise LearningError(f"{min(kinds)}: label another field too, which shows where each record is")
        root = learn(others).layouts[0].root
    sources = [(one.labels, Document(one.page)) for one in examples if one.labels]
    unlabelled = [(None, Document(page)) for page in pages[:_MOST_PAGES]]
    marked = {}
    for name, kind in kinds.items():
        *path, own = name.split(".")
        records, unasked = (
            (record for labels, document in listed for record in _records(root, path, labels, document))
            for listed in (sources, unlabelled)
        )
        labelled = [record for record in records if own in record.labels]
        marked[name] = _relabel(name, kind, labelled, list(islice(unasked, _MOST_RECORDS)))
    return marked


def _records(
    node: Node, path: Sequence[str], labels: Any, document: Document, span: Span | None = None
) -> Iterator[_Record]:
    """The records at a path, each with its labels. With None for labels, all of them."""
    low, high = span or (0, len(document.text))
    if isinstance(node, Listing):
        spans = Cutter(node).spans(document.text, low, high)
        whole = dict(zip(spans, _whole_items(document, spans, low), strict=True))
        listed = [labels] if isinstance(labels, Mapping) else labels
        pairs = (
            [(None, one) for one in spans]
            if labels is None
            else _paired(node.item, listed, spans, document.page)
        )
        for own, stretch in pairs:
            yield from _records(node.item, path, own, document, whole[stretch])
    elif not path:
        yield _Record(labels or {}, signs_of(document, (low, high)), document.text.find("<h1", low, high))
    elif isinstance(node, Group) and (child := dict(node.fields).get(path[0])):
        yield from _records(child, path[1:], labels and (labels.get(path[0]) or []), document, (low, high))


def _whole_items(document: Document, spans: Sequence[Span], low: int) -> Iterator[Span]:
    """A list's items with all that belongs to them. Its rules may cut out no more than the other fields."""
    tags = []
    for number, (start, end) in enumerate(spans):
        before = spans[number - 1][1] if number else low
        after = spans[number + 1][0] if number + 1 < len(spans) else len(document.text)
        own = [tag for tag in document.ancestors(start, before) if end <= document.content_end(tag) <= after]
        tags.append(own[: _DEEPEST if len(spans) == 1 else None][-1:])
    for number, (span, own) in enumerate(zip(spans, tags, strict=True)):
        if not own:
            yield span
            continue
        start, end = document.content(own[0])
        if document.names[own[0]] not in _ITEMS:  # a heading, say, with the rest of its record after it
            following = tags[number + 1] if number + 1 < len(tags) else []
            parent = document.parent(own[0])
            end = max(end, min([document.starts[tag] for tag in following] + [_end(document, parent)]))
        yield start, end


def _end(document: Document, tag: int) -> int:
    return document.content_end(tag) if tag >= 0 else len(document.text)


def _paired(
    item: Node, labels: Sequence[Any], spans: Sequence[Span], page: Page
) -> Iterator[tuple[Any, Span]]:
    """Each labelled record with the next item that shows the most of its values."""
    scanner, at = scanner_for(item), 0
    for record in labels:
        wanted = [fold(str(label)) for label in record.values()]
        found = [
            fold(str(list((scanner.one(page, *span) or {}).values())))
            for span in spans[at : at + _SOUGHT_AHEAD]
        ]
        if shared := [sum(label in texts for label in wanted) for texts in found]:
            at += shared.index(max(shared)) + 1
            yield record, spans[at - 1]


def _relabel(name: str, kind: FieldType, records: Sequence[_Record], others: Sequence[_Record]) -> FieldType:
    own = name.rpartition(".")[2]
    labels = [record.labels[own] for record in records]
    wanted = [_wanted(label, kind) for label in labels]
    written = _written_marks(labels)
    kind = replace(kind, marks=kind.marks or (written if kind.name == "flag" else ()))
    if mark := _best_mark(name, kind, records, wanted, others):
        is_list = any(len(mark.texts(record)) > 1 for record in (*records, *others))
        for record in records:
            texts = mark.texts(record)
            record.labels[own] = texts if is_list else next(iter(texts), None)
        return mark.kind
    shown = next(
        (one for one, count in zip(labels, wanted, strict=True) if count and isinstance(one, str)), ""
    )
    if kind.name == "count":
        raise LearningError(
            f"{name}: no mark stands as many times as the labels say; for digits, use the type number"
        )
    if not (kind.marks or shown):
        raise LearningError(
            f"{name}: nothing sets the true labels apart; label a record where it is false too, or label it"
            f" with the mark's text and give it the type flag"
        )
    for record, label, count in zip(
        records, labels, wanted, strict=True
    ):  # the mark is part of a longer text
        record.labels[own] = (label if label in written else (*kind.marks, shown)[0]) if count else None
    return replace(kind, marks=kind.marks or (shown,))


def _written_marks(labels: Sequence[Any]) -> tuple[str, ...]:
    """The labels that are a mark's own text, each once."""
    texts = (label for label in labels if isinstance(label, str) and label.strip())
    return tuple(dict.fromkeys(text for text in texts if text.casefold() not in _TRUTHS))


def _wanted(label: object, kind: FieldType) -> int:
    text = str(label or 0).strip().casefold() or "0"
    return _TRUTHS.get(text, 1) if kind.name == "flag" else int(text) if text.isdecimal() else -1


def _best_mark(
    name: str, kind: FieldType, records: Sequence[_Record], wanted: list[int], others: Sequence[_Record]
) -> _Mark | None:
    """The likeliest mark that gives every label. Raises OpenFormatError if a rival is as likely."""
    if not any(wanted):
        return None
    model = records[wanted.index(max(wanted))]
    fitting = [mark for mark in _marks(kind, model) if mark.counts(records) == wanted]
    costs = {mark: _cost(name, mark, model, [*records, *others]) for mark in fitting}
    if len(set(wanted)) == 1 and not kind.marks:  # nothing is set apart, so the name must tell
        costs = {mark: cost for mark, cost in costs.items() if _is_named(name, mark)}
    ranked = _ranked(costs, kind, records)
    if ranked and not kind.marks and (rival := _rival(ranked, costs, others)):
        texts = [one.kind.marks[0] for one in (ranked[0], rival)]
        raise OpenFormatError(
            name,
            str(model.labels[name.rpartition(".")[2]]),
            {f"{kind.name}:{text}": f"the mark {text!r}" for text in texts},
        )
    return next(iter(ranked), None)


def _ranked(costs: Mapping[_Mark, float], kind: FieldType, records: Sequence[_Record]) -> list[_Mark]:
    """The marks, the likeliest first."""
    ranked = sorted(costs, key=costs.__getitem__)
    if ranked and kind.name == "flag":  # a place that says "no" too shows that the rule still works
        is_filled = (mark for mark in ranked if all(len(mark.texts(one)) == 1 for one in records))
        ranked[:0] = islice((mark for mark in is_filled if mark.kind == ranked[0].kind), 1)
    return ranked


def _rival(ranked: list[_Mark], costs: Mapping[_Mark, float], others: Sequence[_Record]) -> _Mark | None:
    """A mark of another text that is as likely as the first, and reads the unlabelled records otherwise."""
    best = ranked[0]
    for rival in ranked[1:]:
        is_close = costs[rival] < min(costs.values()) + TIE and rival.kind.marks != best.kind.marks
        if is_close and rival.kind.marks and best.kind.marks and rival.counts(others) != best.counts(others):
            return rival
    return None


def _marks(kind: FieldType, record: _Record) -> Iterator[_Mark]:
    """Each text of a record as a mark, and each of its classes and signs. A given mark is the only one."""
    given = set(map(mark_of, kind.marks))
    for place, signs in record.signs.items():
        texts = dict.fromkeys(text for _, text in signs)
        options = [replace(kind, marks=(text,)) for text in texts]
        if place.holder == "class":
            words = dict.fromkeys(word for text in texts for word in text.split())
            options = [*(replace(kind, marks=(word,), word=True) for word in words), *options]
            options += [replace(kind, marks=(), word=True)] if kind.name == "count" and not given else []
        else:
            glyphs = dict.fromkeys(_DRAWING.findall("".join(texts))) if kind.name == "count" else ()
            options = [*(replace(kind, marks=(glyph,)) for glyph in glyphs if is_glyph(glyph)), *options]
        for option in options:
            if not given or mark_of(option.marks[0]) in given:
                yield _Mark(place, replace(option, marks=kind.marks or option.marks))


def _is_named(name: str, mark: _Mark) -> bool:
    words = " ".join([*mark.kind.marks, mark.place.holder, *mark.place.around[:2]])
    is_rating = mark.kind.name == "count" and (names_field(words, "star rating") or "★" in words)
    return is_rating or names_field(words, name.rpartition(".")[2])


def _cost(name: str, mark: _Mark, model: _Record, records: Sequence[_Record]) -> float:
    """A mark is likely if it has the field's name, and stands where little else ever does."""
    texts = [mark.texts(record) for record in records]
    variety = len({mark_of(text) for own in texts for text in own})
    is_data = variety > max(3, len(records) / 2) or (
        2 < variety == len(records) and mark.place.holder != "class"
    )
    is_other_field = any(
        label in mark.kind.marks for key, label in model.labels.items() if not name.endswith(key)
    )
    start = model.signs[mark.place][0][0]
    return (
        _HOLDERS.get(mark.place.holder, HEAVY)
        - HEAVY * _is_named(name, mark)
        - FAIR * names_field(" ".join(mark.kind.marks), name.rpartition(".")[2])
        + HEAVY * (is_data + is_other_field)
        + SLIGHT * min(variety, 6)
        + SMALL * (mark.kind.name == "flag" and any(len(own) > 1 for own in texts))
        + (SMALL * min(1, abs(start - model.heading) / 5000) if model.heading >= 0 else 0)
        - TIE / 10 * len(mark.place.around)
    )
