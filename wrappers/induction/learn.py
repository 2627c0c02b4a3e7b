"""Learn a wrapper from examples."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from wrappers.errors import LabelWarning, LearningError, LimitError
from wrappers.examples import Example, LabelProblem
from wrappers.html.layers import LAYERS, Layer
from wrappers.html.searching import keeping
from wrappers.induction.document import Document
from wrappers.induction.faithfulness import lost_labels
from wrappers.induction.hierarchy import learn_node
from wrappers.induction.labels.index import Medium
from wrappers.induction.labels.locating import Locator
from wrappers.induction.labels.ordering import in_page_order
from wrappers.induction.labels.requiring import require_labels, require_rules
from wrappers.induction.labels.tree import Case, Labelled, Sample, Shape, leaves, locate
from wrappers.induction.lists.sampled import from_any_records
from wrappers.induction.lr import learn_delimiters
from wrappers.induction.page_kind import kinship, look_alikes, with_marks
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.tasks import Task
from wrappers.induction.types.learning import with_types
from wrappers.induction.whisk.dividing import learn_layout
from wrappers.limits import EXAMPLES
from wrappers.pages import Page, PageLike, as_page, without_credentials
from wrappers.profile.building import with_profile
from wrappers.rules.catalog import Group, Layout, Listing, Value, walk
from wrappers.rules.located import Located
from wrappers.rules.reading import Entry, read_classes
from wrappers.rules.runtime.scanner import LayoutScanner
from wrappers.rules.tokens import Classes, Wildcard
from wrappers.rules.wrapper import Wrapper
from wrappers.types.model import TypeLike
from wrappers.urls import generalise

_Named: TypeAlias = Sequence[tuple[str, Example]]
_Attempt: TypeAlias = Callable[[_Named, list[Page]], Wrapper]

METHODS = ("auto", "lr", "hlrt", "stalker", "whisk")
_VOTING_PAGES = 60
_LISTS_READ = 2_000_000  # characters
_OTHER_KIND, _SAME_KIND = 0.55, 0.7  # of kinship; a page between the two may vote, but sets no marks


def learn(
    examples: Iterable[Example],
    unlabelled: Iterable[PageLike] = (),
    method: str = "auto",
    classes: Classes | None = None,
    types: Mapping[str, TypeLike] | None = None,
) -> Wrapper:
    """Learn the rules that find the examples' values on other pages of their kind.

    `unlabelled` pages choose between the rules that fit. `classes` names lists of terms that rules may use
    as wildcards. A label that is not found, or that contradicts the rest, is set aside: it is warned of and
    listed in the wrapper's `problems`. A field that is on no page is left out if it has several labels; else
    LearningError is raised. `types` gives fields a type, such as `number`; a label that is a number, a date
    or a bool implies its own.
    """
    wrapper = induce_typed(examples, unlabelled, method, classes, types)
    for problem in wrapper.problems[:10]:
        warnings.warn(str(problem), LabelWarning, stacklevel=2)
    return wrapper


def induce_typed(
    examples: Iterable[Example],
    unlabelled: Iterable[PageLike] = (),
    method: str = "auto",
    classes: Classes | None = None,
    types: Mapping[str, TypeLike] | None = None,
) -> Wrapper:
    """`learn` without the warnings, for callers that read the wrapper's `problems`."""
    named = _named(examples)
    _shape(named)
    pages = _voting_pages(unlabelled, {example.page.text for _, example in named})
    rules = partial(induce, unlabelled=pages, method=method, classes=classes)
    return with_types(partial(from_any_records, rules), named, pages, types or {})


def induce(
    examples: Iterable[Example],
    unlabelled: Iterable[PageLike] = (),
    method: str = "auto",
    classes: Classes | None = None,
) -> Wrapper:
    """The rules alone: every field of the wrapper is text."""
    if method not in METHODS:
        raise LearningError(f"unknown method {method!r}; expected one of {', '.join(METHODS)}")
    named = sorted(_named(examples), key=_order)
    terms = read_classes(Entry({name: list(listed) for name, listed in (classes or {}).items()}, "classes"))
    pages = _voting_pages(unlabelled, {example.page.text for _, example in named})

    attempt = partial(_in_any_order, partial(_induce, method=method, terms=terms))
    try:
        with keeping(page.text for page in [*(example.page for _, example in named[:_VOTING_PAGES]), *pages]):
            wrapper = attempt(named, pages)
    except LearningError:
        if not (layered := _by_layers(attempt, named, pages, None)):
            raise
        return layered
    if method == "auto" and wrapper.problems and _reads_markup_as_prose(wrapper, named):
        with suppress(LearningError):
            other = _in_any_order(partial(_induce, method="stalker", terms=terms), named, pages)
            wrapper = wrapper if other.problems else other
    lost = {problem.value for problem in wrapper.problems}
    # A record too many has no label to look for: the layer may tell it from the others.
    layered = _by_layers(attempt, named, pages, lost - {"absent"} or None) if lost else None
    if layered and set(layered.field_names) >= set(wrapper.field_names):
        return min(wrapper, layered, key=lambda one: len(one.problems))
    return wrapper


