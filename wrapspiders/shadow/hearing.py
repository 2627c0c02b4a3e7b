"""Hold the sampled items to a witness's records, and set aside the differences that the spider has chosen."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from wrappers.pages import Page
from wrappers.upkeep import Inspection
from wrapspiders.shadow.forms import ITEMS, Difference, Symptom, differences, filled_fields, rows_of
from wrapspiders.shadow.norm import Norm
from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.queries import lapsed
from wrapspiders.shadow.witness import Witness

_LEAST_KEPT = 0.1  # a spider that keeps a smaller share of the pages' values has not chosen to

Cases = dict[str, list[tuple[Pair, Difference]]]


class Hearing:
    """`sound` are the pairs that the witness can speak of. `cases` has each field's first difference in each.

    `lapses` has, for each field, the cases in which its own selector is seen to fail.
    """

    def __init__(self, norm: Norm, witness: Witness, pairs: Sequence[Pair]) -> None:
        self._queries, self._witness = norm.queries, witness
        self.sound: list[Pair] = []
        self.cases: Cases = defaultdict(list)
        self.lapses: Cases = defaultdict(list)
        self._chosen: Cases = defaultdict(list)
        self._values, self._differing = Counter[str](), Counter[str]()
        for pair in pairs:
            if pair.page and _is_sound(found := pair.inspected(witness.wrapper), pair):
                self.sound.append(pair)
                self._hear(pair, pair.page, found)
        for name, chosen in self._chosen.items():
            if self._differing[name] > (1 - _LEAST_KEPT) * self._values[name]:
                self.cases[name] += chosen

    def _hear(self, pair: Pair, page: Page, found: Inspection) -> None:
        forms = self._witness.forms
        rows = rows_of(forms, pair.items, found.values, page)
        own = sorted(differences(forms, rows, page), key=lambda one: one.symptom is Symptom.EXTRA)
        self._values.update([*filled_fields(forms, list(filter(all, rows))), *[ITEMS] * len(rows)])
        self._differing.update(one.field for one in own)
        failing = lapsed(self._queries, page, found.records) if own else set()
        for name, difference in {one.field: one for one in reversed(own)}.items():
            # Any selector may cost the spider an item, and one of rows hides how the others fare.
            causes = failing if name == ITEMS else failing & {name, ITEMS}
            if difference.symptom is Symptom.EXTRA:
                self.cases[name].append((pair, difference))
            elif name in self._queries and not (causes or pair.error):
                self._chosen[name].append((pair, difference))
            else:
                self.cases[name].append((pair, difference))
                for cause in causes if name == ITEMS else causes - {ITEMS}:
                    self.lapses[cause].append((pair, difference))


def _is_sound(found: Inspection, pair: Pair) -> bool:
    """Scraps of a record on a page that gave no item are no lost item: it is a page of another kind."""
    return bool(found.records and not found.suspect and (pair.items or pair.error or found.is_in_place))
