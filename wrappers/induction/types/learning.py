"""Learn a wrapper whose fields have types: labels become texts, those teach the rules, and formats follow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, TypeAlias

from wrappers.errors import LearningError
from wrappers.examples import Example, FieldLabels, ImpliedType, LabelProblem, labels_by_field, relabelled
from wrappers.html.tags import is_json
from wrappers.induction.labels.spellings import Amount, CurrencyCode
from wrappers.induction.types.clutter import without_clutter
from wrappers.induction.types.ends import with_whole_labels
from wrappers.induction.types.marks import needs_mark, with_marks
from wrappers.induction.types.prices import price_showing, with_currency
from wrappers.induction.types.setting import (
    evidence_for,
    json_numbers,
    own_pages,
    require_fields,
    set_types,
)
from wrappers.pages import Page
from wrappers.rules.catalog import Group, with_nodes
from wrappers.rules.typed import field_nodes
from wrappers.rules.wrapper import Wrapper
from wrappers.types.currencies import SHARED_SIGNS, signs_in
from wrappers.types.dates import as_date
from wrappers.types.model import LONG_TYPES, MARK_TYPES, PARSED_TYPES, FieldType, TypeLike, as_type

Learner: TypeAlias = Callable[[Sequence[Example]], Wrapper]


def with_types(
    learn: Learner,
    named: Sequence[tuple[str, Example]],
    unlabelled: Sequence[Page],
    types: Mapping[str, TypeLike],
) -> Wrapper:
    """What `learn` makes of the examples, with the given types and those that labels and JSON imply."""
    given = _given(types, labels_by_field(example for _, example in named))
    long = [name for name, kind in given.items() if kind.name in LONG_TYPES]
    examples, ended = with_whole_labels([example for _, example in named], long)
    labels = labels_by_field(examples)
    kinds = _implied(labels) | given
    require_fields(kinds, labels)
    examples = [relabelled(one, lambda name, label, _: _as_typed(label, kinds.get(name))) for one in examples]
    labels = labels_by_field(examples)
    kinds |= _currencies(kinds, labels)
    if unmarked := _unmarked(kinds, labels):
        kinds |= with_marks(learn, examples, unlabelled, unmarked)
    wrapper = _needing_no_marks(_with_currencies(learn, examples, kinds), kinds)
    labelled = [example.page for example in examples]
    if not (kinds or ended or any(is_json(page.text) for page in labelled)):
        return wrapper
    pages, learned = own_pages(wrapper, [*labelled, *unlabelled]), field_nodes(wrapper.layouts)
    kinds = {name: kind for name, kind in (json_numbers(wrapper, pages) | kinds).items() if name in learned}
    wrapper = without_clutter(wrapper, {name: ended[name] for name in ended if name in learned}, pages)
    in_full = {name: () for name in long if name in learned and name not in ended}
    wrapper = set_types(without_clutter(wrapper, in_full, pages, labelled), kinds, pages, labels)
    problems = _problems(wrapper, pages, labels, {example.page: name for name, example in named})
    return replace(wrapper, problems=(*wrapper.problems, *problems))


def _given(types: Mapping[str, TypeLike], written: FieldLabels) -> dict[str, FieldType]:
    """The types, without the implied ones of fields whose labels all stand in their pages as written."""
    given = {}
    for name, kind in types.items():
        if isinstance(kind, ImpliedType) and all(label in page.text for label, page in written.get(name, ())):
            continue
        given[name] = as_type(kind, name)
    return given


def _unmarked(kinds: Mapping[str, FieldType], labels: FieldLabels) -> dict[str, FieldType]:
    return {name: kind for name, kind in kinds.items() if needs_mark(kind, labels[name])}


def _with_currencies(learn: Learner, examples: Sequence[Example], kinds: Mapping[str, FieldType]) -> Wrapper:
    """What is learned, where each currency has the rules of a price that shows it, or else its own."""
    labels = labels_by_field(examples)
    currencies = [name for name, kind in kinds.items() if kind.name == "currency"]
    if not currencies or len(currencies) == len(labels):
        return learn(examples)
    with suppress(LearningError):
        wrapper = learn([relabelled(one, lambda _, label, __: label, currencies) for one in examples])
        prices = {name: price_showing(wrapper, name, labels) for name in currencies}
        if all(prices.values()):
            for name, price in prices.items():
                wrapper = with_currency(wrapper, name, price, list(labels))
            return wrapper
    return learn(examples)


def _needing_no_marks(wrapper: Wrapper, kinds: Mapping[str, FieldType]) -> Wrapper:
    """A record without a mark is as whole as any, so marks do not count towards its least of fields."""
    marks = [name.rpartition(".")[0] for name, kind in kinds.items() if kind.name in MARK_TYPES]

    def changed(path: tuple[str, ...], node: Any) -> Any:
        if not isinstance(node, Group) or ".".join(path) not in marks:
            return node
        others = len(node.fields) - marks.count(".".join(path))
        return replace(node, least=max(1, min(node.least, others // 2)))

    layouts = tuple(with_nodes(layout, changed) for layout in wrapper.layouts)
    return replace(wrapper, layouts=layouts) if marks else wrapper


def _implied(labels: FieldLabels) -> dict[str, FieldType]:
    """The type of each field whose labels are all numbers or all dates, or some of them truth values."""
    kinds = {}
    for name, own in labels.items():
        for kind, classes in (("number", (int, float, Decimal)), ("date", (date,))):
            if own and all(isinstance(label, classes) for label, _ in own):
                kinds[name] = FieldType(kind)
        if any(isinstance(label, bool) for label, _ in own):
            kinds[name] = FieldType("flag")
    return kinds


def _as_typed(label: Any, kind: FieldType | None) -> Any:
    """The value that a text stands for, where it cannot be the page's own spelling alone."""
    if kind is None or not isinstance(label, str):
        return label
    if kind.name == "number":
        return Amount(label)
    if kind.name == "date" and len(label) == 5 and label.isdecimal():  # a spreadsheet's count of days
        return date(1899, 12, 30) + timedelta(days=int(label))
    if kind.name == "date":
        with suppress(ValueError):
            return as_date(label.strip())
    return (
        CurrencyCode(label)
        if kind.name == "currency" and signs_in(label) == [label] and label.isupper()
        else label
    )


def _currencies(kinds: Mapping[str, FieldType], labels: FieldLabels) -> dict[str, FieldType]:
    """A field that is labelled with one code has that for a sign such as `$`."""
    codes = {name: {label for label, _ in labels[name] if isinstance(label, CurrencyCode)} for name in kinds}
    return {
        name: replace(kinds[name], code=str(min(own)))
        for name, own in codes.items()
        if len(own) == 1 and not kinds[name].code
    }


def _problems(
    wrapper: Wrapper, pages: Sequence[Page], labels: FieldLabels, names: Mapping[Page, str]
) -> Iterator[LabelProblem]:
    """The labels that the rules find, but that are not what the format makes of their text."""
    known = {(problem.page, problem.value) for problem in wrapper.problems}
    for name, kind in wrapper.types.items():
        for label, page in (
            evidence_for(wrapper, name, pages, labels).lost(kind) if kind.name in PARSED_TYPES else ()
        ):
            if (names[page], str(label)) not in known:
                reason = f"is not given back as a {kind}"
                shared = [sign for sign in signs_in(str(label)) if sign in SHARED_SIGNS]
                if shared and kind.name == "currency":
                    code = SHARED_SIGNS[shared[0]].split()[0]
                    reason += f": the pages leave open which; say it in the type, as currency:{code}"
                yield LabelProblem(names[page], name, str(label), reason)
