"""Items cut like a list's own but are not: a heading row, a total, an advert, "Parent Directory"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from wrappers.induction.costs import FAIR, GOOD
from wrappers.induction.document import COMMENT_NAME
from wrappers.induction.labels.tree import Case, Sample
from wrappers.induction.stalker.context import Context
from wrappers.induction.stalker.landmarks import Costed, tag_landmarks
from wrappers.rules.landmarks import Landmark
from wrappers.rules.tokens import Tag, Text

_MOST_SIGNS, _TAGS_READ, _LONGEST_TEXT = 3, 30, 5


def signs_of(
    context: Context, strays: Sequence[Case[Any]], own: Sequence[Sample], pages: Sequence[Sample]
) -> tuple[Landmark, ...]:
    """A few landmarks of which each stray has one and none of the list's own items any; else none.

    Words that only one of several `pages` has are data, and no sign.
    """

    def is_sign(sign: Landmark) -> bool:
        is_data = len(sign) > 1 and len(pages) > 2 and sum(_has(context, sign, page) for page in pages) < 2
        return not is_data and not any(_has(context, sign, one) for one in own)

    chosen: list[Landmark] = []
    while strays and len(chosen) < _MOST_SIGNS:
        costs = dict(sign for stray in strays[:3] for sign in _signs(stray))
        counts = Counter({sign: sum(_has(context, sign, one.stretch) for one in strays) for sign in costs})
        ranked = sorted(costs, key=lambda sign: (-counts[sign], costs[sign]))
        sign = next((s for s in ranked if counts[s] and is_sign(s)), None)
        if sign is None:
            break
        chosen.append(sign)
        strays = [stray for stray in strays if not _has(context, sign, stray.stretch)]
    return () if strays else tuple(chosen)


def recurs(context: Context, signs: Sequence[Landmark], pages: Sequence[Sample]) -> bool:
    """Whether the signs are template: each stands in at least two of these stretches, and a third of them."""
    return all(sum(_has(context, sign, page) for page in pages) >= max(2, len(pages) / 3) for sign in signs)


def _has(context: Context, sign: Landmark, stretch: Sample) -> bool:
    return context.finder(sign).first(stretch.page.text, stretch.low, stretch.high) is not None


def _signs(stray: Case[Any]) -> Iterator[Costed]:
    """Its named tags, its heading cells, and each short text between its tags, whole."""
    document = stray.document
    tags = range(document.tag_after(stray.low), document.tag_before(stray.high) + 1)
    texts = 0
    for tag in islice(tags, _TAGS_READ):
        if document.closing[tag] or document.names[tag] == COMMENT_NAME:
            continue
        if document.names[tag] == "th":
            yield Costed((Tag("th"),), 0.0)
        yield from (
            name
            for name in tag_landmarks(document, tag)[:2]
            if name.cost < GOOD and name.landmark != (document.token(tag),)
        )
        tokens = [
            placed.token
            for placed in document.tokens_after(document.ends[tag], stray.high, _LONGEST_TEXT + 1)
        ]
        length = next((n for n, token in enumerate(tokens) if not isinstance(token, Text)), 0)
        words = [token for token in tokens[:length] if isinstance(token, Text)]
        if words and isinstance(tokens[length], Tag) and not any(word.text.isdecimal() for word in words):
            texts += 1
            yield Costed((document.token(tag), *tokens[: length + 1]), FAIR * texts)
