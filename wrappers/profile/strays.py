"""The signs that a list has a record too many, such as a total or an advert, or that one was passed over."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wrappers.examples import Record
from wrappers.html.syntax import Span
from wrappers.html.text import visible_text
from wrappers.html.tree import Tree
from wrappers.profile.amounts import amount_in
from wrappers.profile.model import Field
from wrappers.profile.neighbourhood import HEADINGS, Sign, Topic, contains, quote, sort_of_element
from wrappers.profile.observing import Observation, values_of
from wrappers.profile.patterns import Patterns
from wrappers.profile.twins import Places
from wrappers.rules.located import Located
from wrappers.text.formats import dates_in

_ALIKE = 0.7  # the share of their tags that two records have in common
_SHORTENED = 0.75
_LEAST_TAGS, _LEAST_ROWS, _COMPARED = 2, 3, 20
_CONTAINERS = 3  # of a record's ancestors, which make up its place


def total_signs(field: Field, seen: Observation) -> Iterator[Sign]:
    """A first or last record with fewer fields, whose amount is the sum of the others'."""
    records = seen.records
    for edge, span in ((records[n], seen.spans[n]) for n in (0, -1) if len(records) > 2):
        if len(edge) < len(records[1]) and (own := values_of([edge], field.path)):
            amounts = [amount_in(value) or 0 for value in values_of(records, field.path)]
            if 0 < 2 * (amount_in(own[0]) or 0) == sum(amounts):
                doubt = f"{quote(own[0])}, the sum of the others"
                yield Sign(field, Topic.STRAY, "total", doubt, own[0], "", *span)


