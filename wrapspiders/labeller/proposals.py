"""Fields that nobody has labelled yet: those of `discover`, or of the wrapper that was opened."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from wrappers import Wrapper
from wrappers.editing import keep_fields, rename_fields
from wrappers.examples import Record
from wrappers.pages import Page
from wrapspiders.labeller.cells import values_in
from wrapspiders.labeller.labels import PAGE_COLUMN, FieldPath, Work

_FIRST_RECORDS = 3


@dataclass(frozen=True)
class Proposals:
    original: Wrapper
    are_wanted: bool = False  # the user's own wrapper must not lose a field unasked

    def names(self, work: Work) -> dict[str, str]:
        """The proposals that are left: each one's name now, and its name in `original`."""
        taken = work.shape().fields
        names = {
            work.proposed.get(name, f"{name}_1" if name.lower() == PAGE_COLUMN else name): name
            for name in self.original.field_names
        }
        return {now: name for now, name in names.items() if now and now not in taken}

    def wanted(self, work: Work) -> list[str]:
        """Those that join the user's fields with the first label. To rename one is to want it."""
        return [now for now, name in self.names(work).items() if self.are_wanted or name in work.proposed]

    def wrapper(self, work: Work) -> Wrapper | None:
        if not (names := self.names(work)):
            return None
        kept = keep_fields(self.original, list(names.values()))
        return rename_fields(kept, {name: now for now, name in names.items() if name != now})

    def renamed(self, work: Work, changes: Mapping[str, str | None]) -> Work:
        """A proposal that is renamed to None is dropped."""
        names = self.names(work)
        return replace(work, proposed={**work.proposed, **{names[now]: new for now, new in changes.items()}})

    def claimed(self, work: Work, page: Page, field: FieldPath, value: str) -> Work:
        """To click a proposed value is to want its field. A list is taken only under the proposed name."""
        records, names = self.original.extract(page), self.names(work)
        for now in [field[0]] if field[0] in names else names:
            for found in (record.get(names[now]) for record in records):
                is_value = found == value and len(field) == 1 and not self.are_wanted
                if is_value or (now == field[0] and (field[1:], value) in values_in(found)):
                    return self.renamed(work, {now: field[0]})
        return work

    def examples(
        self, work: Work, fields: Iterable[str], pages: Mapping[str, Page]
    ) -> Iterator[tuple[str, list[Record]]]:
        """The first records of the first pages that, between them, show each of the fields."""
        wrapper, missing = self.wrapper(work), list(fields)
        for name, page in pages.items():
            if not (wrapper and missing):
                return
            found = wrapper.locate(page)
            firsts = {
                field: next(number for number, record in enumerate(found) if field in record)
                for field in missing
                if any(field in record for record in found)
            }
            count = max([_FIRST_RECORDS, *(number + 1 for number in firsts.values())])
            records = [{field: one[field] for field in firsts if field in one} for one in found[:count]]
            if firsts:
                yield name, list(filter(None, records))
            missing = [field for field in missing if field not in firsts]
