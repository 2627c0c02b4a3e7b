"""Run a layout on a page's second layer, and give the places of what it finds in the page itself."""

from typing import Any

from wrappers.examples import Record
from wrappers.html.layers import Layer
from wrappers.html.syntax import Span
from wrappers.pages import Page
from wrappers.rules.catalog import Layout
from wrappers.rules.located import Located
from wrappers.rules.runtime.scanner import LayoutScanner


def layout_scanner(layout: Layout, locates: bool = False) -> LayoutScanner:
    return (_LayerScanner if layout.layer else LayoutScanner)(layout, locates)


class _LayerScanner(LayoutScanner):
    def __init__(self, layout: Layout, locates: bool) -> None:
        super().__init__(layout, locates)
        self._name, self._plain, self._locates = layout.layer, LayoutScanner(layout, locates), locates

    def fits(self, text: str) -> bool:
        return self._plain.fits(Layer(self._name, text).text)

    def records(self, page: Page) -> list[Record]:
        layer = Layer(self._name, page.text)
        records = self._plain.records(Page(layer.text, page.url))
        return [_moved(record, layer) for record in records] if self._locates else records

    def record_spans(self, page: Page) -> list[Span]:
        layer = Layer(self._name, page.text)
        spans = self._plain.record_spans(Page(layer.text, page.url))
        return [(layer.source_of(start), layer.source_of(end)) for start, end in spans]


def _moved(found: Any, layer: Layer) -> Any:
    if isinstance(found, Located):
        return Located.at(found, layer.source_of(found.start), layer.source_of(found.end))
    if isinstance(found, dict):
        return {name: _moved(child, layer) for name, child in found.items()}
    return [_moved(item, layer) for item in found]
