"""The signs that a value is another record's or a newcomer's, and that an absent one has only moved."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

from wrappers.html.captions import COLONS, as_caption
from wrappers.html.classes import is_styling, telling_words
from wrappers.html.links import absolute_links
from wrappers.html.surroundings import (
    as_echo,
    is_in_sentence,
    is_struck,
    names_around,
    tag_before,
    text_start,
)
from wrappers.html.syntax import attribute_spans
from wrappers.html.text import link_text
from wrappers.pages import Page
from wrappers.profile.model import KNOWN_CHARACTERS, Field
from wrappers.profile.neighbourhood import HEADINGS, SHORT, Neighbourhood, Sign, Text, Topic, quote
from wrappers.rules.located import Located
from wrappers.text.shapes import sort_of
from wrappers.text.words import has_digits, words_of
from wrappers.urls import address_shape

OddityTest: TypeAlias = Callable[[Field, str], bool]

ONE_OF_SEVERAL = "one of several"
LOST_LINK = "link"

_USUAL = 0.9
_ROWS = frozenset({"tr", "li", "dt", "br", "th"})
_ALIKE = 0.5


def place_signs(field: Field, record: Neighbourhood, title: str, is_list: bool) -> Iterator[Sign]:
    """`title` is the page's, as `as_echo` gives it. `is_list` says that the field is one."""
    value, start = record.places[field.path], record.starts[field.path]
    yield (place := Sign(field, Topic.PLACE, record.place(field.path)))
    yield Sign(field, Topic.FOLLOWS, _predecessor(field, record, value.start))
    if len(value) > SHORT or as_echo(value) in title:
        return
    if (card := record.card_around(start)) is not None:
        has_twin = _has_twin(record, card, start)
        is_foreign = place.is_new and (field.sort == "money" or has_twin)
        doubt = f"{quote(value)} in what looks like another record" if is_foreign else ""
        is_plain = has_twin and "." in record.sort(record.holder(field.path))
        yield Sign(field, Topic.FOREIGN, record.sort(card), doubt, value, ONE_OF_SEVERAL if is_plain else "")
    elif not is_list and (own := _displaced(field, record, place)):
        doubt = f"{quote(value)}, before {quote(own.words)} in the usual place"
        yield Sign(field, Topic.FOREIGN, f"before {place.detail}", doubt, value)


def _displaced(field: Field, record: Neighbourhood, place: Sign) -> Text | None:
    """The next text, if it has the better claim to be the value: by its sort, or by its own element."""
    value = record.places[field.path]
    is_unlike = field.sort == "date" and not has_digits(value)
    if not (is_unlike or (place.is_new and field.familiar and field.sort != "money")):
        return None
    following = next(record.texts(value.end), None)
    if not following or record.is_value(following) or following != next(own_values(field, record), None):
        return None
    if field.sort:
        return following if is_unlike and sort_of(following.words) == field.sort else None
    is_named = "." in record.sort(following.holder)
    return following if is_named and not field.values.is_odd(following.words) else None


def own_values(field: Field, record: Neighbourhood) -> Iterator[Text]:
    """The texts after a value that stand in one of the field's familiar places."""
    for text in record.texts(record.places[field.path].end):
        there = replace(record, places={**record.places, field.path: Located.at(*text[:3])})
        if field.path in there.starts and not Sign(field, Topic.PLACE, there.place(field.path)).is_new:
            yield text


def is_in_entry(field: Field, record: Neighbourhood) -> bool:
    """Whether a value has left its usual place for an element that is like an entry of a list."""
    if field.path not in record.starts or not Sign(field, Topic.PLACE, record.place(field.path)).is_new:
        return False
    usual = {sort for one in field.familiar or () for sort in one.split()}
    cards = (card for card in record.own_elements(field.path)[1:] if record.sort(card) not in usual)
    return any(_is_entry(record, card, record.starts[field.path]) for card in cards)


def _is_entry(record: Neighbourhood, card: int, position: int) -> bool:
    """It has a link that is a heading, or any link and a twin."""
    tree = record.tree
    inner = range(card, tree.tag_after(tree.content_end(card)))
    links = [tag for tag in inner if tree.names[tag] == "a" and not tree.closing[tag]]
    is_headed = any(not HEADINGS.isdisjoint(tree.names[tag - 1 : tag + 2 : 2]) for tag in links)
    return is_headed or (bool(links) and _has_twin(record, card, position))


def _has_twin(record: Neighbourhood, card: int, position: int) -> bool:
    """Whether a like element beside this one has a like place for a value."""
    tree = record.tree
    sort, holder = record.sort(card), record.sort(next(tree.ancestors(position)))
    twins = (one for one in tree.children(tree.parent(card)) if one != card and record.sort(one) == sort)
    inner = (tag for one in islice(twins, 3) for tag in range(one, tree.tag_after(tree.content_end(one))))
    return any(not tree.closing[tag] and record.sort(tag) == holder for tag in inner)


