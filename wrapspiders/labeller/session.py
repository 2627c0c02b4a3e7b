"""One sitting at the labeller: the pages, the work on them, and its history."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path as File

import wrappers
from wrappers import Wrapper
from wrappers.editing import drop_fields, rename_fields, set_types
from wrappers.errors import WrapperError
from wrappers.examples import Listed, Record
from wrappers.labelling import graft
from wrappers.pages import Page
from wrapspiders.labeller.alterations import alterations
from wrapspiders.labeller.cells import Path, said_values
from wrapspiders.labeller.draft import Draft
from wrapspiders.labeller.labels import FieldPath, Work, check_name, fields_of, shape_of
from wrapspiders.labeller.lesson import RECORDS, Lesson, OpenPages, apply, learn_lesson
from wrapspiders.labeller.proposals import Proposals
from wrapspiders.labeller.sheet import Answer, Sheet
from wrapspiders.tables.examples import write_examples

_UNDO_STEPS = 200
_LESSONS_KEPT = 5
_ASSUMED_PAGES, _ASSUMED_RECORDS = 3, 30  # that teach a proposal to records which are cut otherwise
_LISTED_DISPUTES = 3


class WouldLose(Exception):
    """A change would drop something of the user's, and needs their consent."""


@dataclass
class Files:
    wrapper: File
    examples: File
    are_ours: bool = False  # they may be replaced without a question

    def in_the_way(self) -> list[File]:
        return [] if self.are_ours else [file for file in (self.wrapper, self.examples) if file.exists()]

    def saved_wrapper(self) -> Wrapper | None:
        with suppress(WrapperError):
            return wrappers.load(self.wrapper)
        return None


