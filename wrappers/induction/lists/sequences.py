"""Lists that are found whole, as one value would be: values between separators, and JSON arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from wrappers.induction.costs import FAIR
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.labels.tree import Case, Label, leaves
from wrappers.induction.lists.iteration import ListCase, line_up, places_of
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.starts import arrays_around
from wrappers.rules.catalog import Listing, Value
from wrappers.rules.landmarks import NEWLINE, Landmark
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.tokens import Comment, Tag, Text

_PLACES = 8


def whole_lists(
    context: Context, full: list[ListCase], empty: list[ListCase], may_continue: bool
) -> Iterator[tuple[Listing, list[Case[Label | None]]]]:
    """Each way to cut a list that is found, with the cases relabelled as one value a list."""
    firsts = _separators(full, slice(2))
    for mark in firsts:
        yield Listing(Value(), separator=mark), [_separated(context, [mark], case) for case in full + empty]
    for mark, last in product(firsts, _separators(full, slice(-2, None))):
        if last != mark and all(isinstance(token, Text) for token in mark + last):  # as in "A, B and C"
            cut = Listing(Value(), separator=mark, split=Listing(Value(), separator=last[-1:]))
            yield cut, [_separated(context, [last, mark, last[-1:]], case) for case in full + empty]
    if isinstance(full[0].label[0], dict):
        for mark in ((Tag("br"),), (NEWLINE,)):
            cases = [_in_lines(context, mark, case, may_continue) for case in full + empty]
            yield Listing(Value(), separator=mark), cases
    yield Listing(Value()), [_in_arrays(case, may_continue) for case in full + empty]


def _separators(cases: Sequence[ListCase], pair: slice) -> list[Landmark]:
    """What stands between a pair of values of the lists."""
    found: dict[Landmark, None] = {}
    for case in [case for case in cases if len(case.label) > 1][:3]:
        first, second = case.label[pair]
        if not (isinstance(first, Label) and isinstance(second, Label)):
            continue
        for place in places_of(first, case.low, case.high)[:_PLACES]:
            following = next(second.within(place.end, min(case.high, place.latest + 40)), None)
            if following and (following.holder == place.holder or place.medium is Medium.TEXT):
                between = [p.token for p in case.document.tokens_after(place.end, following.start, 5)]
                marks = [token for token in between if isinstance(token, Text)] or between[:1]
                if not between and "\n" in case.document.text[place.end : following.start]:
                    found[NEWLINE,] = None
                elif (
                    0 < len(marks) < 3
                    and not isinstance(marks[0], Comment)
                    and not getattr(marks[0], "closing", False)
                ):
                    found[tuple(marks)] = None
    return list(found)


def _separated(context: Context, separators: Sequence[Landmark], case: ListCase) -> Case[Label | None]:
    """The case with one label for the whole list."""
    items, places = list(leaves(case.label)), list[Occurrence]()
    for first in places_of(items[0], case.low, case.high)[: 3 * _PLACES] if items else ():
        last: Occurrence | None = first
        for item in items[1:]:
            last = last and _following(context, separators, case, last, item)
        if last:
            places.append(
                replace(first, end=last.end, latest=last.latest, cost=min(first.cost, last.cost) / 2)
            )
    return _whole(case, places)


def _following(
    context: Context, separators: Sequence[Landmark], case: ListCase, last: Occurrence, item: Label
) -> Occurrence | None:
    """The place of an item that only a separator parts from the last."""
    for separator in separators:
        mark = context.finder(separator).first(case.document.text, last.end, min(case.high, last.latest + 40))
        place = (
            next(item.within(mark.end(), case.high), None) if mark and mark.start() <= last.latest else None
        )
        if mark and place and place.earliest <= mark.end():
            return place
    return None


def _in_lines(
    context: Context, separator: Landmark, case: ListCase, may_continue: bool
) -> Case[Label | None]:
    """The case with one label for each element whose lines are its records."""
    document, cutter = case.document, Cutter(Listing(Value(), separator=separator), context.finder)
    places = []
    for place in places_of(case.label[0], case.low, case.high)[:3] if case.label else ():
        if place.medium is not Medium.TEXT or (
            separator == (NEWLINE,) and not document.is_preformatted(place.start)
        ):
            continue
        for start, end in map(document.content, islice(document.ancestors(place.start, case.low), 3)):
            lines = [line for line in cutter.cut(document.text, start, end) if line[1] > place.start]
            aligned = line_up(iter(lines), case.label, start)
            rest = lines[aligned.last + 1 :] if aligned else []
            if (
                aligned
                and not aligned.lost
                and (may_continue or all(document.is_blank(*line) for line in rest))
            ):
                first = lines[0][0] if not document.is_blank(start, lines[0][0]) else start
                above = document.text[start:first].rstrip()
                is_ruled = not any(map(str.isalnum, above.rpartition("\n")[2]))  # other lines may come and go
                earliest = start + len(above) if is_ruled else first
                places.append(Occurrence(earliest, first, end, end, holder=(start, end)))
                break
    return _whole(case, list(dict.fromkeys(places)))


def _in_arrays(case: ListCase, may_continue: bool) -> Case[Label | None]:
    """The case with one label for each JSON array that holds its items."""
    places: list[Occurrence] = []
    for place in places_of(case.label[0], case.low, case.high)[:_PLACES] if case.label else ():
        if place.medium is Medium.SCRIPT:
            places += _holding_array(case, place, may_continue)
    return _whole(case, places)


def _holding_array(case: ListCase, place: Occurrence, may_continue: bool) -> Iterator[Occurrence]:
    cutter = Cutter(Listing(Value()))
    for start, end in arrays_around(case.document, case.low, case.high, place.holder):
        spans = cutter.cut(case.document.text, start, end)
        aligned = line_up(iter(spans), case.label, start)
        if (
            aligned
            and aligned.lost < 1 + len(case.label) / 10
            and (may_continue or aligned.last + 1 == len(spans))
        ):
            yield Occurrence(start, start, end, end, Medium.SCRIPT, (start, end), FAIR + aligned.skipped)
            return


def _whole(case: ListCase, places: list[Occurrence]) -> Case[Label | None]:
    text = ", ".join(leaf.value for leaf in leaves(case.label))
    label = Label(text, sorted(places, key=lambda place: place.start)) if case.label else None
    return Case(case.document, case.low, case.high, label)
