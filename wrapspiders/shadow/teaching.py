"""Learn a wrapper from a few pairs, and keep the fields in which it agrees with the others too."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any

from wrappers import Example, Wrapper
from wrappers.editing import keep_fields, set_types
from wrappers.errors import WrapperError
from wrappers.examples import Record
from wrappers.labelling import Document, Locator, Spellings, induce
from wrappers.markup import visible_text
from wrappers.pages import Page
from wrapspiders.shadow.forms import (
    MARKUP,
    Form,
    Lesson,
    Sort,
    Taught,
    as_list,
    differences,
    filled_fields,
    rows_of,
)

_TAUGHT, _MOST_TAUGHT, _ROUNDS = 4, 7, 3
_LABELLED_RECORDS = 30  # of a list
_UNLABELLED_CHARACTERS = 1_500_000
_LOOKED_AT = 4  # the pages on which a field's values are looked for, before it is taught
_INNER_FIELDS = 20  # with more, a field is a table of whatever the page has, and no record
_SEPARATORS = (", ", "; ", " | ", " > ", " / ", ",", ";", "|", "\n")
_ELEMENT = re.compile(r"\s*<[a-z][^<>]*>")


@dataclass(frozen=True)
class _Trial:
    """How a wrapper fares on all the lessons."""

    wrapper: Wrapper
    forms: dict[str, Form]
    rows: list[list[tuple[Record, Record]]]
    misses: list[Counter[str]]  # for each lesson, the items in which each field differs
    shares: dict[str, float]  # of each field's values that differ


def teach(
    lessons: Sequence[Lesson], sorts: Mapping[str, list[Sort]], others: Sequence[Page], tolerance: float
) -> Taught | None:
    """A wrapper of those fields of `sorts` that it gets right, but for a `tolerance` of their values."""
    standing = _standing(lessons, [name for name in sorts if sorts[name]])
    names = list(standing)
    labelled = [
        (page, [{name: form.unpacked(item.get(name)) for name, form in standing.items()} for item in items])
        for page, items in lessons
    ]
    is_list = any(len(items) > 1 for _, items in lessons)
    taught = _first_taught(labelled, names)
    trials: list[_Trial] = []
    pages = _unlabelled(lessons)
    while names and len(trials) < _ROUNDS:
        numbers = [name for name in names if sorts[name] == ["number"]]
        wrapper = _learn(
            _with_signs([labelled[n] for n in taught], numbers), names, is_list, [*pages, *others]
        )
        if wrapper is None:
            break
        trials.append(trial := _try(wrapper, lessons, sorts, standing))
        kept, failed = _mendable(trial, taught)
        if not failed and (len(kept) == len(trial.forms) or not is_list):
            break
        names, taught = kept, taught + failed[:2]
    return _best_of(trials, lessons, tolerance)


def _mendable(trial: _Trial, taught: Sequence[int]) -> tuple[list[str], list[int]]:
    """The fields to keep, and further lessons that they fail on.

    More labels cannot help a field that does not even give back those it has.
    """
    kept = [name for name in trial.forms if 2 * sum(trial.misses[n][name] > 0 for n in taught) <= len(taught)]
    return kept, [
        n for n, missed in enumerate(trial.misses) if n not in taught and any(map(missed.get, kept))
    ]


def _unlabelled(lessons: Sequence[Lesson]) -> list[Page]:
    """As many of the pages as the learner has time for."""
    pages = [page for page, _ in lessons]
    return pages[: 1 + _UNLABELLED_CHARACTERS * len(pages) // (1 + sum(len(page.text) for page in pages))]


def _best_of(trials: Sequence[_Trial], lessons: Sequence[Lesson], tolerance: float) -> Taught | None:
    """The wrapper that gets most right, without the fields that it gets wrong."""
    best = max(
        trials, key=lambda one: sum(1 - s for s in one.shares.values() if s <= tolerance), default=None
    )
    if best is None or not (covered := [name for name, share in best.shares.items() if share <= tolerance]):
        return None
    forms = {name: best.forms[name].fitted(list(_agreeing(best, lessons, name))) for name in covered}
    return Taught(keep_fields(best.wrapper, covered), forms)


def _standing(lessons: Sequence[Lesson], names: Sequence[str]) -> dict[str, Form]:
    """The fields of which most values stand on their pages, each with the packing that must be undone."""
    locator = cache(lambda page: Locator(Document(page)))
    standing = {}
    for name in names:
        cells = [(page, values) for page, items in lessons if (values := _values(items, name))]
        inner = {key for _, values in cells for value in values if isinstance(value, dict) for key in value}
        packings = _packings([value for _, values in cells for value in values])
        # A value without a separator says nothing of it.
        telling = [cell for cell in cells if any(one in str(cell[1][0]) for one in packings[1:])] or cells
        for packing in packings:
            form = Form(packing=packing)
            found = [
                bool(locator(page).occurrences(leaf))
                for page, values in telling[:_LOOKED_AT]
                for leaf in islice(_leaves(form.unpacked(values)), 5)
            ]
            if 2 * sum(found) > len(found) and len(inner) <= _INNER_FIELDS:
                standing[name] = form
                break
    return standing


def _packings(values: Sequence[Any]) -> list[str]:
    """How the spider may have made these values of the page's, likeliest first."""
    if not (values and all(isinstance(value, str) for value in values)):
        return [""]
    if all(_ELEMENT.match(value) for value in values):
        return [MARKUP]
    return ["", *(one for one in _SEPARATORS if any(one in value for value in values))]


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    elif value is not None:
        yield value


