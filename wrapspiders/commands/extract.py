"""Run a wrapper on URLs, files or folders.

  scrapy wrap extract books.json https://shop.example/book/dune
  scrapy wrap extract books.json saved-pages/ > books.jsonl

Prints a table on a terminal, and JSON Lines on a pipe. The exit code is 1 if a page cannot be read,
or if no page gives a record.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, starmap
from typing import TypeVar

from scrapy.settings import Settings

from wrappers import Page, Wrapper
from wrappers.errors import WrapperError
from wrappers.examples import Record
from wrapspiders.commands.support.choosing import add_wrapper_arguments, chosen_wrapper
from wrapspiders.commands.support.cores import map_on_all_cores
from wrapspiders.commands.support.fetching import Fetcher, Saved, add_fetch_arguments, read_saved, saved_pages
from wrapspiders.commands.support.terminal import counted, json_line, print_records, remark
from wrapspiders.safety.sites import is_web_url

T = TypeVar("T")
Outcome = list[Record] | WrapperError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_wrapper_arguments(parser)
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="a URL, a file or a folder")
    parser.add_argument("--with-page", action="store_true", help="add each record's URL or file as `page`")
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    wrapper = chosen_wrapper(args, settings)
    columns = [*wrapper.field_names, "page"] if args.with_page else wrapper.field_names
    tally: Counter[str] = Counter()
    work = partial(_records, wrapper, args.with_page)
    with Fetcher(settings, args.spider) as fetcher:
        if sys.stdout.isatty() or any(map(is_web_url, args.pages)):
            pages = _counted(starmap(work, fetcher.attempts(args.pages)), tally)
            print_records(chain.from_iterable(pages), columns)
        else:
            files = [file for source in args.pages for file in saved_pages(source)]
            sys.stdout.writelines(_counted(map_on_all_cores(partial(_lines, work), files), tally))
    if tally["empty"] and not tally["fitting"]:
        raise WrapperError(
            f"no record on {counted(tally['empty'], 'page')}: not the kind that {args.wrapper} reads"
        )
    if tally["empty"]:
        remark(f"{counted(tally['empty'], 'page')} of {tally['empty'] + tally['fitting']:,} gave no record.")
    return 1 if tally["failed"] else 0


def _records(wrapper: Wrapper, with_page: bool, name: str, page: Page | WrapperError) -> Outcome:
    if isinstance(page, WrapperError):
        return page
    records = wrapper.extract(page)
    return [{**record, "page": record.get("page", name)} for record in records] if with_page else records


def _lines(work: Callable[[str, Page | WrapperError], Outcome], file: Saved) -> str | WrapperError:
    found = work(*read_saved(*file))
    return found if isinstance(found, WrapperError) else "".join(map(json_line, found))


def _counted(pages: Iterable[T | WrapperError], tally: Counter[str]) -> Iterator[T]:
    """What the pages gave. Those that could not be read are reported instead."""
    for found in pages:
        if isinstance(found, WrapperError):
            remark(f"error: {found}", "red")
            tally["failed"] += 1
        else:
            tally["fitting" if found else "empty"] += 1
            yield found
