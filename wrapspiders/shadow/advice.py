"""The report of a broken spider: what is wrong, where, what is right, and a selector to paste."""

import logging
import reprlib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from wrappers import Wrapper, WrapperError, selectors
from wrappers.labelling import Seeker
from wrappers.upkeep import Selector, Selectors, recall_selector
from wrapspiders.shadow.examining import Findings
from wrapspiders.shadow.forms import ITEMS, Difference, as_list
from wrapspiders.shadow.markup import replaced_kinds
from wrapspiders.shadow.norm import RAISES, Norm
from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.witness import is_amount

logger = logging.getLogger(__name__)

_EXAMPLES, _HINTS = 2, 3
_NEARLY = 0.9

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80


def report_of(findings: Findings, norm: Norm, wrapper: Wrapper | None) -> list[str]:
    lines = []
    for one in findings.breaks:
        lines.append(one.summary)
        lines += (f"  at {pair.url}{_example(difference)}" for pair, difference in one.cases[:_EXAMPLES])
    try:
        lines += _Adviser(findings, norm, wrapper).lines()
    except Exception:  # the alarm matters more than the advice
        logger.exception("The search for selectors has failed")
    if findings.witness and findings.witness.refusal:
        lines.append(f"the wrapper was not repaired: {findings.witness.refusal}")
    return lines


def _example(difference: Difference | None) -> str:
    if difference is None:
        return ""
    if difference.field == ITEMS:
        return f": the spider lacks {_short.repr(difference.found)}"
    return f": the spider gave {_short.repr(difference.given)}, the page has {_short.repr(difference.found)}"


class _Adviser:
    """Seeks each broken field's selector in several ways, the surest first."""

    def __init__(self, findings: Findings, norm: Norm, wrapper: Wrapper | None) -> None:
        self._findings, self._norm, self._wrapper = findings, norm, wrapper
        broken = {one.field for one in findings.breaks}
        if broken & {ITEMS, RAISES}:  # any field may be the cause, unless its own selector is seen to work
            is_seen = (
                findings.witness
                and not findings.witness.refusal
                and findings.lapsed
                and ITEMS not in findings.lapsed
            )
            broken |= norm.forms.keys() - (norm.queries.keys() - findings.lapsed if is_seen else set())
        self._names = [name for name in norm.fields if name in broken]
        self._groups: list[tuple[str, Selectors]] = []  # each with its heading

    def lines(self) -> Iterator[str]:
        witness, sound = self._findings.witness, self._findings.sound
        accused = {pair for one in self._findings.breaks for pair, _ in one.cases}
        if witness:
            self._try_wrapper("selectors, checked with parsel on {} of the pages:", witness.wrapper, sound)
        recalled = {name: self._approximate(name) for name in self._lacking}
        self._add("selectors with which parsel gives nearly the same values:", Selectors(recalled, None, 0))
        if witness and not accused >= set(sound):  # the site may serve two layouts
            heading = "selectors, checked with parsel only on {} of the pages that have changed:"
            self._try_wrapper(heading, witness.wrapper, [pair for pair in sound if pair in accused])
        if self._wrapper and witness and witness.refusal and set(self._lacking) & set(self._norm.forms):
            self._try_guess(self._wrapper, accused)
        for heading, found in self._groups:
            yield heading
            yield from (f"  {line}" for line in _code(found))
        if self._lacking:
            yield f"no selector was found for {', '.join(self._lacking)}"
            pages = [pair.page for pair in accused if pair.page]
            for old, new in list(replaced_kinds(pages, self._norm.named, self._norm.kinds).items())[:_HINTS]:
                heirs = f"; the pages now have {', '.join(new)}" if len(new) <= _HINTS else ""
                yield f"  the spider names {old}, which is gone{heirs}"

    @property
    def _lacking(self) -> list[str]:
        return [name for name in self._names if not any(name in one.fields for _, one in self._groups)]

    def _try_wrapper(self, heading: str, wrapper: Wrapper, pairs: Sequence[Pair]) -> None:
        """The fields of a list must share its rows, so all are sought again."""
        if lacking := set(self._lacking) & set(wrapper.field_names):
            pages = [pair.page for pair in pairs if pair.page]
            with suppress(WrapperError):  # no page gives a record
                found = selectors(wrapper, pages, fields=self._names if wrapper.is_list else lacking)
                self._add(heading.format(found.pages), found)

    def _try_guess(self, wrapper: Wrapper, accused: set[Pair]) -> None:
        pairs = [pair for pair in self._findings.pairs if pair in accused or pair.items]
        with suppress(WrapperError):
            guess = Seeker(wrapper).wrapper([pair.page for pair in pairs if pair.page])
            self._try_wrapper(
                "selectors of values that look right on {} of the pages, unproven:", guess, pairs
            )

    def _add(self, heading: str, found: Selectors) -> None:
        fields = {name: selector for name, selector in found.fields.items() if selector}
        if fields.keys() & self._lacking:
            self._groups = [group for group in self._groups if not group[1].fields.keys() <= fields.keys()]
            self._groups.append((heading, Selectors(fields, found.rows, found.pages)))

    def _approximate(self, name: str) -> Selector | None:
        """By the witness's values or else those of the last good run, for pages of one item."""
        witness = self._findings.witness
        if witness and name in witness.forms and not witness.wrapper.is_list:
            pages = [pair.page for pair in self._findings.sound if pair.page]
            values = [(page, witness.wrapper.texts(page)[0].get(name)) for page in pages]
            texts = [(page, [one for one in as_list(own) if isinstance(one, str)]) for page, own in values]
            if found := recall_selector(texts, likeness=_NEARLY):
                return found
        return self._by_former_values(name)

    def _by_former_values(self, name: str) -> Selector | None:
        norm = self._norm
        # A former price may still stand on its page.
        if is_amount(norm, name) or any(len(items) > 1 for items in norm.remembered.values()):
            return None
        pairs = [(pair, pair.page) for pair in self._findings.pairs if pair.page]
        former = [
            (page, norm.former_texts(pair, name)) for pair, page in pairs if pair.rank in norm.remembered
        ]
        others = [page for pair, page in pairs if pair.rank not in norm.remembered]
        return recall_selector(former, others if all(texts for _, texts in former) else ())


def _code(found: Selectors) -> Iterator[str]:
    """Each field with a value that it gives, since the spider's processing may expect another spelling."""
    if found.rows:
        yield f"for row in {found.rows.code()}:"
    for name, selector in found.fields.items():
        assert selector
        example = f"  # {_short.repr(selector.example)}" if selector.example else ""
        yield from (line + example for line in selector.lines(name, "row" if found.rows else "response"))
