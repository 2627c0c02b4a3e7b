"""The ways to an element that a person might write, in CSS and as an XPath, each with a cost.

Names that say what an element holds are cheapest, then captions. Looks and positions cost most.
"""

import re
from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import Any, NamedTuple, TypeAlias

from wrappers.html.captions import CAPTION_TAGS, COLONS, as_caption
from wrappers.html.classes import is_generated, is_plain, is_styling, stem_of, telling_words

Element: TypeAlias = Any  # of lxml

_TELLING, _CAPTION, _VAGUE, _BARE, _LOOK, _POSITION = 1.0, 1.5, 2.0, 2.5, 4.0, 5.0
_STEP = 0.2  # for each combinator, and each level that it spans
_TELLING_TAGS = frozenset("h1 title time address article main".split())
_EMPTY_TAGS = frozenset({"div", "span", "*"})
_NAMING = ("itemprop", "property", "name", "rel", "role", "type", "slot", "headers")
_NAMING_DATA = re.compile(r"data-(?:test|qa|cy|field|label|name|role|title|th)[a-z-]*")
_WORD = re.compile(r"[A-Za-z][\w-]*")
_QUOTABLE = re.compile(r"""[^"\\]{1,40}""")
_ANCESTORS, _CHAIN = 10, 5


class Path(NamedTuple):
    cost: float
    css: str  # empty where CSS cannot say it
    xpath: str

    def then(self, inner: "Path", is_child: bool = False, levels: int = 1) -> "Path":
        css = f"{self.css}{' > ' if is_child else ' '}{inner.css}" if self.css and inner.css else ""
        cost = self.cost + inner.cost + _STEP * (levels + is_child / 2)
        return Path(cost, css, f"{self.xpath}{'/' if is_child else '//'}{inner.xpath}")


def paths_to(element: Element, scope: Element) -> Iterator[Path]:
    """Paths from the scope, which is the page's root or a record's element, that lead to the element."""
    lineage = [element, *element.iterancestors()]
    if scope not in lineage:
        yield from _from_beside(lineage, scope)
        return
    if element is scope:
        yield from (Path(name.cost, name.css, ".") for name in _names(element))
        return
    start = "//" if scope.getparent() is None else ".//"
    below = lineage[: lineage.index(scope)]
    for path in _downwards(below):
        yield path._replace(xpath=start + path.xpath)
    if start == ".//":
        yield from (Path(path.cost, "", f"./{path.xpath}") for path in _chains(below))


def with_part(path: Path, element: Element) -> Iterator[Path]:
    """The path, narrowed to elements that hold a part like this one's, as a header row does not."""
    names = dict.fromkeys(min(_names(part)) for part in islice(element.iterdescendants("*"), 60))
    for name in islice(names, 8):
        css = f"{path.css}:has({name.css})" if path.css and name.css else ""
        start = "self::*" if path.xpath == "." else path.xpath  # XPath allows no test after a dot
        yield Path(path.cost + name.cost + _CAPTION, css, f"{start}[.//{name.xpath}]")


def _downwards(lineage: list[Element]) -> Iterator[Path]:
    """`lineage` is the element, then its ancestors."""
    own, *outer = (sorted(_ways(element)) for element in lineage[:_ANCESTORS])
    yield from own
    own = [_as_inner(path) for path in own]
    for level, ways in enumerate(outer, 1):
        yield from (way.then(path, levels=level) for way, path in product(ways, own))
        if level <= _CHAIN:
            yield from (way.then(chain, True) for way, chain in product(ways, _chains(lineage[:level])))
    for (_, inner), (level, ways) in combinations(enumerate(outer, 1), 2):
        for way, between, path in product(ways[:3], inner[:3], own[:2]):
            yield way.then(_as_inner(between), levels=level).then(path)


def _as_inner(path: Path) -> Path:
    """Below a named element, a bare tag is natural."""
    return path._replace(cost=_TELLING / 2) if _WORD.fullmatch(path.xpath) else path


def _chains(lineage: list[Element]) -> Iterator[Path]:
    """Child steps down through all these elements, by their tags or by their positions."""
    for step in (_tag, _position):
        for chain in map(_as_inner, _ways(lineage[0])):
            for element in lineage[1:]:
                chain = _as_inner(step(element)).then(chain, True)
            yield chain


def _from_beside(lineage: list[Element], scope: Element) -> Iterator[Path]:
    """To a value outside its record's element, as the `<dd>` of a `<dt>` or a heading above several."""
    for name, axis in product(_names(lineage[0]), ("preceding", "following")):
        yield Path(name.cost + _LOOK, "", f"{axis}::{name.xpath}[1]")
    for level, element in enumerate(lineage):
        if element.getparent() is scope.getparent():
            for name, axis in product(_names(element), ("preceding", "following")):
                beside = Path(name.cost, "", f"{axis}-sibling::{name.xpath}[1]")
                yield from map(beside.then, _downwards(lineage[:level])) if level else [beside]


def _ways(element: Element) -> list[Path]:
    return [*_names(element), *_by_caption(element), _position(element)]


