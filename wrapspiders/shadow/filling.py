"""WRAP_SHADOW_FILL: let doubtful items wait for a verdict, and put proven values in their broken fields.

The items wait in their callback's output, so they still pass every spider middleware. Scrapy counts the
responses that wait, which bounds the memory, and does not close the spider before they are out.
"""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from scrapy.utils.asyncio import run_in_thread, sleep

from wrappers.upkeep import Kind
from wrapspiders.shadow.captions import miscaptioned, usual_captions
from wrapspiders.shadow.examining import Findings, examine
from wrapspiders.shadow.forms import ITEMS, Row, Symptom, differences, rows_of
from wrapspiders.shadow.origins import value_from
from wrapspiders.shadow.queries import lapsed
from wrapspiders.shadow.witness import Witness

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrappers import Wrapper
    from wrappers.examples import Record
    from wrapspiders.shadow.norm import Norm
    from wrapspiders.shadow.pairs import Pair, Sample
    from wrapspiders.shadow.source import SpiderCode

_BATCH = 20  # the waiting pages that call for a verdict
_COMMON = 0.2  # the share of items with a field that so many pages would hardly lack by chance
_SPOT_CHECK = 20  # one in so many pages is inspected though its items look whole
_POLL_SECONDS, _PATIENCE_SECONDS = 0.1, 60


