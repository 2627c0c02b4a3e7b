"""Rename, drop and type a wrapper's fields.

  scrapy wrap edit books.json --rename text=summary --drop image_url,number
  scrapy wrap edit books.json --keep title,price,reviews.author -o slim.json
  scrapy wrap edit books.json --type price=number,published=date

Fields go by the names that they have in the file. The file is changed in place, unless -o names another.
If a crawl has repaired the wrapper, the result has the repaired rules. A type's format is worked out
from the values that the wrapper remembers, or from the pages given with --page.
"""

import argparse
from functools import partial
from pathlib import Path

from scrapy.settings import Settings

from wrappers.errors import WrapperError
from wrapspiders.commands.support.choosing import add_original_argument, chosen_wrapper
from wrapspiders.commands.support.fetching import Fetcher, add_fetch_arguments
from wrapspiders.commands.support.field_types import add_type_argument, asking, given_types
from wrapspiders.commands.support.files import add_output_arguments, output_path, writable_path
from wrapspiders.commands.support.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wrapper", metavar="FILE", help="a wrapper file")
    add_original_argument(parser)
    for option, metavar, meaning in (
        ("--rename", "OLD=NEW,...", "give fields other names"),
        ("--drop", "FIELD,...", "remove these fields"),
        ("--keep", "FIELD,...", "remove all fields but these"),
    ):
        parser.add_argument(option, action="extend", type=_listed, default=[], metavar=metavar, help=meaning)
    add_type_argument(parser)
    parser.add_argument(
        "--page",
        action="append",
        default=[],
        help="a URL, file or folder to work out formats from (may be repeated)",
    )
    add_output_arguments(parser, "the changed wrapper")
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> None:
    from wrappers.editing import drop_fields, keep_fields, rename_fields, set_types

    if not (args.rename or args.drop or args.keep or args.types):
        raise WrapperError("say what to change, with --rename, --drop, --keep or --type")
    if unpaired := [pair for pair in args.rename if "=" not in pair]:
        raise WrapperError(f"--rename {unpaired[0]} has no new name; write --rename {unpaired[0]}=NEW")
    names = {old.strip(): new for old, _, new in (pair.partition("=") for pair in args.rename)}
    if len(names) < len(args.rename):
        raise WrapperError("--rename names one field twice")
    if not Path(args.wrapper).expanduser().is_file():
        raise WrapperError(f"there is no file {args.wrapper}")
    # A changed file starts a new line of versions, which would leave its repairs behind.
    wrapper = chosen_wrapper(args, settings)
    output = output_path(args) or writable_path(args.wrapper, replace=True)
    if types := given_types(args.types):
        pages = []
        if args.page:
            with Fetcher(settings, args.spider) as fetcher:
                pages = [page for _, page in fetcher.pages(args.page)]
            if not any(map(wrapper.texts, pages)):
                raise WrapperError("the wrapper finds no record on the pages given with --page")
        wrapper = asking(partial(set_types, wrapper, pages=pages), types)
    if args.keep:
        wrapper = keep_fields(wrapper, [*args.keep, *names, *args.drop, *types])
    wrapper = rename_fields(drop_fields(wrapper, args.drop), names)
    wrapper.save(output)
    say(f"Saved {output}, with the fields {', '.join(wrapper.field_names)}.")
    for name, kind in wrapper.types.items() if types else ():
        say(f"  {name}: {kind}")


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
