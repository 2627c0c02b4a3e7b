"""Decide from a sample of pairs whether a spider's selectors have broken. Nothing here touches the crawl.

A wrapper that fits the pages speaks for the fields that it covers. For the rest, so do the values that the
same pages gave in the last good run, and the items' profile.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from wrappers import Wrapper
from wrappers.markup import fold, visible_text
from wrappers.upkeep import judge_output, name_obstacle
from wrapspiders.shadow.excuses import is_empty_list, old_failings, strangers
from wrapspiders.shadow.forms import ITEMS, Difference, Symptom
from wrapspiders.shadow.hearing import Cases, Hearing
from wrapspiders.shadow.markup import replaced_kinds, share_a_new_kind
from wrapspiders.shadow.norm import FEW_PAGES, RAISES, WEIGHT_OF_PAST, Norm, as_texts
from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.witness import Witness, call_witness, is_amount

_MORE_GAPS = 0.3  # the share of pages by which the gaps in an uncovered field must grow
_OPTIONAL, _RARE = 0.95, 0.5  # the shares of items under which a field is so
_LOSSES = (Symptom.EMPTY, Symptom.SHORT)
_STUCK = 10  # items with one value
_TELLING = 4  # characters; a shorter text stands on any page by chance


@dataclass(frozen=True)
class Break:
    field: str  # or ITEMS, or RAISES
    summary: str
    cases: Sequence[tuple[Pair, Difference | None]] = ()


@dataclass(frozen=True)
class Findings:
    breaks: list[Break] = field(default_factory=list)
    witness: Witness | None = None
    sound: list[Pair] = field(default_factory=list)  # those on whose pages the witness can be trusted
    obstacle: str = ""  # what most of the pages are, if they are not the site's content
    is_outdated: bool = False  # the wrapper has fallen behind the spider
    pairs: Sequence[Pair] = ()  # those that were judged
    lapsed: Collection[str] = ()  # the fields whose own selectors are seen to fail


def examine(
    norm: Norm, wrapper: Wrapper | None, pairs: Sequence[Pair], even: Sequence[Pair], calm: int = 0
) -> Findings:
    """`even` are the pairs that were not chosen for a fault; `calm` more pages are known to be right."""
    obstacles = {pair: name_obstacle(pair.page) for pair in pairs if pair.page and _gave_little(pair, norm)}
    named = Counter(filter(None, obstacles.values()))
    if 2 * named.total() > len(pairs) and named.total() >= min(FEW_PAGES, len(pairs)):
        return Findings(obstacle=named.most_common(1)[0][0])
    pairs = [pair for pair in pairs if not (obstacles.get(pair) or is_empty_list(pair, wrapper))]
    witness = None
    if wrapper:
        pairs = _without(pairs, old_failings(norm, wrapper, pairs))
        witness = call_witness(norm, wrapper, pairs, calm)
        # Only now, since a repair may show that they are the usual pages in a new layout.
        now = witness.wrapper if witness.is_repaired else wrapper
        if others := strangers(now, pairs) + (old_failings(norm, now, pairs) if now is not wrapper else []):
            pairs = _without(pairs, others)
            witness = call_witness(norm, wrapper, pairs, calm) if witness.refusal else witness
    even = [pair for pair in even if pair in pairs]
    # Each pair that raises is kept if it can be, so only the even ones say how often that is.
    breaks = list(_raising(norm, even if RAISES in norm.usual else pairs, calm))
    if witness is None:
        return Findings(breaks + _unwitnessed(norm, pairs, even, False, set()), pairs=pairs)
    hearing = Hearing(norm, witness, pairs)
    sound = hearing.sound
    accused, doubted = _by_witness(norm, witness, hearing, len(sound) + calm)
    settled = {one.field for one in accused} | _agreed(witness, sound, hearing.cases, len(pairs))
    if ITEMS not in settled:
        accused += _unwitnessed(norm, pairs, even, witness.is_intact, settled)
    is_outdated = doubted or not witness.is_intact
    accused.sort(key=lambda one: -len(one.cases))
    return Findings(
        breaks + accused, witness, sound, is_outdated=is_outdated, pairs=pairs, lapsed=hearing.lapses.keys()
    )


def _without(pairs: Sequence[Pair], excused: Sequence[Pair]) -> list[Pair]:
    return [pair for pair in pairs if pair not in excused]


def _gave_little(pair: Pair, norm: Norm) -> bool:
    filled = {name for item in pair.items for name, value in item.items() if value is not None}
    return 2 * len(filled & norm.forms.keys()) <= len(norm.forms)


def _raising(norm: Norm, pairs: Sequence[Pair], calm: int) -> Iterator[Break]:
    raised = [pair for pair in pairs if pair.error]
    is_new = RAISES not in norm.usual and len(raised) >= FEW_PAGES
    if raised and (is_new or norm.is_frequent(RAISES, len(raised), len(pairs) + calm)):
        summary = f"the callback raises {raised[0].error} {_on(len(raised), len(pairs))}"
        yield Break(RAISES, summary, [(pair, None) for pair in raised])


def _by_witness(norm: Norm, witness: Witness, hearing: Hearing, pages: int) -> tuple[list[Break], bool]:
    """The breaks, and whether the witness often differs where it is itself the one to doubt."""
    breaks, is_doubted, cases = [], False, hearing.cases
    excused = {Symptom.EXTRA} if norm.is_checked else {Symptom.EXTRA, Symptom.WRONG}
    lapses = {(pair, one.field) for own in hearing.lapses.values() for pair, one in own}
    for name in (ITEMS, *witness.forms):
        own = [case for case in cases.get(name, ()) if case[1].symptom not in excused]
        lost = sum(difference.symptom is Symptom.EMPTY for _, difference in own)
        is_break = norm.is_frequent(name, len(own), pages) or (lost >= FEW_PAGES and name not in norm.usual)
        if name == ITEMS and witness.is_intact and not any(pair.error for pair, _ in own):
            is_break &= 2 * len(own) >= pages  # a spider may pass over what is sold out
        is_break |= sum((pair, name) in lapses and one.symptom in _LOSSES for pair, one in own) >= FEW_PAGES
        if own and is_break and not _is_as_remembered(norm, name, own):
            breaks.append(Break(name, _summary(name, own, pages), own))
        else:
            is_doubted |= norm.is_frequent(name, len(cases.get(name, ())), pages)
    return breaks, is_doubted


def _is_as_remembered(norm: Norm, name: str, cases: Sequence[tuple[Pair, Difference]]) -> bool:
    """Whether the spider gives what it gave in the last good run. An amount may then be the former one."""
    verdicts = []
    for pair, difference in cases if name != ITEMS and not is_amount(norm, name) else ():
        if (
            pair.page
            and difference.symptom is not Symptom.EMPTY
            and (items := norm.remembered.get(pair.rank))
        ):
            key = norm.forms[name].key
            verdicts.append(
                any(key(item[name], pair.page) == key(difference.given, pair.page) for item in items)
            )
    return 2 * sum(verdicts) > len(verdicts)


def _summary(name: str, cases: Sequence[tuple[Pair, Difference]], pages: int) -> str:
    if name == ITEMS:
        has_some = 2 * sum(bool(pair.items) for pair, _ in cases) > len(cases)
        what = "the list of items is cut short" if has_some else "the callback yields no item"
    else:
        what = f"{name} {Counter(difference.symptom for _, difference in cases).most_common(1)[0][0]}"
    return f"{what} {_on(len(cases), pages)}"


def _agreed(witness: Witness, sound: Sequence[Pair], cases: Cases, pages: int) -> set[str]:
    """The fields that have values, and in which spider and witness agree, on most of the pages."""
    agreed = set()
    for name in witness.forms:
        differing = {pair for own in (name, ITEMS) for pair, _ in cases.get(own, ())}
        alike = [pair for pair in sound if pair not in differing]
        if 2 * len(alike) > pages and any(
            item.get(name) is not None for pair in alike for item in pair.items
        ):
            agreed.add(name)
    return agreed


def _unwitnessed(
    norm: Norm, pairs: Sequence[Pair], even: Sequence[Pair], is_intact: bool, settled: set[str]
) -> list[Break]:
    breaks: dict[str, Break] = {}
    for one in (
        *_by_memory(norm, pairs),
        *_by_profile(norm, even, is_intact),
        *_by_gaps(norm, even),
        *_by_sameness(norm, even),
    ):
        breaks.setdefault(one.field, one)
    return [one for name, one in breaks.items() if name not in settled]


def _is_content(norm: Norm, name: str, even: Sequence[Pair]) -> bool:
    """Whether a field has only grown rare: its selector still works, and nothing new stands in its place."""
    presence = next((own.presence for own in norm.profile.fields if own.path[0] == name), None)
    if presence is None or not norm.kinds or (presence >= _OPTIONAL and name not in norm.forms):
        return False
    values = [item.get(name) for pair in even for item in pair.items]
    if presence >= _RARE and len(values) - values.count(None) < FEW_PAGES:
        return False
    gaps = [one.page for one in even if one.page and any(item.get(name) is None for item in one.items)]
    return not share_a_new_kind(gaps, norm.kinds)


def _by_gaps(norm: Norm, even: Sequence[Pair]) -> Iterator[Break]:
    """The sample is of the whole crawl, so it need not lack a field on most pages to show a change."""
    filled = [pair for pair in even if pair.items]
    items = sum(len(pair.items) for pair in filled)
    is_known = max(norm.pages, sum(map(len, norm.remembered.values()))) >= WEIGHT_OF_PAST
    for own in norm.profile.fields if is_known else ():
        name, usual = own.path[0], 1 - own.presence
        gaps = [pair for pair in filled for item in pair.items if item.get(name) is None]
        is_many = len(gaps) >= max(FEW_PAGES, (usual + _MORE_GAPS) * items)
        if name not in norm.forms and is_many and usual < _MORE_GAPS and not _is_content(norm, name, even):
            summary = f"{name} {Symptom.EMPTY} {_on(len(set(gaps)), len(filled))}"
            yield Break(name, summary, [(pair, None) for pair in dict.fromkeys(gaps)])


def _by_sameness(norm: Norm, even: Sequence[Pair]) -> Iterator[Break]:
    """A computed field, such as whether a product is in stock, is stuck since a name in the code is gone."""
    former = [item for items in norm.remembered.values() for item in items]
    items = [item for pair in even for item in pair.items]
    for name in norm.fields if min(len(former), len(items)) >= _STUCK else ():
        value = items[0].get(name)
        if (
            name not in norm.forms.keys() | norm.origins.keys()
            and isinstance(value, str | int | float)
            and all(item.get(name) == value for item in items)
            and 2 * sum(item.get(name, value) == value for item in former) < len(former)
            and replaced_kinds([pair.page for pair in even if pair.page], norm.named, norm.kinds)
        ):
            summary = f"{name} is always {value!r}, which it seldom was"
            yield Break(name, summary, [(pair, None) for pair in even if pair.items])


def _by_memory(norm: Norm, pairs: Sequence[Pair]) -> Iterator[Break]:
    """The fields that are now empty on pages which still show what they had."""
    shown = cache(lambda page: fold(visible_text(page.text)))
    for name in norm.fields:
        had = [(pair, texts) for pair in pairs if pair.items and (texts := norm.former_texts(pair, name))]
        cases = [
            (pair, Difference(name, Symptom.EMPTY, None, texts if len(texts) > 1 else texts[0]))
            for pair, texts in had
            if pair.page
            and all(item.get(name) is None for item in pair.items)
            and all(len(text) >= _TELLING and fold(text) in shown(pair.page) for text in texts[:5])
        ]
        # One text, such as "In stock", may stand on every page for other reasons.
        if len({str(difference.found) for _, difference in cases}) >= FEW_PAGES:
            yield Break(name, _summary(name, cases, len(pairs)), cases)


def _by_profile(norm: Norm, even: Sequence[Pair], is_intact: bool) -> Iterator[Break]:
    fruitless = [pair for pair in even if not (pair.items or pair.error)]
    is_most = 2 * len(fruitless) >= len(even)
    if not is_most:
        fruitless = [] if is_intact else [pair for pair in fruitless if not _is_withdrawn(norm, pair)]
    if norm.is_frequent(ITEMS, len(fruitless), len(even)):
        summary = f"the callback yields no item {_on(len(fruitless), len(even))}"
        yield Break(ITEMS, summary, [(pair, None) for pair in fruitless])
    pages = [(pair.url, as_texts(pair.items)) for pair in even if pair.items]
    for change in judge_output(norm.profile, pages, is_intact, norm.constants).changes if pages else ():
        if change.seen.startswith("none") and _is_content(norm, change.field, even):
            continue
        summary = f"{change.field}: expected {change.expected}, saw {change.seen}"
        yield Break(change.field, summary, [(pair, None) for pair in even if pair.url == change.url])


def _is_withdrawn(norm: Norm, pair: Pair) -> bool:
    """Whether a page no longer shows what it gave, as that of a product which is no longer sold."""
    texts = [text for name in norm.forms for text in norm.former_texts(pair, name) if len(text) >= _TELLING]
    shown = fold(visible_text(pair.page.text)) if pair.page and texts else ""
    return bool(shown) and 2 * sum(fold(text) in shown for text in texts) < len(texts)


def _on(failed: int, pages: int) -> str:
    return f"on {failed:,} of {pages:,} sampled pages"
