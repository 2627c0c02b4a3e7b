"""The fields that `discover` or `adapt` proposes, and that the user has not taken yet."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from wrappers import Wrapper
from wrappers.editing import keep_fields, rename_fields
from wrappers.findings import MatchError
from wrappers.labelling import Seeker
from wrappers.pages import Page
from wrapspiders.labeller.cells import values_in
from wrapspiders.labeller.labels import PAGE_COLUMN, FieldPath, Work


def guess(seeker: Seeker, pages: list[Page]) -> tuple[Wrapper | None, dict[str, str]]:
    """The wrapper of the sought fields that have a likely place, and why each of the others has none."""
    try:
        wrapper = seeker.guess(pages)
        findings = wrapper.findings
    except MatchError as error:
        wrapper, findings = None, tuple(error.findings)
    return wrapper, {one.field: str(one).partition(": ")[2] for one in findings if not one.is_kept}


@dataclass(frozen=True)
class Proposals:
    original: Wrapper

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
        return [now for now, name in self.names(work).items() if name in work.proposed]

    def wrapper(self, work: Work, only: Collection[str] | None = None) -> Wrapper | None:
        names = {now: name for now, name in self.names(work).items() if only is None or now in only}
        if not names:
            return None
        kept = keep_fields(self.original, list(names.values()))
        return rename_fields(kept, {name: now for now, name in names.items() if name != now})

    def renamed(self, work: Work, changes: Mapping[str, str | None]) -> Work:
        """A proposal that is renamed to None is dropped."""
        names = self.names(work)
        return replace(work, proposed={**work.proposed, **{names[now]: new for now, new in changes.items()}})

    def clicked(self, work: Work, page: Page, field: FieldPath, value: str) -> str | None:
        """The proposal that a click is on, if any. A list counts only under its proposed name."""
        records, names = self.original.locate(page), self.names(work)
        for now in [field[0]] if field[0] in names else names:
            for found in (record.get(names[now]) for record in records):
                if (found == value and len(field) == 1) or (
                    now == field[0] and (field[1:], value) in values_in(found)
                ):
                    return now
        return None
