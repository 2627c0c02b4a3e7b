"""Change some fields of a finished wrapper, and leave its other rules, its marks and its addresses alone."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from msgspec import structs

from wrappers.errors import LearningError
from wrappers.examples import Example
from wrappers.html.layers import Layer
from wrappers.induction.document import Document
from wrappers.induction.hierarchy import learn_node
from wrappers.induction.labels.locating import Locator
from wrappers.induction.labels.tree import Case, Sample, Shape, leaves, locate
from wrappers.induction.learn import induce
from wrappers.induction.lists.items import with_items
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.tasks import Learned, Task
from wrappers.maintenance.inspection import inspect_page, profile_of
from wrappers.maintenance.layouts import combine
from wrappers.pages import Page
from wrappers.profile.building import with_profile
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Group, Layout, Listing, Node, Value
from wrappers.rules.runtime.layered import layout_scanner
from wrappers.rules.runtime.scanner import scanner_for
from wrappers.rules.tokens import Wildcard
from wrappers.rules.typed import Types, field_nodes, misfit
from wrappers.rules.wrapper import Wrapper


def revise(
    wrapper: Wrapper,
    examples: Sequence[Example],
    unlabelled: Sequence[Page],
    fields: Collection[str],
    recuts: bool = False,
) -> Wrapper:
    """The wrapper with these top-level fields learned from the examples; with `recuts`, its records too.

    Labelled pages that none of its layouts reads get a layout of their own.
    """
    labelled = [example.page for example in examples]
    readers = {page: _reader(wrapper, page) for page in [*labelled, *unlabelled]}
    context = Context([Wildcard(name, tuple(terms)) for name, terms in wrapper.classes.items()])
    layouts = []
    for layout in wrapper.layouts:
        own = [example for example in examples if readers[example.page] is layout]
        others = [page for page in unlabelled if readers[page] is layout]
        layouts.append(_revised(context, layout, own, others, fields, recuts) if own else layout)
    revised = _with_types(replace(wrapper, layouts=tuple(layouts)), wrapper.types)
    if revised != wrapper:
        revised = trusting(revised, labelled, unlabelled)
    unread = [example for example in examples if not readers[example.page]]
    if _shape(unread).is_empty:
        return revised
    added = induce(unread, [page for page in unlabelled if not readers[page]], classes=wrapper.classes)
    both = combine(revised, added) if any(readers.values()) else combine(added, revised)
    is_claimed = all(wrapper.claims(example.page.url) for example in unread if example.page.url)
    return _with_types(replace(both, urls=wrapper.urls) if is_claimed else both, wrapper.types)


def _with_types(wrapper: Wrapper, types: Types) -> Wrapper:
    """A field that has gone, or that now holds records, loses its type."""
    nodes = field_nodes(wrapper.layouts)
    fitting = (name for name in types if name in nodes and not misfit(types[name], nodes[name][1]))
    return replace(wrapper, types={name: types[name] for name in fitting})


def graft(wrapper: Wrapper, other: Wrapper, pages: Sequence[Page]) -> Wrapper | None:
    """The wrapper with the fields of `other` too; None unless they keep their values in its records."""
    fields = dict(other.layouts[0].record.fields)
    layouts = (_resuming_if_harmless(_with_fields(layout, fields), pages) for layout in wrapper.layouts)
    both = replace(wrapper, layouts=tuple(layouts), types={**wrapper.types, **other.types})
    for page in pages:
        records = both.locate(page)
        for source in (wrapper, other):
            if _columns(records, source.field_names) != _columns(source.locate(page), source.field_names):
                return None
        if wrapper.is_list and len(records) != len(wrapper.locate(page)):
            return None
    return trusting(both, [], pages)


def trusting(wrapper: Wrapper, right: Sequence[Page], others: Sequence[Page]) -> Wrapper:
    """The wrapper with a profile that knows its new rules, and lets the `right` pages pass in a crawl."""
    sound = [page for page in others if not inspect_page(wrapper, page).suspect]
    fresh = with_profile(wrapper, [*right, *sound])
    earlier = {field.path: field for field in profile_of(wrapper).fields if field.values.seen}
    profile = profile_of(fresh)
    remembered = structs.replace(profile, fields=tuple(earlier.get(one.path, one) for one in profile.fields))
    return replace(combine(fresh, remembered.attached_to(fresh)), problems=wrapper.problems)


def _reader(wrapper: Wrapper, page: Page) -> Layout | None:
    """The layout that gives a page's records. A single record may just be short of fields."""
    scanners = [(layout, layout_scanner(layout, locates=True)) for layout in wrapper.layouts]
    giving = (layout for layout, scanner in scanners if scanner.records(page))
    fitting = (layout for layout, scanner in scanners if not wrapper.is_list and scanner.fits(page.text))
    return next(giving, None) or next(fitting, None)


