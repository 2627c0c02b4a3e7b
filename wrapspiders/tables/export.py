"""Exporters for text that sites wrote: CSV that runs no formula and loses no column, and well-formed XML."""

import csv
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from io import BytesIO
from typing import Any, Self
from xml.etree import ElementTree

from itemadapter import ItemAdapter
from scrapy import Field
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, JsonItemExporter, XmlItemExporter
from scrapy.utils.python import is_listlike

from wrapspiders.output.files import FeedFile
from wrapspiders.safety.text import printable
from wrapspiders.tables.cells import to_cell, unquoted

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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
        """Rows that are appended go by the file's own header. One that lacks a column is written anew, with
        that at its end, so that the first columns mean the same in every row.
        """
        old = map(unquoted, self._old_header)
        found = list(dict.fromkeys([*old, *self._columns, *ItemAdapter(item).field_names()]))
        fields = self.fields_to_export = self.fields_to_export or found
        header = list(map(to_cell, fields.values() if isinstance(fields, Mapping) else fields))
        if self._wants_header and header != self._old_header:
            self.csv_writer.writerow(header)


class JsonExporter(JsonItemExporter):
    """Goes on with the array that an earlier run of the job began."""

    def start_exporting(self) -> None:
        if _continues(self.file, b"]" if self.indent is None else b"\n]"):
            self.first_item = self.file.tell() <= len(b"[\n")
        else:
            super().start_exporting()


class XmlExporter(XmlItemExporter):
    """One control character in a value, or a space in a field's name, would spoil the whole file."""

    def start_exporting(self) -> None:
        if not _continues(self.stream.buffer, f"</{self.root_element}>".encode(self.stream.encoding)):
            super().start_exporting()

    def get_serialized_fields(self, *args: Any, **options: Any) -> Iterable[tuple[str, Any]]:
        return _as_xml(dict(super().get_serialized_fields(*args, **options))).items()  # type: ignore[no-any-return]


def _continues(file: Any, footer: bytes) -> bool:
    """Whether the document has its beginning already. Tells a job's file how it will end."""
    if isinstance(file, FeedFile):
        file.footer = footer
    return isinstance(file, FeedFile) and file.is_continued


def _as_xml(value: Any) -> Any:
    if hasattr(value, "items"):
        elements: dict[str, Any] = {}
        for name, part in value.items():
            element = _element_name(str(name))
            while element in elements or (element != name and element in value):
                element += "_"
            elements[element] = _as_xml(part)
        return elements
    if is_listlike(value):
        return list(map(_as_xml, value))
    return _NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _element_name(name: str) -> str:
    """The name with `_` for each character that a parser would refuse, and before a leading digit."""
    name = "".join(character if _is_element_name(f"_{character}_") else "_" for character in name)
    return name if _is_element_name(name) else f"_{name}"


def _is_element_name(name: str) -> bool:
    """Asks expat, whose alphabet, that of XML's fourth edition, is the narrowest in use."""
    try:
        return ElementTree.fromstring(f"<{name}/>").tag == name
    except (ElementTree.ParseError, UnicodeError):
        return False
