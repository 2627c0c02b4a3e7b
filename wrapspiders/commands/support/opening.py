"""From the words of `scrapy wrap label` to a session: pages, examples files, a wrapper, unsaved labels."""

import re
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from scrapy.settings import Settings

from wrappers.errors import WrapperError
from wrappers.examples import Labels
from wrappers.pages import Page
from wrappers.upkeep import known_urls
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.files import read_page, writable_path
from wrapspiders.commands.support.terminal import counted, progress, remark, say
from wrapspiders.labeller.draft import Draft
from wrapspiders.labeller.labels import Work
from wrapspiders.labeller.proposals import Proposals
from wrapspiders.labeller.session import Files, Session
from wrapspiders.registry import Registry, locate
from wrapspiders.safety.sites import is_web_url
from wrapspiders.store.versions import current_wrapper
from wrapspiders.tables.examples import joined, read_examples

MOST_PAGES = 100

# A workbook cannot be read, but the reader of examples says how to save it.
_EXAMPLES_SUFFIXES = (".csv", ".tsv", ".jsonl", ".jl", ".ndjson", ".xlsx", ".xls", ".ods")
_WRAPPER = re.compile(r'\s*\{.*"layouts"\s*:', re.DOTALL)


@dataclass
class _Sources:
    pages: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    wrappers: list[str] = field(default_factory=list)


def open_session(
    words: list[str], output: str | None, settings: Settings, fetcher: Fetcher, *, fresh: bool
) -> Session:
    sources = _sorted(words, Registry.from_settings(settings))
    files = _files(sources, output)
    draft = Draft([*words, output or ""])
    resumed = None if fresh else draft.read()
    wrapper = current_wrapper(settings, sources.wrappers[0]) if sources.wrappers else None
    if resumed:
        work, pages, proposed = resumed
        say(f"Going on with the unsaved labels of {counted(len(pages), 'page')}; --fresh discards them.")
    else:
        work, pages, proposed = Work.from_examples(_examples(sources, files, output)), {}, wrapper
        work = replace(work, proposed=dict.fromkeys(work.shape().fields))  # labelled, so not proposed again
    with progress("Fetching the pages"):
        pages |= {name: fetcher.page(name) for name in work.labels if name not in pages}
        if wrapper and not (pages or sources.pages):
            sources.pages = known_urls(wrapper)
        pages = _other_pages(fetcher, sources.pages, has_some=bool(pages)) | pages
    if not pages:
        raise WrapperError(f"there is no page to label; give a URL or a saved page after {words[-1]}")
    if fresh:
        draft.discard()
    proposals = Proposals(proposed, are_wanted=bool(wrapper)) if proposed else None
    return Session(pages, work, proposals, draft, files)


def _sorted(words: list[str], registry: Registry) -> _Sources:
    sources = _Sources()
    for word in words:
        if is_web_url(word) or locate(word).is_dir():
            sources.pages.append(word)
        elif word.lower().endswith(_EXAMPLES_SUFFIXES):
            sources.examples.append(word)
        elif not locate(word).is_file():
            (sources.wrappers if registry.has(word) else sources.pages).append(word)
        else:
            is_wrapper = word.lower().endswith(".json") and _WRAPPER.match(read_page(locate(word)).text)
            (sources.wrappers if is_wrapper else sources.pages).append(word)
    if len(sources.wrappers) > 1:
        raise WrapperError(f"give one wrapper, not {' and '.join(sources.wrappers)}")
    return sources


def _files(sources: _Sources, output: str | None) -> Files:
    """books.json goes with books.examples.jsonl."""
    if not output:
        given = [*sources.wrappers, *sources.examples, "wrapper"][0]
        file = locate(given)
        folder = file.parent if isinstance(file, Path) else Path()
        output = str(folder / f"{Path(file.name).stem.removesuffix('.examples')}.json")
    wrapper = writable_path(output, replace=True)
    return Files(wrapper, writable_path(wrapper.with_suffix(".examples.jsonl"), replace=True))


def _examples(sources: _Sources, files: Files, output: str | None) -> dict[str, Labels]:
    """Without any given, those that were saved with the wrapper that is named."""
    beside = [Path(word).with_suffix(".examples.jsonl") for word in sources.wrappers]
    saved = [str(file) for file in [*beside, *[files.examples] * bool(output)] if file.is_file()][:1]
    if saved and not sources.examples:
        say(f"Going on with the labels in {saved[0]}.")
    return joined(read_examples(locate(name)) for name in sources.examples or saved)


def _other_pages(fetcher: Fetcher, sources: list[str], *, has_some: bool) -> dict[str, Page]:
    """A page that cannot be had is passed over, if there is another."""
    attempts = list(islice(fetcher.attempts(sources), MOST_PAGES + 1))
    if len(attempts) > MOST_PAGES:
        remark(f"Only the first {MOST_PAGES} pages are opened.")
    pages = {name: page for name, page in attempts[:MOST_PAGES] if isinstance(page, Page)}
    for _, failure in attempts[:MOST_PAGES]:
        if isinstance(failure, WrapperError):
            if not (pages or has_some):
                raise failure
            remark(f"Passed over: {failure}")
    return pages
