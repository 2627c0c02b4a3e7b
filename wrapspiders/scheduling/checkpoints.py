"""The moments at which a JOBDIR job saves its finished requests together with all that came of them."""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from scrapy import Request
from scrapy.utils.asyncio import create_looping_call
from twisted.python.failure import Failure

from wrappers.errors import WrapperError
from wrapspiders.cluster.sharing import save_work
from wrapspiders.crawling.base import SafeSpider, is_early_stop
from wrapspiders.output.ending import feeds_closed, run_ended
from wrapspiders.output.journal import Journal
from wrapspiders.watching.aborting import has_aborted

logger = logging.getLogger(__name__)

_SECONDS_APART = 0.5
_WORK_TO_WAITING = 10  # so that slow pipelines or disks lose a tenth of the time at most


class Checkpoints:
    """One is made only while no callback or pipeline is at work, so it holds no half of a page."""

    def __init__(self, spider: SafeSpider, journal: Journal, fail: Callable[[Exception], None]) -> None:
        self.is_sound = True  # what has happened since the last checkpoint may be saved
        self._spider, self._crawler = spider, spider.crawler
        self._journal, self._frontier = journal, journal.frontier
        self._fail = fail
        self._leased: dict[int, Request] = {}
        self._timer = create_looping_call(self.lets_go_on)
        self._due = monotonic()
        self._waiting_since: float | None = None
        self._has_come_to_its_end = False

    def start(self) -> None:
        if waiting := self._frontier.waiting.total():
            logger.info("Resuming crawl (%d requests scheduled)", waiting, extra={"spider": self._spider})
        self._timer.start(_SECONDS_APART, now=False)
        self._crawler.signals.connect(self._save_last, feeds_closed)
        self._crawler.signals.connect(self._close, run_ended)

    def lease(self, number: int, request: Request) -> None:
        self._leased[number] = request

    def lets_go_on(self) -> bool:
        """Make a checkpoint if one is due. False if it has to wait: no new request should then be made."""
        engine, now = self._crawler.engine, monotonic()
        if now < self._due or not (engine.running and self._spider.outputs.saves_midway):
            return True
        self._waiting_since = self._waiting_since or now
        if engine.scraper.slot and not engine.scraper.slot.is_idle():
            return False
        if any(request not in engine.downloader.active for request in self._leased.values()):
            outcomes = self._crawler.signals.send_catch_log(save_work, dont_log=WrapperError)
            for _, outcome in outcomes:
                if isinstance(outcome, Failure) and not self._spider.outputs.has_failed:
                    self.is_sound = False
                    self._spider.give_up(f"the job's work could not be saved: {outcome.value}")
            self._save()
        now = monotonic()
        self._due = now + max(_SECONDS_APART, _WORK_TO_WAITING * (now - self._waiting_since))
        self._waiting_since = None
        return True

    def stop(self) -> None:
        self._timer.stop()
        # A second Ctrl-C drops downloads, which cannot be told from finished ones.
        if self._crawler.stats.get_value("downloader/request_dropped_count"):
            self.is_sound = False

    def _save(self) -> None:
        outputs, downloading = self._spider.outputs, self._crawler.engine.downloader.active
        self.is_sound = self.is_sound and not (outputs.has_failed or has_aborted(self._crawler))
        if not self.is_sound:
            return
        finished = [number for number, request in self._leased.items() if request not in downloading]
        try:
            self._frontier.finish(finished)
            self._journal.commit(has_items=bool(self._crawler.stats.get_value("item_scraped_count")))
        except OSError as error:
            self.is_sound = False
            outputs.fail(error.filename or f"JOBDIR {self._crawler.settings['JOBDIR']}", error)
        except sqlite3.Error as error:
            self._fail(error)
        for number in finished:
            del self._leased[number]

    def _save_last(self, reason: str) -> None:
        self._save()
        if not self.is_sound:
            self._journal.abandon()
            if not (self._spider.losses or has_aborted(self._crawler)):
                self._spider.note_lost("the last pages are left for the job's next run")
            return
        self._has_come_to_its_end = not is_early_stop(reason)
        if self._has_come_to_its_end and not self._crawler.stats.get_value("scheduler/dequeued"):
            self._crawler.stats.set_value("wrap/job_had_finished", True)
            advice = f"delete JOBDIR {self._crawler.settings['JOBDIR']} to crawl again"
            if self._frontier.recall("failed"):
                self._spider.note_lost(f"the job had failed, and has nothing left to fetch: {advice}")
            else:
                self._spider.logger.warning("The job had finished, so nothing was fetched; %s", advice)

    def _close(self, failed: bool) -> None:
        with suppress(sqlite3.Error):
            if self._has_come_to_its_end:
                self._frontier.note("failed", failed)
                self._frontier.commit()
            self._frontier.close()
