"""Answer a question from stored pages, from files, or from a site's search.

  scrapy wrap ask "Who wrote Dune?"                  from the pages that crawls have stored
  scrapy wrap ask "Who wrote Dune?" saved-pages/     from files, folders or URLs
  scrapy wrap ask "Who wrote Dune?" --search 'https://wiki.example/search?q={query}'
  scrapy wrap ask --clear                            forget the stored pages

Prints the likeliest answers, each with a sentence that supports it and its page: as text on a terminal,
and as JSON Lines on a pipe. The exit code is 1 if there is no answer.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from scrapy.settings import Settings

import wrappers
from wrappers.errors import WrapperError
from wrappers.pages import Page
from wrapspiders.commands.support.fetching import Fetched, Fetcher, add_fetch_arguments
from wrapspiders.commands.support.searching import search_pages
from wrapspiders.commands.support.terminal import counted, print_json, progress, remark, say
from wrapspiders.safety.text import one_line

if TYPE_CHECKING:
    from wrappers import Answer, Corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "question", nargs="?", metavar="QUESTION", help="a short question of fact, in English"
    )
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="a URL, a file or a folder to answer from")
    parser.add_argument("--search", metavar="URL", help="a search page, with {query} where the words go")
    parser.add_argument("--results", type=int, default=20, metavar="N", help="read N results (default: 20)")
    parser.add_argument("--limit", type=int, default=5, metavar="N", help="print N answers (default: 5)")
    parser.add_argument("--clear", action="store_true", help="delete this project's stored pages")
    add_fetch_arguments(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.clear:
        return _clear(args, settings)
    if not (args.question or "").strip():
        raise WrapperError('ask a question, as in: scrapy wrap ask "Who wrote Dune?"')
    if args.pages and len(args.question.split()) == 1:
        raise WrapperError("put the whole question in quotes")
    if min(args.limit, args.results) < 1:
        raise WrapperError("--limit and --results must be 1 or more")
    with _given_corpus(args, settings) if args.pages or args.search else _stored_corpus(settings) as corpus:
        answers, size = wrappers.answer(corpus, args.question)[: args.limit], len(corpus)
    for rank, answer in enumerate(answers, 1):
        _print(rank, answer)
    if not answers:
        remark(f"No answer in {counted(size, 'page')}.")
    return 0 if answers else 1


def _clear(args: argparse.Namespace, settings: Settings) -> int:
    from wrapspiders.store.database import Store
    from wrapspiders.store.pages import StoredPages

    if args.question or args.search:
        raise WrapperError("--clear takes no question")
    with Store.from_settings(settings) as store:
        say(f"Deleted {counted(StoredPages(store).clear() if store.exists() else 0, 'stored page')}.")
    return 0


def _stored_corpus(settings: Settings) -> Corpus:
    from wrapspiders.store.database import Store
    from wrapspiders.store.pages import StoredPages

    with Store.from_settings(settings) as store, progress("Indexing the stored pages"):
        if not (store.exists() and len(pages := StoredPages(store))):
            raise WrapperError(
                "no pages are stored; name a folder, add --search, or crawl with -s WRAP_STORE_PAGES=True"
            )
        return pages.corpus()


def _given_corpus(args: argparse.Namespace, settings: Settings) -> Corpus:
    with Fetcher(settings, args.spider) as fetcher, progress("Reading pages"):
        corpus = wrappers.Corpus(_readable(fetcher.attempts(args.pages)))
        if args.search:
            corpus.add(_readable(search_pages(fetcher, args.search, args.question, args.results)))
    return corpus


def _readable(attempts: Iterable[Fetched]) -> Iterator[Page]:
    """A file's name stands for its URL. One page that fails is reported; if all do, that is the error."""
    failures, is_any_read = [], False
    for name, page in attempts:
        if isinstance(page, WrapperError):
            failures.append(page)
        else:
            is_any_read = True
            yield Page(page.text, page.url or name, page.plain)
    if failures and not is_any_read:
        raise failures[0]
    for failure in failures:
        remark(f"skipped: {failure}")


def _print(rank: int, answer: Answer) -> None:
    if not sys.stdout.isatty():
        sources = [source._asdict() for source in answer.sources]
        print_json({"answer": answer.text, "score": answer.score, "sources": sources})
        return
    say(f"{rank}. {one_line(answer.text)}  ({answer.score:.2f})", "bold")
    say(f"   {one_line(answer.sources[0].sentence)}")
    say(f"   {one_line(answer.sources[0].url)}", "dim")
