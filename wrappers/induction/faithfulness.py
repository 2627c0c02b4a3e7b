"""Run a learned wrapper on its examples, and name each label and each absence that it does not give back."""

from collections.abc import Iterator, Sequence
from typing import Any

from wrappers.examples import LabelProblem
from wrappers.html.text import fold
from wrappers.induction.labels.tree import Case, Label, Labelled, leaves
from wrappers.rules.located import Located
from wrappers.rules.wrapper import Wrapper


def lost_labels(
    wrapper: Wrapper, cases: Sequence[Case[Labelled]], known: Sequence[LabelProblem]
) -> Iterator[LabelProblem]:
    """The problems beyond the `known` ones. A list of records may go on past its labels."""
    reported = {(problem.page, problem.value) for problem in known}
    for case in cases:
        records = wrapper.locate(case.document.page)
        found = records if wrapper.is_list else next(iter(records), {})
        for field, label, given in _differences(case.label, found, "records", is_root=True):
            if (case.document.name, label) not in reported:
                reason = f"the wrapper gives {given[:80]!r}" if given else "the wrapper gives nothing there"
                yield LabelProblem(case.document.name, field, label, f"is not given back: {reason}")


def _differences(
    label: Labelled, found: Any, field: str, is_root: bool = False
) -> Iterator[tuple[str, str, str]]:
    """Each field that differs, its label, and what is found in its place."""
    if isinstance(label, Label):
        if label.occurrences and not _is_given(label, found):
            yield field, label.value, _first_value(found)
    elif not label:
        yield from [(field, "absent", _first_value(found))] if found else ()
    elif isinstance(label, dict):
        for name, child in label.items():
            yield from _differences(child, (found or {}).get(name), name)
    else:
        yield from _list_differences(label, found or [], field, is_root)


def _list_differences(
    labels: list[Labelled], found: list[Any], field: str, may_go_on: bool
) -> Iterator[tuple[str, str, str]]:
    at, extra = 0, []
    for label in labels:
        near = range(at, min(len(found), at + 30))
        number = next((n for n in near if not any(_differences(label, found[n], field))), None)
        number = next((n for n in near if _is_partly(label, found[n])), None) if number is None else number
        yield from _differences(label, None if number is None else found[number], field)
        if number is not None:
            extra += found[at:number] if at or not may_go_on else []
            at = number + 1
    extra += [] if may_go_on else found[at:]
    if extra and all(leaf.occurrences for leaf in leaves(labels)):
        yield field, "absent", _first_value(extra)


def _is_partly(label: Labelled, found: Any) -> bool:
    if not isinstance(label, dict):
        return False
    own = [(child, found.get(name)) for name, child in label.items() if isinstance(child, Label)]
    return not own or sum(_is_given(*pair) for pair in own) * 2 >= len(own)


def _is_given(label: Label, found: Any) -> bool:
    """Whether a value is the label, or the page's own spelling of it: a number, a date, an absolute link."""
    if not isinstance(found, Located):
        return False
    if fold(found).rstrip(":;,.|") == fold(label.value).rstrip(":;,.|"):
        return True
    places = label.within(found.start, found.end)
    return any(
        place.is_respelled or place.is_link
        for place in places
        if place.earliest <= found.start and place.admits(found.end)
    )


def _first_value(found: Any) -> str:
    while found and not isinstance(found, str):
        found = next(iter(found.values() if isinstance(found, dict) else found))
    return str(found or "")
