"""The values that stand out among those of some unlabelled pages, and so are worth a label.

`checking` holds one page of a crawl to a profile. Before there is one to trust, the pages are held to each
other, by the same readings of a value and its surroundings.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from wrappers.examples import Record
from wrappers.html.captions import as_caption, caption_of, has_caption
from wrappers.html.surroundings import holder_of, is_struck, like_follower, skeleton
from wrappers.html.text import visible_text
from wrappers.html.tree import Tree, living_tree
from wrappers.pages import Page
from wrappers.profile.neighbourhood import quote
from wrappers.profile.observing import differences
from wrappers.profile.patterns import Patterns, form_of, likeness_to
from wrappers.profile.twins import Places
from wrappers.rules.catalog import Group, Listing, Node
from wrappers.rules.located import Located
from wrappers.rules.wrapper import Wrapper
from wrappers.text.shapes import PLACEHOLDERS, digit_share, sort_of
from wrappers.text.words import has_letters

Path: TypeAlias = tuple[str | int, ...]

_USUAL = 0.75  # the share of a field's values that makes a trait its rule
_AROUND, _SHORT, _EDGE = 300, 40, 4  # characters
_BLOCK = re.compile(r"<(?i:p|li|div|tr|pre)[\s>]")
_TEXT_END = re.compile(r"\s*+<")
_MOST_ECHOES, _MOST_CAPTIONS = 5, 3
_CAPTION = "follows other words than usual"
_TRAITS = {
    _CAPTION: 0.5,
    "stands in another place than usual": 0.9,
    "stands in other markup than usual": 0.6,
    "has more or fewer amounts beside it than usual": 1.2,
    "differs from the others in being crossed out": 1.2,
    "has more or less text beside it than usual": 0.9,
    "holds other markup than usual": 0.7,
    "ends otherwise than usual": 0.8,
    "begins otherwise than usual": 0.8,
    "is followed by other markup than usual": 0.3,
}
_NOTE = re.compile(r"[)\]*†‡]$")
_FORMS: dict[str, Callable[[str], Hashable]] = {
    "differs from the others in ending in a note or a mark": lambda value: bool(_NOTE.search(value)),
    "differs from the others in its letters and digits": lambda value: (
        has_letters(value),
        digit_share(value) > 0.3,
    ),
    "differs from the others in standing for no value": lambda value: value.lower() in PLACEHOLDERS,
}


@dataclass(frozen=True)
class Doubt:
    """`path` leads to the value in the page's records, as (0, "tags", 2) does."""

    path: Path
    reason: str
    weight: float
    kind: Hashable = field(repr=False)  # one label settles all the doubts of a kind

    @property
    def field(self) -> str:
        """Empty for a doubt about the whole page."""
        return next((step for step in self.path[::-1] if isinstance(step, str)), "")

    def __str__(self) -> str:
        return f"{self.field} {self.reason}".strip()


class Reading(NamedTuple):
    """A page, with what the wrapper locates on it."""

    page: Page
    records: list[Record]
    approved: Collection[Path]  # what of that is known to be right


class _Sighting(NamedTuple):
    """A place for a value in the records of a page."""

    number: int
    path: Path
    reading: Reading
    places: Places
    value: Located | None
    edges: Sequence[int]  # where the page's shown values begin and end, in order

    @property
    def text(self) -> str:
        return self.reading.page.text

    @property
    def is_approved(self) -> bool:
        return self.path in self.reading.approved

    def leftovers(self, value: Located) -> Hashable:
        """On which sides its line has words that no field takes."""
        if not self.places.is_shown(value):
            return None
        edges = self.edges
        free = edges[bisect_left(edges, value.start) - 1], edges[bisect_right(edges, value.end)]
        return self.places.leftovers(value, free)


def all_paths(wrapper: Wrapper, records: list[Record]) -> set[Path]:
    """The paths of all that is found and missing in a page's records."""
    paths = (path for layout in wrapper.layouts for path, _ in _values(Listing(layout.record), records, ()))
    return {path[:length] for path in paths for length in range(len(path) + 1)}


