"""Serve a saved web on loopback: one address a site, and a search page over them all.

    python benchmarks/serve.py DATA/webs/country-capital

Saved pages link to the real internet. Those links, and base elements, are cut as pages are served.
"""

import html
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

RESULTS = 30
OUTSIDE = re.compile(rb"""(?i)(\b(?:href|src|action|url)\s*=\s*["']?)\s*(?:https?:|ftp:|//)[^\s"'>]*""")


@dataclass
class Web:
    home: str = ""  # links to every site
    search: str = ""  # a URL template with {query}
    words: dict[str, set[str]] = field(default_factory=dict)
    served: list[str] = field(default_factory=list)


def link_page(urls: list[str]) -> bytes:
    items = "".join(f'<li><a href="{html.escape(url)}">page</a></li>' for url in urls)
    return f"<!doctype html><title>Index</title><ul>{items}</ul>".encode()


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


class Handler(BaseHTTPRequestHandler):
    def __init__(self, web: Web, pages: dict[str, bytes], *args: object) -> None:
        self.web, self.pages = web, pages
        super().__init__(*args)

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        body = self.pages.get(unquote(url.path))
        if url.path == "/search":
            wanted = words_in(parse_qs(url.query).get("q", [""])[0])
            body = link_page([page for page, words in self.web.words.items() if wanted <= words][:RESULTS])
        self.web.served.append(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[Web]:
    web, roots = Web(), []
    with ExitStack() as stack:

        def start(host: str, pages: dict[str, bytes]) -> str:
            server = stack.enter_context(ThreadingHTTPServer((host, 0), partial(Handler, web, pages)))
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://{host}:{server.server_port}"

        for number, site in enumerate(sorted((folder / "sites").iterdir()), 1):
            files = sorted(site.rglob("*.html"))
            pages = {f"/{f.relative_to(site)}": OUTSIDE.sub(rb"\1#", f.read_bytes()) for f in files}
            root = start(f"127.0.1.{number}", {"/": link_page([quote(path) for path in pages]), **pages})
            web.words |= {
                root + quote(p): words_in(body.decode(errors="replace")) for p, body in pages.items()
            }
            roots.append(root + "/")
        web.home = start("127.0.0.1", {"/": link_page(roots)}) + "/"
        web.search = web.home + "search?q={query}"
        yield web


if __name__ == "__main__":
    with serve(Path(sys.argv[1])) as running:
        print(running.home, running.search, sep="\n", flush=True)
        threading.Event().wait()
