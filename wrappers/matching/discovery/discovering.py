"""Discover a wrapper: outline the pages, separate their template, find the schema, and learn its rules."""

from collections.abc import Iterable, Sequence

from wrappers.errors import LearningError
from wrappers.induction.document import Document
from wrappers.induction.learn import finish
from wrappers.matching.discovery.decoy import decoy
from wrappers.matching.discovery.keyed import discover_keyed, is_array
from wrappers.matching.discovery.schema import Field, RecordList, find_schema
from wrappers.matching.discovery.teaching import Teacher
from wrappers.matching.discovery.template import separate
from wrappers.matching.discovery.usual import with_usual_fields
from wrappers.matching.outline import Stretch, outline
from wrappers.matching.sampling import distinct_pages, of_commonest_kind, sample
from wrappers.pages import Page, PageLike
from wrappers.profile.building import with_profile
from wrappers.rules.catalog import Layout
from wrappers.rules.wrapper import Wrapper

_STUDIED_PAGES = 10
_HARDLY_ANY = 1  # fields


def discover_all(pages: Iterable[PageLike] | Page) -> Wrapper:
    """A wrapper of all the data on some pages of one site, or on one list page. Raises LearningError."""
    ordered = distinct_pages(pages)
    documents = [Document(page) for page in sample(ordered, _STUDIED_PAGES)]
    if all(document.is_json for document in documents):
        return discover_keyed(ordered)
    if not any(document.names for document in documents):
        raise LearningError("a text without markup shows no template; label a few values instead")
    alike, others = _parted([outline(document) for document in documents if document.names])
    studied, schema = _schema(alike)
    decoys = [decoy(studied[0].document)] if len(studied) == 1 else []
    usual, schema = ({}, schema) if isinstance(schema, RecordList) else with_usual_fields(studied, schema)
    root = Teacher(studied, decoys).root(schema, usual)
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


def _parted(outlines: Sequence[Stretch]) -> tuple[list[Stretch], list[Page]]:
    """The pages of the commonest kind, and the others."""
    pairs = list(zip(outlines, of_commonest_kind([page.elements for page in outlines]), strict=True))
    return [page for page, fits in pairs if fits], [page.document.page for page, fits in pairs if not fits]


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


def is_list(pages: Sequence[Page]) -> bool:
    """Whether the pages are lists of records, and not each about one thing."""
    documents = list(map(Document, pages))
    if all(document.is_json for document in documents):
        return is_array(pages[0])
    return isinstance(_schema(list(map(outline, documents)))[1], RecordList)