def find_doubts(wrapper: Wrapper, readings: Sequence[Reading]) -> Iterator[tuple[int, Doubt]]:
    """Each doubt with the number of its page."""
    columns: dict[Path, list[_Sighting]] = defaultdict(list)
    unmarked = Wrapper(tuple(replace(one, marks=(), resumes=False) for one in wrapper.layouts))
    for number, reading in enumerate(readings):
        page, records, _ = reading
        if not records:
            yield number, _emptiness(wrapper, unmarked, page)
            continue
        for doubt in _disagreements(records, wrapper.second.extract(page)):
            yield number, doubt
        layout = max(wrapper.layouts, key=lambda one: len(records[0].keys() & dict(one.record.fields)))
        places = Places(living_tree(page.text) or Tree(page.text, page.plain))
        fields = {name: node for one in (*wrapper.layouts, layout) for name, node in one.record.fields}
        values = list(_values(Listing(Group(tuple(fields.items()))), records, ()))
        shown = [(path, value) for path, value in values if value and places.is_shown(value)]
        edges = sorted([-1, len(page.text) + 1, *(at for _, one in shown for at in (one.start, one.end))])
        for path, value in values:
            columns[_names(path)].append(_Sighting(number, path, reading, places, value, edges))
        if len(records) > 1:
            yield from ((number, doubt) for doubt in _passed_over(places, shown))
    starts = {(seen.number, seen.value.start) for column in columns.values() for seen in column if seen.value}
    for column in columns.values():
        present = [(seen, seen.value) for seen in column if seen.value]
        views = (_odd_values, _new_forms, _odd_places, _echoes)
        for judged in (_gaps(column), _wrong_ends(present, starts), *(view(present) for view in views)):
            for seen, reason, weight, kind in judged:
                yield seen.number, Doubt(seen.path, reason, weight, (_names(seen.path), kind))
    yield from _left_out(columns.values(), wrapper.is_list)


_Present: TypeAlias = Sequence[tuple[_Sighting, Located]]
_Findings: TypeAlias = Iterator[tuple[_Sighting, str, float, Hashable]]


def _names(path: Path) -> Path:
    return tuple(step for step in path if isinstance(step, str))


def _values(node: Node, found: Any, path: Path) -> Iterator[tuple[Path, Located | None]]:
    if not found or isinstance(found, Located):
        yield path, found or None
    elif isinstance(node, Listing) and isinstance(found, list):
        for index, item in enumerate(found):
            yield from _values(node.item, item, (*path, index))
    elif isinstance(node, Group) and isinstance(found, dict):
        for name, child in node.fields:
            yield from _values(child, found.get(name), (*path, name))


def _emptiness(wrapper: Wrapper, unmarked: Wrapper, page: Page) -> Doubt:
    """That one page has no record says nothing of another, on which only the marks keep the rules away."""
    is_claimed = not (page.url and wrapper.urls) or wrapper.claims(page.url)
    fields = tuple(next(iter(unmarked.texts(page)), ()))
    reason = "no record was found" + (f", though the rule of {fields[0]} finds a value" if fields else "")
    return Doubt((), reason, 2.0 if is_claimed else 0.3, ("empty", is_claimed, fields))


def _disagreements(records: list[Record], seconds: list[Record]) -> Iterator[Doubt]:
    for path, first, second in differences(records, seconds):
        other = f"{len(second)} of them" if isinstance(second, list) else repr(second and second[:60])
        subject = "has" if _names(path) else "the records have"
        reason = f"{subject} a second rule that finds {other if second else 'nothing'}"
        yield Doubt(path, reason, 2.0 if second else 0.8, (_names(path), "rules", bool(first), bool(second)))


