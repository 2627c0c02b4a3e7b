"""Read the JSON of a wrapper file. A mistake is reported with its place and what was expected there."""

import difflib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from wrappers.errors import FormatError
from wrappers.html.layers import LAYERS
from wrappers.limits import ALTERNATIVES, NESTING, TEXT_RULES
from wrappers.rules.catalog import Group, Layout, Listing, Node, Rule, Steps, Value, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.notation import read_landmark, read_steps
from wrappers.rules.tokens import BUILT_IN_CLASSES, Classes, Tag
from wrappers.rules.typed import field_nodes, misfit
from wrappers.rules.whisk.clauses import cue_of, takes_clauses
from wrappers.rules.whisk.notation import read_rule
from wrappers.rules.whisk.patterns import Sign, TextRule
from wrappers.rules.writing import FORMAT
from wrappers.types.model import FieldType, as_type

T = TypeVar("T")

_RULE_KEYS = {"start", "end", "otherwise"}
_LAYOUT_KEYS = {"marks", "method", "resumes", "layer"}
_RETOUCHES = {"without", "hidden", "cents", "tidy"}
_GROUP_KEYS = {"fields", "least"}
_KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number", bool: "true or false"}


class Entry:
    """A JSON object, and the words that tell a person where it is."""

    def __init__(self, data: Any, place: str) -> None:
        self.place = place
        self.data: dict[str, Any] = self._checked(data, dict, place or "the file")

    def get(self, key: str, kind: type[T], default: T) -> T:
        return self._checked(self.data[key], kind, self.inside(key)) if key in self.data else default

    def strings(self, key: str) -> tuple[str, ...]:
        return tuple(self._checked(item, str, self.inside(key)) for item in self.get(key, list, []))

    def child(self, key: str) -> "Entry":
        return Entry(self.data.get(key, {}), self.inside(key))

    def parse(self, key: str, text: str, read: Callable[[str], T]) -> T:
        try:
            return read(text)
        except FormatError as error:
            raise FormatError(f"{self.inside(key)}: {error}") from None

    def allow(self, keys: Collection[str]) -> None:
        for key in self.data:
            if key not in keys:
                expected = difflib.get_close_matches(key, keys, n=1) or sorted(keys)
                raise self.error(f"unknown key {key!r}; expected {' or '.join(map(repr, expected))}")

    def error(self, problem: str) -> FormatError:
        return FormatError(f"{self.place}: {problem}" if self.place else problem)

    def inside(self, key: str) -> str:
        return f"{self.place}, {key}" if self.place else key

    @staticmethod
    def _checked(value: Any, kind: type[T], place: str) -> T:
        if type(value) is not kind:
            raise FormatError(f"{place}: expected {_KINDS[kind]}, found {json.dumps(value)[:40]}")
        return value


