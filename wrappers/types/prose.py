"""A long value's markup as paragraphs, as Markdown, or as markup that can stand by itself."""

import re
from functools import cache
from html import escape, unescape
from typing import Any

from wrappers.html.links import absolute_links
from wrappers.html.syntax import BLOCK_TAGS, NAME_END, TAG, TAG_REST, VOID_TAGS, any_of
from wrappers.html.tags import COMMENT_NAME
from wrappers.html.text import link_text, visible_text
from wrappers.html.tree import Tree
from wrappers.pages import Page

_BLOCK = re.compile(rf"</?+{any_of(BLOCK_TAGS - {'br', 'td', 'th'})}{NAME_END}{TAG_REST}>")
_BREAK = re.compile(r"<[bB][rR][ /]*+>")
_PREFORMATTED = re.compile(rf"<(?ai:pre){NAME_END}{TAG_REST}>(.*?)(?:</(?ai:pre)>|\Z)", re.DOTALL)
_TAG = re.compile(TAG)
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*+")
_LINK = re.compile(r"""<[A-Za-z][^<>]*?\s(?ai:href|src)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]++)""")
# The converter escapes each of `.)-+#=&`, though most mean something only at the start of a block.
_NEEDLESS_ESCAPE = re.compile(
    r"(?P<kept>(?P<ticks>`++)(?s:.*?)(?<!`)(?P=ticks)(?!`)"
    r"|^(?>[ >]|[-*] |\d++[.)] )*+\d*+\\[-.)+#=]|\\[^-.)+#=&]|\\&(?=\\?#?\w++;)|\\#(?=(?>\\#)*+$))|\\(?=.)",
    re.MULTILINE,
)
_BLOCK_END, _LINE_END = "\0", "\1"


def as_markup(text: str) -> str:
    """Plain text as markup with the same paragraphs and lines."""
    blocks = _BLANK_LINE.split(escape(text.strip().replace("\r", ""), quote=False))
    return "".join(f"<p>{block}</p>" for block in blocks if block).replace("\n", "<br>")


def balanced(markup: str) -> str:
    """The markup with the tags that it lacks at its ends, where it was cut from within elements."""
    tree = Tree(markup, within=(0, len(markup)))
    elements = [tag for tag in tree.elements() if tree.names[tag] not in VOID_TAGS]
    ends = {tree.outer_end(tag) for tag in elements if tree.is_closed(tag)}
    strays = [
        name
        for name, closes, end in zip(tree.names, tree.closing, tree.ends, strict=True)
        if closes and end not in ends and name not in (*VOID_TAGS, COMMENT_NAME)
    ]
    unclosed = [tree.names[tag] for tag in tree.ancestors(len(markup))]
    return "".join([*(f"<{name}>" for name in strays[::-1]), markup, *(f"</{name}>" for name in unclosed)])


def paragraphs(markup: str) -> str:
    """The visible text, with a blank line between blocks. Line breaks and preformatted text stay."""
    blocks = []
    for number, part in enumerate(_PREFORMATTED.split(markup)):
        if number % 2:
            blocks.append(unescape(_TAG.sub("", _BREAK.sub("\n", part))).strip("\r\n").rstrip())
            continue
        text = visible_text(_BLOCK.sub(_BLOCK_END, _BREAK.sub(_LINE_END, part)))
        if _LINE_END in text:
            text = _BLANK_LINE.sub(_BLOCK_END, "\n".join(map(str.strip, text.split(_LINE_END))))
        blocks += map(str.strip, text.split(_BLOCK_END))
    return "\n\n".join(filter(None, blocks))


def with_absolute_links(markup: str, page: Page) -> str:
    links = [link for link in _LINK.finditer(markup) if not link[1].startswith(("http", '"http', "'http"))]
    if not links:
        return markup
    addresses = absolute_links([link_text(link[1].strip("\"'")) for link in links], page)
    pieces, at = list[str](), 0
    for link, address in zip(links, addresses, strict=True):
        pieces += markup[at : link.start(1)], f'"{escape(address)}"'
        at = link.end(1)
    return "".join([*pieces, markup[at:]])


def markdown(markup: str) -> str:
    """Text that looks like Markdown or HTML is escaped, so that it stays text."""
    from html_to_markdown import convert

    text = convert(markup.encode(errors="replace").decode(), _markdown_options()).content or ""
    return _NEEDLESS_ESCAPE.sub(lambda found: found["kept"] or "", text.strip())


@cache
def _markdown_options() -> Any:
    from html_to_markdown import ConversionOptions, PreprocessingOptions

    return ConversionOptions(
        bullets="-",
        escape_asterisks=True,
        escape_underscores=True,
        escape_misc=True,
        extract_metadata=False,
        preprocessing=PreprocessingOptions(enabled=False),
    )
