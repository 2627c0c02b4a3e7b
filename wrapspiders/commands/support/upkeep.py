"""What `check` and `repair` share: getting the pages, and telling how a wrapper does on them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from wrappers import Wrapper
from wrappers.errors import WrapperError
from wrappers.pages import Page
from wrappers.upkeep import Inspection, inspect_page, judge, known_urls, name_obstacle
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.terminal import counted, progress, remark, say

_LISTED_PAGES = 10


def given_or_known_pages(
    fetcher: Fetcher, wrapper: Wrapper, sources: Sequence[str]
) -> Iterable[tuple[str, Page]]:
    """The pages that the user names, or else those that the wrapper was learned from, as they are now."""
    if sources:
        return fetcher.pages(sources)
    if not (urls := known_urls(wrapper)):
        raise WrapperError("this wrapper remembers no URL; name some pages")
    attempts = dict(fetcher.attempts(urls))
    pages = [(name, page) for name, page in attempts.items() if isinstance(page, Page)]
    errors = [error for error in attempts.values() if isinstance(error, WrapperError)]
    if not pages:
        raise WrapperError(f"{errors[0]}; name some pages that are there now")
    for error in errors:
        remark(error)
    return pages


class Checkup:
    """A wrapper's verdict on some pages. The pages themselves are not kept."""

    def __init__(self, wrapper: Wrapper, pages: Iterable[tuple[str, Page]]) -> None:
        self.inspections: list[Inspection] = []
        self.obstacles: dict[str, str] = {}
        with progress("Checking") as report:
            for name, page in pages:
                report(f"Checking {name}")
                inspection = replace(inspect_page(wrapper, page), url=name)
                self.inspections.append(inspection)
                if inspection.suspect and (obstacle := name_obstacle(page)):
                    self.obstacles[name] = obstacle
        self.verdict = judge(wrapper, self.inspections)

    @property
    def barrier(self) -> str | None:
        """What most of the pages are, if they are not the site's content at all."""
        if 2 * len(self.obstacles) <= len(self.inspections):
            return None
        [(kind, number)] = Counter(self.obstacles.values()).most_common(1)
        return f"the site answered with {counted(number, f'{kind} page')}"

    @property
    def has_doubts(self) -> bool:
        """Whether a value is unproven. A crawl withholds such a page, however few there are."""
        return any(fault.sign for found in self.inspections for fault in found.faults)

    @property
    def odd_pages(self) -> list[dict[str, str | None]]:
        return [
            {
                "url": found.url,
                "fate": "suspect" if found.suspect else "unusual",
                "reason": f"{kind} page"
                if (kind := self.obstacles.get(found.url or ""))
                else found.suspect or found.unusual,
            }
            for found in self.inspections
            if found.suspect or found.unusual
        ]

    def print(self, name: str) -> None:
        records = sum(len(found.records) for found in self.inspections)
        seen = f"{counted(len(self.inspections), 'page')}, {counted(records, 'record')}"
        if self.barrier:
            say(f"{name} cannot be checked: {self.barrier}.", "bold red")
        elif self.verdict.ok:
            say(f"{name} works ({seen}).", "bold green")
        else:
            say(f"{name} is broken ({seen}).", "bold red")
            for change in self.verdict.changes:
                say(f"  {change}")
        odd = self.odd_pages
        for page in odd[:_LISTED_PAGES]:
            say(f"  {page['fate']}: {page['url']}: {page['reason']}", "dim")
        if len(odd) > _LISTED_PAGES:
            say(f"  and {counted(len(odd) - _LISTED_PAGES, 'more page')}", "dim")
