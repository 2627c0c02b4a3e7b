"""Crawl a site, and save the records of every page that fits a wrapper.

  scrapy wrap crawl books.json https://shop.example/ -O books.jsonl
  scrapy wrap crawl rows.json,books.json https://shop.example/ --merge link -O books.csv
  scrapy wrap crawl books.json sites.txt --table books

Without -o or -O the items go to standard output as JSON Lines. This is the `wrapper` spider, in or outside
a project; -L INFO shows its log. The exit code is 1 if the crawl fails or loses something.
Given a file of start URLs, it adapts the wrapper to each site, and reports the sites that need a label.
"""

import argparse
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.conf import feed_process_params_from_cli

from wrappers.errors import WrapperError
from wrappers.pages import without_credentials
from wrapspiders.commands.support.background import hide_log
from wrapspiders.commands.support.fetching import add_login_arguments
from wrapspiders.commands.support.summary import Summary, tally
from wrapspiders.commands.support.terminal import progress
from wrapspiders.crawling.base import listed
from wrapspiders.safety.sites import is_web_url
from wrapspiders.tables.reader import read_urls

if TYPE_CHECKING:
    from wrapspiders.commands.support.many_sites import Sites

_OPTIONS = {
    "extract": ("REGEX", "extract only at the URLs in which this is found"),
    "allow": ("REGEX", "follow only the URLs in which this is found"),
    "deny": ("REGEX", "follow no URL in which this is found"),
    "allowed_domains": ("DOMAINS", "more domains to follow links into"),
    "sitemap_urls": ("URLS", "sitemaps to start from, under any name"),
    "max_pages": ("N", "fetch at most N pages"),
    "max_depth": ("N", "follow links at most N steps from the start"),
    "merge": ("FIELD", "join each record with the page that this field links to"),
    "unique": ("FIELDS", "drop an item if an earlier one had the same values in these fields"),
    "follow": ("all", "follow also the links that lead to nothing new, such as sort orders"),
    "repeats": ("keep", "yield an item at every address where it stands, not just once"),
}
_STANDARD_OUTPUT = "-:jsonl"
_SECONDS_BETWEEN_UPDATES = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "wrapper", metavar="WRAPPER", help="a file, package:path or name; commas separate several"
    )
    parser.add_argument(
        "urls", nargs="*", metavar="URL", help="a page or a sitemap to start from, or a file of sites"
    )
    parser.add_argument(
        "--wrappers", metavar="FOLDER", help="where a file's sites keep their wrappers (default: NAME-sites)"
    )
    outputs = parser.add_mutually_exclusive_group()
    outputs.add_argument(
        "-O",
        "--overwrite-output",
        action="append",
        metavar="FILE",
        help="write the items to a .jsonl, .csv, .json or .xml file; only a run that succeeds replaces one",
    )
    outputs.add_argument("-o", "--output", action="append", metavar="FILE", help="append the items to a file")
    parser.add_argument("--table", dest="WRAP_TABLE", metavar="NAME", help="keep the items in this SQL table")
    parser.add_argument(
        "--key", dest="WRAP_TABLE_KEY", metavar="FIELDS", help="what identifies an item there, such as page"
    )
    parser.add_argument(
        "--changes",
        dest="WRAP_ONLY_CHANGES",
        action="store_const",
        const=True,
        help="write only the items that are new, changed or removed in that table",
    )
    for name, (metavar, text) in _OPTIONS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
    parser.add_argument(
        "-a", dest="pairs", action="append", default=[], metavar="NAME=VALUE", help="set a spider argument"
    )
    add_login_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    from wrapspiders.spiders.wrapper import WrapperSpider

    if args.WRAP_TABLE_KEY and not settings["WRAP_TABLE"]:
        raise WrapperError("--key needs --table NAME")
    if args.WRAP_ONLY_CHANGES and not settings["WRAP_TABLE_KEY"]:
        raise WrapperError("--changes needs --table NAME and --key FIELDS")
    if is_web_url(args.wrapper):
        raise WrapperError(
            "give the wrapper first, as in: scrapy wrap crawl books.json https://shop.example/"
        )
    arguments, feeds = _spider_arguments(args), _feeds(args, settings)
    sites = _adapted_sites(args, settings, feeds)
    if sites:
        arguments |= sites.arguments
    settings.set("FEEDS", feeds, "cmdline")
    hide_log(settings)
    takes_stdout = any(str(name) in ("stdout:", "/dev/stdout") for name in feeds)
    try:
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(WrapperSpider)
        summary = Summary(crawler, args.wrapper, on_stderr=takes_stdout)
        if sites:
            crawler.signals.connect(sites.note_left_out, signals.spider_opened)
        crawl = process.crawl(crawler, **arguments)
        if settings.getbool("LOG_ENABLED") or (takes_stdout and sys.stdout.isatty()):
            process.start()
        else:
            _start_with_progress(process, crawler)
        if crawl.done() and not crawl.cancelled():
            crawl.result()
    except Exception as error:
        raise WrapperError(f"Scrapy cannot run with these settings: {error}") from None
    if refusal := getattr(crawler.spider, "refusal", None):
        raise WrapperError(refusal)
    summary.print()
    if sites:
        sites.report()
    return int(summary.has_failed or bool(sites and sites.left_out))


