"""One sitting at the labeller: the pages, the work on them, and its history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path as File

from wrappers.errors import WrapperError
from wrappers.labelling import Document, Locator
from wrappers.pages import Page
from wrapspiders.labeller.cells import Overlay
from wrapspiders.labeller.draft import Draft
from wrapspiders.labeller.labels import FieldPath, Work, check_name, fields_of
from wrapspiders.labeller.lesson import Lesson, learn_lesson, preview
from wrapspiders.labeller.proposals import Proposals
from wrapspiders.labeller.sheet import Answer, Sheet
from wrapspiders.tables.examples import write_examples

_UNDO_STEPS = 200
_LESSONS_KEPT = 5


@dataclass
class Files:
    wrapper: File
    examples: File
    are_ours: bool = False  # they may be replaced without a question

    def in_the_way(self) -> list[File]:
        return [] if self.are_ours else [file for file in (self.wrapper, self.examples) if file.exists()]


class Session:
    """Not safe for threads: the server calls it from one."""

    def __init__(
        self, pages: Mapping[str, Page], work: Work, proposals: Proposals | None, draft: Draft, files: Files
    ) -> None:
        self.pages, self.work, self.proposals, self.files = dict(pages), work, proposals, files
        self.past: list[Work] = []
        self.future: list[Work] = []
        self.saved: Work | None = None
        self.revision = 0
        self.draft_failure = ""
        self._draft = draft
        self._locators: dict[str, Locator] = {}
        self._lessons: list[tuple[Work, Lesson]] = []

    @property
    def lesson(self) -> Lesson:
        """Without labels, that of the proposals."""
        for work, lesson in self._lessons:
            if work is self.work:
                return lesson
        proposed = None if self.work.labels or not self.proposals else self.proposals.wrapper(self.work)
        lesson = preview(proposed, self.pages) if proposed else learn_lesson(self.work, self.pages)
        self._lessons = [(self.work, lesson), *self._lessons[:_LESSONS_KEPT]]
        return lesson

    @property
    def is_preview(self) -> bool:
        return not self.work.labels and self.lesson.wrapper is not None

    def sheet(self, page: str) -> Sheet:
        return self._sheet(page, self.work, self.lesson)

    def add_pages(self, pages: Mapping[str, Page]) -> None:
        self.pages |= {name: page for name, page in pages.items() if name not in self.pages}
        self._lessons, self.revision = [], self.revision + 1

    def propose(self, proposals: Proposals) -> None:
        self.proposals = proposals
        if not self.work.labels:
            self._lessons, self.revision = [], self.revision + 1

    def pick(self, page: str, field: FieldPath, value: str, at: int, answer: Answer, several: bool) -> None:
        """Label a clicked value. Raises AlreadyLabelled if that needs the user's `answer`."""
        check_name(field)
        work, lesson = self.work, self.lesson
        if self.proposals and (self.is_preview or field[0] not in lesson.shape.fields):
            work = self.proposals.claimed(work, self.pages[page], field, value)
            work = self._with_proposals(work, self.proposals.wanted(work), page)
            if work is not self.work or self.is_preview:
                lesson = learn_lesson(work, self.pages)
        _check_fits(field, work)
        if several or answer == "value":
            work = work.with_several(field, True)
        if work.is_list and page in work.labels and sum(map(len, work.labels.values())) == 1:
            lesson = replace(lesson, found={})  # from one record, the others are only a guess
        sheet = self._sheet(page, work, lesson)
        sheet.pick(field, sheet.locate(value, at), answer)
        work = work.with_page(page, sheet.labels())
        if answer == "record" and len(work.labels[page]) > 1:
            work = replace(work, is_list=True)
        self._commit(work.with_several(field, True) if several else work)

    def edit(self, page: str, change: Callable[[Sheet], None]) -> None:
        """Change a page's records. To do that to proposed ones is to keep them."""
        work, lesson = self.work, self.lesson
        if self.is_preview:
            work = self._with_proposals(work, list(lesson.shape.fields), page)
        sheet = self._sheet(page, work, lesson)
        change(sheet)
        self._commit(work.with_page(page, sheet.labels()))

    def keep(self, page: str, names: list[str]) -> None:
        if not self.proposals or set(names) - self.proposals.names(self.work).keys():
            raise WrapperError("That field is no longer proposed.")
        work = self._with_proposals(self.work, [*self.proposals.wanted(self.work), *names], page)
        if missing := [name for name in names if name not in work.shape().fields]:
            raise WrapperError(f"“{missing[0]}” has no value on these pages.")
        self._commit(work)

    def rename(self, field: FieldPath, name: str) -> None:
        renamed = (*field[:-1], name)
        check_name(renamed)
        own = dict(fields_of(self.work.shape()))
        proposed = self.proposals.names(self.work) if self.proposals else {}
        if renamed != field and (renamed in own or (field not in own and name in proposed)):
            raise WrapperError(f"There is already a field named “{name}”.")
        if field in own:
            self._commit(self.work.with_field(field, lambda label: {name: label}))
        else:
            self._commit(self._with_proposal_renamed(field, name))

    def drop(self, field: FieldPath) -> None:
        if field not in dict(fields_of(self.work.shape())):
            self._commit(self._with_proposal_renamed(field, None))
            return
        work = self.work
        for page in work.labels if work.is_list or len(field) > 1 else ():
            sheet = self.sheet(page)
            sheet.drop(field)
            work = work.with_page(page, sheet.labels())
        self._commit(work.with_field(field, lambda _: {}))

    def set_several(self, field: FieldPath, several: bool) -> None:
        self._commit(self.work.with_several(field, several))

    def set_list(self, is_list: bool) -> None:
        labels = {page: records if is_list else records[:1] for page, records in self.work.labels.items()}
        self._commit(replace(self.work, labels=labels, is_list=is_list))

    def undo(self) -> None:
        if self.past:
            self.future.append(self.work)
            self._show(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.work)
            self._show(self.future.pop())

    def save(self) -> None:
        wrapper, work = self.lesson.wrapper, self.work.without_empty_fields()
        if wrapper is None:
            raise WrapperError(self.lesson.failure or "There is nothing to save yet: label a value first.")
        if self.is_preview:
            work = self._with_proposals(work, wrapper.field_names, next(iter(self.pages)))
        elif self.proposals and (waiting := self.proposals.wanted(work)):
            raise WrapperError(f"“{waiting[0]}” has no label and would be lost. Keep it, or drop it, first.")
        write_examples(self.files.examples, self._with_second_record(work).examples())
        wrapper.save(self.files.wrapper)
        self.files.are_ours, self.saved = True, self.work
        self._draft.discard()

    def _with_second_record(self, work: Work) -> Work:
        """An examples file shows that pages are lists only by having two records of one."""
        if work.is_list and all(len(records) == 1 for records in work.labels.values()):
            for page in work.labels:
                sheet = self._sheet(page, work, self.lesson)
                if len(sheet.root.items) > 1:
                    sheet.confirm((1,))
                    return work.with_page(page, sheet.labels()).without_empty_fields()
        return work

    def _sheet(self, page: str, work: Work, lesson: Lesson) -> Sheet:
        if page not in self._locators:
            self._locators[page] = Locator(Document(self.pages[page]))
        shape, is_list = (work.shape(), work.is_list) if work.labels else (lesson.shape, lesson.is_list)
        doubts = {doubt.path: doubt.reason for doubt in lesson.doubts.get(page, ())}
        root = Overlay(self._locators[page], doubts).records(
            shape, work.labels.get(page, []), lesson.found.get(page, []), is_list
        )
        return Sheet(self._locators[page], shape, root, is_list)

    def _with_proposals(self, work: Work, names: list[str], first_page: str) -> Work:
        """Turn proposals into labels, on the page in view if they stand on it."""
        if not (self.proposals and names):
            return work
        lesson = self.lesson
        if not work.labels:
            work = replace(work, is_list=self.proposals.original.is_list)
            lesson = learn_lesson(work, self.pages)
        pages = {name: self.pages[name] for name in (first_page, *work.labels, *self.pages)}
        changed = work
        for page, records in self.proposals.examples(work, dict.fromkeys(names), pages):
            known = self.lesson if self.is_preview and changed.labels else lesson
            sheet = self._sheet(page, changed, known)
            is_new = not sheet.root.items
            for record in records if work.is_list else records[:1]:
                sheet.add_record(record, is_new)
            changed = changed.with_page(page, sheet.labels())
        gone = {self.proposals.names(work)[name]: None for name in names if name in changed.shape().fields}
        return replace(changed, proposed={**work.proposed, **gone})

    def _with_proposal_renamed(self, field: FieldPath, name: str | None) -> Work:
        if not self.proposals or len(field) != 1 or field[0] not in self.proposals.names(self.work):
            raise WrapperError(f"There is no field named “{'.'.join(field)}”.")
        return self.proposals.renamed(self.work, {field[0]: name})

    def _commit(self, work: Work) -> None:
        work.shape()  # refuses labels that contradict each other, before they are kept
        self.past, self.future = [*self.past[-_UNDO_STEPS:], self.work], []
        self._show(work)

    def _show(self, work: Work) -> None:
        self.work, self.revision, self.draft_failure = work, self.revision + 1, ""
        try:
            self._draft.write(work, self.pages, self.proposals.original if self.proposals else None)
        except OSError as error:
            self.draft_failure = f"Unsaved labels would be lost if the labeller stopped: {error.strerror}."


def _check_fits(field: FieldPath, work: Work) -> None:
    for path, shape in fields_of(work.shape()):
        name = ".".join(path)
        if path == field and shape.fields:
            raise WrapperError(f"“{name}” holds records; name one of its fields, as in {name}.title.")
        if path != field and path == field[: len(path)] and not shape.fields:
            raise WrapperError(f"“{name}” is a value, so it cannot have fields of its own.")
