"""Show a new wrapper to its user: the rules, what they extract, and how to run them."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from wrappers.examples import Labels
from wrappers.pages import Page
from wrapspiders.commands.support.terminal import counted, print_table, say

if TYPE_CHECKING:
    from wrappers import Wrapper

_SAMPLE_ROWS = 8


def show_rules(wrapper: Wrapper, labelled: int, unlabelled: int) -> None:
    say(f"Rules, learned from {counted(labelled, 'labelled page')} and {unlabelled:,} unlabelled", "bold")
    say(f"{wrapper}\n")


def show_samples(wrapper: Wrapper, pages: Mapping[str, Page], *, are_labelled: bool = False) -> None:
    """A few records, from as many pages as possible, and how often each field is missing."""
    found = [wrapper.extract(page) for page in pages.values()]
    records = list(filter(None, chain.from_iterable(zip_longest(*found))))
    source = counted(len(pages), "labelled page" if are_labelled else "unlabelled page")
    title = f"{counted(len(records), 'record')} from {source}"
    print_table(list(islice(records, _SAMPLE_ROWS)), wrapper.field_names, title)
    if empty := found.count([]):
        say(f"No record on {counted(empty, 'page')}, such as {list(pages)[found.index([])]}")
    for field in wrapper.field_names:
        if missing := sum(field not in record for record in records):
            say(f"{field} is absent from {missing:,} of {counted(len(records), 'record')}")


def show_types(wrapper: Wrapper, pages: Iterable[Page], output: Path | None) -> None:
    """Propose types for the fields that have none."""
    from wrappers.editing import propose_types

    if proposals := propose_types(wrapper, pages):
        listed = ",".join(f"{name}={kind}" for name, kind in proposals.items())
        words = ["scrapy", "wrap", "edit", str(output or "FILE"), "--type", listed]
        say(
            f"\nSome fields could have types, and be ready to use. To give them those:\n  {shlex.join(words)}"
        )


def show_suggestion(wrapper: Wrapper, pages: Mapping[str, Page], labels: Mapping[str, Labels]) -> None:
    """`pages` are all that were read, and `labels` are those of some of them."""
    from wrapspiders.labeller.labels import Work
    from wrapspiders.labeller.lesson import OpenPages, apply

    work = Work.from_examples(labels)
    doubts = apply(wrapper, replace(work, is_list=wrapper.is_list), OpenPages(pages)).reviewed().doubts
    if fields := ", ".join(dict.fromkeys(problem.field for problem in wrapper.problems)):
        count = counted(len(wrapper.problems), "label")
        say(f"\nThe wrapper does not give back {count} of {fields}. Check them, and learn again.", "yellow")
    elif page := next(iter(doubts), None):
        doubt = doubts[page][0]
        where = f"In record {int(doubt.path[0]) + 1}, " if wrapper.is_list and doubt.path else ""
        say(f"\nLabel this page next: {page}\n  {where}{doubt}", "yellow")
    elif len(pages) == len(labels):
        say("\nNo other page of this kind was found to try the rules on; name some with --unlabelled.")
    else:
        say("\nNone of these pages raises a doubt, so more labels are unlikely to change the rules.")


def show_saved(output: Path | None, url: str | None, args: argparse.Namespace) -> None:
    """Say where the wrapper is, and how to crawl its site."""
    if output is None:
        say("\nNothing was saved: add -o FILE to keep this wrapper.")
        return
    say(f"\nSaved {output}.")
    if url:
        say(f"To crawl the site:\n  {crawl_command(output, url, args)}")


def crawl_command(wrapper_file: Path, url: str, args: argparse.Namespace) -> str:
    """The command that crawls with the same login, and into a file that does not exist yet."""
    endings = chain(["", "-items"], (f"-items-{number}" for number in count(2)))
    names = (f"{wrapper_file.stem}{ending}.jsonl" for ending in endings)
    words = ["scrapy", "wrap", "crawl", str(wrapper_file), url]
    given = [("--cookies", args.WRAP_COOKIES), *(("--header", text) for text in args.WRAP_HEADERS or ())]
    for option, text in given:
        if text:  # a secret is not printed
            words += [option, text if os.path.isfile(text) else "YOUR_" + option[2:].upper()]
    return shlex.join([*words, "-O", next(name for name in names if not os.path.lexists(name))])