class Session:
    """Not safe for threads: the server calls it from one."""

    def __init__(
        self, pages: Mapping[str, Page], work: Work, proposals: Proposals | None, draft: Draft, files: Files
    ) -> None:
        self.pages, self.work, self.proposals, self.files = OpenPages(pages), work, proposals, files
        self.past: list[Work] = []
        self.future: list[Work] = []
        self.saved: Work | None = None
        self.revision = 0
        self.draft_failure = ""
        self._draft = draft
        self._lessons: list[tuple[Work, Lesson]] = []

    @property
    def lesson(self) -> Lesson:
        """Until the user has a field, that of the proposals."""
        for work, lesson in self._lessons:
            if work is self.work:
                return lesson
        proposed = self.proposals.wrapper(self.work) if self.proposals and self.is_preview else None
        shown = replace(self.work, kept=proposed, is_list=proposed.is_list) if proposed else self.work
        lesson = learn_lesson(shown, self.pages)
        self._lessons = [(self.work, lesson), *self._lessons[:_LESSONS_KEPT]]
        return lesson

    @property
    def is_preview(self) -> bool:
        return not (self.work.labels or self.work.kept) and bool(
            self.proposals and self.proposals.names(self.work)
        )

    def add_pages(self, pages: Mapping[str, Page]) -> None:
        if new := {name: page for name, page in pages.items() if name not in self.pages}:
            self.pages.update(new)
            self._lessons, self.revision = [], self.revision + 1
            self.saved = self.saved if self.work.kept else None  # the rules are learned anew

    def open(self, name: str, page: Page) -> None:
        """Add a page that the user has asked for, and that is to come back after a restart."""
        self.add_pages({name: page})
        self._draft.opened.append(name)
        self._show(self.work)

    def propose(self, proposals: Proposals) -> None:
        self.proposals = proposals
        if self.is_preview:
            self._lessons, self.revision = [], self.revision + 1

    def seek(self, found: Wrapper | None, missed: Mapping[str, str], types: Mapping[str, str]) -> None:
        """Propose fields that the user has asked for, and so wants. Those `missed` wait for a click."""
        work, own = self.work, self.work.shape().fields
        wanted = {name: name for name in found.field_names if name not in own} if found else {}
        missed = {name: why for name, why in missed.items() if name.partition(".")[0] not in own}
        types = {**{name: types[name] for name in missed if name in types}, **work.types}
        self.work = replace(work, proposed={**wanted, **work.proposed}, sought=missed, types=types)
        self.proposals, self.revision = Proposals(found) if found else None, self.revision + 1

    def pick(self, page: str, field: FieldPath, value: str, at: int, answer: Answer, several: bool) -> None:
        """Label a clicked value. Raises AlreadyLabelled if that needs the user's `answer`."""
        check_name(field)
        work, lesson = self.work, self.lesson
        if self.proposals and field[0] not in work.shape().fields:
            # A clicked proposal gives its shape to the user's field. Its values do not become labels.
            if name := self.proposals.clicked(work, self.pages[page], field, value):
                proposed = shape_of(self.proposals.wrapper(work) or self.proposals.original).fields[name]
                several |= proposed.is_list and not proposed.fields
                work = self.proposals.renamed(work, {name: None})
                work = replace(work, is_list=lesson.work.is_list)
            if self.is_preview:
                work = self._taking(work, self.proposals.wanted(work))
                lesson = apply(work.rules, work, self.pages)
        _check_fits(field, work)
        if several or answer == "value":
            work = self._with_several(work, lesson, field, True)
        sheet = _without_guesses(lesson, work, page, field).sheet(page, work)
        sheet.pick(field, sheet.locate(value, at), answer)
        work = _with_sheet(work, page, sheet).touching(RECORDS, field[0])
        if answer == "record" and not work.is_list and len(work.labels[page]) > 1:
            work = _as_list(work, True)
        self._commit(work.with_several(field, True) if several else work)

    def edit(self, page: str, path: Path, change: Callable[[Sheet], None]) -> None:
        """Change what is under a path in a page's records. To do that to proposed ones is to keep them."""
        work, lesson = self.work, self.lesson
        if self.is_preview:
            work = self._taking(work, list(lesson.work.shape().fields))
        sheet = lesson.sheet(page, work)
        change(sheet)
        fields = [step for step in path if isinstance(step, str)][:1] or work.shape().fields
        self._commit(_with_sheet(work, page, sheet).touching(RECORDS, *fields))

    def keep(self, names: list[str]) -> None:
        if self.proposals and (left := [name for name in names if name in self.proposals.names(self.work)]):
            self._commit(self._taking(self.work, [*self.proposals.wanted(self.work), *left]))

    def rename(self, field: FieldPath, name: str) -> None:
        renamed, work = (*field[:-1], name), self.work
        check_name(renamed)
        own = dict(fields_of(work.shape()))
        proposed = self.proposals.names(work) if self.proposals else {}
        if renamed != field and (renamed in own or (field not in own and name in proposed)):
            raise WrapperError(f"There is already a field named “{name}”.")
        if field in own:
            if work.kept and _has(work.kept, field):
                work = replace(work, kept=rename_fields(work.kept, {".".join(field): name}))
            work = work.touching(renamed[0]) if field[0] in work.touched else work
            self._commit(work.with_field(field, lambda label: {name: label}).with_types_moved(field, name))
        elif self.proposals and len(field) == 1 and field[0] in proposed:
            self._commit(self.proposals.renamed(work, {field[0]: name}))
        else:
            raise WrapperError(f"There is no field named “{'.'.join(field)}”.")

    def drop(self, field: FieldPath) -> None:
        """A field that is gone already, as after a double click, is no error."""
        work = self.work
        if field not in dict(fields_of(work.shape())):
            if self.proposals and len(field) == 1 and field[0] in self.proposals.names(work):
                self._commit(self.proposals.renamed(work, {field[0]: None}))
            elif field[0] in work.sought:
                self._commit(
                    replace(work, sought={n: why for n, why in work.sought.items() if n != field[0]})
                )
            return
        for page in work.labels if work.is_list or len(field) > 1 else ():
            sheet = self.lesson.sheet(page)
            sheet.drop(field)
            work = work.with_page(page, sheet.labels())
        if work.kept and _has(work.kept, field):
            values = [path for path, shape in fields_of(shape_of(work.kept)) if not shape.fields]
            is_last = all(path[: len(field)] == field for path in values)
            work = replace(work, kept=None if is_last else drop_fields(work.kept, [".".join(field)]))
        work = work.with_field(field, lambda _: {}).with_types_moved(field, None)
        self._commit(work if work.shape().fields else replace(work, labels={}, refused={}))

    def set_several(self, field: FieldPath, several: bool, is_sure: bool) -> None:
        self._commit_or_ask(self._with_several(self.work, self.lesson, field, several), is_sure)

    def set_type(self, field: FieldPath, kind: str) -> None:
        """Raises OpenFormatError if the user must say how the values are written."""
        work, name = self.work, ".".join(field)
        set_types(self._wrapper(), {name: kind}, self.pages.values())
        self._commit(replace(work, types={**work.types, name: kind}))

    def set_list(self, is_list: bool, is_sure: bool) -> None:
        if is_list != self.work.is_list:
            self._commit_or_ask(_as_list(self.work, is_list), is_sure)

    def undo(self) -> None:
        if self.past:
            self.future.append(self.work)
            self._show(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.work)
            self._show(self.future.pop())

    def warnings(self) -> list[str]:
        """What the user should know before saving: what changes in the file, and what is not as they said."""
        lesson, wrapper = self.lesson, self._wrapper()
        old, unopened = self.files.saved_wrapper(), () if self.files.are_ours else self.work.unopened
        said = [
            *lesson.work.shape().fields,
            *(self.proposals.wanted(self.work) if self.proposals else ()),
            *self.work.sought,
        ]
        disputes = list(dict.fromkeys(f"On {page}, {reason}." for page, _, reason in lesson.disputes()))
        return [
            *(alterations(old, wrapper, self.pages) if old else ()),
            *(
                f"“{name}” is not labelled or kept yet, and is left out."
                for name in dict.fromkeys(said)
                if name not in wrapper.field_names
            ),
            *(f"{page} could not be opened, so its labels are left out." for page in unopened),
            *disputes[:_LISTED_DISPUTES],
            *filter(None, [lesson.failure]),
        ]

    def save(self) -> None:
        wrapper, lesson = self._wrapper(), self.lesson
        # An examples file shows that pages are lists only by having two records of one.
        is_short = lesson.work.is_list and all(len(own) < 2 for own in lesson.work.labels.values())
        work = lesson.filled(wrapper.field_names, 2) if is_short else lesson.filled(())
        types = {name: self.work.types.get(name, wrapper.type_of(name)) for name in wrapper.field_names}
        for name in (name for name, kind in types.items() if kind != "text"):
            work = work.with_field((name,), partial(_under, f"{name}:{types[name]}"))
        write_examples(self.files.examples, work.examples())
        if self.files.saved_wrapper() != wrapper:  # or its layout, if written by hand, would be lost
            wrapper.save(self.files.wrapper)
        self.files.are_ours, self.saved = True, self.work
        self._write_draft()

    def _wrapper(self) -> Wrapper:
        if self.lesson.wrapper is None:
            raise WrapperError(self.lesson.failure or "There is nothing to save yet: label a value first.")
        return self.lesson.wrapper

    def _with_several(self, work: Work, lesson: Lesson, field: FieldPath, several: bool) -> Work:
        """A kept field that has no label shows its new shape by assumed values."""
        if work.rules and _has(work.rules, field) and work.rules == lesson.work.rules:
            is_same = dict(fields_of(work.shape()))[field].is_list == several
            work = work if is_same else replace(work, labels=lesson.filled(field[:1]).labels)
        return work.with_several(field, several)

    def _taking(self, work: Work, names: list[str]) -> Work:
        """Make proposals the user's fields: with their rules if these fit, or else by their values."""
        if not (self.proposals and (taken := self.proposals.wrapper(work, names))):
            return work
        work = self.proposals.renamed(work, dict.fromkeys(taken.field_names))
        if self.is_preview:
            return replace(work, kept=taken, is_list=taken.is_list)
        own = self._wrapper()
        if own.is_list == taken.is_list and (both := graft(own, taken, list(self.pages.values()))):
            return replace(work, kept=both)
        found = {page: taken.locate(self.pages[page]) for page in (*work.labels, *self.pages)}
        for page in [page for page in found if found[page]][:_ASSUMED_PAGES]:
            sheet = self.lesson.sheet(page)
            for record in found[page][: _ASSUMED_RECORDS if work.is_list else 1]:
                sheet.assume(record)
            work = work.with_page(page, sheet.labels())
        if missing := [name for name in taken.field_names if name not in work.shape().fields]:
            raise WrapperError(f"“{missing[0]}” has no value in these records.")
        types = {name: taken.type_of(name) for name in taken.types}
        return replace(work, types={**work.types, **types}).touching(*taken.field_names)

    def _commit_or_ask(self, work: Work, is_sure: bool) -> None:
        before, after = (len(list(said_values(list(one.labels.values())))) for one in (self.work, work))
        if before > after and not is_sure:
            raise WouldLose(f"This drops {before - after:,} of your {before:,} labels.")
        self._commit(work)

    def _commit(self, work: Work) -> None:
        fields = work.shape().fields  # refuses labels that contradict each other, before they are kept
        if fields.keys() & work.sought.keys():
            work = replace(
                work, sought={name: why for name, why in work.sought.items() if name not in fields}
            )
        self.past, self.future = [*self.past[-_UNDO_STEPS:], self.work], []
        self._show(work)

    def _show(self, work: Work) -> None:
        self.work, self.revision = work, self.revision + 1
        self._write_draft()

    def _write_draft(self) -> None:
        self.draft_failure = ""
        unsaved = None if self.saved is self.work else self.work
        try:
            self._draft.write(unsaved, self.pages, self.proposals.original if self.proposals else None)
        except OSError as error:
            self.draft_failure = f"Unsaved labels would be lost if the labeller stopped: {error.strerror}."


