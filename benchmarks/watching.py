"""Measure what the middleware adds to the CPU time of a crawl.

    python benchmarks/watching.py [--pages 2000]

The same spider, with the same WrapperLoader, crawls a loopback site with and without the add-on.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

from loader import make_page, make_record

import wrappers

SPIDER = """
import scrapy
from wrapspiders import WrapperLoader

class Loader(WrapperLoader):
    wrapper = "books.json"

class Books(scrapy.Spider):
    name = "books"

    async def start(self):
        for number in range(int(self.pages)):
            yield scrapy.Request(f"{self.site}/book/{number}")

    def parse(self, response):
        yield from Loader.items(response)
"""
SETTINGS = ("LOG_LEVEL=WARNING", "COOKIES_ENABLED=0", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0")
WATCHED = ('ADDONS={"wrapspiders.Addon": 500}', "WRAP_STORE=store.db")


def serve(pages: list[str]) -> str:
    bodies = [page.encode() for page in pages]

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = bodies[int(self.path.rpartition("/")[2])]
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def crawl(folder: Path, site: str, pages: int, settings: tuple[str, ...]) -> float:
    """The CPU seconds of the whole process."""
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "items.jsonl"]
    command += [f"-asite={site}", f"-apages={pages}", *(f"-s{setting}" for setting in SETTINGS + settings)]
    before = os.times()
    subprocess.run(command, cwd=folder, check=True)
    after = os.times()
    if len((folder / "items.jsonl").read_text().splitlines()) != pages:
        raise SystemExit("the crawl lost items")
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    random = Random(0)
    records = [make_record(random) for _ in range(options.pages)]
    pages = [make_page([record], 56, random) for record in records]
    site = serve(pages)
    known = [wrappers.Page(page, f"{site}/book/{number}") for number, page in enumerate(pages[:23])]
    wrapper = wrappers.learn(map(wrappers.Example, known, records[:3]), known[3:])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wrapper.save(folder / "books.json")
        (folder / "spider.py").write_text(SPIDER)
        rounds = [
            [crawl(folder, site, options.pages, settings) for settings in ((), WATCHED)]
            for _ in range(options.rounds)
        ]
    plain, watched = map(min, zip(*rounds, strict=True))
    print(
        f"{options.pages:,} pages: {plain:.2f} s plain, {watched:.2f} s watched, {watched / plain - 1:+.1%}"
    )


if __name__ == "__main__":
    main()
