"""What kind of job a crawl is: with which arguments, resumed or shared, and with which loaders."""

from __future__ import annotations

import inspect
import json
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from scrapy.settings import SETTINGS_PRIORITIES

from wrappers.files import write_atomically

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wrapspiders.registry import Reference


class Job:
    """A crawl, which may take several processes: one after another with JOBDIR, or at once with Redis."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider
        settings = crawler.settings
        self.spider: str = crawler.spider.name
        self.arguments = _digest_arguments(crawler)
        # `scrapy parse`, `check` and `fetch` replace the spider's start, and `shell` its duplicates filter.
        is_shell = settings.getpriority("DUPEFILTER_CLASS") == SETTINGS_PRIORITIES["command"]
        self.is_trial = is_shell or ".commands." in crawler.spider.start.__module__
        self.is_shared = "redis" in str(settings["SCHEDULER"]).lower() and not self.is_trial
        self._marker = Path(settings["JOBDIR"], "wrapspiders.job") if settings["JOBDIR"] else None
        self.is_resumed = bool(self._marker and self._marker.exists())

    @property
    def is_partial(self) -> bool:
        """Whether this process sees only some of the spider's pages, so that its counts say nothing."""
        return self.is_shared or self.is_resumed or self.is_trial

    @property
    def key(self) -> str:
        """The same for runs that are to be compared."""
        return f"{self.spider}/{self.arguments}"

    def register(self, project: str) -> str | None:
        """The key under which the job's other processes find its parked pages, if there can be any."""
        if self.is_shared:
            return f"{project}/{self.key}"
        if self._marker and not self.is_resumed:
            self._marker.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._marker, uuid4().hex)
        return self._marker.read_text(encoding="utf-8") if self._marker else None


def wrappers_named_by(spider: type) -> list[Reference]:
    """The wrappers of the loaders that a spider has as attributes or mentions in its methods."""
    loaders = sys.modules.get("wrapspiders.loader")
    if loaders is None:
        return []
    named = [value for ancestor in spider.__mro__ for value in vars(ancestor).values()]
    for method in list(filter(inspect.isfunction, named)):
        named += map(method.__globals__.get, method.__code__.co_names)
    classes = [
        value for value in named if isinstance(value, type) and issubclass(value, loaders.WrapperLoader)
    ]
    return [loader.wrapper for loader in classes if hasattr(loader, "wrapper")]


def _digest_arguments(crawler: Crawler) -> str:
    """Scrapy keeps a spider's arguments only as its attributes. They may be secret, hence a digest."""
    described = [f"{name}={crawler.settings[name]}" for name in ("DEPTH_LIMIT", "WRAP_MAX_PAGES_PER_SITE")]
    for name, value in sorted(vars(crawler.spider).items()):
        # A float is far more often the time of the start than an argument.
        if not name.startswith("_") and isinstance(value, str | int | list | tuple | dict):
            with suppress(ValueError):  # it holds itself
                described.append(f"{name}={json.dumps(value, skipkeys=True, default=lambda _: None)}")
    return sha256(json.dumps(described).encode()).hexdigest()[:16]
