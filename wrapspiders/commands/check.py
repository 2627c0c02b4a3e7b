"""Check that a wrapper still fits its site, or that it agrees with another spider.

  scrapy wrap check books.json                     the pages it was learned from, as they are now
  scrapy wrap check books.json URL... saved-pages/
  scrapy wrap check books.json --against old.jsonl

Changed content, such as new prices, passes. The exit code is 1 if the wrapper is broken or if a value
differs from the other spider's. That spider's items need a `page` or `url` field.
"""

import argparse
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from scrapy.settings import Settings

from wrappers import Wrapper
from wrappers.errors import WrapperError
from wrapspiders.commands.support.choosing import add_wrapper_arguments, chosen_wrapper
from wrapspiders.commands.support.fetching import Fetcher, add_fetch_arguments
from wrapspiders.commands.support.terminal import counted, print_json, print_table, progress, remark, say
from wrapspiders.registry import locate
from wrapspiders.tables.examples import read_examples

_SHOWN_DIFFERENCES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_wrapper_arguments(parser)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="a URL, a file or a folder")
    parser.add_argument("--against", metavar="FILE", help="another spider's items, in JSON Lines or CSV")
    parser.add_argument(
        "--limit", type=int, default=100, metavar="N", help="compare the first N pages of FILE (default: 100)"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.against and args.pages:
        raise WrapperError("--against compares the pages that its file names; give no others")
    if args.limit < 1:
        raise WrapperError("--limit takes a number of pages, 1 or more")
    wrapper = chosen_wrapper(args, settings)
    with Fetcher(settings, args.spider) as fetcher:
        is_right = _compare(wrapper, fetcher, args) if args.against else _verify(wrapper, fetcher, args)
    return 0 if is_right else 1


def _verify(wrapper: Wrapper, fetcher: Fetcher, args: argparse.Namespace) -> bool:
    from wrapspiders.commands.support.upkeep import Checkup, given_or_known_pages

    checkup = Checkup(wrapper, given_or_known_pages(fetcher, wrapper, args.pages))
    verdict = checkup.verdict
    if args.json:
        changes = list(map(asdict, verdict.changes))
        print_json(
            {
                "ok": verdict.ok,
                "probability": verdict.probability,
                "changes": changes,
                "listed": checkup.odd_pages,
            }
        )
    else:
        checkup.print(Path(args.wrapper).stem)
    return verdict.ok


def _compare(wrapper: Wrapper, fetcher: Fetcher, args: argparse.Namespace) -> bool:
    from wrapspiders.commands.support.comparing import Comparison

    old = read_examples(locate(args.against), most_pages=args.limit)
    rows = [row for labels in old.values() for row in ([labels] if isinstance(labels, Mapping) else labels)]
    old_fields = dict.fromkeys(field for row in rows for field in row)
    comparison = Comparison([field for field in wrapper.field_names if field in old_fields])
    if not comparison.fields:
        raise WrapperError(
            f"{args.against} has none of the wrapper's fields: {', '.join(wrapper.field_names)}"
        )
    failures = []
    with progress("Comparing") as report:
        for labels, (name, page) in zip(old.values(), fetcher.attempts(old), strict=False):
            report(f"Comparing {name}")
            if isinstance(page, WrapperError):
                failures.append(page)
            else:
                comparison.add(name, labels, wrapper.extract(page))
    if len(failures) == len(old):
        raise failures[0]
    for failure in failures:
        remark(f"skipped: {failure}")
    if only_one := sorted(old_fields.keys() ^ set(wrapper.field_names)):
        remark(f"Not compared, since only one side has them: {', '.join(only_one)}")
    differences = list(map(asdict, comparison.differences))
    different = Counter(difference.field for difference in comparison.differences)
    totals = [{"field": f, "same": comparison.same[f], "different": different[f]} for f in comparison.fields]
    if args.json:
        print_json({"ok": not differences, "fields": totals, "differences": differences})
        return not differences
    print_table(totals)
    if differences:
        print_table(differences[:_SHOWN_DIFFERENCES], title="\nDifferences")
    pages = counted(len(old) - len(failures), "page")
    say(
        f"\n{counted(len(differences), 'difference')} on {pages}.",
        "bold red" if differences else "bold green",
    )
    return not differences
