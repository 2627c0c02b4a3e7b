"""Find the values that stand in a neighbourhood which healthy pages did not have.

Reading a neighbourhood takes the page's tree. So the markup around the values is first looked up among that
which gave no cause for doubt before, and most pages of a crawl cost no more.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from msgspec import structs

from wrappers.examples import Record
from wrappers.html.surroundings import as_echo, echoes_of, first_tags, last_tags, skeleton_of
from wrappers.html.syntax import Span
from wrappers.html.tree import Tree
from wrappers.profile.additions import addition_signs, appendix_signs, with_common_additions
from wrappers.profile.amounts import amount_in, amount_signs, stated_amounts
from wrappers.profile.headings import heading_signs
from wrappers.profile.model import Field, Profile
from wrappers.profile.neighbourhood import SHORT, Neighbourhood, Sign, Topic, quote
from wrappers.profile.observing import Observation, first_located, values_of
from wrappers.profile.placement import OddityTest, link_signs, place_signs, trace_signs
from wrappers.profile.strays import list_signs, swallowed_signs, total_signs

LATER_IN_TITLE = "later in the title"

_AROUND, _BEYOND = 400, 4000  # characters: that are looked up beside a value, and read past the last one
_TAGS = 8  # that are looked up on each side
_REMEMBERED, _MOST_FAMILIAR = 4096, 60
_OPEN = Topic.RIVAL, Topic.ADDITION  # whether these cast doubt depends on the values, so they are always read
_MONEY_HINT = re.compile(r"[.,]\d\d(?!\d)|[$£¥€]")
_OPENING = re.compile(r"""<\w++(?: class=["']?[\w-]++)?""")
_ZERO = re.compile(r"[^1-9]*")
_PLACEHOLDER = re.compile(
    r"^\W{0,2}(?:\{\{.*\}\}|\$\{.*\}|<%.*%>|\[object Object\]|undefined|NaN)\W{0,2}$", re.MULTILINE
)
_PLACEHOLDER_HINT = re.compile(r"\{|<%|\[object|undefined|NaN")


class _Reading:
    """One page, with what is worked out only if it is needed."""

    def __init__(self, seen: Observation) -> None:
        self.seen, self.text = seen, seen.page.text

    @cached_property
    def tree(self) -> Tree:
        end = len(self.text) if self.seen.spans else self.seen.span[1]  # a list may go on anywhere
        return Tree(self.text, within=(0, min(end + _BEYOND, len(self.text))))

    @cached_property
    def stated(self) -> set[Decimal]:
        return set() if self.seen.is_list else stated_amounts(self.text)

    @cached_property
    def title(self) -> str:
        return "" if self.seen.is_list else echoes_of(self.seen.page)["title"]


class NoveltyReader:
    def __init__(self, profile: Profile, is_odd: OddityTest, is_learning: bool = False) -> None:
        self._is_odd, self._is_learning = is_odd, is_learning
        self._fields = [field for field in profile.fields if field.values.seen]
        self._money = [field for field in self._fields if field.sort == "money"]
        self._has_data = any(not Sign(field, Topic.DATA).is_new for field in self._money)
        self._sound: set[Hashable] = set()

    def doubts(self, seen: Observation) -> list[Sign]:
        """The new signs that make a value of the page unproven."""
        return [sign for sign in self.signs(seen) if sign.doubt and sign.is_new and _is_surveyed(sign)]

    def signs(self, seen: Observation) -> Iterator[Sign]:
        """Those of markup that was found sound before are left out."""
        page = _Reading(seen)
        yield from self._placeholders(seen)
        if seen.page.plain or not self._fields:
            return
        if not seen.is_list:
            yield from self._swaps(page)
            whole = 0, len(page.text)
            yield from self._unless_sound(self._page_key(page), self._of_record(page, whole))
        elif seen.spans:
            for field in self._money:
                yield from total_signs(field, seen)
            signs = []
            for record, span in zip(seen.records, seen.spans, strict=True):
                key = self._record_key(page.text, record, span)
                if key not in self._sound:
                    signs += self._unless_sound(key, self._of_record(page, span))
            yield from with_common_additions(signs, len(seen.records))
            yield from self._unless_sound(_list_key(page.text, seen.spans), self._of_list(page))
            for field in self._fields:
                if field.name in seen.above:
                    yield from heading_signs(field, seen, page.tree)

    def _unless_sound(self, key: Hashable, signs: Iterable[Sign]) -> list[Sign]:
        if key in self._sound:
            return []
        found = list(signs)
        is_open = any(one.is_new and _is_surveyed(one) and (one.doubt or one.topic in _OPEN) for one in found)
        if self._is_learning or not is_open:
            if len(self._sound) >= _REMEMBERED:
                self._sound.clear()
            self._sound.add(key)
        return found

    def _of_record(self, page: _Reading, span: Span) -> Iterator[Sign]:
        record = neighbourhood_of(page.seen.locate(span), self._fields, page.tree, span)
        if page.seen.spans:
            yield from swallowed_signs(self._fields, page.seen, span, page.tree)
        for field in self._fields if record.starts else ():
            if field.path in record.starts:
                is_list = field.name in page.seen.listed
                signs = list(place_signs(field, record, page.title, is_list))
                if field.sort == "money":
                    signs += amount_signs(field, record, page.stated)
                if not is_list and as_echo(record.places[field.path]) not in page.title:
                    signs += addition_signs(field, record, page.title)  # a list's items differ too much
                if not (is_list or page.seen.is_list):
                    signs += appendix_signs(field, record)
                yield from (sign._replace(at=span[0]) for sign in signs)
            if len(field.path) == 1 and (self._is_learning or field.path not in record.places):
                yield from trace_signs(field, record, self._is_odd, field.name in page.seen.listed)
            if len(field.path) == 1 and page.seen.spans and field.path not in record.places:
                yield from link_signs(field, record, page.seen.page)

    def _of_list(self, page: _Reading) -> Iterator[Sign]:
        anchor = max(self._fields, key=lambda field: (round(field.presence, 1), field.values.variety))
        yield from list_signs(anchor, self._fields, page.seen, page.tree)

    def _placeholders(self, seen: Observation) -> Iterator[Sign]:
        for field in self._fields:
            values = "\n".join(values_of(seen.records, field.path))
            if _PLACEHOLDER_HINT.search(values) and (found := _PLACEHOLDER.search(values)):
                doubt = f"{quote(found[0])}, which a script was to replace"
                yield Sign(field, Topic.BLANK, "template", doubt, found[0])

    def _swaps(self, page: _Reading) -> Iterator[Sign]:
        """Another field has the value that the title begins with, which used to be this one's."""
        places = [(field, place) for field in self._fields if (place := page.seen.place(field.path))]
        for field, value in (pair for pair in places if "title" in pair[0].echoes):
            at = page.title.find(as_echo(value))
            is_shown = page.text[value.start - 1] not in "\"'" and value.start > page.text.find("</title>")
            for other, theirs in places if at or not is_shown else ():
                is_usual = at < 0 and is_shown and "title" in other.echoes  # the title has always had both
                if other is field or is_usual or not 3 < len(theirs) < SHORT:
                    continue
                if theirs == value and not is_shown:
                    yield Sign(other, Topic.SWAPPED, "same", f"{quote(theirs)}, its {field.name}", theirs)
                elif as_echo(theirs) not in as_echo(value) and 0 <= page.title.find(as_echo(theirs)) < at % (
                    len(page.title) + 1
                ):
                    doubt = f"{quote(value)}, where the page's title has {quote(theirs)}, its {other.name}"
                    yield Sign(field, Topic.SWAPPED, other.name if at < 0 else LATER_IN_TITLE, doubt, value)

    def _page_key(self, page: _Reading) -> Hashable:
        key: list[Hashable] = []
        text, is_whole = page.text, len(page.seen.first) >= len(self._fields)
        for field in self._fields:
            if not (place := page.seen.place(field.path)):
                key.append(any(caption in text or caption.capitalize() in text for caption in field.captions))
                key += [value in text for _, value in field.elsewhere]
                continue
            low, high = max(place.start - _AROUND, 0), place.end + _AROUND
            key.append(last_tags(text, low, place.start, _TAGS))
            if len(place) <= SHORT:
                key.append(tuple(skeleton_of(text, place.start, place.end)))
            else:
                key.append(first_tags(text, place.start, min(place.start + _AROUND, place.end), 1))
                key.append(last_tags(text, max(place.start, place.end - _AROUND), place.end, 2))
            if field.sort == "money" or not is_whole:
                key.append(first_tags(text, place.end, high, _TAGS * (1 if is_whole else 2)))
            if field.sort == "money":
                key += [len(_MONEY_HINT.findall(text, low, high)), _ZERO.fullmatch(place) is None]
                key.append(self._has_data and amount_in(place) in page.stated)
        return tuple(key)

    def _record_key(self, text: str, record: Record, span: Span) -> Hashable:
        key: list[Hashable] = [*skeleton_of(text, *span), *record]
        if self._money:
            key.append(len(_MONEY_HINT.findall(text, *span)))
            key += [_ZERO.fullmatch(str(record.get(field.path[0]))) is None for field in self._money]
        return tuple(key)


def _is_surveyed(sign: Sign) -> bool:
    """A profile from before neighbourhoods were kept does say whether a value was struck, or a template."""
    if sign.field.familiar is not None:
        return True
    return sign.detail == "template" or (sign.topic is Topic.STRUCK and not sign.field.struck)


def _list_key(text: str, spans: Sequence[Span]) -> Hashable:
    """The markup between the records, and on either side of them."""
    gaps = {text[end:start] for (_, end), (start, _) in pairwise(spans)}
    reach = 2 * max(end - start for start, end in spans[:3]) + _AROUND
    before = last_tags(text, max(spans[0][0] - reach, 0), spans[0][0], _TAGS)
    after = first_tags(text, spans[-1][1], spans[-1][1] + reach, _TAGS)
    return (
        frozenset(tuple(skeleton_of(gap, 0, len(gap))) for gap in gaps),
        before,
        after,
        _like_tags(text, spans),
    )


def _like_tags(text: str, spans: Sequence[Span]) -> int:
    """How many tags like the first record's stand before and after the list."""
    start = spans[0][0]
    tag = _OPENING.match(text, text.rfind("<", 0, start) if text.endswith(">", 0, start) else start)
    return text.count(tag[0], 0, start) + text.count(tag[0], spans[-1][1]) if tag else 0


def neighbourhood_of(record: Record, fields: Sequence[Field], tree: Tree, span: Span) -> Neighbourhood:
    places = {field.path: place for field in fields if (place := first_located(record, field.path))}
    return Neighbourhood(tree, (span[0], min(span[1], tree.high)), places)


def with_familiar(profile: Profile, signs: Iterable[Sign]) -> Profile:
    """The profile, to which these signs are no longer new."""
    known = {field.path: dict.fromkeys(field.familiar or ()) for field in profile.fields}
    for sign in sorted(signs, key=lambda sign: not sign.doubt):
        known[sign.field.path][sign.signature] = None
    fields = (
        structs.replace(one, familiar=tuple(known[one.path])[:_MOST_FAMILIAR]) for one in profile.fields
    )
    return structs.replace(profile, fields=tuple(fields))


def surveyed(profile: Profile, seen: Sequence[Observation], is_odd: OddityTest) -> Profile:
    """The profile, familiar with the neighbourhoods of these healthy pages."""

    def read(known: Profile, pages: Sequence[Observation]) -> list[Sign]:
        reader = NoveltyReader(known, is_odd, is_learning=True)
        return [sign for page in pages for sign in reader.signs(page)]

    signs = read(profile, seen)
    # What is like a field depends on the field's places, which are known only now.
    signs += [sign for sign in read(with_familiar(profile, signs), seen) if sign.topic is Topic.TRACE]
    # A topic alone says that healthy pages give such cause for doubt, in whatever markup.
    return with_familiar(profile, [*(sign._replace(detail="") for sign in signs if sign.doubt), *signs])