def _left_out(columns: Iterable[Sequence[_Sighting]], is_list: bool) -> Iterator[tuple[int, Doubt]]:
    """The lists that may have more items: most of their fields have a twin outside them."""
    lists: dict[tuple[int, Path], list[list[_Sighting]]] = defaultdict(list)
    taken: dict[str, set[int]] = defaultdict(set)
    for column in columns:
        for seen in column:
            taken[seen.value or ""].add(seen.number)
        for number, group in groupby((seen for seen in column if seen.value), lambda seen: seen.number):
            own = list(group)
            if is_list or len(own[0].path) > 2:
                lists[number, _names(_list_of(own[0].path))].append(own)
    for (number, names), fields in lists.items():
        usual = [own for own in fields if len(own) >= _USUAL * max(map(len, fields))]
        for kind, text in _shared_twins(usual):
            more = "may have more values" if names else "the page may have more records"
            reason = f"{more}, such as {quote(text)}"
            # That a value of other pages was left out of one list says little of a list of another size.
            is_value = bool(names) and bool(taken[text]) and number not in taken[text]
            sort = names, "more", kind, is_value and len(usual[0])
            yield number, Doubt(_list_of(usual[0][-1].path), reason, 1.3, sort)


def _shared_twins(fields: Sequence[Sequence[_Sighting]]) -> Iterator[tuple[Hashable, str]]:
    """Each kind of twin that most fields of a list have, with the text of one."""
    twins = [dict(own[0].places.twins([seen.value for seen in own if seen.value])) for own in fields]
    for kind, count in Counter(kind for own in twins for kind in own).items():
        text = next(filter(None, (own.get(kind) for own in twins)), "")
        if text and 2 * count > len(fields):
            yield kind, text


def _passed_over(places: Places, shown: Sequence[tuple[Path, Located]]) -> Iterator[Doubt]:
    """The records that a page may have in other markup: a field's form stands there, outside all records."""
    records: dict[Hashable, list[int]] = defaultdict(list)
    fields = defaultdict(list)
    for path, value in shown:
        records[path[0]] += value.start, value.end
        fields[_names(path)].append(value)
    spans = sorted((min(edges), max(edges)) for edges in records.values())
    for values in fields.values():
        if form := _is_short(values) and form_of(values):
            for kind, text in places.lookalikes(form, spans):
                if text not in values:
                    yield Doubt((), f"the page may have more records, such as {quote(text)}", 1.0, kind)


def another_record(page: Page, record: Record) -> str:
    """If a page's one record seems to be one of a list, a value of another: all its fields have twins."""
    places = Places(living_tree(page.text) or Tree(page.text, page.plain))
    values = [value for value in record.values() if isinstance(value, Located) and places.is_shown(value)]
    twins = {
        value: [text for _, text in places.twins([value]) if text and text not in values] for value in values
    }
    is_table_of_facts = len(values) > 1 and len(set(map(places.place, values))) == 1
    if is_table_of_facts or not all(twins.values()):
        return ""
    for value, own in twins.items():
        likeness = likeness_to([value])
        if len(alike := [text for text in own if likeness(text) > _USUAL]) > 1:
            return alike[0]
    return ""


def _list_of(path: Path) -> Path:
    """The innermost list that a value is in."""
    return path[: max(at for at, step in enumerate(path) if isinstance(step, int))]


def _gaps(column: Sequence[_Sighting]) -> _Findings:
    """The missing values. Many fields are optional: a gap counts if rare or new, and most by its caption."""
    missing = [seen for seen in column if not seen.value]
    found = [(seen.reading.page, seen.value) for seen in column if seen.value][:20] if missing else []
    captions = Counter(caption_of(page, value.start)[0] for page, value in found)
    caption = next((words for words, count in captions.most_common(1) if count * 2 > len(found)), "")
    is_new = any(seen.is_approved for seen in column) or len(missing) * 5 < len(column) or not found
    for seen in missing:
        if caption and len(seen.reading.records) == 1 and has_caption(seen.reading.page, caption):
            yield seen, f"is missing, though the page says {caption!r}", 1.2, "missed"
        else:
            yield seen, "is missing", 0.8 if is_new else 0.2, "missing"


