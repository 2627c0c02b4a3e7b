"""Start several workers on one crawl."""

import threading
import time
from collections import Counter

from tests.support.running import Run, read_jsonl
from tests.support.servers import wait_until


class Workers:
    """A context manager, which kills the workers that a failed test leaves behind."""

    def __init__(self, scrapy, redis, store):
        self._scrapy = scrapy
        self._settings = {"WRAP_REDIS": redis.url, "WRAP_STORE": store, "DOWNLOAD_DELAY": 0}
        self._started = []

    def start(self, spider, count=1, settings=None, **arguments):
        for _ in range(count):
            name = f"worker{len(self._started)}"
            own = {"USER_AGENT": name, "LOG_FILE": f"{name}.log", **self._settings, **(settings or {})}
            words = [f"-s{key}={value}" for key, value in own.items()]
            words += [f"-a{key}={value}" for key, value in arguments.items()]
            has_project = (self._scrapy.folder / "scrapy.cfg").exists()
            env = {} if has_project else {"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"}
            process = self._scrapy.start("crawl", spider, "-O", f"{name}.jsonl", *words, env=env)
            self._started.append(Worker(name, process, self._scrapy.folder))
        return self._started[-count:]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self._started:
            with worker.process:
                worker.process.kill()


class Worker:
    """Its `name` is also its user agent."""

    def __init__(self, name, process, folder):
        self.name, self.process = name, process
        self._log, self._output = folder / f"{name}.log", folder / f"{name}.jsonl"

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8") if self._log.exists() else ""

    def has_written_items(self):
        return self._output.exists() and "\n" in self._output.read_text(encoding="utf-8")

    def wait_until_joined(self):
        wait_until(
            lambda: "Sharing wrap:" in self.log or self.process.poll() is not None, "the worker has joined"
        )
        assert self.process.poll() is None, self.finish().err

    def finish(self):
        out, err = self.process.communicate(timeout=120)
        items = read_jsonl(self._output) if self._output.exists() else []
        return Run(self.process.returncode, out, self.log + err, items)


def _put_before_pages(site, step):
    def guarding(page):
        def serve(visit):
            step(visit)
            return page(visit) if callable(page) else page

        return serve

    site.pages.update({path: guarding(page) for path, page in site.pages.items()})


class Gate:
    """Makes a site's pages wait, once so many have been served, until the gate is opened."""

    def __init__(self, site, after=0):
        self.waiting = []
        self._is_open = threading.Event()
        self._passes = iter(range(after))
        _put_before_pages(site, self._wait)

    def open(self):
        self.opened = time.monotonic()
        self._is_open.set()

    def _wait(self, visit):
        if next(self._passes, None) is None:
            self.waiting.append(visit)
            self._is_open.wait(120)


def share_out(*sites, each=1, counts=lambda visit: True):
    """Make sure that two workers ask for `each` of the pages that count, however they are scheduled.

    The first to get there waits for a second. With few requests at a time, it leaves the rest in the queue.
    """
    asked, changed = Counter(), threading.Condition()

    def wait(visit):
        with changed:
            if counts(visit):
                asked[worker := visit.headers["User-Agent"]] += 1
                changed.notify_all()
                changed.wait_for(
                    lambda: asked[worker] < each or sum(n >= each for n in asked.values()) > 1, 120
                )

    for site in sites:
        _put_before_pages(site, wait)


def run_together(workers, *gates):
    """Let the crawl begin only when all have joined, however slowly they start."""
    for worker in workers:
        worker.wait_until_joined()
    for gate in gates:
        gate.open()
    return [worker.finish() for worker in workers]