def _shape(examples: Sequence[Example]) -> Shape:
    shape = Shape()
    for example in examples:
        shape.absorb(example.labels, example.page.url or "an example")
    return shape


def _revised(
    context: Context,
    layout: Layout,
    examples: Sequence[Example],
    others: Sequence[Page],
    fields: Collection[str],
    recuts: bool,
) -> Layout:
    def opened(page: Page) -> Page:
        return Page(Layer(layout.layer, page.text).text, page.url) if layout.layer else page

    shape, cases = _shape(examples), []
    for example in examples:
        document = Document(opened(example.page))
        label = locate(example.labels, shape, "records", Locator(document), [])
        cases.append(Case(document, 0, len(document.text), label))
    samples = [Sample(page, 0, len(page.text)) for page in map(opened, others)]
    task = Task("records", shape, cases, samples, is_root=shape.is_list)
    learn_fields = partial(_learn_fields, layout.record, fields)
    learned: Learned[Node] | None
    if recuts:
        learned = learn_node(context, task)
    elif isinstance(layout.root, Listing):
        learned = with_items(context, task, layout.root, True, learn_fields)
    else:
        learned = learn_fields(context, task)
    if learned is None or isinstance(learned.node, Value):
        raise LearningError("no rule fits the labels; check that they are in the order of the page")
    pages = [example.page for example in examples]
    revised = replace(layout, root=learned.node)
    if recuts:
        revised = _with_old_fields(replace(revised, resumes=False), layout.record, fields, pages)
    return _resuming_if_harmless(revised, [*pages, *others])


def _learn_fields(old: Group, names: Collection[str], context: Context, task: Task) -> Learned[Node]:
    wanted = {name: shape for name, shape in task.shape.fields.items() if name in names}
    has_labels = wanted and any(case.label for case in task.cases)
    learned = learn_node(context, replace(task, shape=Shape(fields=wanted))) if has_labels else None
    fields = dict(old.fields)
    for name, node in learned.node.fields if learned and isinstance(learned.node, Group) else ():
        fields[name] = _extended(fields.get(name), node, name, task)
    group = Group(tuple(fields.items()))
    scanner = scanner_for(group, in_script=task.in_script)
    counts = [len(scanner.one(*case.stretch)) for case in task.cases if any(leaves(case.label))]
    return Learned(replace(group, least=min([old.least, *filter(None, counts)])), 0.0)


def _extended(old: Node | None, new: Node, name: str, task: Task) -> Node:
    """Where the old rules are never wrong and only miss some labels, the new ones go after them."""
    if not (isinstance(old, Value) and isinstance(new, Value)) or old.heading:
        return new
    before, after = (scanner_for(node, in_script=task.in_script) for node in (old, new))
    stretches = [case.stretch for case in task.cases if case.label and name in case.label]
    is_wrong = any(before.one(*stretch) not in ("", after.one(*stretch)) for stretch in stretches)
    if is_wrong or replace(new, rules=old.rules, second=old.second) != old:
        return new
    return replace(old, rules=tuple(dict.fromkeys(old.rules + new.rules)), rivals=())


def _with_old_fields(layout: Layout, old: Group, relearned: Collection[str], pages: Sequence[Page]) -> Layout:
    """In records that are cut anew, a field gets its old rules back if they find the same there."""

    def found(one: Layout) -> list[object]:
        return list(map(layout_scanner(one, locates=True).records, pages))

    expected, learned = found(layout), dict(layout.record.fields)
    for name, node in old.fields:
        restored = _with_fields(layout, {name: node})
        if name not in learned or (name not in relearned and found(restored) == expected):
            layout, expected = restored, found(restored)
    return layout


def _with_fields(layout: Layout, fields: dict[str, Node]) -> Layout:
    record = replace(layout.record, fields=tuple((dict(layout.record.fields) | fields).items()))
    root = replace(layout.root, item=record) if isinstance(layout.root, Listing) else record
    return replace(layout, root=root)


def _resuming_if_harmless(layout: Layout, pages: Sequence[Page]) -> Layout:
    """New rules are learned from the top of the page, and may need what stands before the first mark."""
    plain = replace(layout, resumes=False)
    one, other = (layout_scanner(each, locates=True) for each in (layout, plain))
    return layout if layout.resumes and all(one.records(p) == other.records(p) for p in pages) else plain


def _columns(records: list[dict[str, object]], names: list[str]) -> list[list[object]]:
    return [values_of(records, (name,)) for name in names]
