"""Run read-only SQL over the tables that crawls keep.

  scrapy wrap crawl acme.json URL --table jobs
  scrapy wrap query
  scrapy wrap query "SELECT title, city, page FROM jobs WHERE title LIKE '%Engineer%'"

Without SQL, it lists the tables. It prints a table on a terminal, and JSON Lines on a pipe.
"""

import argparse
import sys
from itertools import chain
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from wrappers.errors import WrapperError
from wrapspiders.commands.support.terminal import print_csv, print_records, remark

if TYPE_CHECKING:
    from wrapspiders.store.queries import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sql", nargs="?", metavar="SQL", help="one SELECT statement, in the store's dialect")
    parser.add_argument("--csv", action="store_true", help="print CSV, in which no value is a formula")


def run(args: argparse.Namespace, settings: Settings) -> None:
    from wrapspiders.store.database import Store
    from wrapspiders.store.items import describe_tables
    from wrapspiders.store.queries import Result, select

    with Store.from_settings(settings) as store:
        if store.exists() and args.sql is not None:
            with select(store, args.sql) as result:
                _print(result, args.csv)
        elif store.exists() and (tables := describe_tables(store)):
            _print(Result(list(tables[0]), iter(tables)), args.csv)
        else:
            raise WrapperError(
                f"the store {store} has no table yet; crawl with --table NAME or -s WRAP_TABLE=NAME"
            )


def _print(result: "Result", as_csv: bool) -> None:
    if as_csv:
        print_csv(result.rows, result.columns)
    elif first := next(result.rows, None):
        print_records(chain([first], result.rows), result.columns)
    elif sys.stdout.isatty():
        remark("No rows")
