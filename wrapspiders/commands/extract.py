"""Run a wrapper on URLs, files or folders.

  scrapy wrap extract books.json https://shop.example/book/dune
  scrapy wrap extract books.json saved-pages/ > books.jsonl

Prints a table on a terminal, and JSON Lines on a pipe. The exit code is 1 if a page cannot be read,
or if no page gives a record.
"""

import argparse
from collections import Counter
from collections.abc import Iterator

from scrapy.settings import Settings

from wrappers import Wrapper
from wrappers.errors import WrapperError
from wrappers.examples import Record
from wrapspiders.commands.support.choosing import add_wrapper_arguments, chosen_wrapper
from wrapspiders.commands.support.fetching import Fetched, Fetcher, add_fetch_arguments
from wrapspiders.commands.support.terminal import counted, print_records, remark


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_wrapper_arguments(parser)
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="a URL, a file or a folder")
    parser.add_argument("--with-page", action="store_true", help="add each record's URL or file as `page`")
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    wrapper = chosen_wrapper(args, settings)
    columns = [*wrapper.field_names, "page"] if args.with_page else wrapper.field_names
    tally: Counter[str] = Counter()
    with Fetcher(settings, args.spider) as fetcher:
        print_records(_records(wrapper, fetcher.attempts(args.pages), args.with_page, tally), columns)
    if tally["empty"] and not tally["fitting"]:
        raise WrapperError(
            f"no record on {counted(tally['empty'], 'page')}: not the kind that {args.wrapper} reads"
        )
    if tally["empty"]:
        remark(f"{counted(tally['empty'], 'page')} of {tally['empty'] + tally['fitting']:,} gave no record.")
    return 1 if tally["failed"] else 0


def _records(
    wrapper: Wrapper, pages: Iterator[Fetched], with_page: bool, tally: Counter[str]
) -> Iterator[Record]:
    for name, page in pages:
        if isinstance(page, WrapperError):
            remark(f"error: {page}", "red")
            tally["failed"] += 1
            continue
        records = wrapper.extract(page)
        tally["fitting" if records else "empty"] += 1
        for record in records:
            yield {**record, "page": record.get("page", name)} if with_page else record