def read_file(text: str) -> Entry:
    try:
        top = Entry(json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats), "")
    except json.JSONDecodeError as error:
        raise FormatError(f"not JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise FormatError("not a wrapper: it is nested too deeply or holds too long a number") from None
    version = top.get("format", int, 0)
    if version > FORMAT:
        raise FormatError(f"the file has format {version}; this version reads up to {FORMAT}, so upgrade it")
    if version < 1:
        raise FormatError(f'not a wrapper: expected "format": {FORMAT}')
    top.allow({"format", "urls", "classes", "types", "layouts", "profile"})
    return top


def read_classes(classes: Entry) -> dict[str, tuple[str, ...]]:
    for name in classes.data:
        if not name.isidentifier() or name in BUILT_IN_CLASSES:
            raise classes.error(
                f"{name!r} cannot name a class: expected one word that names no built-in class"
            )
        if not classes.strings(name) or not all(map(str.strip, classes.strings(name))):
            raise classes.error(f"{name} has an empty term or none; expected a list of terms")
    return {name: classes.strings(name) for name in classes.data}


def read_layouts(top: Entry, classes: Classes) -> tuple[Layout, ...]:
    listed = top.get("layouts", list, [])
    if not listed:
        raise top.error('expected "layouts", a list of at least one')
    layouts = []
    for number, data in enumerate(listed, 1):
        entry = Entry(data, f"layout {number}" if len(listed) > 1 or not isinstance(data, dict) else "")
        marks, layer = _landmarks(entry, "marks", classes), entry.get("layer", str, "")
        if layer and layer not in LAYERS:
            raise entry.error(f"unknown layer {layer!r}; expected {' or '.join(map(repr, LAYERS))}")
        method, resumes = entry.get("method", str, "stalker"), entry.get("resumes", bool, False)
        entry.data = {key: value for key, value in data.items() if key not in _LAYOUT_KEYS}
        root = _node(entry, classes, 0)
        if isinstance(root, Value) or (isinstance(root, Listing) and not isinstance(root.item, Group)):
            raise entry.error('expected "fields"')
        layouts.append(Layout(root, marks, method, resumes, layer))
    return tuple(layouts)


def read_types(types: Entry, layouts: Sequence[Layout]) -> dict[str, FieldType]:
    nodes, found = field_nodes(layouts), {}
    for name, data in types.data.items():
        kind = as_type(data, types.inside(name))
        if name not in nodes:
            raise types.error(f"there is no field {name!r}; expected one of {', '.join(nodes)}")
        if kind.name != "text":
            if reason := misfit(kind, nodes[name][1]):
                raise types.error(f"{name}: {reason}")
            found[name] = kind
    return found


def _landmarks(entry: Entry, key: str, classes: Classes) -> tuple[Landmark, ...]:
    return tuple(
        entry.parse(key, one, lambda text: read_landmark(text, classes)) for one in entry.strings(key)
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise FormatError(f"the key {key!r} stands twice in one object")
        data[key] = value
    return data


def _node(entry: Entry, classes: Classes, depth: int) -> Node:
    if depth > NESTING:
        raise entry.error(f"fields are nested more than {NESTING} deep")
    if isinstance(each := entry.data.get("each"), dict) and "whisk" in each:
        return _text_listing(entry, classes, depth)
    if "each" in entry.data or "separator" in entry.data:
        return _listing(entry, classes, depth)
    if "fields" in entry.data:
        entry.allow(_GROUP_KEYS | {"each"})
        return _group(entry, classes, depth)
    return _value(entry, classes)


def _value(entry: Entry, classes: Classes) -> Value:
    entry.allow(_RULE_KEYS | _RETOUCHES | {"second", "link", "heading", "ditto", "whisk", "each", "fields"})
    second = None
    if "second" in entry.data:
        entry.child("second").allow({"start", "end"})
        second, *others = _rules(entry.child("second"), classes)
        if others:
            raise entry.child("second").error("expected one rule, without alternatives")
    link, heading = entry.get("link", bool, False), entry.get("heading", bool, False)
    whisk = _text_rules(entry, classes) if "whisk" in entry.data else ()
    if any(rule.output for rule in whisk):
        raise entry.error('rules with an output make a list; expected them in "each": {"whisk": [...]}')
    value = _retouched(Value(_rules(entry, classes), second, link, heading, whisk), entry, classes)
    if entry.get("ditto", bool, False):
        value = replace(value, heading=(heading := True), ditto=True)
    if whisk and (link or heading or value.is_retouched):
        raise entry.error(
            '"whisk" does not go with "link", "heading", "without", "hidden", "tidy" or "cents"'
        )
    return value


def _retouched(value: Value, entry: Entry, classes: Classes) -> Value:
    without, cents = _landmarks(entry, "without", classes), entry.get("cents", str, "")
    if not all(isinstance(token, Tag) and not token.closing for landmark in without for token in landmark):
        raise entry.error('expected only opening tags in "without"')
    if cents not in ("", ".", ","):
        raise entry.error('expected "." or "," for "cents"')
    hidden, tidy = entry.get("hidden", bool, False), entry.get("tidy", bool, False)
    return replace(value, without=without, hidden=hidden, cents=cents, tidy=tidy)


def _text_rules(entry: Entry, classes: Classes) -> tuple[TextRule, ...]:
    written = entry.strings("whisk")
    if not 0 < len(written) <= TEXT_RULES:
        raise entry.error(f'expected from 1 to {TEXT_RULES} rules in "whisk"')
    rules = tuple(
        entry.parse(f"whisk rule {number}", text, lambda text: read_rule(text, classes))
        for number, text in enumerate(written, 1)
    )
    for number, text in enumerate(written if takes_clauses(rules) else (), 1):
        entry.parse(f"whisk rule {number}", text, lambda text: cue_of(read_rule(text, classes).pattern))
    makes_frames = any(rule.output or rule.pattern.count(Sign.OPEN) > 1 for rule in rules)
    if makes_frames and not all(rule.output for rule in rules):
        raise entry.error("expected every rule to have an output, or every rule to have one slot and none")
    return rules


def _text_listing(entry: Entry, classes: Classes, depth: int) -> Listing:
    entry.allow(_RULE_KEYS | {"each", "fields", "second"})
    entry.child("each").allow({"whisk"})
    whisk = _text_rules(entry.child("each"), classes)
    filled = dict.fromkeys(name for rule in whisk for name in rule.output)
    names = entry.strings("fields") or tuple(filled)
    if sorted(names) != sorted(filled):
        raise entry.error('expected "fields" to list the fields of the outputs, in the order wanted')
    second = _inner_listing(entry, "second", classes, depth)
    item = Group(tuple((name, Value()) for name in names)) if names else Value()
    return Listing(item, _rules(entry, classes), second=second, whisk=whisk)


def _inner_listing(entry: Entry, key: str, classes: Classes, depth: int) -> Listing | None:
    inner = _node(entry.child(key), classes, depth + 1) if key in entry.data else None
    if inner is not None and not isinstance(inner, Listing):
        raise entry.child(key).error('expected a list, with "each" or "separator"')
    return inner


def _group(entry: Entry, classes: Classes, depth: int) -> Group:
    fields, least = entry.child("fields").data, entry.get("least", int, 1)
    if not fields:
        raise entry.error("expected at least one field")
    if least < 1:
        raise entry.error(f'"least" is {least}; expected 1 or more')
    places = {name: entry.inside(f"field {name!r}") for name in fields}
    nodes = tuple((name, _node(Entry(fields[name], places[name]), classes, depth + 1)) for name in fields)
    return Group(nodes, min(least, len(nodes)))  # a person may have deleted fields


def _listing(entry: Entry, classes: Classes, depth: int) -> Listing:
    is_group = "fields" in entry.data
    cutting = {"separator"} if "separator" in entry.data else {"each", "tail"}
    entry.allow(
        _RULE_KEYS
        | cutting
        | {"second", "repeats", "unless", "split"}
        | (_GROUP_KEYS if is_group else {"item", "fields"})
    )
    each = _each(entry, classes)
    second, split = (_inner_listing(entry, key, classes, depth) for key in ("second", "split"))
    if split and split.item != Value():
        raise entry.child("split").error('expected only a way to cut; "fields" go beside "split"')
    tail, separator = (
        entry.parse(key, entry.get(key, str, ""), lambda text: read_landmark(text, classes))
        if key in entry.data
        else ()
        for key in ("tail", "separator")
    )
    item = _group(entry, classes, depth) if is_group else _value(entry.child("item"), classes)
    repeats, unless = entry.get("repeats", bool, False), _landmarks(entry, "unless", classes)
    return Listing(item, _rules(entry, classes), each, tail, separator, second, (), repeats, unless, split)


def _each(entry: Entry, classes: Classes) -> tuple[Rule, ...]:
    """The rules that cut a list into items; none for the items of JSON."""
    if entry.data.get("each", "json") == "json":
        return ()
    entry.child("each").allow(_RULE_KEYS)
    each = _rules(entry.child("each"), classes)
    if not all(rule.start and rule.start[0].landmark for rule in each):
        raise entry.child("each").error('expected a "start" that begins with a landmark')
    if any(step.verb is Verb.AROUND for rule in each for step in rule.start):
        raise entry.child("each").error("expected no Around, as an item lies within its list")
    descends = any(rule.start[0].verb in (Verb.CHILD, Verb.PATH) for rule in each)
    if descends and (each != (Rule(each[0].start[:1]),) or each[0].start[0].numbers or "tail" in entry.data):
        raise entry.child("each").error("expected Child or Path to stand alone, without a number")
    return each


def _rules(entry: Entry, classes: Classes) -> tuple[Rule, ...]:
    def steps(part: Entry, key: str) -> tuple[Steps, ...]:
        if key not in part.data:
            return ((),)
        return part.parse(key, part.get(key, str, ""), lambda text: read_steps(text, classes, key == "end"))

    others = [Entry(data, entry.inside("otherwise")) for data in entry.get("otherwise", list, [])]
    rules: list[Rule] = []
    for part in [entry, *others]:
        if part is not entry:
            part.allow({"start", "end"})
        ends = steps(part, "end")
        rules += [Rule(start, end) for start in steps(part, "start") for end in ends]
        if len(rules) > ALTERNATIVES:
            raise entry.error(f"more than {ALTERNATIVES} alternatives")
    return tuple(rules)
