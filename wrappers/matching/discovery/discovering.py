"""Discover a wrapper: outline the pages, separate their template, find the schema, and learn its rules."""

from collections.abc import Iterable, Sequence

from wrappers.errors import LearningError
from wrappers.induction.document import Document
from wrappers.induction.learn import finish
from wrappers.matching.discovery.decoy import decoy
from wrappers.matching.discovery.keyed import discover_keyed
from wrappers.matching.discovery.outline import Stretch, outline
from wrappers.matching.discovery.schema import Field, RecordList, find_schema
from wrappers.matching.discovery.teaching import Teacher
from wrappers.matching.discovery.template import separate
from wrappers.pages import Page, PageLike, as_page
from wrappers.profile.building import with_profile
from wrappers.rules.catalog import Layout
from wrappers.rules.wrapper import Wrapper

_STUDIED_PAGES = 10
_STUDIED_CHARACTERS = 3_000_000
_HARDLY_ANY = 1  # fields
_SAME_KIND = 0.45  # of two pages' sorts of element, the share that both must have


def discover(pages: Iterable[PageLike] | Page) -> Wrapper:
    """Find the records and fields of some pages of one site, or of one list page, and learn their rules.

    Of pages of several kinds, the commonest is taken. Pages without data raise LearningError.
    """
    given = [pages] if isinstance(pages, Page | str) else pages
    distinct = {page.text: page for page in map(as_page, given)}
    if not distinct:
        raise LearningError("there are no pages to discover a wrapper from")
    ordered = sorted(distinct.values(), key=lambda page: (page.url or "", page.text))
    documents = [Document(page) for page in _sample(ordered)]
    if all(document.is_json for document in documents):
        return discover_keyed(ordered)
    if not any(document.names for document in documents):
        raise LearningError("a text without markup shows no template; label a few values instead")
    studied, others = _commonest_kind([outline(document) for document in documents if document.names])
    studied, schema = _schema(studied)
    decoys = [decoy(studied[0].document)] if len(studied) == 1 else []
    root = Teacher(studied, decoys).root(schema)
    if root is None:
        raise LearningError(
            "found no data: the pages do not differ, and hold no list"
            if len(studied) > 1
            else "found no list on the page; give several pages of its kind, or label some values"
        )
    documents = [page.document for page in studied]
    seen = {*(document.page for document in documents), *others}
    rest = [page for page in ordered if page not in seen]
    wrapper = finish(Layout(root), documents, rest + decoys, others, {})
    return with_profile(wrapper, [documents[0].page, *rest]) if decoys else wrapper


def _schema(pages: list[Stretch]) -> tuple[list[Stretch], RecordList | list[Field]]:
    """The pages to learn from, and their fields."""
    separate(pages)
    schema = find_schema(pages)
    if len(pages) > 1 and isinstance(schema, list) and len(schema) <= _HARDLY_ANY:
        # The pages may be one list in several orders, whose records then look like template.
        alone, table = _schema([outline(pages[0].document)])
        if isinstance(table, RecordList) and len(table.fields) > len(schema):
            return alone, table
    return pages, schema


def _sample(pages: Sequence[Page]) -> Sequence[Page]:
    size = sum(len(page.text) for page in pages) // len(pages)
    count = min(len(pages), _STUDIED_PAGES, max(3, _STUDIED_CHARACTERS // (size + 1)))
    return [pages[number * len(pages) // count] for number in range(count)]


def _commonest_kind(pages: Sequence[Stretch]) -> tuple[list[Stretch], list[Page]]:
    """The pages that are built like most, and the others."""
    sorts = [
        {(one.parent and one.parent.name, one.name, one.words[:1]) for one in page.elements} for page in pages
    ]
    alike = [[len(own & other) >= _SAME_KIND * len(own | other) for other in sorts] for own in sorts]
    _, belongs = max(zip(pages, alike, strict=True), key=lambda pair: (sum(pair[1]), len(pair[0].pieces)))
    return (
        [page for page, is_alike in zip(pages, belongs, strict=True) if is_alike],
        [page.document.page for page, is_alike in zip(pages, belongs, strict=True) if not is_alike],
    )