def _tag(element: Element) -> Path:
    if not _WORD.fullmatch(tag := element.tag):  # it has a namespace
        local = tag.rpartition("}")[2]
        test = f'*[{"local-name" if "}" in tag else "name"}()="{local}"]' if _is_quotable(local) else "*"
        return Path(_BARE, "", test)
    return Path(_TELLING if tag in _TELLING_TAGS else _LOOK if tag in _EMPTY_TAGS else _BARE, tag, tag)


def _position(element: Element) -> Path:
    tag = _tag(element)
    before = sum(1 for _ in element.itersiblings(element.tag, preceding=True))
    if not before and next(element.itersiblings(element.tag), None) is None:
        return tag
    css = f"{tag.css}:nth-of-type({before + 1})" if tag.css else ""
    return Path(_POSITION, css, f"{tag.xpath}[{before + 1}]")


def _names(element: Element) -> Iterator[Path]:
    tag = _tag(element)
    yield tag
    yield from _by_class(element, tag)
    yield from _by_attribute(element, tag)


def _having(tag: Path, cost: float, css: str, test: str) -> Path:
    return Path(cost, tag.css + css if tag.css else "", f"{tag.xpath}[{test}]")


def _by_class(element: Element, tag: Path) -> Iterator[Path]:
    classes = element.get("class", "").split()
    for name in classes[:6]:
        if not is_generated(name) and _is_word(name):
            if len(classes) == 1:
                yield _having(tag, _cost_of(name), f".{name}", f'@class="{name}"')
            yield _having(tag, _cost_of(name) + _STEP / 2, f".{name}", f'contains(@class, "{name}")')
        elif _is_word(stem := stem_of(name)):
            yield _having(tag, _VAGUE + _STEP, f'[class*="{stem}"]', f'contains(@class, "{stem}")')
    if not classes:
        yield _having(tag, _POSITION, ":not([class])", "not(@class)")
    lasting = [name for name in classes if _is_word(name) and not is_generated(name)]
    if 1 < len(classes) <= 3 and lasting == classes:
        yield _having(tag, _LOOK, f".{'.'.join(classes)}", f'@class="{element.get("class")}"')


def _by_attribute(element: Element, tag: Path) -> Iterator[Path]:
    for name, value in element.items():
        if name == "id" and _is_word(value) and not is_generated(value):
            named = _having(tag, _cost_of(value), "", f'@id="{value}"')
            yield named._replace(css=f"#{value}")
        elif (name in _NAMING or _NAMING_DATA.fullmatch(name)) and _is_quotable(value):
            cost = _TELLING if name == "itemprop" else _VAGUE if name in ("role", "type") else _CAPTION
            yield _having(tag, cost, f'[{name}="{value}"]', f'@{name}="{value}"')
        elif name != "class" and _WORD.fullmatch(name):
            yield _having(tag, _POSITION, f"[{name}]", f"@{name}")


def _cost_of(name: str) -> float:
    return _LOOK if is_styling(name) else _TELLING if telling_words(name) else _VAGUE


def _by_caption(element: Element) -> Iterator[Path]:
    """By the caption that stands before the element, or that opens it."""
    own = _tag(element)
    for distance, sibling in enumerate(islice(element.itersiblings("*", preceding=True), 3)):
        if (words := _caption(sibling)) and (_is_set_apart(sibling) or not distance):
            tag, cost = _tag(sibling), _CAPTION + distance if _is_set_apart(sibling) else _LOOK
            css = f'{tag.css}:contains("{words}") {"~" if distance else "+"} {own.css}'
            tests = f'normalize-space()="{_text(sibling)}"', f'contains(., "{words}")'
            for number, test in enumerate(tests):
                xpath = f"{tag.xpath}[{test}]/following-sibling::{own.xpath}[1]"
                yield Path(cost + number * _STEP, css if tag.css and own.css else "", xpath)
    yield from _by_opening(element)


def _by_opening(element: Element) -> Iterator[Path]:
    opening = (element.text or "").strip()
    first = next(element.iterchildren("*"), None)
    words = _caption(first) if first is not None and _is_set_apart(first) and not opening else ""
    if words := words or (opening.partition(":")[0] if ":" in opening else ""):
        for name in sorted(_names(element))[:2] if as_caption(words) and _is_quotable(words) else ():
            css = f'{name.css}:contains("{words}")' if name.css else ""
            yield Path(_CAPTION + name.cost / 2, css, f'{name.xpath}[contains(., "{words}")]')


def _caption(element: Element) -> str:
    text = _text(element)
    is_caption = (
        element.tag != "h1" and as_caption(text) and _is_quotable(text) and not re.search(r"\d", text)
    )
    return text.strip(" :：¶#") if is_caption else ""


def _is_set_apart(element: Element) -> bool:
    return element.tag in CAPTION_TAGS or _text(element).endswith(COLONS)


def _text(element: Element) -> str:
    return str(element.xpath("normalize-space()"))


def _is_word(name: str) -> bool:
    return is_plain(name) and _WORD.fullmatch(name) is not None


def _is_quotable(text: str) -> bool:
    return _QUOTABLE.fullmatch(text) is not None and text.isprintable()
