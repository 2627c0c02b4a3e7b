"""Label values by clicking them in a browser.

  scrapy wrap label https://shop.example/book/dune -o books.json
  scrapy wrap label saved-pages/
  scrapy wrap label books.json
  scrapy wrap label other.json --like books.json

Start from URLs, saved pages, an examples file or a wrapper. Saving writes the wrapper and, beside
it, the examples file. Labels that are not saved yet come back when the same command is run again.
With --like or --fields, the likeliest place of each of those fields is proposed, also where it is in doubt.
"""

import argparse
import os
import shlex
import sys
import threading
import webbrowser
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import Settings

import wrappers
from wrappers.errors import WrapperError
from wrapspiders.commands.support.fetching import Fetcher, add_fetch_arguments
from wrapspiders.commands.support.gathering import GATHERED_PAGES, add_gather_argument, gather
from wrapspiders.commands.support.reviewing import crawl_command
from wrapspiders.commands.support.seeking import add_fields_argument, add_like_argument, seeker_for
from wrapspiders.commands.support.terminal import counted, remark, say
from wrapspiders.safety.sites import is_web_url

if TYPE_CHECKING:
    from wrappers.labelling import Seeker
    from wrapspiders.labeller.server import Server
    from wrapspiders.labeller.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a URL, a page, a folder, an examples file or a wrapper"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="where to save the wrapper; it asks before it replaces a file"
    )
    add_like_argument(parser)
    add_fields_argument(parser)
    add_gather_argument(parser)
    parser.add_argument("--port", type=int, default=0, help="the port on 127.0.0.1 (default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--fresh", action="store_true", help="discard this command's unsaved labels")
    parser.add_argument(
        "--online", action="store_true", help="let saved pages load style sheets and images from the web"
    )
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> None:
    from wrapspiders.commands.support.opening import open_session
    from wrapspiders.labeller.api import Api
    from wrapspiders.labeller.resources import Resources
    from wrapspiders.labeller.server import Server, listen

    seeker = seeker_for(args, settings) if args.like or args.fields is not None else None
    with listen(args.port) as listener, Fetcher(settings, args.spider) as fetcher:
        session = open_session(args.sources, args.output, settings, fetcher, fresh=args.fresh)
        api = Api(session, fetcher.linked_page, partial(_next_command, args))
        server = Server(api, Resources(fetcher.resource, online=args.online), listener)
        say(f"The labeller is at {server.url}\nPress Ctrl-C to stop it.")
        sys.stdout.flush()
        server.activity = "Looking for more pages"
        threading.Thread(
            target=_look_around, args=(server, session, fetcher, args.gather, seeker), daemon=True
        ).start()
        if not args.no_browser and _has_screen():
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.run()
    if session.saved is session.work:
        say(f"Saved {session.files.wrapper} and {session.files.examples}.")
    elif session.past:
        labelled = counted(len(session.work.labels), "page")
        command = "the same command, but without --fresh," if args.fresh else "the same command"
        say(f"The labels of {labelled} are not saved yet. Run {command} to go on.")


def _look_around(
    server: "Server", session: "Session", fetcher: Fetcher, count: int, seeker: "Seeker | None"
) -> None:
    """Gather more pages and propose fields, while the user is already at work."""
    from wrapspiders.labeller.proposals import Proposals, guess

    try:
        with suppress(CancelledError, RuntimeError):  # the labeller was stopped meanwhile
            pages = dict(session.pages)
            unlabelled = len(pages.keys() - session.work.labels.keys())
            pages |= gather(fetcher, pages, max(count - max(unlabelled - 1, 0), 0))
            server.submit(lambda: session.add_pages(pages)).result()
            if session.proposals or session.work.sought:
                return
            server.activity, few = "Looking for fields", list(pages.values())[: GATHERED_PAGES + 1]
            if seeker:
                found, missed = guess(seeker, few)
                server.submit(lambda: session.seek(found, missed, seeker.types)).result()
            elif not (session.work.labels or session.work.kept):
                proposals = Proposals(wrappers.discover(few))
                server.submit(lambda: session.propose(proposals)).result()
    except WrapperError as error:
        remark(f"No fields are proposed: {error}")
    finally:
        server.activity = ""


def _next_command(args: argparse.Namespace, wrapper: Path, page: str) -> str:
    if is_web_url(page):
        return crawl_command(wrapper, page, args)
    return shlex.join(["scrapy", "wrap", "extract", str(wrapper), str(Path(page).parent)])


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform in ("darwin", "win32") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
