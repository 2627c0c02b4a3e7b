"""Show a wrapper's rules, or selectors that do the same.

  scrapy wrap show books.json
  scrapy wrap show books.json --css                  checked on the pages it was learned from, as they are now
  scrapy wrap show books.json --xpath URL... saved-pages/

Selectors are printed as the body of a callback. With each, parsel gave the wrapper's text on every page.
If a crawl has repaired the wrapper, this shows the repaired version, which is the one that crawls use.
"""

import argparse

from scrapy.settings import Settings

import wrappers
from wrappers.errors import WrapperError
from wrapspiders.commands.support.choosing import add_wrapper_arguments, chosen_wrapper
from wrapspiders.commands.support.fetching import Fetcher, add_fetch_arguments
from wrapspiders.commands.support.terminal import counted, progress, remark, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_wrapper_arguments(parser)
    parser.add_argument(
        "pages", nargs="*", metavar="PAGE", help="a URL, a file or a folder to check selectors on"
    )
    syntaxes = parser.add_mutually_exclusive_group()
    for syntax, name in ("css", "CSS selectors"), ("xpath", "XPaths"):
        syntaxes.add_argument(
            f"--{syntax}",
            dest="syntax",
            action="store_const",
            const=syntax,
            help=f"print {name} for its fields",
        )
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> None:
    if args.pages and not args.syntax:
        raise WrapperError("pages are for checking selectors; add --css or --xpath")
    wrapper = chosen_wrapper(args, settings)
    if args.syntax:
        _show_selectors(wrapper, args, settings)
        return
    say(wrapper)
    if wrapper.urls:
        say(f"\nExpected at {', '.join(wrapper.urls)}")


def _show_selectors(wrapper: wrappers.Wrapper, args: argparse.Namespace, settings: Settings) -> None:
    from wrappers.upkeep import inspect_page
    from wrapspiders.commands.support.upkeep import given_or_known_pages

    with Fetcher(settings, args.spider) as fetcher, progress("Looking for selectors"):
        pages = (page for _, page in given_or_known_pages(fetcher, wrapper, args.pages))
        sound = (page for page in pages if not inspect_page(wrapper, page).suspect)
        found = wrappers.selectors(wrapper, sound, args.syntax)
    say(found)
    remark(f"Checked with parsel on {counted(found.pages, 'page')}.", "green")
    if found.lacking:
        name, advice = ("CSS selector", " Try --xpath.") if args.syntax == "css" else ("XPath", "")
        remark(f"No {name} gives the values of: {', '.join(found.lacking)}.{advice}")
