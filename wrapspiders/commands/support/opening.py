"""From the words of `scrapy wrap label` to a session: pages, examples files, a wrapper, unsaved labels."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from scrapy.settings import Settings

from wrappers.errors import WrapperError
from wrappers.examples import Example
from wrappers.labelling import induce_typed
from wrappers.pages import Page
from wrappers.upkeep import known_urls
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.field_types import asking
from wrapspiders.commands.support.files import read_page, writable_path
from wrapspiders.commands.support.terminal import counted, progress, remark, say
from wrapspiders.labeller.cells import values_in
from wrapspiders.labeller.draft import Draft
from wrapspiders.labeller.labels import Work
from wrapspiders.labeller.lesson import RECORDS, OpenPages, in_order, teachable
from wrapspiders.labeller.proposals import Proposals
from wrapspiders.labeller.session import Files, Session
from wrapspiders.registry import Registry, locate
from wrapspiders.safety.sites import is_web_url
from wrapspiders.store.database import Store
from wrapspiders.store.runs import Runs
from wrapspiders.store.versions import current_wrapper
from wrapspiders.tables.examples import joined, read_typed_examples
from wrapspiders.tables.reader import TABLE_SUFFIXES

MOST_PAGES = 100

_FAILED_PAGES = 8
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
    if resumed and resumed.work:
        work, pages = resumed.work, resumed.pages
        say(
            f"Going on with the unsaved labels of {counted(len(work.labels), 'page')}; --fresh discards them."
        )
    else:
        was_saved = resumed is not None
        work, pages = _saved_work(sources, files, settings, is_named=bool(output) or was_saved), {}
    with progress("Fetching the pages"):
        pages |= _labelled_pages(fetcher, [name for name in work.labels if name not in pages], work)
        labels = {name: own for name, own in work.labels.items() if name in pages}
        work = replace(work, labels=labels, unopened=[*work.unopened, *(work.labels.keys() - labels)])
        pages = _with_other_pages(pages, work, sources, draft, settings, fetcher)
    if not pages:
        raise WrapperError(f"there is no page to label; give a URL or a saved page after {words[-1]}")
    if not (resumed and resumed.work):
        opened = OpenPages(pages)
        work = in_order(work if work.kept else _with_rules_if_needed(work, opened), opened)
    if fresh:
        draft.discard()
    proposals = Proposals(resumed.proposals) if resumed and resumed.proposals else None
    return Session(pages, work, proposals, draft, files)


def _with_other_pages(
    pages: dict[str, Page], work: Work, sources: _Sources, draft: Draft, settings: Settings, fetcher: Fetcher
) -> dict[str, Page]:
    """The labelled pages and the rest, led by the one to show first."""
    failed = _failed_pages(settings, sources.wrappers[0]) if sources.wrappers else []
    known = known_urls(work.kept) if work.kept and not sources.pages else []
    others = [name for name in (*failed, *sources.pages, *draft.opened, *known) if name not in pages]
    first = [*failed, *sources.pages][:1]
    pages = pages | _other_pages(fetcher, list(dict.fromkeys(others)), has_some=bool(pages))
    return {name: pages[name] for name in (*first, *pages) if name in pages}


def _sorted(words: list[str], registry: Registry) -> _Sources:
    sources = _Sources()
    for word in words:
        if is_web_url(word) or locate(word).is_dir():
            sources.pages.append(word)
        elif word.lower().endswith(TABLE_SUFFIXES):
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


def _saved_work(sources: _Sources, files: Files, settings: Settings, *, is_named: bool) -> Work:
    """The given examples and wrapper. Either brings what was saved with it, as a named output does."""
    beside = [Path(word).with_suffix(".examples.jsonl") for word in sources.wrappers]
    saved = [str(file) for file in [*beside, *([files.examples] if is_named else [])] if file.is_file()][:1]
    if saved and not sources.examples:
        say(f"Going on with the labels in {saved[0]}.")
    names = sources.examples or saved
    read = [read_typed_examples(locate(name)) for name in names]
    examples = joined(labels for labels, _ in read)
    is_pair = (
        any(Path(name).resolve() == files.examples.resolve() for name in names) and files.saved_wrapper()
    )
    reference = next(iter(sources.wrappers), str(files.wrapper) if is_pair else None)
    work = Work.from_examples(examples, current_wrapper(settings, reference) if reference else None)
    if not work.kept:
        work = replace(work, types={name: kind for _, types in read for name, kind in types.items()})
    # Labels that are named are meant to teach; those that merely lie beside a wrapper change nothing.
    return work.touching(RECORDS, *work.labelled_shape().fields) if sources.examples else work


def _with_rules_if_needed(work: Work, pages: OpenPages) -> Work:
    """Labels such as `true`, an ISO date or a comment's text cannot be clicked; `learn` reads them."""
    examples = [Example(pages[name], labels) for name, labels in work.examples().items()]
    if work.types or not all(isinstance(label, str) for _, label in values_in(list(work.labels.values()))):
        kept = asking(lambda types: induce_typed(examples, pages.values(), types=types), work.types)
        return replace(work, kept=kept, types={})
    if teachable(work, pages).labelled_shape() != work.labelled_shape():
        with suppress(WrapperError):  # the site has changed, and the labeller offers the new values
            if not (kept := induce_typed(examples, pages.values())).problems:
                return replace(work, kept=kept)
    return work


def _labelled_pages(fetcher: Fetcher, names: list[str], work: Work) -> dict[str, Page]:
    """A wrapper's rules do without a labelled page that is gone. Examples alone do not."""
    if work.kept:
        return _other_pages(fetcher, names, has_some=True, most=len(names))
    return {name: fetcher.page(name) for name in names}


def _failed_pages(settings: Settings, reference: str) -> list[str]:
    """The pages that the wrapper's last crawl withheld, those with unlike reasons first."""
    name = Registry.from_settings(settings).get(reference).name
    with Store.from_settings(settings) as store:
        runs = Runs(store).latest(name, 1) if store.exists() else []
    listed = [page for run in runs for page in run.listed if page["fate"] in ("withheld", "suspect")]
    firsts = {page["reason"].partition(":")[0]: page["url"] for page in reversed(listed)}
    urls = list(dict.fromkeys([*reversed(firsts.values()), *(page["url"] for page in listed)]))[
        :_FAILED_PAGES
    ]
    if urls:
        say(f"Opening {counted(len(urls), 'page')} that the last crawl withheld: {listed[0]['reason']}")
    return urls


def _other_pages(
    fetcher: Fetcher, sources: list[str], *, has_some: bool, most: int = MOST_PAGES
) -> dict[str, Page]:
    """A page that cannot be had is passed over, if there is another."""
    attempts = list(islice(fetcher.attempts(sources), most + 1))
    if len(attempts) > most:
        remark(f"Only the first {most} pages are opened.")
    pages = {name: page for name, page in attempts[:most] if isinstance(page, Page)}
    for _, failure in attempts[:most]:
        if isinstance(failure, WrapperError):
            if not (pages or has_some):
                raise failure
            remark(f"Passed over: {failure}")
    return pages
