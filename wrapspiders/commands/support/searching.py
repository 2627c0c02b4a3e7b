"""The pages that a site's search gives for a question."""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote_plus

from wrappers.errors import WrapperError
from wrapspiders.commands.support.fetching import Fetched, Fetcher
from wrapspiders.crawling.links import LinkFinder
from wrapspiders.safety.sites import is_web_url

_FINDS_NOTHING = "zqxjkvwpyf"


def search_pages(fetcher: Fetcher, template: str, question: str, most: int) -> Iterator[Fetched]:
    """Search for all of the question's terms, then for fewer, until there are enough results."""
    from wrappers.growing import search_queries

    if not is_web_url(template) or "{query}" not in template:
        raise WrapperError("--search takes an http or https URL with {query} in it")
    finder = LinkFinder()
    # The links of a search that finds nothing are the site's menus, and no results.
    for _, menus in fetcher.attempts([template.replace("{query}", _FINDS_NOTHING)]):
        if not isinstance(menus, WrapperError):
            list(finder.new_links(menus))
    results: dict[str, None] = {}
    for query in search_queries(question):
        listing = fetcher.page(template.replace("{query}", quote_plus(query)))
        links = (url for url in finder.new_links(listing) if quote_plus(query) not in url.partition("?")[2])
        results.update(dict.fromkeys(islice(links, most - len(results))))
        if len(results) >= most:
            break
    yield from fetcher.attempts(results, own=False)
