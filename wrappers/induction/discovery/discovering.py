"""Discover a wrapper: outline the pages, separate their template, find the schema, and learn its rules."""

from collections.abc import Iterable

from wrappers.errors import LearningError
from wrappers.induction.discovery.outline import outline
from wrappers.induction.discovery.schema import Table, find_schema
from wrappers.induction.discovery.teaching import Teacher
from wrappers.induction.discovery.template import separate
from wrappers.induction.document import Document
from wrappers.induction.labels import Sample
from wrappers.pages import PageLike, as_page
from wrappers.rules.catalog import Layout
from wrappers.rules.urls import generalise
from wrappers.rules.wrapper import Wrapper


def discover(pages: Iterable[PageLike]) -> Wrapper:
    given = list({page.text: page for page in map(as_page, pages)}.values())
    outlines = [outline(Document(page)) for page in given[:10]]
    separate(outlines)
    schema = find_schema(outlines)
    teacher = Teacher(outlines)
    bounds = {number: Sample(one.document.page, one.low, one.high) for number, one in enumerate(outlines)}
    if isinstance(schema, Table):
        root = teacher.listing("", schema, outlines, bounds)
    else:
        root = teacher.group(schema, outlines, bounds)
    if root is None:
        raise LearningError("found no data")
    return Wrapper((Layout(root),), generalise(page.url for page in given if page.url))
