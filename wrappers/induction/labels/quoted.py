"""JSON that is itself quoted, in an attribute or a script's string, as frameworks hand over their state."""

import re
from collections.abc import Iterator

from wrappers.html.scripts import QUOTE, quoted
from wrappers.html.syntax import Span
from wrappers.induction.document import Document
from wrappers.rules.catalog import Step, Verb
from wrappers.rules.tokens import tokens_of

_KEY = re.compile(rf"(?:{QUOTE})([\w$@.-]{{1,60}}(?:{QUOTE}) ?:)")
_PARENTS_SOUGHT = 3000  # characters before a key


def quoted_strings(text: str, holders: list[Span]) -> list[Span]:
    """The strings that are the values of keys, in those of the holders that hold JSON."""
    spans = (
        quoted(text, key.end(), end)
        for start, end in holders
        if end - start > 8
        for key in _KEY.finditer(text, start, end)
    )
    return [span for span in spans if span]


def ways_to_key(document: Document, low: int, start: int) -> Iterator[tuple[tuple[Step, ...], str]]:
    """Steps to the string at `start` by its key, alone or after a key before it; each with its key."""
    *earlier, own = [
        key[1] for key in _KEY.finditer(document.text, max(low, start - _PARENTS_SOUGHT), start)
    ] or [""]
    for keys in [(own,), *((other, own) for other in earlier[::-1][:4])] if own else ():
        yield (*(Step(Verb.SKIP_TO, tokens_of(key)) for key in keys), Step(Verb.QUOTED)), own
