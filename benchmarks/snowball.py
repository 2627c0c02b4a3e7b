"""Measure the snowball spider against a breadth-first crawl, and how a bootstrap scales.

    python benchmarks/snowball.py crawl [--pages 20000] [--no-search]
    python benchmarks/snowball.py scale [--pages 10000 100000]

Both run on a generated web of twenty sites, in which one page in twenty lists books and their authors.
"""

import argparse
import html
import json
import random
import re
import resource
import subprocess
import sys
import threading
import time
from collections import defaultdict, deque
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit

import wrappers

SITES = 20
BOOKS_A_PAGE = 10
LAYOUTS = (
    "<li><b>{}</b> by {}</li>",
    "<tr><td>{}</td><td>{}</td></tr>",
    "<div><h3>{}</h3><p>Author: {}</p></div>",
    "<p><i>{}</i> - {}</p>",
)
FOLDERS = ("news", "blog", "forum", "help", "shop", "events")


class Web:
    """Pages are made on demand, so that the web itself takes no memory. Each book is on about three."""

    def __init__(self, size):
        self.size = size
        self.roots = [f"http://site{number}.test" for number in range(SITES)]
        chance = random.Random(0)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        self.words = sorted({"".join(chance.choices(syllables, k=3)) for _ in range(30_000)})
        names = [" ".join(chance.sample(self.words, 2)).title() for _ in range(size // 25)]
        titles = {" ".join(chance.sample(self.words, chance.randint(1, 4))).title() for _ in range(size // 6)}
        self.books = [(title, chance.choice(names)) for title in sorted(titles)]
        chance.shuffle(self.books)
        self.seeds = self.books[:5]

    def books_on(self, number):
        if number // SITES % 20 != 19:
            return []
        chance = random.Random(number)
        famous = chance.sample(self.seeds, 2) if number % SITES < 3 and chance.random() < 0.3 else []
        return famous + chance.sample(self.books, BOOKS_A_PAGE - len(famous))

    def url(self, number):
        folder = "reading" if number // SITES % 20 == 19 else FOLDERS[number // SITES % len(FOLDERS)]
        return f"{self.roots[number % SITES]}/{folder}/{number}.html"

    def links(self, number):
        """The next page of the site, some others of it, and one elsewhere."""
        chance = random.Random(-number)
        nearby = [chance.randrange(self.size // SITES) * SITES + number % SITES for _ in range(8)]
        return [(number + SITES) % self.size, *nearby, chance.randrange(self.size)]

    def page(self, number):
        chance = random.Random(number)
        prose = "".join(
            f"<p>{' '.join(chance.choices(self.words, k=60)).capitalize()}.</p>" for _ in range(5)
        )
        books = "".join(LAYOUTS[number % len(LAYOUTS)].format(*book) for book in self.books_on(number))
        links = "".join(f'<li><a href="{self.url(link)}">More</a></li>' for link in self.links(number))
        return f"<html><body><h1>Page {number}</h1>{prose}<div>{books}</div><ul>{links}</ul></body></html>"

    def stated(self):
        return {book for number in range(self.size) for book in self.books_on(number)}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        web, url = self.server.web, urlsplit(self.path)
        number = re.fullmatch(r"/\w+/(\d+)\.html", url.path)
        self.server.served.append(int(number[1]) if number else None)
        body = web.page(int(number[1])) if number else ""
        if url.path == "/search":
            holders = (self.server.index[word] for word in parse_qs(url.query)["q"][0].split())
            found = sorted(set.intersection(*holders))[:10]
            body = "".join(f'<a href="{html.escape(web.url(page))}">Result</a>' for page in found)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def requests_for_recall(web, served, share=0.9):
    wanted, seen = share * len(web.stated()), set()
    for count, number in enumerate(served, 1):
        seen.update(() if number is None else web.books_on(number))
        if len(seen) >= wanted:
            return count
    return None


def breadth_first(web):
    waiting, seen = deque([0]), {0}
    while waiting:
        yield (number := waiting.popleft())
        waiting += [link for link in dict.fromkeys(web.links(number)) if link not in seen]
        seen.update(web.links(number))


def score(web, facts):
    found, stated = {(fact["title"], fact["author"]) for fact in facts}, web.stated()
    return f"precision {len(found & stated) / len(found):.3f}, recall {len(found & stated) / len(stated):.3f}"


def crawl(size, with_search):
    web, served, index = Web(size), [], defaultdict(set)
    for number in range(size):
        for word in " ".join(map(" ".join, web.books_on(number))).split():
            index[word].add(number)
    with ExitStack() as stack:
        for site in range(SITES):
            server = stack.enter_context(ThreadingHTTPServer((f"127.0.2.{site + 1}", 0), Handler))
            server.web, server.served, server.index = web, served, index
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            web.roots[site] = "http://{}:{}".format(*server.server_address)
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (folder / "seeds.csv").write_text("\n".join(map(",".join, [("title", "author"), *web.seeds])))
        command = [sys.executable, "-m", "scrapy", "crawl", "snowball", "-L", "WARNING"]
        command += [
            "-O",
            f"{folder}/facts.jsonl",
            "-s",
            f"WRAP_STORE={folder}/store.db",
            "-s",
            "DOWNLOAD_DELAY=0",
        ]
        command += ["-a", f"seeds={folder}/seeds.csv", "-a", f"start_urls={web.url(0)}"]
        command += ["-a", f"search={web.roots[0]}/search?q={{query}}"] if with_search else []
        subprocess.run(command, check=True, cwd=Path(__file__).parent.parent)
        facts = map(json.loads, (folder / "facts.jsonl").read_text().splitlines())
    ours, theirs = requests_for_recall(web, served), requests_for_recall(web, breadth_first(web))
    print(f"{score(web, facts)}, {len(served):,} requests in all")
    print(f"requests to 90% recall: snowball {ours}, breadth-first {theirs}")


def scale(size):
    web, making = Web(size), 0.0

    def pages():
        nonlocal making
        for number in range(size):
            started = time.process_time()
            page = wrappers.Page(web.page(number), web.url(number))
            making += time.process_time() - started
            yield page

    started = time.process_time()
    corpus = wrappers.Corpus(pages())
    indexed = time.process_time()
    relation = wrappers.snowball(corpus, [{"title": title, "author": author} for title, author in web.seeds])
    seconds = f"index {indexed - started - making:.1f} s, bootstrap {time.process_time() - indexed:.1f} s"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(
        f"{size:,} pages: {seconds}, peak {peak} MB, {score(web, (fact.values for fact in relation.facts))}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["crawl", "scale"])
    parser.add_argument("--pages", type=int, nargs="+")
    parser.add_argument("--no-search", action="store_true")
    options = parser.parse_args()
    for size in options.pages or ([20_000] if options.job == "crawl" else [10_000, 100_000]):
        if options.job == "crawl":
            crawl(size, not options.no_search)
        else:
            scale(size)
