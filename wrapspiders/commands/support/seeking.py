"""The options --like and --fields, and what a command says of the fields that it has sought."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from wrappers.errors import WrapperError
from wrappers.findings import Finding, MatchError
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.field_types import given_types
from wrapspiders.commands.support.files import output_path
from wrapspiders.commands.support.reviewing import show_samples, show_saved, show_types
from wrapspiders.commands.support.scouting import scout
from wrapspiders.commands.support.terminal import counted, print_table, progress, say
from wrapspiders.registry import locate
from wrapspiders.tables.examples import labels_from_cells, without_types
from wrapspiders.tables.reader import is_table, read_table

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.labelling import Seeker

MOST_PAGES = 100

_SHOWN_CLUES = 3


def add_like_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--like",
        action="append",
        default=[],
        metavar="WRAPPER",
        help="seek the fields of another site's wrapper, or of a table of known records (may be repeated)",
    )


def add_fields_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fields",
        metavar="NAME,...",
        help="seek these fields, or those of an item class such as shop.items.Book",
    )


def read_like(
    references: Sequence[str], settings: Settings, types: dict[str, str] | None = None
) -> Iterator[Wrapper | Mapping[str, Any]]:
    """Wrappers, each in the version that a crawl would use, and the records of tables.

    The first says what is wanted, so the types of its headings go in `types`.
    """
    from wrapspiders.store.versions import current_wrapper

    for number, reference in enumerate(references):
        if is_table(file := locate(reference)):
            table = read_table(file)
            for row in table.rows:
                cells = without_types(row.values.items(), {} if number or types is None else types)
                yield labels_from_cells(cells) if table.is_csv else dict(cells)
        else:
            yield current_wrapper(settings, reference)


def seeker_for(args: argparse.Namespace, settings: Settings) -> Seeker:
    from wrappers.labelling import Seeker

    fields = vars(args).get("fields")
    if fields and "." in fields and fields.replace(".", "_").isidentifier():
        try:
            fields = load_object(fields)
        except (ImportError, NameError, ValueError) as error:
            raise WrapperError(f"cannot load the item class {fields}: {error}") from None
    types: dict[str, str] = {}
    like = list(read_like(args.like, settings, None if fields else types))
    return Seeker(like, fields, types | given_types(vars(args).get("types", [])))


def seek(sources: Sequence[str], args: argparse.Namespace, settings: Settings, count: int) -> None:
    """Make a wrapper of the wanted fields from some pages, and `count` of their kind in all."""
    output, seeker = output_path(args), seeker_for(args, settings)
    with Fetcher(settings, args.spider) as fetcher:
        pages = scout(fetcher, seeker, dict(islice(fetcher.pages(sources), MOST_PAGES)), count)
    try:
        with progress(f"Seeking {counted(len(seeker.names), 'field')} on {counted(len(pages), 'page')}"):
            wrapper = seeker.wrapper(pages.values())
    except MatchError as error:
        raise WrapperError(f"{error}. To label them: {_label_command(next(iter(pages)), args)}") from None
    if output:
        wrapper.save(output)
    _show_findings(wrapper.findings)
    show_samples(wrapper, pages)
    show_types(wrapper, pages.values(), output)
    show_saved(output, next(iter(pages.values())).url, args)
    if doubtful := [one for one in wrapper.findings if not one.is_kept]:
        say()
        for finding in doubtful:
            say(finding, "yellow")
        shown = next((one.candidates[0].page for one in doubtful if one.candidates), None)
        page = next((name for name in pages if pages[name] == shown), next(iter(pages)))
        say(f"To label what is left out:\n  {_label_command(page, args, output)}")


def _show_findings(findings: Sequence[Finding]) -> None:
    rows = [
        {
            "field": one.field,
            "confidence": f"{one.confidence:.0%}",
            "evidence": "; ".join(one.evidence[:_SHOWN_CLUES]),
        }
        for one in findings
        if one.is_kept
    ]
    print_table(rows, title=f"Found {len(rows)} of {counted(len(findings), 'field')}")
    say()


def _label_command(page: str, args: argparse.Namespace, saved: Path | None = None) -> str:
    words = ["scrapy", "wrap", "label", *([str(saved)] if saved else []), page]
    words += [word for reference in args.like for word in ("--like", reference)]
    return shlex.join([*words, *(["--fields", args.fields] if vars(args).get("fields") else [])])
