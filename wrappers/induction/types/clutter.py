"""Leave adverts, share boxes and related links out of a wrapper's long values.

Those that call themselves so are left out wherever they turn up. The others are known by what they hold.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from wrappers.html.scripts import unescaped
from wrappers.html.tags import is_json
from wrappers.html.text import visible_text
from wrappers.induction.document import Document
from wrappers.induction.stalker.landmarks import tag_landmarks
from wrappers.pages import Page
from wrappers.profile.building import with_profile
from wrappers.profile.model import Profile
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Value, with_values
from wrappers.rules.landmarks import Landmark
from wrappers.rules.runtime.clutter import clutter_in
from wrappers.rules.typed import field_nodes
from wrappers.rules.wrapper import Wrapper
from wrappers.text.words import words_of

_MOST_VALUES, _MOST_NAMES = 30, 100
_USUAL = 0.3  # of the values have a box that the template puts there; a rarer one is their author's
_LONGEST = 600  # characters of one box
_BOXES = frozenset({"div", "aside", "section", "nav", "form", "footer", "p", "ul"})
_CONTROL = re.compile(r"<(a|button)[\s>].*?(?:</\1>|\Z)|<(?:input|ins|script)[\s>]", re.DOTALL)
_CONTENT = re.compile(r"<(?:pre|table|figure|blockquote|video)[\s>]|href=.?#\w")
_ADVERT = re.compile(
    r"\W*(?:advert\w*|sponsored|anzeige|werbung|publici\w+|pubblicità|reklam\w*|реклама|[広广]告|광고)\W*",
    re.IGNORECASE,
)


class _Box(NamedTuple):
    value: int  # the number of the value that it stands in
    own_words: str  # outside its links and buttons
    is_block: bool  # not a paragraph or a list, which the text itself is made of


def without_clutter(
    wrapper: Wrapper,
    fields: Mapping[str, Sequence[Landmark]],
    pages: Sequence[Page],
    settled: Sequence[Page] = (),
) -> Wrapper:
    """The wrapper whose `fields` leave out the given elements and all clutter.

    On the `settled` pages, whose labels gave the whole text, nothing may change.
    """
    tidy = wrapper
    for name, landmarks in fields.items():
        tidy = _leaving_out(tidy, name, landmarks)
        for more in [(), *([one] for one in _clutter(tidy, name, pages))]:
            tidier = _leaving_out(tidy, name, more, tidy=not more)
            if all(tidier.texts(page) == tidy.texts(page) for page in settled):
                tidy = tidier
    if tidy.layouts == wrapper.layouts or not wrapper.profile:
        return tidy
    is_changed = any(tidy.texts(page) != wrapper.texts(page) for page in pages)
    return with_profile(tidy, pages) if is_changed else Profile.of(wrapper).attached_to(tidy)


def _leaving_out(wrapper: Wrapper, field: str, landmarks: Sequence[Landmark], tidy: bool = False) -> Wrapper:
    def changed(name: str, value: Value) -> Value:
        if name != field or value.whisk:
            return value
        return replace(
            value, without=tuple(dict.fromkeys([*value.without, *landmarks])), tidy=tidy or value.tidy
        )

    return replace(wrapper, layouts=tuple(with_values(layout, changed) for layout in wrapper.layouts))


def _clutter(wrapper: Wrapper, name: str, pages: Sequence[Page]) -> list[Landmark]:
    """The names of the elements in a field's values of which every one is clutter; the outermost only."""
    path, _ = field_nodes(wrapper.layouts)[name]
    located = [
        (page, one) for page in pages if not page.plain for one in values_of(wrapper.locate(page), path)[:5]
    ]
    markups = [
        (unescaped if is_json(page.text) else str)(page.text[one.start : one.end]) for page, one in located
    ]
    documents = [Document(Page(f"<div>{markup}</div>")) for markup in dict.fromkeys(markups[:_MOST_VALUES])]
    boxes = {
        (document, tag): _box(document, tag, number)
        for number, document in enumerate(documents)
        for tag in _possible_boxes(document)
    }
    found: list[Landmark] = []
    tried = set[Landmark]()
    for (document, tag), box in boxes.items():
        around = [tag, *document.ancestors(document.starts[tag])][:-1]
        if not box or any(document.is_like(one, landmark) for one in around for landmark in found):
            continue
        landmark, _ = tag_landmarks(document, tag)[0]
        if landmark not in tried and len(tried) < _MOST_NAMES:
            tried.add(landmark)
            alike = [one for (own, other), one in boxes.items() if own.is_like(other, landmark)]
            if _is_clutter(alike, max(2, _USUAL * len(documents))):
                found.append(landmark)
    return found


def _possible_boxes(document: Document) -> list[int]:
    """The elements that could be clutter, but do not call themselves so."""
    tidied = [(one.opening, one.end) for one in clutter_in(document.text)]
    return [
        tag
        for tag in document.elements()[1:]
        if document.names[tag] in _BOXES
        and not any(low <= document.starts[tag] < high for low, high in tidied)
    ]


def _box(document: Document, tag: int, number: int) -> _Box | None:
    """None for an element that is plainly content, or has neither links nor buttons."""
    markup = document.text[slice(*document.content(tag))][: 20 * _LONGEST]
    text = visible_text(markup)
    is_much = len(text) > _LONGEST or len(markup) > 0.9 * len(document.text)
    if (
        is_much
        or _CONTENT.search(markup)
        or not (text and (_CONTROL.search(markup) or _ADVERT.fullmatch(text)))
    ):
        return None
    own_words = " ".join(words_of(visible_text(_CONTROL.sub(" ", markup))))
    return _Box(number, own_words, document.names[tag] not in ("p", "ul"))


def _is_clutter(boxes: Sequence[_Box | None], least: float) -> bool:
    """Whether each says `Advertisement`, or is in the `least` values with the same words beside its links."""
    values = defaultdict(set)
    for box in filter(None, boxes):
        values[box.own_words].add(box.value)
    return all(
        box
        and (
            _ADVERT.fullmatch(box.own_words)
            or (len(values[box.own_words]) >= least and (box.own_words or box.is_block))
        )
        for box in boxes
    )
