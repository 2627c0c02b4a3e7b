"""Show what crawls found new, changed and removed in a table.

  scrapy wrap crawl books.json https://shop.example/ --table books --key page
  scrapy wrap changes books
  scrapy wrap changes books --since 7d --csv

It shows the table's last run: as a table on a terminal, and as JSON Lines on a pipe.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from wrappers.errors import WrapperError
from wrapspiders.commands.support.terminal import counted, print_csv, print_records, remark, say

if TYPE_CHECKING:
    from wrapspiders.store.history import Change, History

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_CSV_COLUMNS = ("time", "change", "key", "field", "old", "new", "page")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a table that a crawl keeps, with a key")
    times = parser.add_mutually_exclusive_group()
    times.add_argument(
        "--since", type=_time, metavar="TIME", help="show all since 2026-05-01, 2026-05-01T09:30, 12h or 7d"
    )
    times.add_argument("--prune", type=_time, metavar="TIME", help="delete the history before this time")
    parser.add_argument("--csv", action="store_true", help="print CSV, with a line for each field")


def run(args: argparse.Namespace, settings: Settings) -> None:
    from wrapspiders.store.database import Store
    from wrapspiders.store.history import History

    name = args.table.strip().lower()
    with Store.from_settings(settings) as store:
        if not (store.exists() and (last := (history := History(store, name)).last_run())):
            raise WrapperError(
                f"the store {store} has no history of a table {name}; crawl with --table NAME --key FIELD"
            )
        if args.prune:
            say(f"Deleted {counted(history.prune(args.prune), 'change')}.")
            return
        _print(history.since(args.since) if args.since else history.of_run(last.run), args)
        if not args.since:
            _sum_up(history, last.run, last.doubt or ("it has not ended" if last.processes else None))


def _print(changes: Iterable[Change], args: argparse.Namespace) -> None:
    if args.csv:
        print_csv((line for change in changes for line in _lines(change)), _CSV_COLUMNS)
    elif sys.stdout.isatty():
        columns = ["time"] if args.since else []
        lines = (line for change in changes for line in _glance(change))
        print_records(lines, [*columns, "change", "key", "field", "old", "new"])
    else:
        print_records(change.as_item() for change in changes)


def _lines(change: Change) -> Iterator[dict[str, object]]:
    """One for each field that changed, and for each field of a new or a removed item."""
    side = "new" if change.change == "new" else "old"
    fields = change.diff or {name: {side: value} for name, value in change.item.items()}
    time = change.time.isoformat(timespec="seconds")
    for name, values in (fields or {"": {}}).items():
        yield {
            "time": time,
            "change": change.change,
            "key": change.key,
            "field": name,
            "page": change.page,
        } | values


def _glance(change: Change) -> Iterator[dict[str, object]]:
    """A new or a removed item takes one line."""
    lines = list(_lines(change))
    if not change.diff:
        lines = [
            lines[0] | {"field": "", "new" if change.change == "new" else "old": [*change.item.values()]}
        ]
    return (line | {"time": f"{change.time.astimezone():%Y-%m-%d %H:%M}"} for line in lines)


def _sum_up(history: History, run: str, doubt: str | None) -> None:
    if sys.stdout.isatty():
        say(", ".join(f"{number:,} {kind}" for kind, number in history.counts(run).items()), "bold")
    if doubt:
        remark(f"The last run could call nothing removed: {doubt}")


def _time(text: str) -> datetime:
    """A time with no zone is local."""
    try:
        if ago := re.fullmatch(r"(\d+) ?([mhdw])", text.strip()):
            return datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        return datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is no time; write 2026-05-01, 2026-05-01T09:30, or an age such as 30m, 12h, 7d or 4w"
        ) from None
