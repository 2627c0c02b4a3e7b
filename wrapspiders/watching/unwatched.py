"""Report a crawl that ended with an error before it had used any wrapper."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from wrappers.errors import WrapperError
from wrapspiders.safety.text import one_line
from wrapspiders.store.database import Store
from wrapspiders.store.runs import Run, Runs
from wrapspiders.watching.webhook import post_outcome, webhook_url

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from wrapspiders.watching.jobs import Job


async def report_early_error(
    settings: BaseSettings, job: Job, error: Exception, names: Iterable[str] = ()
) -> None:
    """Fail the wrappers of the job's earlier runs, and those in `names`.

    Monitors would otherwise go on showing how their last runs ended.
    """

    def failed(name: str, version: int, lineage: str | None = None) -> Run:
        run = Run(settings["BOT_NAME"], name, job.spider, job.arguments, version, lineage=lineage)
        return replace(run, outcome="broken", cause="error", report=[one_line(str(error))])

    runs: list[Run] = []
    # The store or the webhook may be the very thing that is wrong, and that has had its line.
    with suppress(WrapperError), Store.from_settings(settings) as store:
        if store.exists():
            stored = Runs(store)
            versions = {
                run.name: (run.version, run.lineage) for name in names for run in stored.latest(name, 1)
            }
            versions |= stored.versions_used(job.spider, job.arguments)
            runs = [failed(name, *used) for name, used in versions.items()]
            for run in runs:
                stored.save(run)
    with suppress(WrapperError):
        if url := webhook_url(settings):
            for run in runs or [failed("", 0)]:
                await post_outcome(url, run)
