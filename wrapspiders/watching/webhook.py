"""Post the outcome of a run to WRAP_WEBHOOK."""

from __future__ import annotations

import json
import logging
from http.client import HTTPException
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit
from urllib.request import Request, urlopen

from scrapy.utils.asyncio import run_in_thread
from w3lib.http import basic_auth_header

from wrappers.errors import WrapperError
from wrappers.pages import without_credentials
from wrapspiders.safety.sites import is_web_url
from wrapspiders.safety.text import one_line

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from wrapspiders.store.runs import Run

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 15


def webhook_url(settings: BaseSettings) -> str:
    url: str = settings.get("WRAP_WEBHOOK") or ""
    if url and not is_web_url(url):
        raise WrapperError("WRAP_WEBHOOK takes an http or https URL")
    return url


def changes_in(crawler: Crawler) -> dict[str, Any] | None:
    """What the run has changed in its table, if that has a key."""
    stats = crawler.stats.get_stats()
    if "wrap/table/new" not in stats:
        return None
    counts = {name: stats.get(f"wrap/table/{name}") for name in ("new", "changed", "removed", "doubt")}
    return {"table": str(crawler.settings["WRAP_TABLE"]).strip().lower(), **counts}


async def post_outcome(url: str, run: Run, changes: dict[str, Any] | None = None) -> None:
    outcome = run.as_json() | ({"changes": changes} if changes else {})
    try:
        await run_in_thread(_post, url, json.dumps(outcome).encode())
    except (OSError, HTTPException, ValueError) as error:
        # The path of a webhook is often its secret, and some errors quote it.
        cause = error if isinstance(error, OSError) else type(error).__name__
        logger.error("Cannot post to WRAP_WEBHOOK: %s", one_line(str(cause)))


def _post(url: str, body: bytes) -> None:
    request = Request(without_credentials(url), body, {"Content-Type": "application/json"})
    if (parts := urlsplit(url)).username:
        credentials = basic_auth_header(unquote(parts.username), unquote(parts.password or ""))
        request.add_unredirected_header("Authorization", credentials.decode())
    urlopen(request, timeout=_TIMEOUT_SECONDS).close()
