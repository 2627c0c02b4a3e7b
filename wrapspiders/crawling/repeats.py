"""Tell an item that the crawl has met before from another thing that has the same values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, starmap, takewhile
from operator import eq
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from zlib import crc32

from msgspec import Struct, msgpack

from wrappers.markup import Span, absolute_links, is_json, link_text, read_tags, terms_of, visible_text
from wrappers.upkeep import profile_of
from wrappers.urls import (
    address_shape,
    origin_of,
    paging_of,
    query_pairs,
    site_of,
    way_back,
    without_index,
    without_tracking,
)
from wrapspiders.recent import Recent

if TYPE_CHECKING:
    from wrappers import Page, Wrapper
    from wrappers.examples import Record

_COMPARED = 8  # things with the same values; any further one is a repeat only of its exact like
_READ = 4000  # characters of a record
_MOST_WORDS = 200
_VARIED = 0.95
_LIST_BOXES = frozenset({"div", "section", "main", "ul", "ol", "dl", "table", "tbody"})
_HREF = re.compile(r"""<a\s[^>]*?href\s*+=\s*+["']?([^"'\s>#]++)""", re.IGNORECASE)
_ID = re.compile(r"""\s(?:data-[\w-]*?)?(?:id|sku)\s*+=\s*+["']?([^"'\s>]*?\d[^"'\s>]*+)""", re.IGNORECASE)
_RANK = re.compile(r"^\W*\d+\b")
_SCRIPT = re.compile(r"(?:\.\w{3,4}|/[^\W\d_]*/?)$")


class _Thing(Struct, array_like=True):
    """What sets a record apart besides its values."""

    origin: int
    series: int = 0
    path: str = ""  # of a page that is one record
    query: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()  # the keys of the query that say which thing it is
    links: frozenset[int] = frozenset()
    folder: int = 0  # of the list, if all its links lead to files in it, as in a directory index
    ids: frozenset[int] = frozenset()
    words: frozenset[int] = frozenset()
    rank: str = ""  # numbers that count on from record to record: ids, or only places in this list

    def is_same_page(self, other: _Thing) -> bool:
        """Whether two pages with the same values show one thing."""
        short, long = sorted((self.path, other.path), key=len)
        has_same_text = self.words == other.words
        if short == long:
            differing = {pair.partition("=")[0] for pair in self.query ^ other.query}
            return not differing or (has_same_text and self.names.isdisjoint(differing))
        if "/" in short and long.startswith(f"{short}/") and not long[len(short) + 1 :].isdecimal():
            return True
        if self._names_in_query(other) or other._names_in_query(self):
            return True
        if not has_same_text:
            return False
        # Addresses of one form name two things, unless they differ only in the way to one name.
        is_same_name = short.rpartition("/")[2] == long.rpartition("/")[2] and self.query == other.query
        numbers = [re.findall(r"/\d+(?=/)", path) for path in (short, long)]
        return (is_same_name and numbers[0] == numbers[1]) or short.count("/") != long.count("/")

    def _names_in_query(self, other: _Thing) -> bool:
        """As `/index.php?title=Mint&oldid=7` does of `/wiki/Mint`."""
        name = unquote(other.path.rpartition("/")[2])
        return name in {unquote(pair.partition("=")[2]) for pair in self.query - other.query}

    def is_same_entry(self, other: _Thing) -> bool:
        """Whether two records of lists are one thing. One list may show more of it than another."""
        if self.series == other.series and self.rank != other.rank and not self.links:
            return False
        if self.folder and other.folder and self.folder != other.folder:
            return False
        pairs = (self.links, other.links), (self.ids, other.ids), (self.words, other.words)
        return all(own <= theirs or own >= theirs for own, theirs in pairs)


class Repeats:
    """`recall` keeps the first note that it is given under a key, for the whole crawl, and returns it."""

    def __init__(
        self, recall: Callable[[str, bytes], bytes], names_item: Callable[[list[str]], bool]
    ) -> None:
        self._recall, self._names_item = recall, names_item
        self._given = Recent(2**16)

    def is_first(self, key: str, origin: str) -> bool:
        """Whether no other origin has had this key. A page that is done again gets the same answer."""
        note = origin.encode(errors="replace")
        return self._recall(key, note) == note

    def is_first_once(self, key: str, origin: str) -> bool:
        """As `is_first`, but a page that has the key twice gets it once."""
        return self.is_first(key, origin) and self._given.add(key)

    def is_new_page(
        self, name: str, record: Record, page: Page, span: tuple[int, int], canonical: str | None
    ) -> bool:
        """Whether the one record of a page is new. `span` is where its values stand."""
        address = canonical or without_tracking(page.url or "")
        path, _, query = address.removeprefix(origin_of(address)).partition("?")
        keys = (pair.partition("=")[0] for pair in query_pairs(query) if not way_back(pair))
        thing = _Thing(
            _number(page.url or ""),
            path=site_of(address) + without_index(path),
            query=frozenset(query_pairs(query)),
            names=frozenset(key for key in keys if self._names_item([key])),
            words=frozenset([_number(_text(page, span[0], min(span[1], span[0] + _READ)))]),
        )
        return self._is_new(_key(name, record), thing, _Thing.is_same_page)

    def is_new_identity(self, name: str, record: Record, page: Page) -> bool:
        """The same, for a record that has its own identifier among its values, at whatever address."""
        return self.is_first(f"identity {_key(name, record)}", page.url or "")

    def is_new_list(self, name: str, wrapper: Wrapper, records: list[Record], page: Page) -> bool:
        """Whether a list page is not wholly another's, as `/` and `/page/1` often are."""
        links = list(map(sorted, _links(page, _outer_spans(wrapper, page))))
        return len(records) < 2 or self.is_first(f"list {name} {records} {links}", page.url or "")

    def new_entries(
        self, name: str, wrapper: Wrapper, records: list[Record], page: Page, series: str
    ) -> Iterator[Record]:
        """The records of a list page that are new. `series` is the address of its list's first page."""
        spans = _outer_spans(wrapper, page)
        spans = spans if len(spans) == len(records) else [(0, 0)] * len(records)
        url, seen = page.url or "", Counter[tuple[str, object]]()
        list_number = _number(paging_of(series).series)
        ids = [_ID.findall(page.text, start, min(end, start + _READ)) for start, end in spans]
        is_counted = _are_counted(ids)
        links = _links(page, spans)
        # Text may differ from list to list, which does not matter where each record has a link of its own.
        is_linked = len(records) > 2 and _each_has_its_own(links)
        addresses = _own_addresses(wrapper, records, page, spans)
        for number, (record, own, (start, end)) in enumerate(zip(records, links, spans, strict=True)):
            if addresses[number] and self._is_listed_elsewhere(name, addresses[number], record, list_number):
                continue
            key, end = _key(name, record), min(end, start + _READ)
            text = "" if is_linked and "://" in key else _text(page, start, end)
            rank = found[0] if (found := _RANK.match(text)) else ""
            words = frozenset(() if is_linked else map(_number, terms_of(text[len(rank) :])[:_MOST_WORDS]))
            thing = _Thing(_number(f"{url} {number}"), list_number, links=own, words=words)
            thing.folder = _folder(page, start, end)
            thing.rank = f"{rank} {ids[number] if is_counted else ''}"
            thing.ids = frozenset(() if is_counted or own else map(_number, ids[number]))
            # Rows that are alike in every way are as many things as one page shows.
            seen[key, (own, words, thing.ids)] += not own
            if self._is_new(
                f"{key} {max(seen[key, (own, words, thing.ids)], 1)}", thing, _Thing.is_same_entry
            ):
                yield record

    def _is_listed_elsewhere(self, name: str, address: str, record: Record, series: int) -> bool:
        """Whether another list has had the record of this address, with all these values and perhaps more."""
        values = frozenset(_number(_key(name, {field: value})) for field, value in record.items())
        note = self._recall(f"at {name} {address}", msgpack.encode(_Thing(0, series, words=values)))
        first = msgpack.decode(note, type=_Thing) if note else None
        return first is not None and first.series != series and values <= first.words

    def _is_new(self, key: str, thing: _Thing, is_same: Callable[[_Thing, _Thing], bool]) -> bool:
        note = msgpack.encode(thing)
        for slot in range(_COMPARED):
            if (kept := self._recall(f"{slot} {key}", note)) == note:
                return True
            if not kept:  # the memory has failed, and whoever does this page again will know
                return False
            if (earlier := msgpack.decode(kept, type=_Thing)).origin == thing.origin:
                return True
            if is_same(earlier, thing):
                return False
        own = [thing.path, thing.folder, sorted(thing.query), sorted(thing.links | thing.ids | thing.words)]
        return self.is_first(f"{key} {own}", str(thing.origin))


def _key(name: str, record: Record) -> str:
    def plain(value: Any) -> Any:
        return without_tracking(value) if isinstance(value, str) and value.startswith("http") else value

    return f"{name} {[(field, plain(value)) for field, value in record.items()]}"


def _own_addresses(wrapper: Wrapper, records: list[Record], page: Page, spans: list[Span]) -> list[str]:
    """Each record's link to a page of its own: a field's value, or else the link that has one as its text."""
    varied = {field.name for field in profile_of(wrapper).fields if field.values.variety > _VARIED}
    columns = {field: [str(record.get(field, "")) for record in records] for field in records[0]}
    for field, values in columns.items():
        is_link = values[0].startswith("http") and len(set(values)) == len(values)
        if is_link and (len(records) > 2 or field in varied) and _is_linked(values[0], page):
            return list(map(without_tracking, values))
    for values in (columns[field] for field in columns if field in varied):
        hrefs = [_link_named(value, page.text, span) for value, span in zip(values, spans, strict=True)]
        if hrefs[0] and len(set(hrefs)) == len(hrefs):
            links = absolute_links(list(map(link_text, hrefs)), page)
            return [without_tracking(link) if href else "" for href, link in zip(hrefs, links, strict=True)]
    return [""] * len(records)


def _is_linked(url: str, page: Page) -> bool:
    return url in (page.url, *absolute_links(list(map(link_text, _HREF.findall(page.text))), page))


def _link_named(value: str, text: str, span: Span) -> str:
    end = text.find(f">{value}</a>", *span)
    found = _HREF.match(text, text.rfind("<", 0, end)) if end >= 0 else None
    return found[1] if found else ""


def _outer_spans(wrapper: Wrapper, page: Page) -> list[tuple[int, int]]:
    """Each record with the tag that opens it, which often has its id or its link."""
    text = page.text
    spans = [
        (max(text.rfind("<", 0, start), 0) if text.endswith(">", 0, start) else start, end)
        for start, end in wrapper.record_spans(page)
    ]
    return [*spans[:-1], *((start, _within_list(text, start, end)) for start, end in spans[-1:])]


def _within_list(text: str, start: int, end: int) -> int:
    """The last record may run on to the pager and the footer. It ends where an element around it does."""
    opened = Counter[str]()
    for at, _, name, is_closing in read_tags(text, start, min(end, start + _READ)):
        opened[name] += -1 if is_closing else 1
        if opened[name] < 0 and name in _LIST_BOXES:
            return at
    return end


def _each_has_its_own(links: list[frozenset[int]]) -> bool:
    uses = Counter(link for own in links for link in own)
    return all(any(uses[link] == 1 for link in own) for own in links)


def _are_counted(ids: list[list[str]]) -> bool:
    """Whether the records' first ids go up by one."""
    numbers = [int(re.findall(r"\d{1,9}", own[0])[-1]) for own in ids if own]
    return len(numbers) > 1 and all(later - earlier == 1 for earlier, later in pairwise(numbers))


def _number(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _text(page: Page, start: int, end: int) -> str:
    piece = page.text[start:end]
    return piece if page.plain or is_json(page.text) else visible_text(piece)


def _folder(page: Page, start: int, end: int) -> int:
    hrefs = _HREF.findall(page.text, start, end)
    is_local = hrefs and not any("/" in href.rstrip("/") or href.startswith("?") for href in hrefs)
    return _number(absolute_links(["."], page)[0]) if is_local else 0


def _links(page: Page, spans: list[tuple[int, int]]) -> list[frozenset[int]]:
    """Where each record links to, without what depends on the list that it stands in."""
    hrefs = (_HREF.findall(page.text, start, min(end, start + _READ)) for start, end in spans)
    links = [absolute_links(list(map(link_text, own)), page) for own in hrefs]
    own_path, _, own_query = (page.url or "").partition("?")
    # The list's own parameters are handed on to some link of all its records. In another, one names a record.
    uses = Counter(
        use
        for own in links
        for use in {
            (address_shape(link).form, pair)
            for pair in query_pairs(own_query)
            for link in own
            if pair in link
        }
    )
    carried = [use for use, count in uses.items() if 2 * count > len(links)]
    return [_link_names(own, own_path, carried) for own in links]


def _link_names(links: list[str], own_path: str, carried: list[tuple[str, str]]) -> frozenset[int]:
    names = set[int]()
    for link in links:
        path, _, query = without_tracking(link).partition("?")
        if not link.startswith("http") or (path == own_path and not path.endswith((".php", "/"))):
            continue
        *folders, leaf = without_index(path).split("/")[2:] or [""]
        if query and folders and path != own_path and own_path.endswith(f"/{leaf}"):
            leaf = folders.pop()  # the list's own name is handed on too
        pairs = set(query_pairs(query)) if _SCRIPT.search(path) else set()
        pairs -= {pair for form, pair in carried if pair in pairs and form == address_shape(link).form}
        # A parameter that holds a path says where to return to.
        name = f"{leaf} {sorted(pair for pair in pairs if '/' not in unquote(pair))}"
        # The query and each number count apart, so a list that has one itself only shows less of the link.
        names.add(_number(f" {leaf} []"))
        beside = zip(folders, own_path.split("/")[2:] if path != own_path else (), strict=False)
        shared = sum(takewhile(bool, starmap(eq, beside)))
        numbers = filter(str.isdecimal, folders[max(shared, 1) :])
        names.update(_number(f"{number} {name}") for number in ("", *numbers))
    return frozenset(names)
