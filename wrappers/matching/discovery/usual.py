"""The usual fields of the subject that some pages are about, such as an article's date, author and body."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wrappers.errors import LearningError
from wrappers.html.slots import Piece
from wrappers.html.text import fold
from wrappers.matching.adaptation.articles import is_discussion, is_running_text
from wrappers.matching.adaptation.request import Request
from wrappers.matching.adaptation.searching import Site
from wrappers.matching.adaptation.settings import declared_kinds
from wrappers.matching.adaptation.teaching import teach
from wrappers.matching.discovery.columns import Column
from wrappers.matching.discovery.schema import MOST_FIELDS, Field, RecordList, most_important
from wrappers.matching.outline import Stretch
from wrappers.matching.sampling import sample
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Node
from wrappers.rules.located import Located
from wrappers.rules.wrapper import Wrapper
from wrappers.text.subjects import usual_fields

_MATCHED_PAGES = 6
_NAMED = 0.75  # of trust: a column within an article's body is a field only if its markup says what it is


def with_usual_fields(
    pages: Sequence[Stretch], fields: Sequence[Field]
) -> tuple[dict[str, Node], list[Field]]:
    """The rules of the subject's fields, and those of the given fields that say something else."""
    if wrapper := _usual(pages):
        found = [list(_located(wrapper, page)) for page in pages]
        others = [one for one in fields if not _is_known(one, found)]
        return dict(wrapper.layouts[0].record.fields), most_important(
            others, MOST_FIELDS - len(wrapper.field_names)
        )
    return {}, list(fields)


def _usual(pages: Sequence[Stretch]) -> Wrapper | None:
    subjects = Counter(
        names
        for page in pages
        for names in set(map(usual_fields, declared_kinds(page.document.text)))
        if names
    )
    article = usual_fields("article")
    declared = [names for names, count in subjects.items() if 2 * count > len(pages) and names != article]
    names = declared[0] if declared else article if 2 * sum(map(is_running_text, pages)) >= len(pages) else ()
    if not names:
        return None
    request, every = Request((), names, None), [page.document.page for page in pages]
    few = sample(every, _MATCHED_PAGES)
    try:
        found = Site(few).find(request.record, request.wants)
        wrapper = teach(found, request, few, [page for page in every if page not in few])
    except LearningError:
        return None
    return None if wrapper.layouts[0].layer else wrapper


def _located(wrapper: Wrapper, page: Stretch) -> Iterator[tuple[str, Located]]:
    records = wrapper.locate(page.document.page)
    return ((name, value) for name in wrapper.field_names for value in values_of(records, (name,)))


def _is_known(field: Field, found: Sequence[Sequence[tuple[str, Located]]]) -> bool:
    if isinstance(field, RecordList):
        cells = [own[0].pieces[:1] if own else [] for own in field.records]
        is_own = len(field.fields) > 2
    else:
        cells, is_own = field.pieces, _stands_out(field) and field.support > 0.6
        if any(map(is_discussion, field.first.holder.lineage())):  # one comment is no field of its page
            return True
    known = [
        any(_repeats(cell[0], value, is_own and name == "body") for name, value in values)
        for cell, values in zip(cells, found, strict=True)
        if cell
    ]
    return 2 * sum(known) > len(known)


def _stands_out(column: Column) -> bool:
    return (
        bool(column.caption or column.part_of or column.trust >= _NAMED or column.is_list)
        and not column.covers
    )


def _repeats(piece: Piece, value: Located, may_be_within: bool) -> bool:
    is_within = value.start <= piece.start and piece.end <= value.end
    return fold(piece.text) == fold(value) or (is_within and not may_be_within and len(value) > 80)
