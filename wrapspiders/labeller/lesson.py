"""What the labels teach: the wrapper, what it finds on each page, and where that is doubtful.

A kept field keeps its rules until the user gives it a label that they go against.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from wrappers import Wrapper
from wrappers.editing import propose_types
from wrappers.errors import WrapperError
from wrappers.examples import Example, Record
from wrappers.labelling import Document, Doubt, Locator, Path, in_page_order, induce, review, revise, trusting
from wrappers.pages import Page
from wrappers.upkeep import inspect_page
from wrapspiders.labeller.cells import Items, Overlay, Row, cells_in, is_said, nodes_in, values_in
from wrapspiders.labeller.labels import Work, fields_of, shape_of
from wrapspiders.labeller.sheet import Sheet
from wrapspiders.labeller.typed import TypedValues, with_types

RECORDS = ""  # stands, among the names of fields, for where the records are

_FIRST_RECORDS = 3


class OpenPages(dict[str, Page]):
    def __init__(self, pages: Mapping[str, Page]) -> None:
        super().__init__(pages)
        self._locators: dict[str, Locator] = {}

    def locator(self, name: str) -> Locator:
        if name not in self._locators:
            self._locators[name] = Locator(Document(self[name]))
        return self._locators[name]


@dataclass(frozen=True)
class Lesson:
    work: Work
    pages: OpenPages
    wrapper: Wrapper | None = None
    failure: str = ""
    found: Mapping[str, list[Record]] = field(default_factory=dict)
    doubts: Mapping[str, list[Doubt]] = field(default_factory=dict)  # the page most worth labelling first

    def sheet(self, page: str, work: Work | None = None) -> Sheet:
        """The labels of a page over what is found there; with `work`, its labels and fields instead."""
        work = work or self.work
        root, _ = self._laid(page, work)
        return Sheet(self.pages.locator(page), work.shape(), root, work.is_list, work.refused.get(page, ()))

    def disputes(self) -> list[tuple[str, str, str]]:
        """Where the wrapper goes against the user's word: each page, top-level field and reason."""
        return [
            (page, *one) for page in self.work.labels for one in _disputes(self.sheet(page).root, self.work)
        ]

    def filled(self, fields: Collection[str], records: int = 0) -> Work:
        """The work with what is found assumed: for `fields` in the labelled records, and in the first
        `records`; and for a field that has no value there, on the first page that shows it."""
        work = self.work
        for page in self.work.labels:
            sheet = self.sheet(page)
            sheet.fill(fields, records)
            work = work.with_page(page, sheet.labels())
        for page, found in self.found.items():
            shown = {names[0] for names, _ in values_in(list(work.labels.values()))}
            firsts = {
                name: at for at, record in reversed([*enumerate(found)]) for name in record.keys() - shown
            }
            if firsts:
                sheet = self.sheet(page, work)
                sheet.fill(self.work.shape().fields, max(_FIRST_RECORDS, max(firsts.values()) + 1))
                work = work.with_page(page, sheet.labels())
        return work

    @cached_property
    def type_hints(self) -> dict[str, str]:
        return propose_types(self.wrapper, self.pages.values()) if self.wrapper else {}

    def reviewed(self) -> "Lesson":
        """The lesson with its doubts. A page that a crawl would withhold is one."""
        if not (wrapper := self.wrapper):
            return self
        names = list(self.pages)
        approved = [self._laid(name, self.work)[1] if name in self.work.labels else set() for name in names]
        doubts = {names[one.number]: one.doubts for one in review(wrapper, self.pages.values(), approved)}
        alarms = {
            name: doubt
            for name, own in zip(names, approved, strict=True)
            if (doubt := self._alarm(name, own))
        }
        ordered = {name: [*filter(None, [alarms.get(name)]), *doubts[name]] for name in [*alarms, *doubts]}
        return replace(self, doubts={name: own for name, own in ordered.items() if own})

    def _alarm(self, name: str, approved: set[Path]) -> Doubt | None:
        """What a crawl would hold against a page. Only kept rules remember better days to compare it with."""
        if not (self.wrapper and self.found[name]):
            return None
        inspection = inspect_page(self.wrapper, self.pages[name])
        field, _, why = (inspection.suspect or inspection.unusual or "").partition(": ")
        path = (0, field) if field in self.wrapper.field_names and not self.work.is_list else ()
        if inspection.suspect:
            reason = (
                f"makes a crawl withhold this page: {why}"
                if path
                else f"a crawl would withhold this page: {inspection.suspect}"
            )
        elif inspection.unusual and self.work.rules and not (path in approved if path else approved):
            reason = (
                f"is not as it used to be: {why}"
                if path
                else f"the page is not as it used to be: {inspection.unusual}"
            )
        else:
            return None
        return Doubt(path, reason, 1.0, None)

    def _laid(self, page: str, work: Work) -> tuple[Items, set[Path]]:
        doubts = {doubt.path: doubt.reason for doubt in reversed(self.doubts.get(page, ()))}
        found = self.found.get(page, [])
        typed = (
            TypedValues(self.wrapper, self.pages[page], found)
            if self.wrapper and self.wrapper.types
            else None
        )
        overlay = Overlay(self.pages.locator(page), doubts, set(work.refused.get(page, ())), typed)
        root = overlay.records(work.shape(), work.labels.get(page, []), found, work.is_list)
        return root, overlay.approved


