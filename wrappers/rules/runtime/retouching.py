"""Values that differ from the text which a browser shows: by parts left out, hidden or raised."""

import re
from functools import partial

from wrappers.html.syntax import TAG
from wrappers.html.text import Decoder
from wrappers.rules.catalog import Value
from wrappers.rules.runtime.paths import path_ends

_TAG = re.compile(TAG)
_HIDING = re.compile(r"(?<=\s)(?ai:hidden|style)(?=[\s=>/])")
_BEFORE_CENTS = re.compile(rf"(?<=\d)(?>\s*+{TAG}){{1,4}}+\s*+(?=\d\d(?!\d))")


def retouched(value: Value, decode: Decoder) -> Decoder:
    return partial(_read, value, decode) if value.is_retouched else decode


def _read(value: Value, decode: Decoder, markup: str) -> str:
    for landmark in value.without:
        left_out = path_ends(landmark, markup, 0, len(markup))
        edges = [0, *(edge for element in left_out for edge in (element.start, element.end)), len(markup)]
        markup = "".join(map(markup.__getitem__, map(slice, edges[::2], edges[1::2])))
    if value.hidden:
        markup = _TAG.sub(lambda tag: _HIDING.sub("x", tag[0]), markup)
    if value.cents:
        markup = _BEFORE_CENTS.sub(value.cents, markup)
    return decode(markup)