def _first_taught(lessons: Sequence[Lesson], names: Sequence[str]) -> list[int]:
    """Lessons that between them show each field there and absent. Some are left to check on."""
    taught: list[int] = []
    shown: set[tuple[str, int]] = set()
    for number, (_, items) in enumerate(lessons):
        shows = {
            (name, min(len(as_list(item.get(name))), 2))
            for item in items[:_LABELLED_RECORDS]
            for name in names
        }
        if not shows <= shown and len(taught) < _MOST_TAUGHT:
            taught.append(number)
            shown |= shows
    others = [number for number in range(len(lessons) - 1) if number not in taught]
    return taught + others[: max(0, min(_TAUGHT, len(lessons) - 1) - len(taught))]


def _with_signs(lessons: Sequence[Lesson], names: Sequence[str]) -> list[Lesson]:
    """The lessons, with 9.5 as `$9.50` in each field of which all values have a sign on their pages.

    A profile then knows them for money, and a repair can find them as whole texts.
    """
    spellings = [Spellings(partial(_shown, page)) for page, _ in lessons]
    signed = [[dict(item) for item in items[:_LABELLED_RECORDS]] for _, items in lessons]
    for name in names:
        cells = [
            (item, max(own.of(item[name]), key=len, default="0"))
            for own, items in zip(spellings, signed, strict=True)
            for item in items
            if item.get(name) is not None
        ]
        if not any(written[0].isdigit() and written[-1].isdigit() for _, written in cells):
            for item, written in cells:
                item[name] = written
    return [(page, items) for (page, _), items in zip(lessons, signed, strict=True)]


def _shown(page: Page) -> list[str]:
    return [visible_text(page.text)]


def _learn(
    lessons: Sequence[Lesson], names: Sequence[str], is_list: bool, pages: Sequence[Page]
) -> Wrapper | None:
    """One field that teaches no rule must not cost the others theirs."""

    def attempt(names: Sequence[str], pages: Sequence[Page]) -> Wrapper | None:
        examples = []
        for page, items in lessons:
            labels = [{name: item.get(name) for name in names} for item in items]
            if labels := [one for one in labels if any(value is not None for value in one.values())]:
                examples.append(Example(page, labels if is_list else labels[0]))
        with suppress(WrapperError):
            return induce(examples, pages)
        return None

    if (wrapper := attempt(names, pages)) or len(names) == 1:
        return wrapper
    learnable = [name for name in names if attempt([name], ())]
    return attempt(learnable, pages) if 0 < len(learnable) < len(names) else None


def _try(
    wrapper: Wrapper, lessons: Sequence[Lesson], sorts: Mapping[str, list[Sort]], standing: Mapping[str, Form]
) -> _Trial:
    """Each field takes the first of its sorts in which it agrees best."""
    forms = {name: Form(sorts[name][0], packing=standing[name].packing) for name in wrapper.field_names}
    for name, form in forms.items():
        wrapper = _typed(wrapper, name, form.sort, lessons)
    best = _compare(wrapper, forms, lessons)
    for name in forms:
        for sort in sorts[name][1:]:
            if best.shares[name] and not forms[name].packing:
                typed = _typed(best.wrapper, name, sort, lessons)
                trial = _compare(typed, best.forms | {name: Form(sort)}, lessons)
                best = trial if trial.shares[name] < best.shares[name] else best
    return best


def _typed(wrapper: Wrapper, name: str, sort: Sort, lessons: Sequence[Lesson]) -> Wrapper:
    """The spider's numbers and dates settle how the site writes them."""
    if sort in ("number", "date"):
        labels = [
            (value, page) for page, items in lessons for value in _values(items[:_LABELLED_RECORDS], name)
        ]
        with suppress(WrapperError):
            return set_types(wrapper, {name: sort}, [page for page, _ in lessons], {name: labels})
    return wrapper


def _compare(wrapper: Wrapper, forms: dict[str, Form], lessons: Sequence[Lesson]) -> _Trial:
    rows, misses, values = [], [], Counter[str]()
    for page, items in lessons:
        # The spider may pass over records on purpose, but the wrapper must find each item.
        own = rows_of(forms, items, wrapper.extract(page), page)[: len(items)]
        rows.append([(item or {}, record or {}) for item, record in own])
        misses.append(Counter(one.field for one in differences(forms, rows[-1], page)))
        values.update(filled_fields(forms, rows[-1]))
    shares = {name: sum(own[name] for own in misses) / values[name] if values[name] else 1 for name in forms}
    return _Trial(wrapper, forms, rows, misses, shares)


def _agreeing(trial: _Trial, lessons: Sequence[Lesson], name: str) -> Iterator[tuple[Any, Any]]:
    key = trial.forms[name].key
    for (page, _), rows in zip(lessons, trial.rows, strict=True):
        for item, record in rows:
            if name in record and key(item.get(name), page) == key(record[name], page):
                yield item[name], record[name]


def _values(items: Sequence[Record], name: str) -> list[Any]:
    return [value for item in items for value in as_list(item.get(name))]