def trace_signs(field: Field, record: Neighbourhood, is_odd: OddityTest, is_list: bool) -> Iterator[Sign]:
    """The record's texts that could be the field's. They cast doubt if it is absent.

    A list is often empty, and its items look like much else, so only its caption counts.
    """
    is_absent = field.path not in record.places
    before: Text | None = None
    first = min(record.starts.values(), default=record.span[0])
    lead = [*islice(record.texts(first, backwards=True), 4)][::-1]
    for text in (*lead, *record.texts(first)):
        words, is_inline = _without_caption(field, text.words)
        is_kin = not is_list and _is_kin(field, record.sort(text.holder))
        is_seen = is_absent and is_sighted(field, record.tree.text, text.start, text.words)
        if is_seen and _is_free(field, record, text, text.words):
            yield Sign(
                field, Topic.TRACE, "elsewhere", f"none, though the record has {quote(words)}", "", *text[:3]
            )
        elif (is_kin or _is_of_sort(field, words, is_odd)) and _is_free(field, record, text, words):
            is_captioned = is_inline or _is_captioned(field, record, before, text)
            is_likely = is_kin or (not is_list and _is_likely(field, record, text))
            if is_captioned or is_likely or field.sort:
                doubt = f"none, though the record has {quote(words)}" if is_captioned or is_likely else ""
                detail = "caption" if is_captioned else record.sort(text.holder)
                yield Sign(field, Topic.TRACE, detail, doubt if is_absent else "", "", words, *text[1:3])
        before = text


def link_signs(field: Field, record: Neighbourhood, page: Page) -> Iterator[Sign]:
    """A list's record lacks the link that all others have, though it leads to a like address."""
    tree, (low, high) = record.tree, record.span
    shapes = set(map(address_shape, field.known_links)) if field.presence > _USUAL else set()
    for tag in range(tree.tag_after(low), tree.tag_after(high)) if shapes else ():
        for name, start, end in attribute_spans(tree.text, tree.starts[tag], tree.ends[tag]):
            [link] = absolute_links([link_text(tree.text[start:end])], page) if name == "href" else [""]
            if link and address_shape(link) in shapes and link not in record.places.values():
                doubt = f"none, though the record leads to {quote(link)}"
                yield Sign(field, Topic.TRACE, LOST_LINK, doubt, "", link, start, end)
                return


def _without_caption(field: Field, words: str) -> tuple[str, bool]:
    """The words after the field's caption, and whether they open with it."""
    caption, colon, rest = words.partition(": ")
    return (rest, True) if colon and as_caption(caption) in field.captions else (words, False)


def is_sighted(field: Field, page: str, start: int, words: str) -> bool:
    """Whether a text is a value that other pages repeat after the same tag."""
    tags = [tag for tag, value in field.elsewhere if value == words]
    return bool(tags) and tag_before(page, text_start(page, words, start)) in tags


def _is_kin(field: Field, sort: str) -> bool:
    """Whether an element is the field's own but for a class, as `p.stock.out` is to `p.stock.in`."""
    name, *classes = sort.split(".")
    places = (one.split(" ") for one in field.familiar or () if one.startswith(f"{Topic.PLACE} "))
    holders = [place[1].split(".") for place in places] if classes and not field.sort else []
    telling = {one for one in classes if telling_words(one) and not is_styling(one)}
    return any(own[0] == name and own[1:] != classes and telling.intersection(own[1:]) for own in holders)


def _is_of_sort(field: Field, words: str, is_odd: OddityTest) -> bool:
    return sort_of(words) == field.sort if field.sort else not is_odd(field, words)


def _is_free(field: Field, record: Neighbourhood, text: Text, words: str) -> bool:
    """Whether a text could be a value of this record, and is none yet."""
    if record.is_value(text) or words.endswith(COLONS) or not any(map(str.isalnum, words)):
        return False
    if as_caption(words) in field.captions or is_struck(record.tree.text, text.start):
        return False
    card = record.card_around(text.start)
    return card is None or not Sign(field, Topic.FOREIGN, record.sort(card)).is_new


def _is_likely(field: Field, record: Neighbourhood, text: Text) -> bool:
    """Whether a text is a remembered value, or is like one and has the field's name or its place."""
    page = record.tree.text
    is_telling = len(text.words) > 5 and field.values.variety > 0.8
    if is_telling and any(text.words[:KNOWN_CHARACTERS] in values for values in field.known):
        return True
    least = _ALIKE / 3 if field.presence > _USUAL else _ALIKE  # what is always there is seldom just gone
    if not field.sort and (
        field.values.likeness(text.words) < least or (is_in_sentence(page, text.start) and not field.inline)
    ):
        return False
    if not {*field.names.split(), *words_of(field.path[-1])}.isdisjoint(names_around(page, text.start)):
        return True
    return not Sign(field, Topic.FOLLOWS, _predecessor(field, record, text.start)).is_new


def _is_captioned(field: Field, record: Neighbourhood, before: Text | None, text: Text) -> bool:
    if before is None or as_caption(before.words) not in field.captions:
        return False
    tree = record.tree
    opened = [tree.names[tag] for tag in range(before.tag, text.tag) if not tree.closing[tag]]
    is_adjacent = opened.count("td") < 2 and _ROWS.isdisjoint(opened)
    return is_adjacent and record.sort(before.holder) != record.sort(text.holder)


def _predecessor(field: Field, record: Neighbourhood, position: int) -> str:
    """The sort of element that holds the last text before a position, the field's caption aside."""
    texts = islice(record.texts(position, backwards=True), 2)
    return next(
        (record.sort(text.holder) for text in texts if as_caption(text.words) not in field.captions), ""
    )
