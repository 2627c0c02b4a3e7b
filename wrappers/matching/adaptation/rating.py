"""The evidence that a column is a wanted field. Weights are rough log odds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import exp
from statistics import fmean
from typing import NamedTuple, TypeAlias

from wrappers.html.slots import Piece, Slot
from wrappers.html.surroundings import is_struck, text_start
from wrappers.html.text import fold
from wrappers.matching.adaptation.forms import edge_shares, file_share, has_day, likeness, looks_of
from wrappers.matching.adaptation.settings import Settings
from wrappers.matching.adaptation.wants import Want
from wrappers.profile.model import KNOWN_CHARACTERS, Path
from wrappers.text.subjects import concept_of, phrase_of
from wrappers.text.words import has_letters, words_of

# For each page, the values that the known records on it have of each field.
Shared: TypeAlias = Sequence[Mapping[Path, set[str]]]

CAPTION, NAME, STRUCTURED, META, STATE, HEADING = "caption", "name", "structured", "meta", "state", "heading"
_WEIGHTS = {CAPTION: 4.0, NAME: 3.0, STRUCTURED: 4.5, META: 4.5, STATE: 2.5, HEADING: 3.0}
_SHARED, _STOCK_WORDS, _LOOKS = 5.0, 3.5, 4.0
_TELLING_SORTS = {
    "date": 1.8,
    "money": 1.0,
    "currency": 2.5,
    "phone": 2.0,
    "email": 2.5,
    "link": 0.5,
    "picture": 0.5,
}
_OTHER_SORT, _OTHER_NAME, _OTHER_CAPTION = -1.5, -3.0, -1.0
_STRUCK, _ASIDE, _HIDDEN, _CROWDED, _CONSTANT = -5.0, -1.5, -1.5, -1.5, -4.0
_NO_DAY, _HEADLINE = -2.5, 1.5
_CROWD = 3  # of so many alike on one page, each is some other record's
_SAMPLE = 16


class Clue(NamedTuple):
    weight: float
    reason: str


Clues: TypeAlias = dict[str, Clue]


@dataclass(eq=False)
class Rated:
    """A column: for each page or record, its pieces. `clues` are by their kind, of which one counts once."""

    cells: Slot
    clues: Clues = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(clue.weight for clue in self.clues.values())

    @property
    def pieces(self) -> list[Piece]:
        return [piece for cell in self.cells for piece in cell]

    def weight(self, *kinds: str) -> float:
        return sum(self.clues[kind].weight for kind in kinds if kind in self.clues)


def confidence(score: float, rivals: Sequence[float], needed: float) -> float:
    """The chance that a column is the field, against its rivals and against there being none."""
    return 1 / (1 + sum(exp(min(other - score, 50)) for other in (needed, *sorted(rivals)[-2:])))


def mean_of(found: Sequence[Clues]) -> Clues:
    kinds: dict[str, list[Clue]] = defaultdict(list)
    for clues in found:
        for kind, clue in clues.items():
            kinds[kind].append(clue)
    return {
        kind: Clue(sum(one.weight for one in own) / len(found), own[0].reason) for kind, own in kinds.items()
    }


def sample_of(pieces: Sequence[Piece], size: int = _SAMPLE) -> Sequence[Piece]:
    return pieces[len(pieces) > size :: len(pieces) // size + 1]


class Rater:
    """Rates the columns of some pages for one field. `others` are wanted beside it."""

    def __init__(self, want: Want, others: Sequence[Want], pages: Sequence[Settings], shared: Shared) -> None:
        self.want, self.pages, self._shared = want, pages, shared
        self._others = [other for other in others if other is not want]
        self.has_sort_to_itself = all(other.sort != want.sort for other in self._others)
        self._schema = {path.lower() for path in want.concept.schema}
        self._stock = {fold(value) for own in want.examples for value in own} if want.variety < 0.6 else set()

    def naming(self, page: int, cell: Sequence[Piece], in_list: bool = False) -> Clues:
        """What the page calls some values."""
        settings, piece = self.pages[page], cell[0]
        is_alone = not (in_list or self.want.is_repeated)
        clues = [
            *self._by_caption(settings, piece, in_list),
            *self._by_markup(settings, cell, is_alone),
            *self._by_structure(settings, piece, is_alone),
        ]
        if piece.is_seen and self.want.is_heading and piece.holder.within("h1", "h2", "h3", "h4", most=3):
            is_main = piece.is_heading or in_list
            clues.append((HEADING, Clue(_WEIGHTS[HEADING] / (2 - is_main + in_list), "it is a heading")))
        if in_list and (self.want.is_own_address or self.want.is_heading) and settings.is_headline(piece):
            clues.append(
                ("headline", Clue(_HEADLINE * (1 + piece.is_link), "the record's heading is a link"))
            )
        if not in_list and (known := self._shared[page].get(self.want.path)):
            clues += self._by_records([one.text for one in cell], known)
        found = {kind: clue for kind, clue in clues if clue.weight}
        if not piece.is_seen and (STRUCTURED in found or META in found):  # its key says the same over again
            found |= {kind: Clue(found[kind].weight / 3, "") for kind in (NAME, STATE) if kind in found}
        return found

    def is_mentioned(self, page: int, piece: Piece) -> bool:
        """Whether `naming` or the page's title might speak for a piece."""
        settings, want, worth = self.pages[page], self.want, self.want.names.worth
        if worth(settings.caption(piece).text) > 0 or any(
            worth(one.text) > 0 for one in settings.names([piece])
        ):
            return True
        if worth(settings.folder(piece)) > 0.8:
            return True
        if not piece.is_seen or piece.holder.itemprop:
            is_open = piece.is_link or self._shared[page]
            return self._is_named(page, piece) if is_open else any(self._by_structure(settings, piece, False))
        is_echoed = any(settings.echo(piece.text[:200], place) for place in want.echoes)
        is_set_apart = want.is_heading or want.is_repeated or piece.holder.within("td", most=6)
        return is_echoed or bool(is_set_apart and self._is_named(page, piece))

    def _is_named(self, page: int, piece: Piece) -> bool:
        return any(clue.weight > 0 for clue in self.naming(page, [piece]).values())

    def _caption(self, settings: Settings, piece: Piece, in_list: bool) -> tuple[str, bool]:
        """The words that name a piece, and whether they are marked as a caption."""
        worth, (caption, is_marked) = self.want.names.worth, settings.caption(piece)
        if not piece.has_colon and (in_list or worth(caption) <= 0):
            if heading := settings.column_heading(piece, in_list):
                caption, is_marked = heading, True
            elif in_list and not caption.endswith(":") and worth(caption) < 0.9:
                caption = ""  # it is the value before this one
        others = [settings.link_text(piece), piece.section if self.want.is_repeated else ""]
        if (other := max(others, key=worth)) and 0.9 * worth(other) > max(worth(caption), 0):
            return other, False
        return caption, is_marked

    def _by_caption(self, settings: Settings, piece: Piece, in_list: bool) -> Iterator[tuple[str, Clue]]:
        worth, (caption, is_marked) = self.want.names.worth, self._caption(settings, piece, in_list)
        is_one_of_many = not in_list and settings.outline.crowds[piece.kind, piece.caption] >= _CROWD
        if worth(caption) > 0:
            weight = _WEIGHTS[CAPTION] * worth(caption) * (1 if is_marked else 0.8)
            is_others = any(other.names.worth(caption) > worth(caption) + 0.2 for other in self._others)
            weight *= 0.3 if is_others or (is_one_of_many and not self.want.is_repeated) else 1
            yield CAPTION, Clue(weight, f"its caption is {caption!r}")
        elif (
            has_letters(caption)
            and caption.count(" ") < 5
            and (is_marked or worth(caption))
            and not piece.is_link
        ):
            is_named = worth(caption) < 0 or self._names_another(caption)
            yield (
                "other caption",
                Clue(
                    _OTHER_NAME if is_named else _OTHER_CAPTION / (1 + 2 * in_list),
                    f"its caption is {caption!r}",
                ),
            )

    def _names_another(self, text: str) -> bool:
        if any(other.names.worth(text) > 0.8 for other in self._others):
            return True
        return bool(self.want.concept.words) and concept_of([text]) not in (None, self.want.concept)

    def _by_markup(
        self, settings: Settings, cell: Sequence[Piece], is_alone: bool
    ) -> Iterator[tuple[str, Clue]]:
        worth, piece = self.want.names.worth, cell[0]
        names = [
            (worth(name.text) * name.worth * (0.3 if is_alone and name.uses >= _CROWD else 1), name.text)
            for name in settings.names(cell)
            if worth(name.text)
        ]
        if not self.want.is_heading and worth(folder := settings.folder(piece)) > 0.8:
            names.append((0.3 if is_alone and settings.crowd(piece) >= _CROWD else 1.0, f"/{folder}/"))
        is_in_page = piece.attribute != "json" or settings.outline.document.is_json
        if names and (best := max(names))[0] > 0:
            kind = STATE if not is_in_page or piece.attribute.startswith("data-") else NAME
            weight = _WEIGHTS[CAPTION if piece.attribute == "json" and is_in_page else kind] * best[0]
            yield (
                kind,
                Clue(
                    weight, f"{'its key is' if piece.attribute == 'json' else 'its markup says'} {best[1]!r}"
                ),
            )
        if names and (worst := min(names))[0] < 0:
            yield "other name", Clue(_OTHER_NAME * -worst[0], f"its markup says {worst[1]!r}")

    def _by_structure(self, settings: Settings, piece: Piece, is_alone: bool) -> Iterator[tuple[str, Clue]]:
        paths, worth = settings.properties(piece)
        for path in paths if worth else ():
            own = path if is_alone or self.want.is_repeated else path.removeprefix("itemListElement.item.")
            is_named = not self._schema and phrase_of(own.removesuffix(".name")) == phrase_of(
                self.want.path[-1]
            )
            if own.lower() in self._schema or is_named:
                kind = META if piece.holder.name == "meta" and not piece.holder.itemprop else STRUCTURED
                worth *= 0.5 if is_alone and settings.crowd(piece) >= _CROWD else 1
                yield kind, Clue(_WEIGHTS[kind] * worth, f"the structured data calls it {path}")

    def _by_records(self, values: Sequence[str], known: set[str]) -> list[tuple[str, Clue]]:
        share = fmean(fold(value[:KNOWN_CHARACTERS]) in known for value in values)
        return [("shared", Clue(_SHARED * share, "a known record on the page has this value"))]

    def sharing(self, cells: Slot) -> Clues:
        """For the records that a list shares with the known ones, of which a few are enough."""
        if not any(self._shared):
            return {}
        pairs = zip(cells, self._shared, strict=True)
        found = [
            {fold(one.text[:KNOWN_CHARACTERS]) for one in cell} & own.get(self.want.path, set())
            for cell, own in pairs
        ]
        wanted = sum(len(own.get(self.want.path, ())) for own in self._shared)
        share = sum(map(len, found)) / max(min(wanted, sum(map(len, cells))), 2)
        return {"shared": Clue(_SHARED * share, "known records have these values")} if share else {}

    def placing(self, page: int, piece: Piece, clues: Clues) -> Clues:
        """What its place says of a value of a page that is about one thing."""
        settings, found = self.pages[page], self.against(page, piece)
        for place in self.want.echoes:
            if (share := settings.echo(piece.text, place)) and piece.holder.name != "title":
                is_all = place == "title" and share > 0.5  # then it is the page's name
                weight = 3 * min(share, 0.7) if self.want.is_heading else 0 if is_all else 1.5
                found["echo"] = Clue(weight, f"the page's {place} repeats it")
        if piece.is_seen:
            found["near"] = Clue(0.3 + settings.nearness(piece), "the page shows it")
        is_captioned = CAPTION in clues and clues[CAPTION].weight > 2
        if not (self.want.is_repeated or is_captioned) and settings.crowd(piece) >= _CROWD:
            is_named = any(clues[kind].weight > 1.5 for kind in (NAME, STRUCTURED) if kind in clues)
            found["crowd"] = Clue(0 if is_named else _CROWDED, "other values stand in the same markup")
        return found

    def against(self, page: int, piece: Piece) -> Clues:
        settings, found = self.pages[page], {}
        text = settings.outline.page.text
        if piece.holder.is_aside:
            found["aside"] = Clue(_ASIDE, "it stands in a menu or a side box")
        if piece.is_seen and settings.is_hidden(piece):
            found["hidden"] = Clue(_HIDDEN + _HIDDEN, "it is hidden")
        is_amount = piece.is_seen and self.want.sort == "money"
        if is_amount and is_struck(text, text_start(text, piece.text, piece.start)):
            found["struck"] = Clue(3.0 if self.want.is_struck else _STRUCK, "it is crossed out")
        if self.want.names.worth(piece.text) > 0.8 and not piece.is_link:
            found["is caption"] = Clue(_STRUCK, "it is a caption itself")
        return found

    def form(self, pieces: Sequence[Piece]) -> Clues:
        """What the values themselves say."""
        want, values = self.want, [piece.text for piece in pieces]
        clues = {"sort": self._by_sort(pieces)} if want.sorts else {}
        if want.sort == "date" and all(map(has_day, want.examples[0][:5] if want.examples else ())):
            clues["month"] = Clue(_NO_DAY * (1 - fmean(map(has_day, values))), "it names no day")
        if want.profiles and want.sort == "link":
            clues["looks"] = self._by_targets(values)
        elif want.profiles and want.sort not in _TELLING_SORTS:
            clues["looks"] = self._by_looks(values)
        if want.sort in ("words", "code") and (stock := want.stock_words):
            words = [set(words_of(value[:100])) for value in values]
            share = fmean(max((stock[word] for word in own & stock.keys()), default=0) for own in words)
            clues["words"] = Clue(_STOCK_WORDS * share, "it has the known values' usual words")
        if self._stock and want.sort == "words":
            share = fmean(fold(value) in self._stock for value in values)
            clues["stock"] = Clue(2 * share, "other sites have the same values")
        return {kind: clue for kind, clue in clues.items() if clue.weight}

    def _by_sort(self, pieces: Sequence[Piece]) -> Clue:
        sorts = list(map(self.want.sort_of, pieces))
        weights = dict.fromkeys(self.want.sorts, -0.3) | {
            self.want.sort: _TELLING_SORTS.get(self.want.sort, 0)
        }
        weight = fmean(weights.get(sort, _OTHER_SORT) for sort in sorts)
        return Clue(weight, f"its values are of the sort {sorts[0]!r}")

    def _by_targets(self, links: Sequence[str]) -> Clue:
        was, now = max(map(file_share, self.want.examples)), file_share(links)
        return Clue(now * (0.5 + 2 * was) - 0.5 * was, f"it leads to {'files' if now else 'pages'}")

    def _by_looks(self, values: Sequence[str]) -> Clue:
        """Each site has its own form of a code, so one that is unlike the known ones is little the worse."""
        want, looks = self.want, looks_of(values)
        weight = _LOOKS * (max(likeness(looks, own) for own in want.looks) - 0.4)
        weight = max(weight, -0.3 if want.sort == "code" else -0.8) - max(0, want.length_misfit(values) - 0.7)
        if want.sort == "words":
            edges = zip(edge_shares(values), *map(edge_shares, want.examples), strict=True)
            weight -= 2 * sum(max(0, now - max(was) - 0.35) for now, *was in edges)
        return Clue(weight, f"its values look {'like' if weight > 0 else 'unlike'} the known ones")

    def constancy(self, values: Sequence[object], clues: Clues) -> Clues:
        """Against a column that varies far less than the field does, as the template's own text."""
        if len(values) < 2:
            return {}
        variety = (len(set(values)) - 1) / (len(values) - 1)
        is_named = any(clues[kind].weight > 3 for kind in (CAPTION, STRUCTURED, META) if kind in clues)
        lack = (
            max(0, 1 - 2 * variety)
            * min(1, len(values) / 3)
            * (1 if self.want.is_heading else self.want.variety)
        )
        weight = (
            _CONSTANT
            * lack
            * (2 if self.want.is_heading or self.want.is_repeated else 0.2 if is_named else 1)
        )
        return {"constant": Clue(weight, "it hardly varies")} if weight else {}
