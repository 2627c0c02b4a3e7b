"""The signs that a value has gained words at one end: a badge, a caption, a second line or a neighbour."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean

from wrappers.html.captions import COLONS
from wrappers.html.surroundings import as_echo
from wrappers.profile.model import Field
from wrappers.profile.neighbourhood import SHORT, Neighbourhood, Sign, Text, Topic, contains, quote
from wrappers.text.days import date_in
from wrappers.text.shapes import sort_of
from wrappers.text.words import has_digits, has_letters

_LINE = "br"
_LABELS = frozenset({"span", "div", "mark"})  # which are labels if they have a class
_ASIDES = frozenset({"small", "label", "button"})
_BOXES = _ASIDES | {"div", "section", "aside", "header", "footer", "nav", "form", "details"}
_EMPHASIS = frozenset({"i", "em", "b", "strong", "code", "cite", "abbr", "sup", "sub"})
_MOST, _LEAST_RECORDS = 0.8, 3
_FIGURES = 0.3  # the share of digits in a code


def addition_signs(field: Field, record: Neighbourhood, title: str = "") -> Iterator[Sign]:
    """One for each end of a value that is set off from the rest, by an element or a line break.

    The page's `title`, which lacks the whole value, is a witness if it has the rest.
    """
    value, tree = record.places[field.path], record.tree
    for is_first in (True, False):
        texts = islice(record.texts(value.start if is_first else value.end, backwards=not is_first), 2)
        inside = [text for text in texts if text.start < value.end and value.start < text.end]
        if len(inside) < 2:
            return
        text, inner = inside
        is_apart = not is_first and _LINE in tree.names[inner.tag : text.tag]
        is_own = not contains(tree, text.holder, inner.start)
        if (is_own or is_apart) and (value.startswith if is_first else value.endswith)(text.words):
            sign = Sign(
                field, Topic.ADDITION, record.sort(text.holder) if is_own else _LINE, "", value, text.words
            )
            is_foreign = len(value) <= SHORT and _is_foreign(sign, record, text, is_first, is_apart)
            is_foreign |= "title" in field.echoes and _is_left_out(sign, title)
            yield _doubted(sign) if is_foreign else sign


def appendix_signs(field: Field, record: Neighbourhood) -> Iterator[Sign]:
    """One for each end of a long value that is a box of its own, as a row of buttons or a listing is."""
    value, tree = record.places[field.path], record.tree
    first, last = next(record.texts(value.start), None), next(record.texts(value.end, backwards=True), None)
    for text, far in ((first, last), (last, first)) if first and last and len(value) > SHORT else ():
        boxes = [one for one in tree.ancestors(text.start, value.start) if not contains(tree, one, far.start)]
        if boxes and ("." in (sort := record.sort(boxes[-1])) or sort in _BOXES):
            doubt = f"{quote(text.words)} in a new {sort} at its {'start' if text is first else 'end'}"
            yield Sign(field, Topic.APPENDED, sort, doubt, value, text.words)


def with_common_additions(signs: Sequence[Sign], records: int) -> list[Sign]:
    """The signs of a list's records. In new markup, words that recur or are on most values are template."""
    groups = defaultdict(list)
    for sign in signs:
        if sign.topic is Topic.ADDITION and sign.is_new:
            groups[sign.field.path, sign.detail, sign.value.startswith(sign.other)].append(sign)
    common = {id(sign) for group in groups.values() if _is_template(group, records) for sign in group}
    return [_doubted(sign) if id(sign) in common else sign for sign in signs]


def without_addition(sign: Sign) -> str:
    value, words = sign.value, sign.other
    return (value.removesuffix(words) if value.endswith(words) else value.removeprefix(words)).strip()


def _doubted(sign: Sign) -> Sign:
    where = "on a line" if sign.detail == _LINE else "in an element"
    return sign._replace(doubt=f"{quote(sign.value)}, with {quote(sign.other)} {where} of its own")


def _is_left_out(sign: Sign, title: str) -> bool:
    rest, words = without_addition(sign), sign.other
    is_minor = has_letters(words) and len(words) < 2 * len(rest)
    return is_minor and as_echo(rest) in title and as_echo(words) not in title


def _is_template(group: Sequence[Sign], records: int) -> bool:
    first, likeness = group[0], group[0].field.values.likeness
    if first.field.sort == "money":  # what recurs beside an amount may be its unit
        return False
    gain = fmean(likeness(without_addition(one)) for one in group) / fmean(
        likeness(one.value) for one in group
    )
    words = Counter(one.other for one in group if has_letters(one.other))
    is_on_most = len(group) >= max(_LEAST_RECORDS, _MOST * records)
    recurs = max(words.values(), default=0) > 1 and (is_on_most or first.detail not in _EMPHASIS)
    return (recurs and gain > 0.9) or (is_on_most and gain > 1.5)


def _is_foreign(sign: Sign, record: Neighbourhood, text: Text, is_first: bool, is_apart: bool) -> bool:
    """Whether one value alone shows that the words do not belong with the rest of it."""
    field, rest = sign.field, without_addition(sign)
    if field.is_bare_date:
        return date_in(rest) == rest != date_in(sign.value) or date_in(sign.value) == rest
    is_unlike = field.values.likeness(rest) > 2 * field.values.likeness(sign.value)
    is_word = has_letters(text.words) and not has_digits(text.words)
    if field.sort == "money":  # what follows an amount may be its unit
        return is_first and is_word and is_unlike and sort_of(rest) == "money" != sort_of(sign.value)
    if is_unlike and is_word and (field.sort or field.values.digits[0] > _FIGURES):
        return True
    if field.sort and not (field.sort == "date" and is_word):
        return False
    if record.tree.starts[text.holder] < record.places[field.path].start:
        return False
    had_colon = any(colon in one for values in field.known for one in values for colon in COLONS)
    is_caption = is_first and text.words.endswith(COLONS) and not had_colon
    name = record.tree.names[text.holder]
    is_label = name in _ASIDES or (name in _LABELS and "." in sign.detail)
    is_minor = len(text.words) < len(rest) or (
        is_word and text.words.casefold() not in field.values.words.split()
    )
    is_badge = is_label and text.words.count(" ") < 2 and is_minor
    was_plain = not any(one.startswith(Topic.ADDITION) for one in field.familiar or ())
    return is_caption or (was_plain and (is_badge or (is_apart and is_unlike)))