def _reads_markup_as_prose(wrapper: Wrapper, named: _Named) -> bool:
    nodes = (node for _, node in walk(wrapper.layouts[0].root) if not isinstance(node, Group))
    return not named[0][1].page.plain and any(node.whisk for node in nodes)


def _in_any_order(attempt: _Attempt, named: _Named, pages: list[Page]) -> Wrapper:
    """From the lists as they were typed or, if that loses labels, as they stand on their pages."""
    wrapper, failure = None, None
    try:
        wrapper = attempt(named, pages)
    except LearningError as error:
        failure = error
    if failure or (wrapper and wrapper.problems):
        ordered = [(name, in_page_order(example)) for name, example in named]
        if any(new.labels != old.labels for (_, new), (_, old) in zip(ordered, named, strict=True)):
            with suppress(LearningError):
                options = filter(None, [wrapper, attempt(ordered, pages)])
                return min(options, key=lambda one: len(one.problems))
    if failure:
        raise failure
    assert wrapper
    return wrapper


def _by_layers(attempt: _Attempt, named: _Named, pages: list[Page], lost: set[str] | None) -> Wrapper | None:
    """The best wrapper that reads a second layer of the pages, such as the markup in their JSON."""
    wrappers = []
    for name in () if any(example.page.plain for _, example in named) else LAYERS:
        opened = [(key, Example(_layer(name, example.page), example.labels)) for key, example in named]
        if _finds_more(opened, named, lost):
            with suppress(LearningError):
                wrapper = attempt(opened, [_layer(name, page) for page in pages])
                wrappers.append(replace(wrapper, layouts=(replace(wrapper.layouts[0], layer=name),)))
    if not wrappers:
        return None
    best = min(wrappers, key=lambda wrapper: len(wrapper.problems))
    known = [page for page in [*(example.page for _, example in named), *pages] if best.extract(page)]
    return replace(with_profile(replace(best, profile={}), known), problems=best.problems)


def _layer(name: str, page: Page) -> Page:
    return Page(Layer(name, page.text).text, page.url)


def _finds_more(opened: _Named, named: _Named, lost: set[str] | None) -> bool:
    """Whether a layer shows one of the `lost` labels, or without them any, in more places or as text."""

    def places(examples: _Named) -> list[list[Medium]]:
        shape = _shape(examples)
        cases = [_case(name, example, shape, []) for name, example in examples[:3]]
        return [
            [place.medium for place in leaf.occurrences if place.medium is not Medium.QUOTED]
            for case in cases
            for leaf in leaves(case.label)
            if lost is None or leaf.value in lost
        ]

    if all(
        layer.page.text in ("", own.page.text) for (_, layer), (_, own) in zip(opened, named, strict=True)
    ):
        return False
    return any(
        len(new) > len(old) or (Medium.TEXT in new and Medium.TEXT not in old)
        for new, old in zip(places(opened), places(named), strict=False)
    )


def _induce(named: _Named, pages: list[Page], method: str, terms: Classes) -> Wrapper:
    shape = _shape(named)
    problems: list[LabelProblem] = []
    cases = [_case(name, example, shape, problems) for name, example in named]
    require_labels(shape, [case.label for case in cases], problems)
    kin = dict(zip(pages, kinship(cases, pages), strict=True))
    alike = [page for page in pages if kin[page] >= _OTHER_KIND]
    documents = [case.document for case in cases if any(leaves(case.label))]
    first_problems = list(problems)
    layout = _layout(method, shape, cases, terms, alike, problems)
    # Only rules show which pages merely look like the labelled ones. Those must not have had a vote.
    if strays := look_alikes(layout, [document.page for document in documents[:_VOTING_PAGES]], alike):
        kin |= dict.fromkeys(strays, 0.0)
        alike, problems = [page for page in alike if page not in strays], first_problems
        layout = _layout(method, shape, cases, terms, alike, problems)
    require_rules(shape, layout, problems)
    wrapper = _finished(layout, cases, kin, terms)
    return replace(
        wrapper, problems=tuple(dict.fromkeys([*problems, *lost_labels(wrapper, cases, problems)]))
    )


