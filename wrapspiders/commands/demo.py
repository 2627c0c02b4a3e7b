"""Watch a wrapper being learned, run, broken and repaired.

  scrapy wrap demo
  scrapy wrap demo --serve 8321

The demo serves a small shop on this machine. It needs no network and leaves no file behind.
"""

import argparse
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from scrapy.settings import SETTINGS_PRIORITIES, Settings

from wrappers.errors import WrapperError
from wrapspiders.commands.support.terminal import say
from wrapspiders.demo.shop import Shop


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--serve", type=int, nargs="?", const=0, metavar="PORT", help="only serve the shop, to practise on"
    )
    parser.add_argument("--redesigned", action="store_true", help="with --serve: serve the new design")


def run(args: argparse.Namespace, settings: Settings) -> None:
    if args.redesigned and args.serve is None:
        raise WrapperError("--redesigned goes with --serve")
    try:
        shop = Shop(args.serve or 0)
    except (OSError, OverflowError) as error:
        raise WrapperError(f"cannot serve on port {args.serve}: {error}") from None
    with shop:
        if args.serve is None:
            _play(shop, settings)
        else:
            _serve(shop, redesigned=args.redesigned)


def _play(shop: Shop, given: Settings) -> None:
    from wrapspiders.commands.support.story import tell

    with TemporaryDirectory(prefix="wrapspiders-") as folder:
        # Nothing of the surrounding project applies: not its store, nor its proxy or pipelines.
        settings = Settings(
            {"WRAP_STORE": f"{folder}/wrap.db", "DOWNLOAD_DELAY": 0, "HTTPPROXY_ENABLED": False}
        )
        typed = {
            name: given[name] for name in given if given.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        }
        settings.setdict(typed, "cmdline")
        tell(shop, Path(folder), settings)


def _serve(shop: Shop, *, redesigned: bool) -> None:
    if redesigned:
        shop.redesign()
    say(f"The shop is at {shop.url}/ until you press Ctrl-C.")
    sys.stdout.flush()
    threading.Event().wait()
