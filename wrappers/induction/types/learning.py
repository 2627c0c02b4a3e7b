"""Learn a wrapper whose fields have types: labels become texts, those teach the rules, and formats follow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, TypeAlias

from wrappers.examples import Example, FieldLabels, LabelProblem, labels_by_field, relabelled
from wrappers.induction.labels.spellings import CurrencyCode
from wrappers.induction.types.setting import (
    evidence_for,
    json_numbers,
    own_pages,
    require_fields,
    set_types,
)
from wrappers.pages import Page
from wrappers.rules.typed import field_nodes
from wrappers.rules.wrapper import Wrapper
from wrappers.types.currencies import SHARED_SIGNS, signs_in
from wrappers.types.dates import as_date
from wrappers.types.model import PARSED_TYPES, FieldType, TypeLike, as_type

Learner: TypeAlias = Callable[[Sequence[Example]], Wrapper]


def with_types(
    learn: Learner,
    named: Sequence[tuple[str, Example]],
    unlabelled: Sequence[Page],
    types: Mapping[str, TypeLike],
) -> Wrapper:
    """What `learn` makes of the examples, with the given types and those that labels and JSON imply."""
    examples = [example for _, example in named]
    labels = labels_by_field(examples)
    kinds = _implied(labels) | {name: as_type(given, name) for name, given in types.items()}
    require_fields(kinds, labels)
    examples = [relabelled(one, lambda name, label, _: _as_typed(label, kinds.get(name))) for one in examples]
    labels = labels_by_field(examples)
    kinds |= _currencies(kinds, labels)
    wrapper = learn(examples)
    pages = own_pages(wrapper, [*(example.page for example in examples), *unlabelled])
    kinds = json_numbers(wrapper, pages) | kinds
    kinds = {name: kind for name, kind in kinds.items() if name in field_nodes(wrapper.layouts)}
    if not kinds:
        return wrapper
    wrapper = set_types(wrapper, kinds, pages, labels)
    problems = _problems(wrapper, pages, labels, {example.page: name for name, example in named})
    return replace(wrapper, problems=(*wrapper.problems, *problems))


def _implied(labels: FieldLabels) -> dict[str, FieldType]:
    """The type of each field whose labels are all numbers, all dates or all truth values."""
    kinds = {}
    for name, own in labels.items():
        implied = {_type_of(label) for label, _ in own}
        if "flag" in implied and len(implied) == 2 and "text" in implied:
            implied = {"flag"} if all(label is not True for label, _ in own) else implied
        if len(implied) == 1 and implied != {"text"}:
            kinds[name] = FieldType(implied.pop())
    return kinds


def _type_of(label: object) -> str:
    if isinstance(label, bool):
        return "flag"
    return (
        "number"
        if isinstance(label, int | float | Decimal)
        else "date"
        if isinstance(label, date)
        else "text"
    )


def _as_typed(label: Any, kind: FieldType | None) -> Any:
    """The value that a text stands for, where it cannot be the page's own spelling alone."""
    if kind is None or not isinstance(label, str):
        return label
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
                if shared := [sign for sign in signs_in(str(label)) if sign in SHARED_SIGNS]:
                    code = SHARED_SIGNS[shared[0]].split()[0]
                    reason += (
                        f": the pages leave open which; say it in the type, as currency:{code}"
                        if kind.name == "currency"
                        else ""
                    )
                yield LabelProblem(names[page], name, str(label), reason)
