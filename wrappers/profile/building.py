"""Learn a profile from pages on which a wrapper works."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from statistics import median_low

from msgspec import structs

from wrappers.examples import Record
from wrappers.html.captions import as_caption, headings_before
from wrappers.html.surroundings import (
    as_echo,
    echoes_of,
    edges_of,
    follows_link,
    holder_of,
    is_in_sentence,
    is_struck,
    names_around,
    opening_tags,
    tags_around,
    text_start,
)
from wrappers.pages import Page, without_credentials
from wrappers.profile.ancestry import ancestry_of, stands_in
from wrappers.profile.checking import Checker, Fault
from wrappers.profile.model import KNOWN_CHARACTERS, Field, Path, Profile, rule_digests
from wrappers.profile.novelty import surveyed
from wrappers.profile.observing import Observation, Observer, cells, flatten, repeated_paths, values_of
from wrappers.profile.patterns import Patterns
from wrappers.profile.teasers import is_own_page, is_teaser
from wrappers.rules.located import Located
from wrappers.rules.wrapper import Wrapper

_MOST_PAGES, _KNOWN_PAGES, _KNOWN_VALUES = 40, 8, 24
_KNOWN_END = 30  # characters
_CLOSELY_READ = 6
_TEMPLATE_TAGS = 6
_SECRET = re.compile(
    r"[?&;#][\w.-]*(?:token|key|secret|pass|pwd|auth|sig|sess|sid|jwt)[\w.-]*=", re.IGNORECASE
)

_Sighting = tuple[Observation, Located]


def with_profile(wrapper: Wrapper, pages: Iterable[Page]) -> Wrapper:
    """The wrapper with a profile of these pages. The first of them become its known pages."""
    observations = map(Observer(wrapper).observe, pages)
    seen = list(islice((found for found in observations if found.records), _MOST_PAGES))
    if not seen:
        return wrapper
    paths = list(rule_digests(wrapper))
    seen = _of_one_kind(seen, paths)
    ancestry = ancestry_of(seen)
    seen.sort(key=lambda found: not stands_in(ancestry, found))
    known, repeated = seen[:_KNOWN_PAGES], repeated_paths(wrapper)
    fields = []
    for path in paths:
        field = _with_surroundings(measure(path, [found.records for found in seen]), seen, path in repeated)
        fields.append(with_known(field, {n: found.records for n, found in enumerate(known)}, len(known)))
    addresses = tuple(storable_url(found.page.url) for found in known)
    profile = Profile(len(seen), _template(seen, fields), _frame(wrapper, seen), addresses, tuple(fields))
    checker = Checker(profile)
    faults = list(map(checker.usual_faults, seen))
    profile = surveyed(profile, seen, checker.is_odd)
    calibrated = tuple(structs.replace(field, faults=fault_shares(field, faults)) for field in profile.fields)
    return structs.replace(profile, fields=calibrated, ancestry=ancestry).attached_to(wrapper)


def announcing_pages(wrapper: Wrapper, pages: Iterable[Page]) -> set[Page]:
    """The pages that give a record, but are lists to a wrapper of items' pages, or the reverse."""
    seen = [found for found in map(Observer(wrapper).observe, pages) if found.records]
    own = _of_one_kind(seen, list(rule_digests(wrapper))) if seen else []
    return {found.page for found in seen} - {found.page for found in own}


def _of_one_kind(seen: list[Observation], paths: Sequence[Path]) -> list[Observation]:
    """Lists without the items' own pages, or items' pages without the lists that announce them."""
    if seen[0].is_list:
        return [found for found in seen if not is_own_page(found, paths)] or seen
    for path in paths:
        rest = [found for found in seen if not is_teaser(found, {path: ("title",)})]
        named = [(found, place) for found in rest if len(rest) < len(seen) and (place := found.place(path))]
        if len(named) > 1 and "title" in usual_echoes(named):
            return rest
    return seen


