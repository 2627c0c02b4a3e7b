"""The report of a broken spider: what is wrong, where, what is right, and a selector to paste."""

import reprlib
from collections.abc import Iterator

import wrappers
from wrappers.errors import WrapperError
from wrapspiders.shadow.examining import Findings
from wrapspiders.shadow.forms import ITEMS, Difference
from wrapspiders.shadow.norm import RAISES
from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.witness import Witness

_EXAMPLES = 2

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80


def report_of(findings: Findings) -> list[str]:
    lines = []
    for one in findings.breaks:
        lines.append(one.summary)
        lines += (f"  at {pair.url}{_example(difference)}" for pair, difference in one.cases[:_EXAMPLES])
    if witness := findings.witness:
        lines += _selectors(witness, findings)
        lines += [f"the wrapper was not repaired: {witness.refusal}"] if witness.refusal else []
    return lines


def _example(difference: Difference | None) -> str:
    if difference is None:
        return ""
    if difference.field == ITEMS:
        return f": the spider lacks {_short.repr(difference.found)}"
    return f": the spider gave {_short.repr(difference.given)}, the page has {_short.repr(difference.found)}"


def _selectors(witness: Witness, findings: Findings) -> Iterator[str]:
    """Where items are lost, nothing shows which field is the cause, so each gets its selector."""
    broken = {one.field for one in findings.breaks}
    names = [name for name in witness.forms if broken & {name, ITEMS, RAISES}]
    for pages in (findings.sound, _accused(findings)):  # the site may serve two layouts
        try:
            found = wrappers.selectors(witness.wrapper, [pair.page for pair in pages if pair.page])
        except WrapperError:
            return
        if not set(found.lacking) & set(names) or len(_accused(findings)) in (0, len(findings.sound)):
            break
    if not names:
        return
    checked = {name: selector for name in names if (selector := found.fields[name])}
    if checked:
        which = "" if pages is findings.sound else " that have changed"
        yield f"selectors, checked with parsel on {found.pages:,} of the pages{which}:"
        yield from [f"  for row in {found.rows.code()}:"] if found.rows else []
    for name, selector in checked.items():
        yield from (f"  {line}" for line in selector.lines(name, "row" if found.rows else "response"))
    if lacking := [name for name in names if name not in checked]:
        yield f"no selector was found for {', '.join(lacking)}"


def _accused(findings: Findings) -> list[Pair]:
    accused = {pair for one in findings.breaks for pair, _ in one.cases}
    return [pair for pair in findings.sound if pair in accused]
