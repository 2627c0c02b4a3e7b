"""The labeller's web server, on loopback only.

The labeller is at 127.0.0.1 and needs its token. The pages' resources are at localhost: another origin,
with connections of its own, so slow images never hold up a label. A page may load nothing but those.
"""

import asyncio
import secrets
import socket
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import resources as package_files
from typing import TypeVar

from aiohttp import web

from wrappers.errors import WrapperError
from wrapspiders.labeller.api import Api
from wrapspiders.labeller.display import display
from wrapspiders.labeller.resources import Resources

T = TypeVar("T")

_STATIC_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_LABELLER_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self';"
    " frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_PAGE_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline' {0}; img-src {0}; font-src {0};"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Server:
    def __init__(self, api: Api, resources: Resources, listener: socket.socket) -> None:
        self._api, self._resources, self._listener = api, resources, listener
        port = listener.getsockname()[1]
        self._host, self._resource_host = f"127.0.0.1:{port}", f"localhost:{port}"
        self._token = secrets.token_urlsafe(24)
        self._key = secrets.token_urlsafe(24)  # pages hold this one, so it must not open the API
        self._worker = ThreadPoolExecutor(1)
        resources.prefix = f"http://{self._resource_host}/resource/{self._key}/"
        self.url = f"http://{self._host}/?token={self._token}"
        self.activity = ""  # what is going on in the background

    def submit(self, job: Callable[[], T]) -> Future[T]:
        """Run a job on the one thread that may use the session."""
        return self._worker.submit(job)

    def run(self) -> None:
        """Serve until Ctrl-C or SIGTERM."""
        app = web.Application(middlewares=[self._guard])
        app.on_response_prepare.append(_add_headers)
        app.router.add_get("/", self._index)
        app.router.add_get(r"/static/{name:\w+\.(?:css|js)}", self._static)
        app.router.add_get(r"/page/{key}/{number:\d{1,9}}", self._page)
        app.router.add_get(r"/resource/{key}/{number:\d{1,9}}", self._resource, name="resource")
        app.router.add_post("/api/{action}", self._call)
        web.run_app(app, sock=self._listener, print=None, access_log=None, shutdown_timeout=0.5)

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        host = self._resource_host if request.match_info.route.name == "resource" else self._host
        origin = f"http://{self._host}"
        if request.headers.get("Host") != host or request.headers.get("Origin", origin) != origin:
            raise _refusal()
        if "key" in request.match_info:
            _require(request.match_info["key"], self._key)
        return await handler(request)

    async def _index(self, request: web.Request) -> web.Response:
        _require(request.query.get("token", ""), self._token)
        response = _file("index.html")
        response.headers["Content-Security-Policy"] = _LABELLER_POLICY
        return response

    async def _static(self, request: web.Request) -> web.Response:
        return _file(request.match_info["name"])

    async def _call(self, request: web.Request) -> web.Response:
        _require(request.headers.get("X-Token", ""), self._token)
        activity = self.activity  # read first: the state must be no older than the news that all is done
        try:
            body = await request.json()
            reply = await asyncio.wrap_future(
                self.submit(lambda: self._api.call(request.match_info["action"], body))
            )
        except (ValueError, WrapperError) as error:
            return web.json_response({"error": str(error)}, status=400)
        except Exception:
            traceback.print_exc()  # the command has no log, and a fault of ours must not pass unseen
            raise
        reply["state"] |= {"activity": activity, "frames": f"/page/{self._key}/"}
        return web.json_response(reply, status=400 if "error" in reply else 200)

    async def _page(self, request: web.Request) -> web.Response:
        pages, number = list(self._api.session.pages.items()), int(request.match_info["number"])
        if number >= len(pages):
            raise web.HTTPNotFound
        name, page = pages[number]
        markup = await asyncio.to_thread(display, page, self._resources.addresses(name, page))
        headers = {"Content-Security-Policy": _PAGE_POLICY.format(f"data: {self._resources.prefix}")}
        body = markup.encode(errors="replace")
        return web.Response(body=body, content_type="text/html", charset="utf-8", headers=headers)

    async def _resource(self, request: web.Request) -> web.Response:
        try:
            body, kind = await self._resources.read(int(request.match_info["number"]))
        except WrapperError:
            raise web.HTTPNotFound from None
        headers = {
            "Access-Control-Allow-Origin": f"http://{self._host}",
            "Cache-Control": "private, max-age=86400",
        }
        return web.Response(body=body, headers={"Content-Type": kind, **headers})


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise WrapperError(f"cannot serve on port {port}: {error}") from None


def _require(given: str, secret: str) -> None:
    if not secrets.compare_digest(given.encode(errors="replace"), secret.encode()):
        raise _refusal()


def _refusal() -> web.HTTPForbidden:
    return web.HTTPForbidden(text="Open the address that `scrapy wrap label` printed.")


def _file(name: str) -> web.Response:
    file = package_files.files("wrapspiders.labeller") / "static" / name
    if not file.is_file():
        raise web.HTTPNotFound
    kind = _STATIC_TYPES[name.rpartition(".")[2]]
    return web.Response(body=file.read_bytes(), content_type=kind, charset="utf-8")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