def _is_short(values: Sequence[str]) -> bool:
    """Whether the values are names or numbers. Prose varies by its nature, in its look and its markup."""
    return sum(map(len, values)) < _SHORT * len(values)


def _odd_values(present: _Present) -> _Findings:
    """Each half of the values is judged by the other, so that none vouches for itself."""
    step, gravest = len(present) // 60 + 1, 0.8 if _is_short([value for _, value in present]) else 0.5
    taught = [value for seen, value in present if seen.is_approved][:40]
    halves = [[*taught, *(value for _, value in present[::step][half::2])] for half in (1, 0)]
    judges = [(Patterns.of(half).is_odd, likeness_to(half)) for half in halves]
    for index, (seen, value) in enumerate(present if len(present) > 1 else ()):
        is_odd, likeness = (judge(value) for judge in judges[index // step % 2])
        if is_odd or likeness < 0.7:
            is_grave = is_odd or likeness < 0.25
            kind = is_grave, value[0].isdigit(), len(value).bit_length() // 2
            yield seen, "looks unlike the other values", gravest if is_grave else 0.2 * (1 - likeness), kind


def _new_forms(present: _Present) -> _Findings:
    """The values with what no approved one has. Unlike in `_odd_values`, two cannot vouch for each other."""
    values = [value for _, value in present]
    for reason, trait in _FORMS.items() if _is_short(values) else ():
        forms = [(seen, trait(value)) for seen, value in present]
        usual, _ = Counter(form for _, form in forms).most_common(1)[0]
        known = {form for seen, form in forms if seen.is_approved} or {usual}
        yield from ((seen, reason, 0.7, (reason, form)) for seen, form in forms if form not in known)


def _odd_places(present: _Present) -> _Findings:
    """A neighbourhood is odd if no approved value has it; before there is one, if few values have it."""
    is_short = _is_short([value for _, value in present])
    traits = [_surroundings(seen, value, is_short) for seen, value in present]
    for (reason, weight), column in zip(_TRAITS.items(), zip(*traits, strict=True), strict=False):
        counts = Counter(trait for trait in column if trait is not None)
        if not counts or len(counts) * 2 > counts.total() + 1:  # it varies as data does
            continue
        if reason == _CAPTION:
            column = _captions(column)
            counts = Counter(trait for trait in column if trait is not None)
        usual, most = counts.most_common(1)[0]
        known = {trait for (seen, _), trait in zip(present, column, strict=True) if seen.is_approved}
        weight *= 1.0 if known or most >= _USUAL * counts.total() else 0.3
        for (seen, _), trait in zip(present, column, strict=True):
            if trait is not None and trait not in (known or {usual}):
                yield seen, reason, weight, (reason, trait)


def _captions(column: Sequence[Any]) -> tuple[str | None, ...]:
    """The words before each value, if they are template: most values have them, or one of a few captions."""
    counts = Counter(lead for lead in column if lead is not None)
    commonest = sum(count for _, count in counts.most_common(_MOST_CAPTIONS))
    template = {
        (words, is_set)
        for (words, is_set), count in counts.items()
        if 2 * count > counts.total() or (is_set and count > 1 and commonest >= _USUAL * counts.total())
    }
    return tuple(lead and (lead[0] if lead in template else "") for lead in column)


def _surroundings(seen: _Sighting, value: Located, is_short: bool) -> tuple[Hashable, ...]:
    """One trait for each of `_TRAITS`. What stands around a list's later values is the list itself."""
    text = seen.text
    is_first = not seen.path[-1] or isinstance(seen.path[-1], str)
    is_amount = is_first and is_short and sort_of(value) == "money"
    return (
        _lead_in(seen, value) if is_first else None,
        seen.places.place(value),
        skeleton(text, max(0, value.start - _AROUND), value.start)[-1:] if is_first else None,
        tuple(sort_of(one) == "money" for one in seen.places.neighbours(value)) if is_amount else None,
        is_struck(text, value.start),
        seen.leftovers(value),
        skeleton(text, value.start, value.end) if is_short else (),
        _edge(text[value.end : value.end + _AROUND]),
        _edge(text[max(0, value.start - _AROUND) : value.start][::-1]) if is_first else None,
        skeleton(text, value.end, value.end + _AROUND)[:2] if is_first else None,
    )


def _edge(outside: str) -> str:
    """What parts a value from the text beyond it: a tag, a space, or the marks in the rest of its word."""
    if outside.lstrip()[:1] in "<>":
        return "<"
    return re.sub(r"\w+", "a", re.split(r"""[\s<>"']""", outside)[0])[:_EDGE]


def _lead_in(seen: _Sighting, value: Located) -> tuple[str, bool]:
    """The words before a value, and whether they are set like a caption. Another field's value is none."""
    words, is_set = caption_of(seen.reading.page, value.start)
    neighbours = seen.reading.records[int(seen.path[0])].values()
    if any(isinstance(one, Located) and as_caption(one) == words for one in neighbours):
        return "", False
    return re.sub(r"\d+", "0", words), is_set


def _wrong_ends(present: _Present, starts: set[tuple[int, int]]) -> _Findings:
    """The few values that a like one follows unextracted, and the few that run over several paragraphs."""
    lasts = {
        (seen.number, seen.path[:-1] if isinstance(seen.path[-1], int) else seen.path): (seen, value)
        for seen, value in present
    }
    followed = [
        seen
        for seen, value in lasts.values()
        if (tags := like_follower(seen.text, value.start, value.end))
        and starts.isdisjoint((seen.number, at) for at in tags)
    ]
    for seen in followed if len(followed) < 0.9 * len(lasts) else ():
        whole = seen._replace(path=seen.path[:-1]) if isinstance(seen.path[-1], int) else seen
        yield whole, "is followed by what may be more of it", 1.2, "cut short"
    several = [s for s, v in present if len(_BLOCK.findall(s.text, v.start, min(v.end, v.start + 5000))) > 1]
    for seen in several if len(several) < 0.9 * len(present) else ():
        yield seen, "runs over several paragraphs", 1.2, "run on"


def _echoes(present: _Present) -> _Findings:
    """The values whose labels stood in two places, on pages where the two differ: either may be meant."""
    singles = [
        (seen, value) for seen, value in present if len(seen.path) == 2 and len(seen.reading.records) == 1
    ]
    echoes = [_other_holders(seen.text, value) for seen, value in singles]
    taught = [own for own, (seen, _) in zip(echoes, singles, strict=True) if seen.is_approved]
    counts = Counter(tag for own in echoes for tag in own)
    usual = {tag for tag, count in counts.items() if count >= max(2, 0.15 * len(singles))}
    for tag in sorted(set.intersection(*taught) if taught else usual)[:_MOST_ECHOES]:
        for (seen, value), own in zip(singles, echoes, strict=True):
            text = seen.text
            at = -1 if tag in own else text.find(tag)
            if at >= 0 and at == text.rfind(tag):
                other = visible_text(text[at + len(tag) : at + len(tag) + _AROUND].partition("<")[0])
                if other and value not in other:
                    yield seen, f"may be meant in another place, which has {other[:60]!r}", 0.8, tag


def _other_holders(text: str, value: Located) -> set[str]:
    """The tags with attributes, but for the value's own, whose whole text is the value."""
    holders, at = set(), 0
    for _ in range(_MOST_ECHOES * 4):
        if (at := text.find(value, at + 1)) < 0:
            break
        is_whole = text[max(0, at - _AROUND) : at].rstrip().endswith(">") and _TEXT_END.match(
            text, at + len(value)
        )
        if is_whole and not value.start <= at <= value.end and " " in (tag := holder_of(text, at)):
            holders.add(tag)
    return holders
