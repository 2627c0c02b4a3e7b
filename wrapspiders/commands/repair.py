"""Relearn a broken wrapper from the site as it is now, with no new labels.

  scrapy wrap repair books.json                    from the pages it knows, and others like them
  scrapy wrap repair books.json URL... saved-pages/ -o repaired.json
  scrapy wrap repair books.json URL --value 'price=$9.99'     say which of two candidates is right

Without -o, the result is kept in the store as a new version, which crawls then use; the wrapper's file
stays as it is. A repair that cannot be shown to be right is refused, with exit code 1.
"""

import argparse
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.settings import Settings

import wrappers
from wrappers import Wrapper
from wrappers.errors import RepairError
from wrappers.pages import Page
from wrapspiders.commands.support.choosing import add_wrapper_arguments, chosen_wrapper
from wrapspiders.commands.support.fetching import Fetcher, add_fetch_arguments
from wrapspiders.commands.support.files import add_output_arguments, output_path
from wrapspiders.commands.support.gathering import GATHERED_PAGES, gather
from wrapspiders.commands.support.terminal import print_table, progress, say
from wrapspiders.registry import Registry
from wrapspiders.watching.advice import settling_command

_MOST_PAGES = 60
_SAMPLE_RECORDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_wrapper_arguments(parser)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="a URL, a file or a folder")
    parser.add_argument(
        "--value",
        action="append",
        default=[],
        metavar="FIELD=VALUE",
        help="a right value on one of the pages",
    )
    add_output_arguments(parser, "the repaired wrapper")
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> None:
    from wrapspiders.commands.support.upkeep import Checkup, given_or_known_pages

    output, old, name = output_path(args), chosen_wrapper(args, settings), Path(args.wrapper).stem
    if wrong := next((given for given in args.value if "=" not in given), None):
        raise RepairError(f"--value takes FIELD=VALUE, not {wrong!r}")
    values = dict(given.split("=", 1) for given in args.value)
    with Fetcher(settings, args.spider) as fetcher:
        pages = dict(islice(given_or_known_pages(fetcher, old, args.pages), _MOST_PAGES))
        checkup = Checkup(old, pages.items())
        if checkup.barrier:
            raise RepairError(f"{name} is not repaired: {checkup.barrier}")
        if checkup.verdict.ok and not checkup.has_doubts:
            checkup.print(name)
            say("There is nothing to repair.")
            if output:
                _save(old, output)
            return
        pages = {source: page for source, page in pages.items() if source not in checkup.obstacles}
        given = list(pages.values())
        pages |= _more_pages(fetcher, old, pages)
    try:
        with progress("Repairing"):
            new = wrappers.repair(old, list(pages.values()), values)
    except RepairError as error:
        advice = "" if values else settling_command(args.wrapper, old, error, next(iter(pages)))
        raise RepairError(f"{name} is broken and is not repaired: {error}{advice}") from None
    if not any(map(new.extract, given)):  # it was learned from the gathered pages alone
        raise RepairError(f"{name} is not repaired: the pages that you named are of another kind")
    checkup.print(name)
    for title, wrapper in (("Old rules", old), ("New rules", new)):
        say(f"\n{title}", "bold")
        say(wrapper)
    sample = (record for page in pages.values() for record in new.extract(page)[:2])
    print_table(list(islice(sample, _SAMPLE_RECORDS)), new.field_names, "\nWhat the new rules extract")
    if output:
        _save(new, output)
    else:
        _keep(new, args.wrapper, settings)


def _more_pages(fetcher: Fetcher, wrapper: Wrapper, given: dict[str, Page]) -> dict[str, Page]:
    """The known pages on the same sites, whose stored values are the best proof, and others of the kind."""
    from wrappers.upkeep import known_urls

    sites = {urlsplit(page.url)[:2] for page in given.values() if page.url}
    urls = [url for url in known_urls(wrapper) if urlsplit(url)[:2] in sites and url not in given]
    known = {url: page for url, page in fetcher.attempts(urls, own=False) if isinstance(page, Page)}
    return known | gather(fetcher, given | known, max(GATHERED_PAGES - len(given), 0))


def _save(wrapper: Wrapper, output: Path) -> None:
    wrapper.save(output)
    say(f"\nSaved to {output}")


def _keep(wrapper: Wrapper, reference: str, settings: Settings) -> None:
    from wrapspiders.store.database import Store
    from wrapspiders.store.versions import Lineage

    source = Registry.from_settings(settings).get(reference)
    with Store.from_settings(settings) as store:
        lineage = Lineage.open(store, source)
        lineage.promote(number := lineage.add(wrapper, "repaired by scrapy wrap repair"), overrule_pin=True)
    say(f"\nKept as version {number} in {store}; crawls use it from now on.")
    say(f"To write it to a file: scrapy wrap status {source.name} -o FILE")