class Filler:
    def __init__(
        self,
        crawler: Crawler,
        norm: Norm,
        wrapper: Wrapper,
        sample: Sample,
        item_class: Any,
        code: SpiderCode,
    ) -> None:
        self._crawler, self._norm, self._sample, self._item_class = crawler, norm, sample, item_class
        self._code = code
        self._witness = Witness(wrapper, norm.forms, frozenset(norm.forms), is_intact=True)
        self.wrapper = wrapper  # or its repair
        self.findings: Findings | None = None  # the last that showed a break
        self.counts: Counter[str] = Counter()
        self._broken: set[str] = set()
        self._captions: dict[str, set[str]] = {}
        self._overruled: set[str] = set()  # those so often broken that even a value of the spider's gives way
        # Spider and wrapper may lose an optional field alike, so the first items wait until it has been seen.
        self._unseen = {
            own.path[0]
            for own in norm.profile.fields
            if own.path[0] in norm.forms and own.presence >= _COMMON
        }
        self._required = {own.path[0] for own in norm.profile.fields if own.presence == 1}
        self._usual = {own.path[0] for own in norm.profile.fields if own.presence > 0.5} & norm.forms.keys()
        self._waiting: list[Pair] = []
        self._calm = 0  # the pages that were right while those waited
        self._pages = self._verdicts = self._fruitless = self._to_pass = 0
        self._is_deciding = False

    async def fill(self, pair: Pair, items: list[Any]) -> list[Any]:
        """The page's items, mended as far as there is proof."""
        if not (pair.page and pair.counts):
            return items
        if self._unseen:
            self._unseen -= {name for item in pair.items for name in item if item[name] is not None}
        self._pages += 1
        if self._is_plainly_right(pair) or not self._is_in_doubt(pair):
            self._calm += bool(self._waiting)
        elif self._to_pass:
            self._to_pass -= 1
        else:
            await self._await_verdict(pair)
        return self._mended(pair, items) if self._broken else items

    def _is_plainly_right(self, pair: Pair) -> bool:
        """Spares a healthy crawl most inspections. A wrong value is replaced only if most pages have one."""
        assert pair.page
        if self._waiting or self._broken or self._pages <= _BATCH or self._pages % _SPOT_CHECK == 0:
            return False
        forms, wrapper = self._witness.forms, self._witness.wrapper
        gaps = {name for item in pair.items for name in forms if item.get(name) is None}
        if not pair.items or pair.error or gaps & self._required:
            return False
        if not (gaps or wrapper.is_list):
            return True
        records = wrapper.extract(pair.page)
        return len(records) == len(pair.items) and not any(
            name in record and item.get(name) is None
            for name in gaps
            for item, record in zip(pair.items, records, strict=True)
        )

    def _is_in_doubt(self, pair: Pair) -> bool:
        """Whether the items may lack something that is not known to be broken."""
        assert pair.page
        forms, inspection = self._witness.forms, pair.inspected(self._witness.wrapper)
        if inspection.suspect or ((inspection.unusual or self._unseen) and not self._verdicts):
            return True
        found = differences(forms, rows_of(forms, pair.items, inspection.values, pair.page), pair.page)
        fields = {one.field for one in found if one.symptom is not Symptom.EXTRA}
        return bool(fields - self._broken - self._norm.usual.keys())

    async def _await_verdict(self, pair: Pair) -> None:
        self._waiting.append(pair)
        deadline, was_idle = time.monotonic() + _PATIENCE_SECONDS, False
        awaits_field = bool(self._unseen)
        while pair in self._waiting:
            is_idle = not self._crawler.engine.downloader.active
            is_due = len(self._waiting) >= _BATCH or (is_idle and was_idle) or time.monotonic() > deadline
            if is_due and not self._is_deciding:
                await self._decide()
            else:
                was_idle = is_idle
                await sleep(_POLL_SECONDS)
                if awaits_field and not (self._unseen or self._is_deciding) and pair in self._waiting:
                    awaits_field = False
                    self._waiting = [
                        one for one in self._waiting if one is not pair or self._is_in_doubt(one)
                    ]

    async def _decide(self) -> None:
        self._is_deciding, waiting = True, list(self._waiting)
        pairs = list({pair.rank: pair for pair in [*self._sample.pairs, *waiting] if pair.counts}.values())
        try:
            findings = await run_in_thread(
                examine, self._norm, self.wrapper, pairs, self._sample.even, self._calm
            )
            self._adopt(findings, len(waiting))
        finally:
            self._is_deciding, self._calm = False, 0
            self._verdicts += 1
            self._waiting = [pair for pair in self._waiting[len(waiting) :] if self._is_in_doubt(pair)]

    def _adopt(self, findings: Findings, pages: int) -> None:
        """After a verdict that changes nothing, ever more doubtful pages pass before the next."""
        witness = findings.witness
        broken = {one.field for one in findings.breaks if any(difference for _, difference in one.cases)}
        is_news = bool(witness and (witness.is_repaired or (witness.proven and broken - self._broken)))
        if witness and is_news:
            self._witness, self._broken = witness, self._broken | broken
            self._captions = usual_captions(self._norm, witness.wrapper, findings.sound)
            heard = len(findings.sound) + self._calm
            self._overruled |= {one.field for one in findings.breaks if 2 * len(one.cases) > heard}
            self.wrapper = witness.wrapper if witness.is_repaired else self.wrapper
        else:
            self._fruitless += pages
            self._to_pass = self._fruitless if self._fruitless >= _BATCH else 0
        self.findings = findings if findings.breaks else self.findings

    def _mended(self, pair: Pair, items: list[Any]) -> list[Any]:
        assert pair.page
        forms, inspection = self._witness.forms, pair.inspected(self._witness.wrapper)
        if inspection.suspect or not inspection.is_in_place:
            return items
        doubted = {
            fault.field
            for fault in inspection.faults
            if inspection.unusual and fault.kind is not Kind.MISSING
        }
        doubted |= miscaptioned(self._captions, self._witness.wrapper, pair.page)
        proven = {
            name for name in self._witness.proven - doubted - self._norm.usual.keys() if forms[name].cast
        }
        rows = rows_of(forms, pair.items, inspection.values, pair.page)
        adds = all(record is not None for _, record in rows) and self._may_add(proven)
        if ITEMS not in (failing := lapsed(self._norm.queries, pair.page, inspection.records)):
            # Where its selector works, the spider means what it gives.
            proven -= self._norm.queries.keys() - failing
        mended, remaining = [], iter(items)
        for row in rows:
            if row[0] is not None:
                mended.append(self._with_values(next(remaining), self._values_for(row, pair, proven)))
            elif adds and row[1] and (item := self._new_item(row[1], pair)) is not None:
                mended.append(item)
        return mended

    def _values_for(self, row: Row, pair: Pair, proven: set[str]) -> Record:
        """None at all if the item differs from the record in a sound field: it may be another record's."""
        assert pair.page
        found = [one for one in differences(self._witness.forms, [row], pair.page) if one.field != ITEMS]
        if any(one.symptom is Symptom.WRONG and one.field not in self._broken for one in found):
            return {}
        wanted = proven & self._broken
        values = {
            one.field: self._norm.forms[one.field].as_spiders(one.found)
            for one in found
            if one.field in wanted
            and one.symptom is not Symptom.EXTRA
            and (one.given is None or one.field in self._overruled)
        }
        return {name: value for name, value in values.items() if value not in (None, [])}

    def _with_values(self, item: Any, values: Record) -> Any:
        try:
            ItemAdapter(item).update(values)
        except (AttributeError, ValueError):  # it is frozen
            item = type(item)(**{**ItemAdapter(item), **values})
        self.counts.update(f"filled/{name}" for name in values)
        self.counts["filled"] += len(values)
        return item

    def _may_add(self, proven: set[str]) -> bool:
        """Only a whole item is added, and only for a spider that never passed over a record."""
        norm = self._norm
        needed = {field.path[0] for field in norm.profile.fields if field.presence}
        is_whole = needed <= proven | norm.origins.keys()
        return ITEMS in self._broken and norm.keeps_all and is_whole and self._item_class is not None

    def _new_item(self, record: Record, pair: Pair) -> Any:
        norm, forms = self._norm, self._norm.forms
        values = {
            name: forms[name].as_spiders(value) for name, value in record.items() if name not in norm.origins
        }
        # A scrap, as the bare heading of an overview, is no item, even if the spider would make one of it.
        if None in values.values() or 2 * len(self._usual & values.keys()) < len(self._usual):
            return None
        values |= {name: value_from(origin, name, pair, self._code) for name, origin in norm.origins.items()}
        if any(values.get(name) is None for name in self._required):
            return None  # a pipeline may count on that field
        blanks: Record = {
            name: [] if name in forms and forms[name].is_list else None for name in self._norm.always
        }
        blanks |= self._norm.defaults
        item = self._item_class(**(blanks | values))
        self.counts["added"] += 1
        return item
