"""Turn a crawl's pages into items, each of them once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from wrappers.upkeep import profile_of
from wrappers.urls import address_shape, site_of
from wrapspiders.crawling.repeats import Repeats
from wrapspiders.output.jobdir import firsts_of
from wrapspiders.watching.middleware import middleware_of
from wrapspiders.watching.records import records_of
from wrapspiders.watching.visits import visit_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from wrappers import Page
    from wrappers.examples import Record
    from wrapspiders.crawling.links import Links
    from wrapspiders.crawling.plan import Plan
    from wrapspiders.crawling.source import Source
    from wrapspiders.watching.monitor import Monitor


def _as_shown(monitor: Monitor, records: list[Record], page: Page) -> list[Record]:
    """The records by which repeats are known: `2 hours ago` is another time in each response."""
    has_dates = any(kind.name == "date" for kind in monitor.wrapper.types.values())
    texts = monitor.wrapper.texts(page) if has_dates else records
    return texts if len(texts) == len(records) else records


class Harvest:
    def __init__(
        self, crawler: Crawler, plan: Plan, monitors: Mapping[str, Monitor], keeps_repeats: bool
    ) -> None:
        self._crawler, self._plan, self._monitors = crawler, plan, monitors
        self._keeps_repeats = keeps_repeats
        self._watcher = middleware_of(crawler)
        firsts = firsts_of(crawler)
        self._repeats = Repeats(
            dict[str, bytes]().setdefault if firsts is None else firsts.first_note, plan.names_item
        )

    def new_records(self, source: Source) -> Iterator[tuple[str, Record, str]]:
        """Yield the wrapper's name, the record and its address, and note in the source what it gave."""
        response, page = source.response, source.page
        visit = visit_of(response)
        assert visit
        monitors = [self._monitors[name] for name in self._plan.entries_at(response.url)]
        found = self._watcher.try_all(visit, response, monitors)
        source.is_held = found is None
        for monitor, records in zip(monitors, found or (), strict=False):
            if not records:
                continue
            url, shown = response.url, _as_shown(monitor, records, page)
            if monitor.wrapper.is_list:
                source.listed += map(repr, shown)
                new = self._new_entries(monitor, shown, page, source.series)
            else:
                source.is_item = True
                url, new = self._new_page(
                    monitor, shown, page, source.links, visit.progress.spans[monitor.name]
                )
            if not new:
                monitor.expectations.note_copy(visit, response.url)
            if len(new) < len(records):
                monitor.report.count("repeats", len(records) - len(new))
                self._crawler.stats.inc_value("wrap/repeats", len(records) - len(new))
            source.has_new |= bool(new)
            typed = dict(zip(map(id, shown), records, strict=True))
            yield from ((monitor.name, typed[id(record)], url) for record in new)

    def has_given_up(self, url: str) -> bool:
        """Whether the wrappers of this site have broken, in a crawl that goes on with the other sites."""
        monitors = [self._monitors[name] for name in self._plan.entries_at(url)]
        return bool(monitors) and all(monitor.has_dropped_out for monitor in monitors)

    def details(self, response: Response) -> list[tuple[str, Record]]:
        references = self._plan.references
        return [
            (name, record) for name in self._plan.details for record in records_of(response, references[name])
        ]

    def item(self, name: str, record: Record, url: str, linked_from: str = "") -> Iterator[Record]:
        """The record with its origin, unless an earlier item had the same `unique` fields."""
        key = self._plan.unique_key(record)
        if key is None or self._repeats.is_first_once(f"unique {key}", f"{url} {linked_from}"):
            yield self._plan.item(name, record, url)

    def _new_entries(self, monitor: Monitor, records: list[Record], page: Page, series: str) -> list[Record]:
        if not self._keeps_repeats:
            return list(self._repeats.new_entries(monitor.name, monitor.wrapper, records, page, series))
        return records if self._repeats.is_new_list(monitor.name, monitor.wrapper, records, page) else []

    def _new_page(
        self, monitor: Monitor, records: list[Record], page: Page, links: Links, span: tuple[int, int]
    ) -> tuple[str, list[Record]]:
        url = page.url or ""
        if self._keeps_repeats:
            return url, records
        # Some sites name their home page as every page's canonical one.
        canonical, bare = links.canonical, url.partition("?")[0]
        if not (canonical and site_of(canonical) == site_of(url) and self._is_item_address(canonical, url)):
            canonical = None
        if any(map(records[0].get, profile_of(monitor.wrapper).identifiers)):
            is_new = self._repeats.is_new_identity(monitor.name, records[0], page)
        else:
            is_new = self._repeats.is_new_page(monitor.name, records[0], page, span, canonical)
        is_better = canonical and (canonical == bare or not self._plan.leads_to_item(url))
        return canonical if canonical and is_better else url, records if is_new else []

    def _is_item_address(self, canonical: str, url: str) -> bool:
        own, named = address_shape(url).keys, address_shape(canonical).keys
        is_decorated = canonical.partition("?")[0] == url.partition("?")[0] and not self._plan.names_item(
            own - named
        )
        return is_decorated or self._plan.leads_to_item(canonical)
