"""Candidate end rules for one occurrence, given where its start rule stopped."""

from collections.abc import Iterator

from wrappers.html.syntax import INLINE_TAGS
from wrappers.html.text import visible_text
from wrappers.induction.costs import FAIR, GRAVE, LARGE, SLIGHT, SMALL, TIE, VAGUE
from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.induction.labels.index import Medium, Occurrence
from wrappers.induction.stalker.context import Context, SiteTemplate
from wrappers.induction.stalker.landmarks import Costed, caption_landmarks, tag_landmarks, wildcards
from wrappers.induction.stalker.refining import Route
from wrappers.rules.catalog import Step, Verb
from wrappers.rules.landmarks import ANY_TAG, NEWLINE, Landmark
from wrappers.rules.tokens import Comment, Text, text_tokens
from wrappers.text.words import has_digits


def value_ends(
    context: Context, template: SiteTemplate, document: Document, place: Occurrence, low: int, high: int
) -> Iterator[Route]:
    if high <= max(place.latest, place.loosest):
        is_line = "\n" in document.text[place.end : high][:9] and document.is_preformatted(place.start)
        is_line = (
            is_line
            and not document.text.startswith("</", high)
            and "\n" not in document.text[place.start : place.end]
        )
        yield Route((), LARGE * is_line)
    if place.fills:
        return
    high = high if place.medium is Medium.TEXT else place.holder[1]
    for landmark, cost in _delimiters(context, template, document, place, high):
        step = Step(Verb.SKIP_TO, landmark)
        yield Route((step,), cost)
        if len(landmark) == 1 and high - low < 2000:
            yield Route((Step(Verb.BACK_TO, landmark),), cost + SLIGHT)
            yield Route((step, step), cost + LARGE)
            if isinstance(landmark[0], Text):
                yield Route((Step(Verb.BACK_TO, landmark),) * 2, cost + LARGE + SLIGHT)
    own = [token for token, _, _ in text_tokens(document.text, max(place.start, place.end - 40), place.end)]
    if own and place.latest < high and document.tag_after(place.end) == document.tag_after(place.latest):
        last = own[-1]
        if not last.text.isdecimal():
            yield Route((Step(Verb.SKIP_UNTIL, (last,)),), LARGE + last.text.isalpha())
        for rank, kind in enumerate(wildcards(last, context.classes)[:3]):
            step = Step(Verb.SKIP_UNTIL, (kind,))
            yield from (Route((step,), LARGE + TIE * rank), Route((Step(Verb.BACK_UNTIL, (kind,)),), LARGE))
            if len(own) > 2 and not own[-2].text.isalnum():
                yield Route((Step(Verb.SKIP_UNTIL, (own[-2], kind)),), LARGE)


def _delimiters(
    context: Context, template: SiteTemplate, document: Document, place: Occurrence, high: int
) -> Iterator[tuple[Landmark, float]]:
    last_within = document.tag_after(high + 1) - 1  # or the one that closes the stretch
    last = min(document.tag_before(max(place.latest, place.loosest)), last_within)
    tags = range(document.tag_after(place.end), last + 1)
    for rank, tag in enumerate(tags[:5]):
        if document.names[tag] != COMMENT_NAME:
            # An inline tag may turn up inside the value on another page.
            cost = SMALL + TIE * rank + SMALL * (document.names[tag] in INLINE_TAGS)
            yield (document.token(tag),), cost
        for landmark, named in tag_landmarks(document, tag)[:1]:
            if named < 1.1:
                yield landmark, SMALL + template.rarity(landmark)
    if tags:
        yield (ANY_TAG,), FAIR
    if "\n" in document.text[place.end : place.latest] and (document.page.plain or not tags):
        yield (NEWLINE,), SLIGHT if document.page.plain else FAIR
    following = [placed.token for placed in document.tokens_after(place.latest, high, 3)]
    for length in range(1, len(following) + 1):
        landmark = tuple(following[:length])
        if isinstance(landmark[-1], Comment):
            break
        words = [token.text for token in landmark if isinstance(token, Text)]
        cost = (
            SMALL
            + TIE * length
            + FAIR * bool(tags)
            + SMALL * "".join(words).isalpha()
            + any(map(str.isdecimal, words))
        )
        rarity = max((template.rarity((Text(word),)) for word in words), default=0)
        # A number after a value that has numbers, as an hour after a date, will turn up inside another.
        may_be_inside = "".join(words).isdecimal() and has_digits(
            document.text[place.start : place.end][-40:]
        )
        yield landmark, cost + (GRAVE if rarity == 1 or may_be_inside else 0.6 * rarity)
    for token in following[:1]:
        yield from (((kind,), LARGE) for kind in wildcards(token, context.classes)[:2])


def region_ends(
    _: Context,
    template: SiteTemplate,
    document: Document,
    region: Occurrence,
    low: int,
    high: int,
    runs_on: bool,
) -> Iterator[Route]:
    """A list ends with what holds it, or at a closing tag, a caption or a named tag that follows it.

    If the last item `runs_on` to the list's end, any words that an end lets in may be taken for its values.
    """

    def spill(end: int) -> float:
        return LARGE * (
            runs_on and any(map(str.isalpha, visible_text(document.text[region.end : end][:5000])[12:]))
        )

    if high <= region.latest:
        yield Route((), spill(high))
    first = document.tag_after(region.end)
    last = min(first + 24, document.tag_before(min(high, region.latest + 500)))
    for rank, tag in enumerate(range(first, last + 1)):
        variants = [*tag_landmarks(document, tag)[:2], *caption_landmarks(document, tag, region.end, "")[:1]]
        if document.closing[tag] and document.names[tag + 1 : tag + 2] not in ([], [COMMENT_NAME]):
            variants.append(Costed((document.token(tag), document.token(tag + 1)), GRAVE))
        for landmark, cost in variants:
            is_inline = document.names[tag] in INLINE_TAGS and cost > VAGUE
            is_text = any(isinstance(token, Text) for token in landmark)
            cost = (
                SMALL
                + TIE * rank
                + 0.1 * cost
                + FAIR * (is_inline or is_text)
                + 2 * template.rarity(landmark)
            )
            end = document.text_before(tag)[0] if is_text else document.starts[tag]
            yield Route((Step(Verb.SKIP_TO, landmark),), cost + spill(end))
