"""WRAP_SHADOW on ordinary spiders: what it covers, catches, advises and fills in, and what it costs.

    python benchmarks/shadow.py DATA/apps/* DATA/drift/* [-v] [--no-fill] [--by-position]
    python benchmarks/shadow.py DATA/court-drift/* DATA/detail/* DATA/list/*
    python benchmarks/shadow.py --cost 3000

ordinary.py writes each site's spider from its first labels. It crawls each day's pages on loopback, with and
without WRAP_SHADOW_FILL. A drift site's days are two overlapping parts of `before`, and `after`.
A site without a history has its halves as two days, and as a third all pages with one of the spider's classes
renamed. A field is broken if its F1 has fallen by 30% since the first day. A day is quiet if none has by 10%
or only its content is new, unless the spider raises and did not on the first day. Other days are unclear.
A selector is right if it brings the field back to within 10% of its first F1.
"""

import argparse
import compileall
import json
import logging
import multiprocessing
import os
import random
import re
import shutil
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs, urlsplit

import crawl
from corpus import Record, columns, f1, read_jsonl, read_site
from ordinary import comparable, response_of, run, write_spider
from scrapy.cmdline import execute
from w3lib.url import canonicalize_url

import wrappers
import wrapspiders

HOST = "site.test"
OUTSIDE = re.compile(
    r"""(?i)(\b(?:href|src|action|url)\s*=\s*["']?)\s*(?:https?:|ftp:|)//(?!127\.0\.0\.1)[^\s"'>]*"""
)
NAMES = re.compile(r"""(?i)\s(?:class|id)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)""")
PAGING = {"page", "paged", "_next", "offset"}
SHADOW = ('-sADDONS={"wrapspiders.Addon": 500}', "-sWRAP_SHADOW=*")
QUIET = (
    "ROBOTSTXT_OBEY=0",
    "REDIRECT_ENABLED=0",
    "METAREFRESH_ENABLED=0",
    "COOKIES_ENABLED=0",
    "LOG_LEVEL=INFO",
)
FORKS = multiprocessing.get_context("forkserver")  # imports would take longer than most of these crawls
FORKS.set_forkserver_preload(
    [
        "scrapy.crawler",
        "scrapy.core.scraper",
        "wrapspiders.addon",
        "wrapspiders.shadow.crawl",
        "wrappers.maintenance.repairing",
    ]
)


@dataclass
class Day:
    name: str
    pages: dict[str, str]  # by URL
    gold: dict[str, list[Record]]  # by URL, or all under ""


