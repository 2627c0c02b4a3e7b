"""Serve the shop on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from wrapspiders.demo.templates import pages

_ROBOTS = "User-agent: *\nDisallow: /basket\n"


class Shop(ThreadingHTTPServer):
    """A context manager that serves from a thread of its own."""

    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._pages = pages(redesigned=False)
        self._countdown: int | None = None
        self._lock = threading.Lock()

    def redesign(self, after: int = 0) -> None:
        """Change to the new design once so many more teas have been shown in the old one."""
        self._countdown = after

    def page(self, path: str) -> str | None:
        with self._lock:
            if self._countdown is not None and path.startswith("/tea/"):
                if self._countdown == 0:
                    self._pages = pages(redesigned=True)
                self._countdown -= 1
            return _ROBOTS if path == "/robots.txt" else self._pages.get(path)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A crawl that is interrupted hangs up, which is not worth a traceback."""

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        page = self.server.page(self.path.partition("?")[0])
        self.send_response(404 if page is None else 200)
        self.send_header("Content-Type", f"text/{'plain' if page == _ROBOTS else 'html'}; charset=utf-8")
        self.send_header("Content-Length", str(len(body := (page or "Not found").encode())))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass
