"""Show a wrapper's rules.

  scrapy wrap show books.json

If a crawl has repaired the wrapper, this shows the repaired version, which is the one that crawls use.
"""

import argparse

from scrapy.settings import Settings

from wrapspiders.commands.support.choosing import add_wrapper_arguments, chosen_wrapper
from wrapspiders.commands.support.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_wrapper_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> None:
    wrapper = chosen_wrapper(args, settings)
    say(wrapper)
    if wrapper.urls:
        say(f"\nExpected at {', '.join(wrapper.urls)}")