def measure(path: Path, pages: Sequence[Sequence[Record]]) -> Field:
    """What can be told of a field from its values alone."""
    found = [cells(records, path) for records in pages]
    counts = sorted(filter(None, map(len, map(flatten, found)))) or [1]
    return Field(
        path,
        presence=round(sum(bool(cell) for page in found for cell in page) / (sum(map(len, found)) or 1), 3),
        count=(counts[len(counts) // 4], median_low(counts)),
        values=Patterns.of(list(map(_storable, values_of(_without_repeats(pages), path)))),
    )


def _without_repeats(pages: Sequence[Sequence[Record]]) -> list[Record]:
    """A record that several lists show says nothing of how much the values vary."""
    firsts: dict[str, int] = {}
    return [
        record
        for number, records in enumerate(pages)
        for record in records
        if len(record) < 2 or firsts.setdefault(repr(record), number) == number
    ]


def with_known(field: Field, pages: dict[int, list[Record]], page_count: int) -> Field:
    """The field with its values on some of the known pages, given by their numbers."""
    known, counts = dict(enumerate(field.known)), dict(enumerate(field.known_counts))
    ends = dict(enumerate(field.known_ends))
    most = max(4, _KNOWN_VALUES // (page_count or 1))
    for number, records in pages.items():
        values = values_of(records, field.path)
        picked = sorted({n * (len(values) - 1) // (most - 1) for n in range(most)}) if values else []
        known[number] = tuple(_storable(values[n])[:KNOWN_CHARACTERS] for n in picked)
        counts[number] = len(values)
        ends[number] = _storable(values[0])[KNOWN_CHARACTERS:][-_KNOWN_END:] if len(values) == 1 else ""
    numbers = range(page_count)
    return structs.replace(
        field,
        known=tuple(known.get(number, ()) for number in numbers),
        known_counts=tuple(counts.get(n, 0) for n in numbers) if max(counts.values(), default=0) > 1 else (),
        known_ends=tuple(ends.get(n, "") for n in numbers) if any(ends.values()) else (),
    )


def fault_shares(field: Field, pages: Sequence[Sequence[Fault]]) -> dict[str, float]:
    """On which share of healthy pages each check fails, so that it is not trusted beyond its worth."""
    kinds = Counter(
        kind for faults in pages for kind in {f.kind for f in faults if f.field == field.name and not f.sign}
    )
    return {str(kind): round(count / len(pages), 3) for kind, count in sorted(kinds.items())}


def storable_url(url: str | None) -> str:
    """An address that may carry a secret is not kept; its page is then known by its values alone."""
    return "" if not url or _SECRET.search(url) else without_credentials(url)


def _storable(value: str) -> str:
    secret = _SECRET.search(value) if "=" in value else None
    return without_credentials(value[: secret.start()] if secret else value)


def _with_surroundings(field: Field, seen: Sequence[Observation], is_repeated: bool) -> Field:
    places = [(found, place) for found in seen if (place := found.place(field.path))]
    if not places:
        return field
    close = places[:: len(places) // _CLOSELY_READ + 1]
    holders = _usual([holder_of(found.page.text, place.start) for found, place in places], 0.3)
    starts = [(found.page.text, text_start(found.page.text, place, place.start)) for found, place in close]
    names, tags = (
        [word for at in starts for word in sorted(read(*at))] for read in (names_around, tags_around)
    )
    return structs.replace(
        field,
        captions=_captions(places),
        headings=_headings(close) if is_repeated and not seen[0].is_list else (),
        holders=tuple(tag for tag in holders if opening_tags(tag, 0, len(tag)) and len(places) > 1),
        names=" ".join(_usual(names, 0.5, len(close))[:8]),
        tags=" ".join(_usual(tags, 0.6, len(close))),
        edges=_edges(close),
        echoes=() if is_repeated else usual_echoes(close),
        inline=any(is_in_sentence(found.page.text, place.start) for found, place in close),
        struck=any(is_struck(found.page.text, place.start) for found, place in places),
        tallies=_tallies(field.path, places) if is_repeated else {},
    )


def _usual(found: Sequence[str], share: float, total: int = 0) -> list[str]:
    return [item for item, count in Counter(found).most_common() if count >= share * (total or len(found))]


def _headings(places: Sequence[_Sighting]) -> tuple[str, ...]:
    above = (dict.fromkeys(headings_before(found.page.text, place.start)) for found, place in places)
    return tuple(_usual(list(chain.from_iterable(above)), 0.7, len(places))[: 1 if len(places) < 3 else 2])


def _edges(places: Sequence[_Sighting]) -> tuple[str, str]:
    edges = [edges_of(found.page, place.start, place.end) for found, place in places]
    return _edge([before[-1:] for before, _ in edges]), _edge([after[:1] for _, after in edges])


def _edge(characters: Sequence[str]) -> str:
    """The sign that always parts the value from the rest of its text; a space for a word."""
    usual = _usual([" " if character.isalnum() else character for character in characters], 0.6)
    return usual[0] if usual else ""


def _captions(places: Sequence[_Sighting]) -> tuple[str, ...]:
    """The words that usually stand before the value, unless they are a value or a plain link's text."""
    captions = []
    for found, place in places:
        caption, is_set_apart = found.caption(place)
        values = {as_caption(value) for value in found.first.values() if isinstance(value, str)}
        is_bare = len(places) >= 3 and not follows_link(found.page.text, place.start)
        if caption and caption not in values and (is_set_apart or is_bare):
            captions.append(caption)
    counts = Counter(captions)
    usual = [caption for caption, count in counts.most_common(3) if count >= min(2, len(places))]
    return tuple(usual) if sum(map(counts.__getitem__, usual)) >= 0.75 * len(places) else ()


def usual_echoes(places: Sequence[_Sighting]) -> tuple[str, ...]:
    """Which of the title and the address repeat a value on most of its pages.

    Words that they have on every page, such as the name of the site's owner, repeat nothing.
    """
    echoes = [echoes_of(found.page) for found, _ in places]
    repeats = [
        name
        for (_, place), own in zip(places, echoes, strict=True)
        for name, words in own.items()
        if (value := as_echo(place)).strip() and value in words
        if len(places) < 3 or not all(value in other[name] for other in echoes)
    ]
    return tuple(_usual(repeats, 0.8, len(places)))


def _tallies(path: Path, places: Sequence[_Sighting]) -> dict[str, int]:
    """A tag that stands once for each value, and how often it stands on a page besides."""
    found, place = places[0]
    counts = [(seen.page.text, len(values_of(seen.records, path))) for seen, _ in places[:12]]
    if len(counts) < 2 or max(count for _, count in counts) < 3:
        return {}
    for tag in opening_tags(found.page.text, place.start - 150, place.start)[::-1][:2]:
        extra = counts[0][0].count(tag) - counts[0][1]
        if 0 <= extra <= 2 and all(text.count(tag) - count == extra for text, count in counts[1:]):
            return {tag: extra}
    return {}


def _template(seen: Sequence[Observation], fields: Sequence[Field]) -> tuple[str, ...]:
    """Tags near the values that every page has; on a list page, from outside the records."""
    first = seen[0]
    starts = [place.start for field in fields if (place := first.place(field.path))]
    text = first.page.text
    tags = dict.fromkeys(tag for start in starts for tag in opening_tags(text, start - 800, start + 200))
    kept = [
        tag
        for tag in list(tags)[:40]
        if not (first.is_list and text.count(tag) >= len(first.records))
        and all(tag in found.page.text for found in seen[:: len(seen) // _CLOSELY_READ + 1])
    ]
    return tuple(kept[:: len(kept) // (_TEMPLATE_TAGS + 1) + 1])


def _frame(wrapper: Wrapper, seen: Sequence[Observation]) -> int:
    """The length of a list page without its records."""
    if not wrapper.is_list:
        return 0
    spans = ((found.page, wrapper.record_spans(found.page)) for found in seen[:3])
    return min((len(page.text) - found[-1][1] + found[0][0] for page, found in spans if found), default=0)