def list_signs(anchor: Field, fields: Sequence[Field], seen: Observation, tree: Tree) -> Iterator[Sign]:
    """`anchor` is the field that stands for the record."""
    elements = _record_elements(tree, seen.spans)
    if not elements:
        return
    yield from _strays(anchor, seen, tree, elements)
    usual = [_tags(tree, element) for element in elements[:: len(elements) // 4 + 1]]
    sorts = {field.sort for field in fields if field.sort and field.presence > 0.9}
    taken, parents = set(elements), set(map(tree.parent, elements))
    for parent in _like_parents(tree, elements, len(elements) < _SHORTENED * anchor.count[0]):
        for child in tree.children(parent):
            if child not in taken and any(_overlap(_tags(tree, child), tags) >= _ALIKE for tags in usual):
                span = tree.ends[child], tree.content_end(child)
                text = visible_text(tree.text[span[0] : span[1]])
                if text and not any(low < span[1] and span[0] < high for low, high in seen.spans):
                    is_record = _has_all(sorts, text) if sorts else _gives_record(seen, span, fields)
                    doubt = f"no record for {quote(text)}, which is marked up like one" if is_record else ""
                    where = "" if parent in parents else " in another list"
                    yield Sign(anchor, Topic.SKIPPED, _shape(tree, child, text) + where, doubt, other=text)


def swallowed_signs(fields: Sequence[Field], seen: Observation, span: Span, tree: Tree) -> Iterator[Sign]:
    """A record that goes on with a second set of values, each in the same place as the first."""
    own = _single_values(seen.locate(span))
    more = _single_values(seen.locate((max(one.end for one in own.values()), span[1]))) if own else {}
    place = Places(tree).place
    pairs = ((field, own.get(field.name), more.get(field.name)) for field in fields)
    twins = [
        (field, value, twin)
        for field, value, twin in pairs
        if value and twin and twin != value and not field.values.is_odd(twin) and place(twin) == place(value)
    ]
    if len(twins) >= max(2, len(own) / 2):
        field, value, twin = twins[0]
        doubt = f"no record for {quote(twin)}, which stands within that of {quote(value)}"
        yield Sign(field, Topic.SKIPPED, "within another", doubt, other=twin, at=span[0])


def _single_values(record: Record) -> dict[str, Located]:
    return {name: value for name, value in record.items() if isinstance(value, Located)}


def _like_parents(tree: Tree, elements: Sequence[int], is_short: bool) -> list[int]:
    """The elements that hold the records, and those that could: like ones beside them, or any other table.

    Other lists in other places are mostly teasers, unless this one `is_short` of its usual length.
    """
    own = list(dict.fromkeys(map(tree.parent, elements)))
    name, sort, row = tree.names[own[0]], _box(tree, own[0]), sort_of_element(tree, elements[0])
    others = [one for one in tree.elements() if tree.names[one] == name and _box(tree, one) == sort]
    if is_short or tree.names[elements[0]] == "tr":
        like = (one for one in tree.elements() if tree.names[one] == tree.names[elements[0]])
        rows = Counter(
            tree.parent(one) for one in like if row[:2] == "tr" or sort_of_element(tree, one) == row
        )
        others += [parent for parent, count in rows.items() if count >= _LEAST_ROWS]
    return list(dict.fromkeys(own + others))


def _box(tree: Tree, parent: int) -> str:
    return f"{sort_of_element(tree, parent)} {_place(tree, parent)}" if parent >= 0 else ""


def _gives_record(seen: Observation, span: Span, fields: Sequence[Field]) -> bool:
    """Whether the rules find values there that are like those of the page's records."""
    record = [seen.locate(span)]
    usual = [field.path for field in fields if field.presence > 0.9]
    pairs = ((values_of(record, path), values_of(seen.records[:_COMPARED], path)) for path in usual)
    return bool(usual) and all(
        own and others and not Patterns.of(others).is_odd(own[0]) for own, others in pairs
    )


def _has_all(sorts: set[str], text: str) -> bool:
    return all(amount_in(text) is not None if sort == "money" else dates_in(text) for sort in sorts)


def _shape(tree: Tree, element: int, text: str) -> str:
    """A header row is familiar, and must not vouch for a row of data."""
    return sort_of_element(tree, element) + (" with figures" if any(map(str.isdigit, text)) else "")


def _record_elements(tree: Tree, spans: Sequence[Span]) -> list[int]:
    """The outermost element of each record that holds no other; none if records are not elements."""
    if len(spans) < 2:
        return []
    starts = [span[0] for span in spans]
    elements: list[int] = []
    for number, (low, high) in enumerate(spans):
        others = [starts[n] + 1 for n in (number - 1, number + 1) if 0 <= n < len(spans)]
        first = tree.tag_after(low)
        inside = tree.ends[first] if first < len(tree.starts) and tree.ends[first] < high else low
        around = (one for one in tree.ancestors(inside) if not any(contains(tree, one, at) for at in others))
        if not (own := list(around)):
            return []
        # A record alone in its list is as deep in the tree as its neighbour.
        sort = tree.names[elements[-1]] if elements else ""
        elements.append(next((one for one in reversed(own) if tree.names[one] == sort), own[-1]))
    return elements if len(set(elements)) == len(elements) else []


def _strays(anchor: Field, seen: Observation, tree: Tree, elements: Sequence[int]) -> Iterator[Sign]:
    """Records that go on in another element, in another place or under another sort of heading."""
    runs = {tree.parent(element): number for number, element in reversed(list(enumerate(elements)))}
    firsts = sorted(runs.values())
    for earlier, later, end in zip(firsts, firsts[1:], [*firsts[2:], len(elements)], strict=False):
        places = [_place(tree, elements[number]) for number in (earlier, later)]
        above = _heading(tree, 0 if not earlier else seen.spans[earlier - 1][1], seen.spans[earlier][0])
        between = _heading(tree, seen.spans[later - 1][1], seen.spans[later][0])
        is_footer = "tfoot" in (places[0].split(" ")[0], places[1].split(" ")[0])
        if is_footer or (between and (between != above or places[0] != places[1])):
            value = next(iter(values_of([seen.records[later]], anchor.path)), "")
            doubt, stretch = f"{quote(value)} in another list", (seen.spans[later][0], seen.spans[end - 1][1])
            yield Sign(anchor, Topic.STRAY, f"{between} {places[1]}", doubt, value, "", *stretch)


def _place(tree: Tree, element: int) -> str:
    around = list(tree.ancestors(tree.starts[element]))[:_CONTAINERS]
    return " ".join(sort_of_element(tree, one) for one in around)


def _heading(tree: Tree, low: int, high: int) -> str:
    tags = reversed(range(tree.tag_after(low), tree.tag_after(high)))
    return next((tree.names[tag] for tag in tags if tree.names[tag] in HEADINGS), "")


def _tags(tree: Tree, element: int) -> Counter[str]:
    inner = range(element + 1, tree.tag_after(tree.content_end(element)))
    return Counter(tree.names[tag] for tag in inner if not tree.closing[tag])


def _overlap(one: Counter[str], other: Counter[str]) -> float:
    shared = (one & other).total()
    return 2 * shared / (one.total() + other.total()) if shared >= _LEAST_TAGS else 0.0
