"""Exporters for text that sites wrote: CSV that runs no formula and loses no column, and well-formed XML."""

import csv
import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Field
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, XmlItemExporter

from wrapspiders.safety.text import printable
from wrapspiders.tables.cells import to_cell, unquoted

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class CsvExporter(CsvItemExporter):
    """Scrapy takes the columns from the first item. This adds those in the spider's `columns`."""

    def __init__(self, file: BytesIO, columns: Iterable[str] = (), **options: Any) -> None:
        is_appending = getattr(file, "mode", None) == "ab" and file.seekable() and file.tell() > 0
        self._wants_header = options.pop("include_headers_line", True)
        self._columns = columns
        self._is_first = True
        self._is_on_terminal = file.isatty()
        super().__init__(file, include_headers_line=False, **options)
        self._old_header = self._read_header(file.name) if is_appending else []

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

    def _read_header(self, path: str) -> list[str]:
        with open(path, encoding=self.encoding, errors="replace", newline="") as file:
            return next(csv.reader(file, self.csv_writer.dialect), [])

    def _write_header(self, item: Any) -> None:
        """Rows that are appended go by the file's own header, or get a new one if it lacks a column."""
        found = list(dict.fromkeys([*self._columns, *ItemAdapter(item).field_names()]))
        old = list(map(unquoted, self._old_header))
        fields = self.fields_to_export = self.fields_to_export or (old if set(found) <= set(old) else found)
        header = list(map(to_cell, fields.values() if isinstance(fields, Mapping) else fields))
        if self._wants_header and header != self._old_header:
            self.csv_writer.writerow(header)


class XmlExporter(XmlItemExporter):
    """One control character on one page would make the whole file unreadable."""

    def _export_xml_field(self, name: str, serialized_value: Any, depth: int) -> None:
        if isinstance(serialized_value, str):
            serialized_value = _NOT_IN_XML.sub("\ufffd", serialized_value)
        super()._export_xml_field(name, serialized_value, depth)
