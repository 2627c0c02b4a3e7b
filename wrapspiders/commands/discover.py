"""Make a wrapper without labelling anything.

  scrapy wrap discover https://shop.example/book/dune -o books.json
  scrapy wrap discover saved-pages/ -o books.json
  scrapy wrap discover https://shop.example/ --fields name,price:number,sku -o books.json

Give one page, a URL or a file, and more pages of its kind are looked for; or give several, or a folder.
A list page is enough by itself. Rename and drop the fields that were found with `scrapy wrap edit`.
With --fields, only those are sought, and the home page is enough.
"""

import argparse
import shlex
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from scrapy.settings import Settings

import wrappers
from wrappers.errors import WrapperError
from wrappers.pages import Page
from wrapspiders.commands.support.fetching import Fetcher, add_fetch_arguments
from wrapspiders.commands.support.field_types import add_type_argument
from wrapspiders.commands.support.files import add_output_arguments, output_path
from wrapspiders.commands.support.gathering import gather
from wrapspiders.commands.support.reviewing import show_saved, show_types
from wrapspiders.commands.support.seeking import MOST_PAGES, add_fields_argument, add_like_argument, seek
from wrapspiders.commands.support.terminal import counted, print_table, progress, say

_ENOUGH_PAGES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="a URL, a file or a folder")
    add_output_arguments(parser, "the wrapper")
    parser.add_argument(
        "--gather",
        type=int,
        metavar="N",
        help=f"how many more pages of this kind to look for (default: enough to have {_ENOUGH_PAGES})",
    )
    add_fields_argument(parser)
    add_like_argument(parser)
    add_type_argument(parser)
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> None:
    if args.fields is not None or args.like:
        seek(
            args.pages,
            args,
            settings,
            _ENOUGH_PAGES if args.gather is None else len(args.pages) + args.gather,
        )
        return
    if args.types:
        raise WrapperError("--type needs --fields; or give types afterwards, with scrapy wrap edit")
    output = output_path(args)
    with Fetcher(settings, args.spider) as fetcher:
        pages = dict(islice(fetcher.pages(args.pages), MOST_PAGES))
        wanted = _ENOUGH_PAGES - len(pages) if args.gather is None else args.gather
        if pages and wanted > 0:
            pages |= gather(fetcher, pages, wanted)
    with progress(f"Comparing {counted(len(pages), 'page')}"):
        wrapper = wrappers.discover(pages.values())
    if output:
        wrapper.save(output)
    _show_fields(wrapper, pages)
    show_types(wrapper, pages.values(), output)
    if output:
        example = ["scrapy", "wrap", "edit", str(output), "--rename", "OLD=NEW", "--drop", "FIELD,FIELD"]
        say(f"\nTo rename and drop fields:\n  {shlex.join(example)}")
    show_saved(output, next(iter(pages.values())).url, args)


def _show_fields(wrapper: "wrappers.Wrapper", pages: Mapping[str, Page]) -> None:
    """A row a field, since there may be too many for a column each."""
    found = {name: wrapper.texts(page) for name, page in pages.items()}
    records = [record for own in found.values() for record in own]
    columns: dict[str, list[str]] = {}
    for record in records:
        for name, value in _flattened(record, ""):
            columns.setdefault(name, []).append(value)
    order = {name: place for place, name in enumerate(wrapper.field_names)}
    rows = [
        {
            "field": name,
            "found in": f"{len(values) / len(records):.0%}",
            **dict(zip(("example", "another"), dict.fromkeys(values), strict=False)),
        }
        for name, values in sorted(columns.items(), key=lambda pair: order[pair[0].partition(".")[0]])
    ]
    source = f"{counted(len(records), 'record')} from {counted(len(pages), 'page')}"
    title = f"{counted(len(rows), 'field')} in {source}"
    print_table(rows, ["field", "found in", "example", "another"], title)
    if empty := [name for name, own in found.items() if not own]:
        say(f"No record on {counted(len(empty), 'page')}, such as {empty[0]}")


def _flattened(record: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        values = value if isinstance(value, list) else [value]
        if isinstance(values[0], Mapping):
            yield from _flattened(values[0], f"{prefix}{name}.")
        else:
            yield prefix + name, ", ".join(map(str, values))
