"""CSV output that runs no formula and loses no column."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Field
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter

from wrapspiders.safety.text import printable
from wrapspiders.tables.cells import to_cell


class CsvExporter(CsvItemExporter):
    """Scrapy takes the columns from the first item. This adds those in the spider's `columns`."""

    def __init__(self, file: BytesIO, columns: Iterable[str] = (), **options: Any) -> None:
        # A resumed crawl appends to its file, which has a header already.
        is_appending = getattr(file, "mode", None) == "ab" and file.seekable() and file.tell() > 0
        self._wants_header = options.pop("include_headers_line", True) and not is_appending
        self._columns = columns
        self._is_first = True
        self._is_on_terminal = file.isatty()
        super().__init__(file, include_headers_line=False, **options)

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BytesIO, **options: Any) -> Self:
        return cls(file, getattr(crawler.spider, "columns", ()), **options)

    def serialize_field(self, field: Mapping[str, Any] | Field, name: str, value: Any) -> str:
        cell = to_cell(field["serializer"](value) if "serializer" in field else value)
        return printable(cell) if self._is_on_terminal else cell

    def export_item(self, item: Any) -> None:
        if self._is_first:
            self._is_first = False
            self._write_header(item)
        super().export_item(item)

    def _write_header(self, item: Any) -> None:
        found = dict.fromkeys([*self._columns, *ItemAdapter(item).field_names()])
        fields = self.fields_to_export = self.fields_to_export or list(found)
        if self._wants_header:
            self.csv_writer.writerow(map(to_cell, fields.values() if isinstance(fields, Mapping) else fields))
