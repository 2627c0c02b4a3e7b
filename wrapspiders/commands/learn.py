"""Learn a wrapper from example values.

  scrapy wrap learn https://shop.example/book/dune title=Dune price='$9.99' -o books.json
  scrapy wrap learn examples.csv -o books.json --type price=number
  scrapy wrap learn https://other.example/ --like books.json -o other.json

Give each page, a URL or a file, followed by its values as the page shows them. Repeat a name for
several values (tags=sf tags=1965). On a list page, give the first two records, one after the other.
Or give an examples file: CSV or JSON Lines with a `page` column and one column a field.
A name or a heading may have a type, as in price:number.
With --like, give pages and no values: the fields of another site's wrapper are sought on this one.
"""

import argparse
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from wrappers.errors import WrapperError
from wrappers.examples import Example, Labels
from wrappers.pages import Page
from wrapspiders.commands.support.fetching import Fetcher, add_fetch_arguments
from wrapspiders.commands.support.field_types import add_type_argument, asking, given_types
from wrapspiders.commands.support.files import add_output_arguments, output_path
from wrapspiders.commands.support.gathering import add_gather_argument, gather
from wrapspiders.commands.support.reviewing import (
    show_rules,
    show_samples,
    show_saved,
    show_suggestion,
    show_types,
)
from wrapspiders.commands.support.seeking import add_like_argument, seek
from wrapspiders.commands.support.terminal import counted, progress, remark
from wrapspiders.registry import locate
from wrapspiders.safety.sites import is_web_url
from wrapspiders.tables.examples import by_page, joined, labels_from_cells, read_typed_examples, without_types

if TYPE_CHECKING:
    from wrappers import Wrapper

_LABEL = re.compile(r"([^\s=/:?]+(?::\w[^\s=/?]*)?)=(.*)", re.DOTALL)
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".xml")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("examples", nargs="+", metavar="EXAMPLES", help="a file, or PAGE NAME=VALUE...")
    add_output_arguments(parser, "the wrapper")
    parser.add_argument(
        "--list", action="store_true", help="the pages are lists, though each has one record labelled"
    )
    parser.add_argument(
        "--method",
        choices=("auto", "lr", "hlrt", "stalker", "whisk"),
        default="auto",
        help="the class of wrapper (default: the one that will hold up best)",
    )
    parser.add_argument(
        "--unlabelled",
        action="append",
        metavar="PAGE",
        help="a URL, file or folder of pages of this kind, in place of gathered ones (may be repeated)",
    )
    add_like_argument(parser)
    add_type_argument(parser)
    add_gather_argument(parser)
    parser.add_argument(
        "--class",
        dest="classes",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="a class of words that rules may use, such as Currency=USD,EUR (may be repeated)",
    )
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> None:
    from wrappers.labelling import induce_typed

    if args.like:
        if label := next((word for word in args.examples if _as_label(word)), None):
            raise WrapperError(
                f"--like takes pages without values such as {label}; leave out one or the other"
            )
        seek([*args.examples, *(args.unlabelled or ())], args, settings, len(args.examples) + args.gather)
        return
    output = output_path(args)
    types: dict[str, str] = {}
    labels, classes = _labels(args.examples, types), _classes(args.classes)
    types |= given_types(args.types)
    with Fetcher(settings, args.spider) as fetcher:
        labelled = _labelled_pages(fetcher, labels)
        if args.unlabelled:
            others = {name: page for name, page in fetcher.pages(args.unlabelled) if name not in labelled}
        else:
            others = gather(fetcher, labelled, max(args.gather, 0))
    examples = [
        Example(page, [values] if args.list and isinstance(values, Mapping) else values)
        for page, values in zip(labelled.values(), labels.values(), strict=True)
    ]

    def learn(types: Mapping[str, str]) -> "Wrapper":
        with progress(f"Learning from {counted(len(examples), 'labelled page')}"):
            return induce_typed(examples, list(others.values()), args.method, classes, types)

    try:
        wrapper = asking(learn, types)
    except WrapperError as error:
        raise WrapperError(_with_file_names(error, list(labelled))) from None
    if output:
        wrapper.save(output)
    show_rules(wrapper, len(examples), len(others))
    show_samples(wrapper, others or labelled, are_labelled=not others)
    for problem in wrapper.problems:
        remark(f"Label set aside: {_with_file_names(problem, list(labelled))}")
    show_types(wrapper, [*labelled.values(), *others.values()], output)
    show_saved(output, next(iter(labelled.values())).url, args)
    show_suggestion(wrapper, others | labelled, dict(zip(labelled, labels.values(), strict=True)))


def _as_label(word: str) -> re.Match[str] | None:
    label = _LABEL.fullmatch(word)
    return None if label and Path(word[:255]).is_file() else label


def _labels(words: list[str], types: dict[str, str]) -> dict[str, Labels]:
    """Words are pages, each followed by its labels, and examples files. Their types go in `types`."""
    groups: list[tuple[str, list[tuple[str, str]]]] = []
    for word in words:
        if not (label := _as_label(word)):
            groups.append((word, []))
        elif not groups:
            raise WrapperError(f"give the page before its values: learn URL {word}")
        elif not label[2].strip():
            raise WrapperError(
                f"{word} has no value; quote one that starts with $, or write '{word}(absent)'"
            )
        else:
            page, cells = groups[-1]
            [cell] = without_types([(label[1], label[2].strip())], types)
            if cells and cells[0][0] == cell[0] != cells[-1][0]:  # the first field again: the next record
                groups.append((page, []))
            groups[-1][1].append(cell)
    sets = []
    for name in (name for name, cells in groups if not cells):
        if is_web_url(name) or name.lower().endswith(_PAGE_SUFFIXES):
            raise WrapperError(f"{name} has no values; add some after it, such as title='Dune'")
        if len(groups) > 1 and not locate(name).is_file():
            raise WrapperError(f"{name!r} is neither NAME=VALUE nor a file; quote a value that has spaces")
        examples, own_types = read_typed_examples(locate(name))
        sets.append(examples)
        types |= own_types
    sets.append(by_page((name, labels_from_cells(cells)) for name, cells in groups if cells))
    return joined(sets)


def _classes(definitions: list[str]) -> dict[str, list[str]] | None:
    classes = {}
    for definition in definitions:
        name, _, words = definition.partition("=")
        if not words:
            raise WrapperError(f"--class {definition} has no words; write --class {name}=A,B")
        classes[name] = [word.strip() for word in words.split(",")]
    return classes or None


def _labelled_pages(fetcher: Fetcher, labels: Mapping[str, Labels]) -> dict[str, Page]:
    for name in labels:
        if not is_web_url(name) and locate(name).is_dir():
            raise WrapperError(f"{name} is a folder; values belong to one page")
    pages: dict[str, Page] = {}
    with progress("Fetching the labelled pages") as report:
        for name, page in fetcher.pages(labels):
            pages[name] = page
            report(f"Fetching the labelled pages: {len(pages)} of {len(labels)}")
    return pages


def _with_file_names(message: object, names: list[str]) -> str:
    """The learner can only number the pages that have no URL."""
    numbered = {f"example {number}": name for number, name in enumerate(names, 1)}
    return re.sub(r"\bexample \d+(?=:)", lambda found: numbered.get(found[0], found[0]), str(message))