def apply(wrapper: Wrapper | None, work: Work, pages: OpenPages) -> Lesson:
    """The lesson of a given wrapper, as yet without doubts."""
    found = {name: wrapper.locate(page) for name, page in pages.items()} if wrapper else {}
    return Lesson(work, pages, wrapper, found=found)


def learn_lesson(work: Work, pages: OpenPages) -> Lesson:
    lesson = apply(work.rules, work, pages)
    try:
        if work.rules:
            lesson = _revised(lesson)
        elif examples := _examples(work, pages):
            lesson = apply(induce(examples, _unlabelled(examples, pages)), work, pages)
    except WrapperError as error:
        lesson = replace(lesson, failure=str(error))
    if lesson.wrapper and work.types:
        typed, failure = with_types(lesson.wrapper, work.types, pages.values())
        lesson = replace(apply(typed, work, pages), failure=lesson.failure or failure)
    right = [name for name in work.labels if work.touched and _is_right(lesson.sheet(name).root)]
    wrapper = lesson.wrapper
    if wrapper and any(lesson.found[name] and inspect_page(wrapper, pages[name]).suspect for name in right):
        trusted = trusting(wrapper, [pages[name] for name in right], list(pages.values()))
        lesson = replace(lesson, wrapper=trusted)
    return lesson.reviewed()


def in_order(work: Work, pages: OpenPages) -> Work:
    """Typed lists may be in any order. That of the page is taken if the rules agree better with it."""
    labels = {name: in_page_order(Example(pages[name], own)).labels for name, own in work.examples().items()}
    if labels == work.examples():
        return work
    ordered, lesson = replace(work, labels=Work.from_examples(labels).labels), learn_lesson(work, pages)
    return min(work, ordered, key=lambda one: len(replace(lesson, work=one).disputes()))


def _is_right(root: Items) -> bool:
    return is_said(root) and not any(node.is_disputed for node in nodes_in(root))


def teachable(work: Work, pages: OpenPages) -> Work:
    """Without the fields that have no value on their pages, which the learner would refuse."""
    shown = {
        names[:depth]
        for page, records in work.labels.items()
        for names, value in values_in(records)
        if pages.locator(page).occurrences(value)
        for depth in range(len(names) + 1)
    }
    for path, _ in fields_of(work.labelled_shape()):
        if path not in shown:
            work = work.with_field(path, lambda _: {})
    return work if shown else replace(work, labels={})


def _examples(work: Work, pages: OpenPages) -> list[Example]:
    return [Example(pages[name], labels) for name, labels in teachable(work, pages).examples().items()]


def _unlabelled(examples: list[Example], pages: OpenPages) -> list[Page]:
    return [page for page in pages.values() if all(page is not example.page for example in examples)]


def _revised(kept: Lesson) -> Lesson:
    """The least change that does what the user said: none, some fields, or also where the records are."""
    work, pages = kept.work, kept.pages
    assert kept.wrapper
    if not (wanted := _unmet(kept)):
        return kept
    tried, failure = [], None
    most = max(map(len, kept.found.values()))
    for recuts, records in [(False, 0), (True, 0), (True, most)] if work.is_list else [(False, 0)]:
        examples = _examples(kept.filled(work.shape().fields, records), pages)
        try:
            wrapper = revise(kept.wrapper, examples, _unlabelled(examples, pages), set(wanted), recuts)
        except WrapperError as error:
            failure = error
            continue
        tried.append(apply(wrapper, work, pages))
        if not (recuts or _unmet(tried[-1])):
            break
    if failure and not tried:
        raise failure

    def harm(lesson: Lesson) -> tuple[int, int]:
        return len(_unmet(lesson)), sum(
            abs(len(lesson.found[name]) - len(kept.found[name])) for name in pages
        )

    return min([kept, *tried], key=harm)


def _unmet(lesson: Lesson) -> list[str]:
    """The field of each thing that the user has asked for, and that the wrapper does not do."""
    assert lesson.wrapper
    work, has = lesson.work, dict(fields_of(shape_of(lesson.wrapper)))
    lacking = [
        path[0]
        for path, shape in fields_of(teachable(work, lesson.pages).labelled_shape())
        if path not in has or has[path].is_list != shape.is_list
    ]
    return [name for name in (*lacking, *(name for _, name, _ in lesson.disputes())) if name in work.touched]


def _disputes(root: Items, work: Work) -> Iterator[tuple[str, str]]:
    for row in root.items:
        assert isinstance(row, Row)
        if row.is_refused:
            yield RECORDS, f"a record {row.doubt}"
        elif work.is_list and not row.is_given and any(cell.is_disputed for cell in cells_in(row)):
            yield RECORDS, "a labelled record is not found"
        for name, child in row.fields.items():
            yield from ((name, f"“{name}” {node.doubt}") for node in nodes_in(child) if node.is_disputed)
