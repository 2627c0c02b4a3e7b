"""What `wrapspiders` reads of a page by itself: its links, its text and its words."""

from wrappers.html.captions import are_other_columns, heading_words
from wrappers.html.links import absolute_links, base_url
from wrappers.html.scripts import script_text
from wrappers.html.syntax import Span
from wrappers.html.tags import is_json, read_tags
from wrappers.html.text import attribute_text, fold, link_text, visible_text
from wrappers.text.words import has_letters, terms_of, words_of

__all__ = [
    "Span",
    "absolute_links",
    "are_other_columns",
    "attribute_text",
    "base_url",
    "fold",
    "has_letters",
    "heading_words",
    "is_json",
    "link_text",
    "read_tags",
    "script_text",
    "terms_of",
    "visible_text",
    "words_of",
]