def _without_guesses(lesson: Lesson, work: Work, page: str, field: FieldPath) -> Lesson:
    """From one labelled record of a list, the others are only a guess, and must not place a click."""
    if work.rules or page not in work.labels:
        return lesson
    records = [record for own in work.labels.values() for record in own]
    if work.is_list and len(records) == 1:
        return replace(lesson, found={})
    if len(field) > 1 and sum(len(record.get(field[0]) or ()) for record in records) == 1:
        found = [{name: one[name] for name in one if name != field[0]} for one in lesson.found.get(page, ())]
        return replace(lesson, found={page: list(filter(None, found))})
    return lesson


def _under(heading: str, label: object) -> Record:
    return {heading: label}


def _with_sheet(work: Work, page: str, sheet: Sheet) -> Work:
    return replace(
        work.with_page(page, sheet.labels()), refused={**work.refused, page: sorted(sheet.refused)}
    )


def _as_list(work: Work, is_list: bool) -> Work:
    labels = {page: Listed(own, True) if is_list else own[:1] for page, own in work.labels.items() if own}
    return replace(work, labels=labels, is_list=is_list)


def _has(wrapper: Wrapper, field: FieldPath) -> bool:
    return field in dict(fields_of(shape_of(wrapper)))


def _check_fits(field: FieldPath, work: Work) -> None:
    for path, shape in fields_of(work.shape()):
        name = ".".join(path)
        if path == field and shape.fields:
            raise WrapperError(f"“{name}” holds records; name one of its fields, as in {name}.title.")
        if path != field and path == field[: len(path)] and not shape.fields:
            raise WrapperError(f"“{name}” is a value, so it cannot have fields of its own.")
