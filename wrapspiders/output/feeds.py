"""The bundled spiders' local feeds: a file that exists is replaced only by a run that succeeds."""

import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions import feedexport

from wrappers.errors import WrapperError
from wrapspiders.cluster.sharing import save_work
from wrapspiders.output.ending import feeds_closed, run_ended
from wrapspiders.output.files import FeedFile, is_stream, new_draft, read_from, replace_with_draft
from wrapspiders.output.journal import Journal

logger = logging.getLogger(__name__)

_FILTERS = {"item_classes", "item_filter", "item_processor"}
_LINE_FORMATS = ("jsonl", "jsonlines", "jl", "csv")
_UNWRITTEN = "the items could not all be written"


class Outputs:
    """The feeds of one run. `give_up` is told why, if they cannot be written."""

    def __init__(self, crawler: Crawler, give_up: Callable[[str], None]) -> None:
        self.journal: Journal | None = None
        self.has_failed = False
        self.written: list[str] = []  # the local files that hold this run's items
        self.remarks: list[str] = []  # about those that were not replaced
        self._crawler = crawler
        self._give_up = give_up
        self._files: list[FeedFile] = []
        self._drafts: list[tuple[str, Path, Path, bool]] = []
        crawler.signals.connect(self._flush, save_work)
        crawler.signals.connect(self._check, feeds_closed)
        crawler.signals.connect(self._settle, run_ended)

    @property
    def saves_midway(self) -> bool:
        """False if a feed is uploaded or compressed, and so is of use only once it is closed."""
        exporter = self._crawler.get_extension(feedexport.FeedExporter)
        return all(
            isinstance(slot.storage, FileFeedStorage | StdoutFeedStorage)
            and not slot.feed_options.get("postprocessing")
            for slot in (exporter.slots if exporter else ())
        )

    def open_stream(self, name: str, stream: IO[bytes], options: dict[str, Any]) -> FeedFile:
        file = FeedFile(stream, partial(self.fail, name))
        file.is_shown = options.get("format") != "csv" and file.isatty()  # CSV has escaped its own cells
        self._files.append(file)
        return file

    def open_file(self, name: str, mode: str, options: dict[str, Any]) -> FeedFile:
        """A file that takes no data if it cannot be opened. Raises `FileExistsError` as Scrapy expects."""
        try:
            if is_stream(Path(name)):
                return self.open_stream(name, Path(name).open(mode), options)
            return self._open_regular(name, mode, options)
        except OSError as error:
            if mode == "xb" and Path(name).exists():
                raise
            self.fail(name, error)
            return FeedFile(Path(os.devnull).open("wb"), lambda _: None)

    def fail(self, name: str, error: OSError) -> None:
        if not self.has_failed:
            self.has_failed = True
            self._give_up(f"{_UNWRITTEN} to {name}: {error.strerror}")

    def _open_regular(self, name: str, mode: str, options: dict[str, Any]) -> FeedFile:
        path = target = Path(os.path.realpath(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        is_compressed = bool(options.get("postprocessing"))
        has_content = target.exists() and target.stat().st_size > 0
        if continued := self.journal and self.journal.reopen(target):
            path, mode = continued, "ab"
        elif mode == "wb" and has_content:
            path = new_draft(target)
        if path == target:
            self.written.append(name)
        else:
            self._drafts.append((name, target, path, bool(continued)))
        file = FeedFile(path.open(mode), partial(self.fail, name))
        self._files.append(file)
        file.is_continued = bool(continued)
        if self.journal:
            self.journal.add(target, path, file, is_compressed=is_compressed)
        is_lines = options.get("format") in _LINE_FORMATS and not is_compressed
        if is_lines and file.tell() and read_from(path, file.tell() - 1, 1) not in b"\n\r\0":
            file.write(b"\n")  # or a line that a crash has torn would spoil the next one
        return file

    def _flush(self) -> None:
        """Raises if anything is unwritten, so that a shared crawl or a job does its pages again."""
        self._files = [file for file in self._files if not file.is_finished]
        for file in self._files:
            file.flush()
        if self.has_failed:
            raise WrapperError("the pages whose items were not written are left for the next run")

    def _check(self) -> None:
        """Scrapy only logs a feed or an item that it cannot write, and would exit with 0."""
        stats = self._crawler.stats.get_stats()
        written, failed, skipped = (
            sum(count for name, count in stats.items() if name.startswith(f"feedexport/{kind}/"))
            for kind in ("item_count", "failed_count", "conflicts")
        )
        feeds = self._crawler.settings.getdict("FEEDS").values()
        due = stats.get("item_scraped_count", 0) * sum(not _FILTERS & options.keys() for options in feeds)
        if (failed or skipped or written < due) and not self.has_failed:
            self.has_failed = True
            self._give_up(f"{_UNWRITTEN} to the output")

    def _settle(self, failed: bool) -> None:
        has_items = self._crawler.stats.get_value("item_scraped_count")
        for name, target, draft, is_continued in self._drafts:
            # A draft that lacks the items of the job's earlier runs is not the whole either.
            is_part = bool(self.journal and self.journal.has_earlier_items) and not is_continued
            try:
                if not (failed or is_part):
                    replace_with_draft(target, draft)
                    self.written.append(name)
                elif has_items or is_continued:
                    self._remark(f"{name} is as it was; this run's items are in {draft}")
                else:
                    draft.unlink()
                    self._remark(f"{name} is as it was")
            except OSError as error:
                self.fail(name, error)

    def _remark(self, message: str) -> None:
        self.remarks.append(message)
        logger.warning("%s", message, extra={"spider": self._crawler.spider})


# Named like Scrapy's own, because stats are named after them.
class FileFeedStorage(feedexport.FileFeedStorage):
    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._options = feed_options or {}

    def open(self, spider: Spider) -> IO[bytes]:
        return cast(IO[bytes], _outputs(spider).open_file(self.path, self.write_mode, self._options))

    def store(self, file: IO[bytes]) -> None:
        cast(FeedFile, file).finish()


class StdoutFeedStorage(feedexport.StdoutFeedStorage):
    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._options = feed_options or {}

    def open(self, spider: Spider) -> IO[bytes]:
        stream = super().open(spider)
        return cast(IO[bytes], _outputs(spider).open_stream("standard output", stream, self._options))

    def store(self, file: IO[bytes]) -> None:
        file.flush()


def _outputs(spider: Any) -> Outputs:
    return cast(Outputs, spider.outputs)
