"""The embedded catalog tree: what a wrapper extracts, and the rules that find each part in its parent."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias

from wrappers.rules.landmarks import Landmark
from wrappers.rules.whisk.patterns import TextRule


class Verb(StrEnum):
    SKIP_TO = "SkipTo"
    SKIP_UNTIL = "SkipUntil"
    NEXT_LANDMARK = "NextLandmark"
    BACK_TO = "BackTo"
    BACK_UNTIL = "BackUntil"
    ENTER = "Enter"
    ATTRIBUTE = "Attribute"
    KEY = "Key"
    WHERE = "Where"
    JSON = "Json"
    QUOTED = "Quoted"
    CHILD = "Child"
    PATH = "Path"
    COLUMN = "Column"
    ROW = "Row"
    AROUND = "Around"
    WORDS = "Words"
    PART = "Part"
    CHARACTERS = "Characters"
    ITEM = "Item"
    FOLLOW = "Follow"


BACKWARD_VERBS = frozenset({Verb.BACK_TO, Verb.BACK_UNTIL})
JSON_VERBS = frozenset({Verb.KEY, Verb.WHERE, Verb.JSON, Verb.QUOTED, Verb.ITEM, Verb.FOLLOW})
GRID_VERBS = frozenset({Verb.COLUMN, Verb.ROW})
CUTTING_VERBS = frozenset({Verb.WORDS, Verb.PART, Verb.CHARACTERS})
STRUCTURE_VERBS = GRID_VERBS | CUTTING_VERBS | {Verb.CHILD, Verb.PATH, Verb.AROUND}
MOVING_VERBS = BACKWARD_VERBS | {Verb.SKIP_TO, Verb.SKIP_UNTIL, Verb.NEXT_LANDMARK}


@dataclass(frozen=True, slots=True)
class Step:
    """One transition of a landmark automaton. Its verb says which of the three arguments it takes."""

    verb: Verb
    landmark: Landmark = ()
    names: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()  # counted from 1, or back from the end if negative


Steps: TypeAlias = tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Rule:
    """Finds a stretch of its parent. Without `end`, that runs to the end of what `start` entered."""

    start: Steps = ()
    end: Steps = ()


# Other rules that fit the labels as well. They show where a label would help, and are not saved.
Rivals: TypeAlias = tuple[tuple[Rule, ...], ...]


@dataclass(frozen=True, slots=True)
class Value:
    """A leaf. The first of its rules that finds some text wins."""

    rules: tuple[Rule, ...] = (Rule(),)
    second: Rule | None = None  # an independent way to the same value, for verification
    link: bool = False
    heading: bool = False  # stands above its record, and holds until the next one is found
    whisk: tuple[TextRule, ...] = ()  # pick the value from the text that `rules` find
    ditto: bool = False  # a heading that stands in the first of its records, and not above it
    without: tuple[Landmark, ...] = ()  # the elements whose text is no part of it
    hidden: bool = False  # whether it takes in the text that `hidden` or a style hides
    cents: str = ""  # the decimal mark that goes before cents in an element of their own
    tidy: bool = False  # whether it leaves out what calls itself an advert, a share box or related links
    markup: bool = False  # it is its markup and not its text; set by a long type, and not in the file
    rivals: Rivals = field(default=(), compare=False)

    @property
    def is_retouched(self) -> bool:
        return bool(self.without or self.hidden or self.cents or self.tidy or self.markup)


@dataclass(frozen=True, slots=True)
class Group:
    """A record. With fewer than `least` of its fields, it is not one."""

    fields: tuple[tuple[str, Node], ...]
    least: int = 1


@dataclass(frozen=True, slots=True)
class Listing:
    """A list: `rules` find it, and one of three ways cuts it into items.

    `each` is applied again and again, until `tail` comes between two items. `separator` stands between
    items. With neither, the list is a JSON array, or `whisk` rules read the items from its text.
    """

    item: Value | Group
    rules: tuple[Rule, ...] = (Rule(),)
    each: tuple[Rule, ...] = ()
    tail: Landmark = ()
    separator: Landmark = ()
    second: Listing | None = None
    whisk: tuple[TextRule, ...] = ()
    repeats: bool = False  # the list goes on in each further stretch that its rule finds
    unless: tuple[Landmark, ...] = ()  # an item that holds one of these is left out
    split: Listing | None = None  # cuts each item, an entry that stands for several records, into those
    rivals: Rivals = field(default=(), compare=False)


Node: TypeAlias = Value | Group | Listing


@dataclass(frozen=True, slots=True)
class Layout:
    """One design of a kind of page. A page is of this kind if at least half of the `marks` are on it."""

    root: Group | Listing
    marks: tuple[Landmark, ...] = ()
    method: str = "stalker"
    resumes: bool = False  # whether the rules begin at the first mark, where the page has it
    layer: str = ""  # the second layer of the page that the marks and rules read, if any

    @property
    def record(self) -> Group:
        record = self.root.item if isinstance(self.root, Listing) else self.root
        assert isinstance(record, Group)
        return record


def walk(node: Node, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Node]]:
    """Every node of a tree, parents first, with the names of the fields that lead to it."""
    yield path, node
    if isinstance(node, Listing):
        yield from walk(node.item, path)
    elif isinstance(node, Group):
        for name, child in node.fields:
            yield from walk(child, (*path, name))


def after(step: Step, node: Value) -> Value:
    """The value, sought in what a step goes into."""
    return replace(node, rules=tuple(Rule((step, *one.start), one.end) for one in node.rules), second=None)


def with_nodes(layout: Layout, change: Callable[[tuple[str, ...], Any], Node]) -> Layout:
    """The layout with each node changed, children first. `change` is also given the node's path."""

    def changed(node: Any, path: tuple[str, ...]) -> Any:
        if isinstance(node, Group):
            node = replace(
                node, fields=tuple((name, changed(one, (*path, name))) for name, one in node.fields)
            )
        elif isinstance(node, Listing):
            node = replace(
                node, item=changed(node.item, path), second=node.second and changed(node.second, path)
            )
        return change(path, node)

    return replace(layout, root=changed(layout.root, ()))


def with_values(layout: Layout, change: Callable[[str, Value], Value]) -> Layout:
    """The layout with each value changed. `change` is also given its field's name, with dots."""
    return with_nodes(
        layout, lambda path, one: change(".".join(path), one) if isinstance(one, Value) else one
    )