def _adapted_sites(args: argparse.Namespace, settings: Settings, feeds: Collection[str]) -> "Sites | None":
    """If a file of start URLs is given, its sites. At least one of them has a wrapper."""
    files = [Path(word) for word in args.urls if not is_web_url(word) and os.path.isfile(word)]
    if stray := next((word for word in args.urls if "://" not in word and Path(word) not in files), None):
        raise WrapperError(
            f"{without_credentials(stray)} is no file of start URLs, and a URL starts with https:// or http://"
        )
    if not files:
        if args.wrappers:
            raise WrapperError("--wrappers needs a file of start URLs")
        return None
    from wrapspiders.commands.support.many_sites import Sites

    if args.merge:
        raise WrapperError("--merge does not work with a file of start URLs")
    for feed in filter(os.path.isfile, feeds):
        if any(file.samefile(feed) for file in files):
            raise WrapperError(f"{feed} is an input of this crawl; choose another name for the output")
    urls = [url for word in args.urls for url in (read_urls(Path(word)) if Path(word) in files else [word])]
    sites = Sites(urls, listed(args.wrapper), args.wrappers, settings)
    sites.adapt()
    if not sites.ready:
        sites.report()
        raise WrapperError("none of the sites has a wrapper")
    return sites


def _spider_arguments(args: argparse.Namespace) -> dict[str, Any]:
    if not all("=" in pair for pair in args.pairs):
        raise WrapperError("-a takes NAME=VALUE")
    arguments: dict[str, Any] = dict(pair.split("=", 1) for pair in args.pairs)
    arguments |= {name: getattr(args, name) for name in _OPTIONS if getattr(args, name) is not None}
    if not (args.urls or {"start_urls", "sitemap_urls"} & arguments.keys()):
        raise WrapperError("say where to start, as in: scrapy wrap crawl books.json https://shop.example/")
    if args.urls:
        arguments["start_urls"] = args.urls
    return {"wrapper": args.wrapper, **arguments}


def _feeds(args: argparse.Namespace, settings: Settings) -> dict[str, dict[str, Any]]:
    names = args.overwrite_output or args.output or ["-"]
    names = [_STANDARD_OUTPUT if name == "-" else name for name in names]
    try:
        feeds = feed_process_params_from_cli(
            settings, names if args.output else [], overwrite_output=None if args.output else names
        )
    except UsageError:
        raise WrapperError("end the output's name in .jsonl, .csv, .json or .xml, or add :FORMAT") from None
    for name in args.output or ():
        is_document = feeds.get(name, {}).get("format") in ("json", "xml")
        if is_document and Path(name).is_file() and Path(name).stat().st_size and not settings["JOBDIR"]:
            raise WrapperError(f"appending would spoil {name}; replace it with -O, or use .jsonl or .csv")
    return feeds


def _start_with_progress(process: AsyncCrawlerProcess, crawler: Crawler) -> None:
    def update() -> None:
        stats = crawler.stats
        waiting = stats.get_value("scheduler/enqueued", 0) - stats.get_value("scheduler/dequeued", 0)
        doing = "Crawling" if crawler.engine.running else "Stopping"
        show(f"{doing}: {tally(crawler)}, {max(waiting, 0):,} waiting")

    def begin() -> None:
        create_looping_call(update).start(_SECONDS_BETWEEN_UPDATES, now=False)

    with progress("Crawling") as show:
        crawler.signals.connect(begin, signals.engine_started)
        process.start()
