"""Lead a run: keep the downloader fed while rounds of learning go on beside it, and say when to stop."""

import asyncio
import logging
from collections.abc import Callable
from typing import Literal

from scrapy.statscollectors import StatsCollector

from wrappers.growing import Relation, Task
from wrapspiders.snowball.frontier import Frontier
from wrapspiders.snowball.learner import Learner, Lesson
from wrapspiders.store.snowball import SnowballRuns
from wrapspiders.store.visits import Visit

logger = logging.getLogger(__name__)

Ending = Literal["finished", "converged", "max_pages"]

# A crawl has converged after this many requests without a new fact.
PATIENCE = 1_000


class Steering:
    def __init__(
        self, task: Task, runs: SnowballRuns, run: int, frontier: Frontier, budget: int, stats: StatsCollector
    ) -> None:
        self.run = run
        self._runs, self._frontier, self._budget, self._stats = runs, frontier, budget, stats
        self._learner = Learner(task, runs.pages, run)
        self._round: asyncio.Task[Lesson] | None = None
        self._is_settled = True
        self._in_hand: set[str] = set()
        self._last_visit = self._spent = self._facts = 0
        self._spent_at_last_fact: int | None = None
        for values in task.seeds.values():
            frontier.search_for(values, is_seed=True)
        while self._read_log():
            pass
        if self._spent:
            logger.info("Resuming an unfinished run after %d requests", self._spent)

    def advance(self, fetch: Callable[[str], None], window: int) -> Ending | None:
        """Do what is due, without waiting for anything. At most `window` requests are in hand."""
        self._read_log()
        self._learn()
        ending = self._limit()
        while not ending and len(self._in_hand) < window and (url := self._frontier.pop()):
            self._in_hand.add(url)
            fetch(url)
            ending = self._limit()
        is_busy = self._in_hand or self._round or not self._is_settled
        if is_busy:
            return None
        return ending if ending and self._frontier.pop() else "finished"

    def forget_requests(self) -> None:
        """Scrapy is idle, so a request that is still in hand was dropped on its way."""
        self._read_log()
        self._in_hand.clear()

    async def conclude(self) -> Relation:
        if self._round:
            await asyncio.wait([self._round])
        return await asyncio.to_thread(self._learner.conclude)

    def _limit(self) -> Ending | None:
        spent = self._spent + len(self._in_hand)
        if spent >= self._budget:
            return "max_pages"
        if self._spent_at_last_fact is not None and spent - self._spent_at_last_fact >= PATIENCE:
            return "converged"
        return None

    def _read_log(self) -> bool:
        logged = self._runs.visits(self.run, self._last_visit)
        for self._last_visit, visit in logged:
            self._take_in(visit)
        return bool(logged)

    def _take_in(self, visit: Visit) -> None:
        self._in_hand.discard(visit.url)
        self._frontier.take_in(visit)
        self._spent += visit.outcome != "refused"
        self._is_settled &= visit.outcome != "page"

    def _learn(self) -> None:
        if self._round and self._round.done():
            lesson, self._round = self._round.result(), None
            self._is_settled &= lesson.is_settled
            self._apply(lesson)
        if not self._round and not self._is_settled:
            self._is_settled = True
            self._round = asyncio.create_task(asyncio.to_thread(self._learner.learn))

    def _apply(self, lesson: Lesson) -> None:
        for values in lesson.queries:
            self._frontier.search_for(values)
        self._frontier.steer(lesson.url_prefixes, lesson.fruitful_urls)
        self._stats.set_value("wrap/snowball/rounds", lesson.round)
        self._stats.set_value("wrap/snowball/pages", lesson.pages)
        if lesson.new_facts:
            self._facts += lesson.new_facts
            self._spent_at_last_fact = self._spent
            message = "Round %d: %d new facts, %d in all, from %d pages"
            logger.info(message, lesson.round, lesson.new_facts, self._facts, lesson.pages)