def _finished(
    layout: Layout, cases: Sequence[Case[Labelled]], kin: dict[Page, float], terms: Classes
) -> Wrapper:
    documents = [case.document for case in cases if any(leaves(case.label))]
    others = [case.document.page for case in cases if not case.label]
    others += [page for page in kin if kin[page] < _OTHER_KIND]
    sampled = documents[:: len(documents) // _VOTING_PAGES + 1]
    return finish(layout, sampled, [page for page in kin if kin[page] >= _SAME_KIND], others, terms)


def _layout(
    method: str,
    shape: Shape,
    cases: Sequence[Case[Labelled]],
    classes: Classes,
    pages: Sequence[Page],
    problems: list[LabelProblem],
) -> Layout:
    if method in ("lr", "hlrt"):
        return learn_delimiters(method, shape, cases)
    by_markup = partial(_by_markup, classes, pages, problems)
    if method == "stalker":
        return by_markup(shape, cases)
    return learn_layout(shape, cases, classes, by_markup, method == "whisk", problems)


def _voting_pages(unlabelled: Iterable[PageLike], labelled: set[str]) -> list[Page]:
    """An even sample of the distinct unlabelled pages, whatever their order."""
    distinct = {page.text: page for page in map(as_page, unlabelled) if page.text not in labelled}
    pages = sorted(distinct.values(), key=lambda page: (page.url or "", page.text))
    return pages if len(pages) <= _VOTING_PAGES else pages[:: len(pages) // _VOTING_PAGES + 1]


def _by_markup(
    classes: Classes,
    pages: Sequence[Page],
    problems: list[LabelProblem],
    shape: Shape,
    cases: Sequence[Case[Labelled]],
) -> Layout:
    context = Context([Wildcard(name, tuple(listed)) for name, listed in classes.items()])
    samples = [Sample(page, 0, len(page.text)) for page in pages]
    learned = learn_node(context, Task("records", shape, cases, samples, is_root=shape.is_list))
    problems += learned.problems if learned else []
    if learned is None or isinstance(learned.node, Value):
        raise LearningError(
            "no rule fits the labels; check that each is from the record that it is given for"
        )
    return Layout(learned.node)


def finish(
    layout: Layout,
    documents: Sequence[Document],
    alike: Sequence[Page],
    others: Sequence[Page],
    classes: Classes,
) -> Wrapper:
    """Add to learned rules what tells their kind of page: its marks, its addresses and its profile."""
    scanner = LayoutScanner(layout, locates=True)
    if isinstance(layout.root, Listing):  # a few long lists show as much as many short ones
        alike = alike[: max(5, _LISTS_READ // max(len(page.text) for page in alike or [documents[0].page]))]
    found = {page: scanner.records(page) for page in [*(document.page for document in documents), *alike]}
    records = {page: listed for page, listed in found.items() if listed}
    values = [(d, list(_starts(records[d.page][:2]))) for d in documents if d.page in records]
    if values and not documents[0].page.plain:
        layout = with_marks(layout, values, records, others)
    wrapper = Wrapper((layout,), generalise(page.url for page in records if page.url), classes)
    return with_profile(wrapper, list(records))


def _named(examples: Iterable[Example]) -> list[tuple[str, Example]]:
    """Each example with a name for messages."""
    given = [examples] if isinstance(examples, Example) else list(examples)
    if not given:
        raise LearningError("there are no examples to learn from")
    if len(given) > EXAMPLES:
        raise LimitError(f"there are {len(given):,} examples; the limit is {EXAMPLES:,}")
    if not all(isinstance(example, Example) for example in given):
        raise LearningError("each example must be a wrappers.Example(page, labels)")
    return [(without_credentials(e.page.url or f"example {n}"), e) for n, e in enumerate(given, 1)]


def _order(named: tuple[str, Example]) -> tuple[str, ...]:
    """An order of the examples that does not depend on the given one."""
    _, example = named
    return example.page.url or "", example.page.text, repr(example.labels)


def _shape(named: Sequence[tuple[str, Example]]) -> Shape:
    shape = Shape()
    for name, example in named:
        if example.labels:
            shape.absorb(example.labels, name)
    if shape.has_value:
        raise LearningError("labels must be a mapping from field to value, or a list of such mappings")
    if shape.is_empty:
        raise LearningError("the examples have no values to learn from")
    return shape


def _case(name: str, example: Example, shape: Shape, problems: list[LabelProblem]) -> Case[Labelled]:
    document = Document(example.page, name)
    labelled = locate(example.labels or None, shape, "records", Locator(document), problems)
    # A page that only lacks some field is still of the labelled kind.
    is_partial = isinstance(labelled, Mapping) and 0 < len(labelled) < len(shape.fields)
    is_own = any(leaves(labelled)) or shape.is_list or is_partial
    return Case(document, 0, len(document.text), labelled if is_own else None)


def _starts(found: Any) -> Iterator[int]:
    if isinstance(found, Located):
        yield found.start
    else:
        for child in found.values() if isinstance(found, Mapping) else found[:2]:
            yield from _starts(child)
