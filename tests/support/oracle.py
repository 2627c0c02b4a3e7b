"""A plain interpreter of rules, token by token. The compiled scanner is held equal to it."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate

from wrappers.rules.catalog import Verb
from wrappers.rules.runtime.elements import closer
from wrappers.rules.tokens import Comment, Tag, Text

INLINE = {"a", "b", "em", "span"}


@dataclass
class Piece:
    """A token of a generated page: how it is written, and what it is."""

    written: str
    kind: str  # "open", "close", "comment" or "text"
    name: str
    attributes: dict = field(default_factory=dict)
    space: str = ""  # what is written after it


def render(pieces):
    return "".join(piece.written + piece.space for piece in pieces)


def shown(pieces):
    parts = []
    for piece in pieces:
        is_block = piece.kind in ("open", "close") and piece.name not in INLINE
        parts.append({"&amp;": "&"}.get(piece.name, piece.name) if piece.kind == "text" else " " * is_block)
        parts.append(" " if piece.space else "")
    return " ".join("".join(parts).split())


def is_token(token, piece):
    if isinstance(token, Tag):
        conditions = all(has(piece.attributes, *attribute) for attribute in token.attributes)
        return (
            piece.kind == ("close" if token.closing else "open") and piece.name == token.name and conditions
        )
    if isinstance(token, Comment):
        return piece.kind == "comment" and piece.name == token.text
    if isinstance(token, Text):
        return piece.kind == "text" and piece.name == token.text
    if token.name == "HtmlTag":
        return piece.kind in ("open", "close")
    word = piece.name
    return piece.kind == "text" and (
        word.lower() in token.terms
        or {
            "Numeric": word.isdigit(),
            "Alphabetic": word.isalpha(),
            "AllCaps": word.isalpha() and word.isupper(),
            "Capitalized": word.isalpha() and word[0].isupper(),
            "AlphaNumeric": word.isalnum(),
            "Symbol": not word.isalnum(),
        }.get(token.name, False)
    )


def has(attributes, name, wanted):
    def fits(value, pattern):
        return value.startswith(pattern[:-1]) if pattern.endswith("*") else value in pattern.split("|")

    if name != "class":
        return name in attributes and fits(attributes[name], wanted)
    words = attributes.get("class", "").split()
    return all(
        any(fits(w, word.lstrip("!")) for w in words) != word.startswith("!") for word in wanted.split()
    )


def matches(landmark, pieces, low, high):
    starts = range(low, high - len(landmark) + 1)
    return [at for at in starts if all(is_token(token, pieces[at + n]) for n, token in enumerate(landmark))]


def element_end(pieces, name, at, high):
    """Where elements end is the scanner's word here. Other tests hold that to a real HTML parser."""
    offsets = list(accumulate((len(piece.written + piece.space) for piece in pieces), initial=0))
    page = render(pieces)
    end = closer(name).end(page, offsets[at] - len(pieces[at - 1].space), len(page))
    return min(high, bisect_left(offsets, end))


def children(pieces, at, high):
    """Each outermost element of a stretch: the number of its tag, and where its content ends."""
    while at < high:
        end = element_end(pieces, pieces[at].name, at + 1, high) if pieces[at].kind == "open" else None
        yield from [(at, end)] if end else []
        at = end or at + 1


def descendants(step, pieces, low, high):
    """The elements that Child or Path may go into, without those inside an earlier one."""
    first, *others = step.landmark
    level = list(children(pieces, low, high))
    if step.verb is Verb.PATH:
        level = [next(children(pieces, at, high)) for at in matches([first], pieces, low, high)]
    level = [(at, end) for at, end in level if is_token(first, pieces[at])]
    for tag in others:
        below = (child for at, end in level for child in children(pieces, at + 1, end))
        level = [(at, end) for at, end in below if is_token(tag, pieces[at])]
    kept = []
    for at, end in sorted(level):
        kept += [(at + 1, end)] if not kept or at >= kept[-1][1] else []
    return kept


def words(pieces, low, high):
    found = []
    for at in range(low, high):
        if pieces[at].kind == "text":
            is_joined = found and found[-1][1] == at and not pieces[at - 1].space
            found.append((found.pop()[0] if is_joined else at, at + 1))
    return found


def narrowed(step, pieces, low, high):
    found = words(pieces, low, high) if step.verb is Verb.WORDS else descendants(step, pieces, low, high)
    numbers = step.numbers or (1,)
    if max(map(abs, numbers)) > len(found):
        return None
    first, last = (found[number - (number > 0)] for number in (numbers[0], numbers[-1]))
    is_unended = step.verb is not Verb.WORDS and last[1] == len(pieces)
    return None if first > last or is_unended else (first[0], last[1])


def run(rule, pieces, low, high):
    """The start, the end and the first landmark of what a rule finds; a string for an attribute."""
    ahead, behind, opening, start = low, high, None, None
    for number, step in enumerate(rule.start + rule.end):
        if number == len(rule.start):
            start = low = ahead
            behind = high
        if step.verb is Verb.ATTRIBUTE:
            return pieces[ahead - 1].attributes.get(step.names[0])
        if step.verb in (Verb.CHILD, Verb.PATH, Verb.WORDS):
            if not (inner := narrowed(step, pieces, ahead, high)):
                return None
            ahead, behind = low, high = inner
            continue
        if step.verb in (Verb.BACK_TO, Verb.BACK_UNTIL):
            found = matches(step.landmark, pieces, low, behind)[-1:]
        else:
            found = matches(step.landmark, pieces, ahead, high)[:1]
        if not found or (step.verb is Verb.NEXT_LANDMARK and found != [ahead]):
            return None
        first, after = found[0], found[0] + len(step.landmark)
        opening = first if opening is None else opening
        ahead, behind = (after, first) if step.verb in (Verb.SKIP_TO, Verb.BACK_TO) else (first, after)
        if step.verb is Verb.ENTER:
            low = ahead = after
            behind = high = element_end(pieces, step.landmark[-1].name, after, high)
    if start is not None:
        return start, behind, opening
    if rule.start and rule.start[-1].verb is Verb.ENTER and high == len(pieces):
        return None
    return ahead, high, opening


def value(rules, pieces, low, high):
    for rule in rules:
        found = run(rule, pieces, low, high)
        if text := shown(pieces[found[0] : found[1]]) if isinstance(found, tuple) else found:
            return text
    return None


def items(rule, pieces):
    """The stretches that an iteration rule of one start step cuts from a page."""
    if rule.start[0].verb in (Verb.CHILD, Verb.PATH):
        return descendants(rule.start[0], pieces, 0, len(pieces))
    spans, at = [], 0
    ends_itself = rule.end or rule.start[0].verb is Verb.ENTER
    while found := run(rule, pieces, at, len(pieces)):
        start, end, opening = found
        if spans and not ends_itself:
            spans[-1] = (spans[-1][0], opening)
        spans.append((start, end))
        at = end if ends_itself else opening + len(rule.start[0].landmark)
    return spans