class Replay(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1
    pages: dict[str, str] = {}

    def do_GET(self) -> None:
        body = self.pages[canonicalize_url(f"http://{self.headers['Host']}{self.path}")].encode(
            errors="replace"
        )
        self.send_response(200)
        self.send_header(
            "Content-Type", f"{'application/json' if body[:1] in b'[{' else 'text/html'}; charset=utf-8"
        )
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def read_app(folder: Path, host: str) -> tuple[list[Day], dict[str, list[Record]], bool]:
    """The days, with the pages at addresses like the labelled ones; the labels; and if they are lists."""

    def rows(file: Path) -> list[Any]:
        return json.loads(json.dumps(read_jsonl(file)).replace(HOST, host))

    labels = defaultdict(list)
    for row in rows(folder / "examples.jsonl"):
        labels[canonicalize_url(row.pop("page"))].append(row)
    paths = [urlsplit(url).path.split("/") for url in labels]
    shapes = {
        "/".join(
            re.sub(r"\d+", r"\\d*", re.escape(part))
            if not part or all(other[n : n + 1] == [part] for other in paths)
            else "[^/]+"
            for n, part in enumerate(path)
        )
        for path in paths
    }
    keys = PAGING.union(*(parse_qs(urlsplit(url).query) for url in labels))
    days = []
    for day in sorted(one for one in folder.iterdir() if one.is_dir()):
        pages = {
            canonicalize_url(f"http://{host}{row['url']}"): OUTSIDE.sub(r"\1#", row["body"])
            for row in rows(day / "responses.jsonl")
            if row["status"] == 200
            and re.fullmatch("|".join(shapes), urlsplit(row["url"]).path)
            and parse_qs(urlsplit(row["url"]).query).keys() <= keys
        }
        days.append(Day(day.name, pages, {"": rows(day / "gold.jsonl")}))
    return days, labels, any(len(records) > 1 for records in labels.values())


def read_drift(folder: Path, host: str) -> tuple[list[Day], dict[str, list[Record]], bool]:
    if (folder / "before").exists():
        before = read_site(folder / "before")
        third = len(before) // 3
        parts = {"first": before[: len(before) - third], "content": before[third:] if third else []}
        parts["after"] = read_site(folder / "after")
    else:
        before = read_site(folder)
        half = (len(before) + 1) // 2
        parts = {"first": before[:half], "content": before[half:], "renamed": before}
    days = []
    for name, part in parts.items():
        own = {canonicalize_url(re.sub(r"^\w+://[^/]+", f"http://{host}", page.url)): page for page in part}
        pages = {url: OUTSIDE.sub(r"\1#", page.text) for url, page in own.items()}
        days += [Day(name, pages, {url: page.records for url, page in own.items()})] if own else []
    return (
        days,
        {url: records for url, records in list(days[0].gold.items())[:20] if records},
        before[0].is_list,
    )


def rename(day: Day, source: str) -> None:
    """Give another name to one of the classes or ids that the spider's selectors have."""
    if names := re.findall(r"[#.]([\w-]+)", " ".join(re.findall(r"css\('(.*?)'\)", source))):
        word = re.compile(rf"(?<![\w-]){re.escape(random.Random(source).choice(names))}(?![\w-])")
        for url, text in day.pages.items():
            day.pages[url] = NAMES.sub(lambda found: word.sub("fresh-look", found[0]), text)


def values(name: str, records: Any, base: str) -> list[str]:
    return [one for value in columns(records).get(name, ()) if (one := comparable(name, value, base))]


def score(name: str, found: dict[str, list[Record]], day: Day) -> float:
    given, wanted = (
        {
            (url if "" not in day.gold else "", one)
            for url, records in side.items()
            for one in values(name, records, url)
        }
        for side in (found, day.gold)
    )
    return f1(len(given & wanted), len(given), len(wanted))


def run_scrapy(work: Path, command: list[str]) -> None:
    os.chdir(work)
    try:
        execute([*command, "-sLOG_FILE=log", "-sLOG_FILE_APPEND=0"])
    finally:
        logging.info("Wrapper site.parse: %.1f s of CPU", time.process_time())


def crawled(work: Path, store: str, *words: str) -> tuple[int, dict[str, list[Record]], list[str], str]:
    """The exit code, the items by page, the shadow's lines of the log, and the whole log."""
    settings = [f"-s{one}" for one in (*crawl.SETTINGS, *QUIET, f"WRAP_STORE={store}")]
    command = ["scrapy", "runspider", "site_spider.py", *SHADOW, *settings, *words, "-Oitems.jsonl"]
    process = FORKS.Process(target=run_scrapy, args=(work, command))
    process.start()
    process.join()
    log = (work / "log").read_text()
    items = defaultdict(list)
    for item in read_jsonl(work / "items.jsonl"):
        items[canonicalize_url(item["page"])].append(item)
    return process.exitcode, items, re.findall(r"Wrapper site\.parse: (.*)", log), log


def advised(name: str, report: list[str], day: Day, skipped: set[str]) -> dict[str, list[Record]]:
    """What the report's selector for a field gives on the day's pages."""
    groups = re.split(r"(?m)^selectors", "\n".join(report))
    text = next((group for group in groups if f'\n  "{name}": ' in group), "")
    rows, code = (
        re.search(r"(?m)^  for row in (.*):$", text),
        re.search(rf'(?m)^  "{name}": (.*?\)),(?:  #|$)', text),
    )
    found = {}
    for url in day.pages.keys() - skipped if code else ():
        response = response_of(url, day.pages[url])
        found[url] = [
            {name: run(code[1], response, row)} for row in (run(rows[1], response) if rows else [None])
        ]
    return found


def filled_in(
    fields: list[str], raw: dict[str, Any], mended: dict[str, Any], day: Day
) -> Iterator[tuple[bool, Any]]:
    """For each value that only the filled crawl has: whether a gold record has it with its fellows."""
    gold = {
        url: [{name: sorted(values(name, record, url)) for name in fields} for record in records]
        for url, records in day.gold.items()
    }
    for url, items in mended.items():
        for number, item in enumerate(items):
            was = raw[url][number] if number < len(raw.get(url, ())) else {}
            new = {
                name: sorted(values(name, item, url)) for name in fields if item.get(name) != was.get(name)
            }
            new = {name: own for name, own in new.items() if own}
            right = max(
                (
                    sum(record[name] == new[name] for name in new)
                    for record in gold.get(url, gold.get("", []))
                ),
                default=0,
            )
            yield from ((number < right, (url, new)) for number in range(len(new)))


def run_site(folder: Path, host: str, work: Path, options: argparse.Namespace) -> Counter[str]:
    days, labels, is_list = (read_app if (folder / "examples.jsonl").exists() else read_drift)(folder, host)
    source, fields = write_spider(
        [(response_of(url, days[0].pages[url]), labels[url]) for url in labels], is_list, options.by_position
    )
    n: Counter[str] = Counter(unwritten=len(columns(list(labels.values()))) - len(fields))
    (work / "site_spider.py").write_text(source)
    if days[-1].name == "renamed":
        rename(days[-1], source)
    if options.verbose:
        print(source.partition("def parse(self, response):\n")[2].rpartition("            if")[0], end="")
    first: dict[str, float] = {}
    for day in days if fields else ():
        Replay.pages, own = day.pages, Counter()
        (work / "urls.json").write_text(json.dumps(list(day.pages)))
        code, raw, report, log = crawled(work, "plain.db")
        own["faults"] = int("without WRAP_SHADOW" in log)
        scores = {name: score(name, raw, day) for name in fields}
        raises = "spider_exceptions" in log
        if not first:
            first, skipped, has_raised = scores, day.pages.keys() - raw.keys(), raises
            covered = next(
                (line.partition(": ")[2].split(", ") for line in report if line.startswith("covered")), []
            )
            own.update(fields=len(fields), covered=len(set(covered) & set(fields)), false_alarms=code)
        elif broken := [name for name in fields if scores[name] < 0.7 * first[name]]:
            own.update(breaks=1, caught=code, broken_fields=len(broken))
            own["selectors"] = sum(
                score(name, advised(name, report, day, skipped), day) >= 0.9 * first[name] for name in broken
            )
            own["wrong_selectors"] = (
                sum(bool(advised(name, report, day, skipped)) for name in broken) - own["selectors"]
            )
        elif (has_raised or not raises) and (
            "content" in day.name or all(scores[name] >= 0.9 * first[name] for name in fields)
        ):
            own.update(quiet=1, false_alarms=code)
            first = {name: min(first[name], scores[name]) for name in fields}
        else:
            own.update(unclear=1, unclear_alarms=code)
        if options.fill and day is days[0]:
            (work / "fill.db").write_bytes((work / "plain.db").read_bytes())
        elif options.fill:
            _, mended, _, fill_log = crawled(work, "fill.db", "-sWRAP_SHADOW_FILL=1")
            fills = list(filled_in(fields, raw, mended, day))
            own.update(filled=len(fills), filled_wrongly=sum(not is_right for is_right, _ in fills))
            own["wrong_on_quiet_days"] = own["quiet"] * own["filled_wrongly"]
            own["wrong_as_the_spider"] = sum(  # in fields that it did not get wholly right on the first day
                not is_right and all(first[name] < 0.99 for name in what[1]) for is_right, what in fills
            )
            own["faults"] += "without WRAP_SHADOW" in fill_log
            own["restored"] = sum(
                score(name, mended, day) >= 0.9 * first[name]
                for name in fields
                if scores[name] < 0.7 * first[name]
            )
            report += [f"filled wrongly: {what}" for is_right, what in fills if not is_right][:3]
        print(
            f"{folder.name + '/' + day.name:48}",
            *(f"{key}={count}" for key, count in (+own).items()),
            flush=True,
        )
        if options.verbose:
            print(*(f"    {line[:260]}" for line in report), log if own["faults"] else "", sep="\n")
        n += own
    return n


def cost(count: int) -> None:
    """Two spiders crawl the site of crawl.py. The runs share a core at once, so that noise hits all alike."""
    for package in wrappers, wrapspiders:  # as pip does, and has done for Scrapy
        compileall.compile_dir(package.__path__[0], quiet=1)
    runs = {"plain": (), "first": SHADOW, "later": SHADOW, "filling": (*SHADOW, "-sWRAP_SHADOW_FILL=1")}
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for name, spider, pages in ("CrawlSpider", crawl.PEER, count // 5), ("no links", NO_LINKS, count):
        with crawl.site(pages) as root, TemporaryDirectory() as work:
            folders = {run_name: Path(work, run_name) for run_name in runs}
            for folder in folders.values():
                folder.mkdir()
                (folder / "peer.py").write_text(
                    spider.format(url=f"{root}/product/0", root=root, count=pages)
                )
            assert crawl.start(folders["later"], "runspider", "peer.py", *SHADOW).wait() == 0
            shutil.copy(folders["later"] / "wrap.db", folders["filling"])
            crawls = {one: crawl.start(folders[one], "runspider", "peer.py", *runs[one]) for one in runs}
            ends = {one: os.wait4(process.pid, 0) for one, process in crawls.items()}
        seconds = {one: used.ru_utime + used.ru_stime for one, (*_, used) in ends.items()}
        for one, (_, status, used) in ends.items():
            assert status == 0
            share, megabytes = seconds[one] / seconds["plain"], used.ru_maxrss / 1024
            print(f"{name}, {one}: {seconds[one]:.1f} s ({share:.2f}), {megabytes:.0f} MB", flush=True)


NO_LINKS = (
    re.sub(r"rules = .*", "", crawl.PEER)
    .replace("parse_item", "parse_start_url")
    .replace("[{url!r}]", '[f"{root}/product/{{n}}" for n in range({count})]')
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="*", type=Path)
    parser.add_argument("--no-fill", dest="fill", action="store_false")
    parser.add_argument("--by-position", action="store_true", help="write selectors as a browser copies them")
    parser.add_argument("--cost", type=int, metavar="PAGES", help="measure CPU and memory on a made-up site")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the spiders and the reports")
    options = parser.parse_args()
    if options.cost:
        sys.exit(cost(options.cost))
    n: Counter[str] = Counter()
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Replay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for site in options.sites:
            with TemporaryDirectory() as work:
                n += run_site(site, f"127.0.0.1:{server.server_port}", Path(work), options)
    shares = {
        "covered": "fields",
        "caught": "breaks",
        "false_alarms": "quiet",
        "unclear_alarms": "unclear",
        "selectors": "broken_fields",
        "restored": "broken_fields",
        "filled_wrongly": "filled",
    }
    counts = ("wrong_on_quiet_days", "wrong_as_the_spider", "wrong_selectors", "unwritten", "faults")
    print(
        "TOTAL",
        *(f"{part}={n[part]}/{n[whole]}" for part, whole in shares.items()),
        *(f"{key}={n[key]}" for key in counts),
    )


if __name__ == "__main__":
    main()
