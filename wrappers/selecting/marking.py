"""Find, in parsel's tree of a page, the element that holds each value that a wrapper has located."""

from collections.abc import Iterator
from typing import Any

import parsel

from wrappers.examples import Record
from wrappers.html.tags import COMMENT_NAME
from wrappers.html.tree import Tree
from wrappers.pages import Page
from wrappers.rules.located import Located
from wrappers.selecting.keys import json_in
from wrappers.selecting.paths import Element

_MARK = "data-wrappers-mark"


class ParsedPage:
    """lxml keeps no source offsets, so holders are marked in the source, and unmarked in the tree."""

    def __init__(self, page: Page, records: list[Record]) -> None:
        self.page, self.records = page, records
        self._holders: dict[tuple[int, int], Element] = {}
        if isinstance(json_in(page.text), dict | list):
            self.root = parsel.Selector(page.text, type="json")
            return
        tree = Tree(page.text, page.plain)
        tags = {(value.start, value.end): _holder(tree, value) for value in located_in(records)}
        pieces, at = [], 0
        for tag in sorted(set(tags.values()) - {-1}):
            end = tree.starts[tag] + 1 + len(tree.names[tag])
            pieces += [page.text[at:end], f' {_MARK}="{tag}" ']
            at = end
        text = "".join([*pieces, page.text[at:]]) if tree.names else "<html></html>"
        self.root = parsel.Selector(text, type="xml" if tree.is_xml else "html")
        marked = {one.attrib.pop(_MARK): one for one in self.root.root.xpath(f"//*[@{_MARK}]")}
        self._holders = {span: marked.get(str(tag)) for span, tag in tags.items()}

    def holder(self, value: Located) -> Element | None:
        return self._holders.get((value.start, value.end))


def located_in(found: Any) -> Iterator[Located]:
    """The values of a record, a list or a value, in order."""
    if isinstance(found, Located):
        yield found
    elif isinstance(found, dict | list):
        for part in found.values() if isinstance(found, dict) else found:
            yield from located_in(part)


def _holder(tree: Tree, value: Located) -> int:
    """The tag that has the value in an attribute, or the innermost element around it; -1 for none."""
    tag = tree.tag_before(value.start) + 1
    if tag < len(tree.starts) and tree.starts[tag] < value.start:
        return -1 if tree.closing[tag] or tree.names[tag] == COMMENT_NAME else tag
    return next((one for one in tree.ancestors(value.start) if tree.content_end(one) >= value.end), -1)
