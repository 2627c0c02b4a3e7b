"""Values that differ from the text which a browser shows: by parts left out, hidden or raised."""

import re
from collections.abc import Iterable
from functools import partial
from html import unescape

from wrappers.html.scripts import HTML_TAG, script_text_in_attribute, script_text_in_string, unescaped
from wrappers.html.syntax import LOOP, TAG
from wrappers.html.text import Decoder, attribute_text, visible_text, without_hidden
from wrappers.rules.catalog import Value
from wrappers.rules.runtime.clutter import clutter_in
from wrappers.rules.runtime.paths import Element, path_ends
from wrappers.types.prose import as_markup

_TAG = re.compile(TAG)
_SOME_TEXT = re.compile(rf"{LOOP}\s*+{TAG})*+\s*+[^<&\s]")
_HIDING = re.compile(r"(?<=\s)(?ai:hidden|style)(?=[\s=>/])")
_BEFORE_CENTS = re.compile(rf"(?<=\d)(?>\s*+{TAG}){{1,4}}+\s*+(?=\d\d(?!\d))")


def retouched(value: Value, decode: Decoder) -> Decoder:
    return partial(_read, value, decode) if value.is_retouched else decode


def _read(value: Value, decode: Decoder, markup: str) -> str:
    if value.markup and decode is not visible_text:
        markup = _unquoted(markup, decode)
    for landmark in value.without:
        left_out = path_ends(landmark, markup, 0, len(markup))
        markup = _without(markup, left_out, value.markup)
    if value.tidy:
        markup = _without(markup, clutter_in(markup), value.markup)
    if value.hidden:
        markup = _TAG.sub(lambda tag: _HIDING.sub("x", tag[0]), markup)
    if value.cents:
        markup = _BEFORE_CENTS.sub(value.cents, markup)
    if not value.markup:
        return decode(markup)
    markup = without_hidden(markup).strip()
    return markup if _SOME_TEXT.match(markup) or visible_text(markup) else ""


def _without(markup: str, elements: Iterable[Element], with_tags: bool) -> str:
    """The markup without the elements' content. A text keeps their tags, which part its words."""
    edges = [0]
    for opening, start, end, name in elements:
        is_closed = markup[end : end + len(name) + 3].lower() == f"</{name}>"
        edges += (opening, end + len(name) + 3 if is_closed else end) if with_tags else (start, end)
    edges.append(len(markup))
    return "".join(map(markup.__getitem__, map(slice, edges[::2], edges[1::2])))


def _unquoted(raw: str, decode: Decoder) -> str:
    """The markup that an attribute or a script's string holds."""
    if decode in (attribute_text, script_text_in_attribute):
        raw = unescape(raw)
    if decode is not attribute_text:
        raw = unescaped(unescaped(raw) if decode is script_text_in_string else raw)
    return raw if HTML_TAG.search(raw) else as_markup(unescape(raw))
