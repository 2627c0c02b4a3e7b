"""A web site on loopback whose pages can change while it runs."""

import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Visit:
    method: str
    path: str
    headers: Message
    body: bytes
    time: float


def redirect(location):
    return Reply(status=302, headers={"Location": location})


class Site:
    """`pages` maps a path to text, bytes, a `Reply`, or a function from the `Visit` to one of those.

    A path is looked up with its query, then without, then as "*". Anything else is a 404.
    """

    def __init__(self, pages=None, host="127.0.0.1"):
        self.pages = dict(pages or {})
        self.visits = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self

    def url(self, path="/"):
        return "http://{}:{}{}".format(*self._server.server_address, path)

    @property
    def paths(self):
        """What was asked for, in order, but for robots.txt."""
        return [visit.path for visit in self.visits if visit.path != "/robots.txt"]

    def reply(self, visit):
        self.visits.append(visit)
        keys = (visit.path, visit.path.partition("?")[0], "*")
        page = next((self.pages[key] for key in keys if key in self.pages), None)
        page = page(visit) if callable(page) else page
        if page is None:
            return Reply("Not found", 404)
        return page if isinstance(page, Reply) else Reply(page)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        pass  # tests kill crawls in mid-request


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.site.reply(Visit(self.command, self.path, self.headers, sent, time.monotonic()))
        is_text = isinstance(reply.body, str)
        body = reply.body.encode() if is_text else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8" if is_text else "text/html", **reply.headers}
        self.send_response_only(reply.status)
        for name, value in {
            "Date": self.date_time_string(),
            **headers,
            "Content-Length": str(len(body)),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
