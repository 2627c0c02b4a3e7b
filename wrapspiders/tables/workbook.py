"""The cells of an .xlsx workbook, as texts."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

import openpyxl

from wrappers.errors import FormatError, LimitError, WrapperError

MOST_CELLS = 10_000_000  # with the blank ones to the left of a value


def read_sheets(data: bytes, most_bytes: int) -> dict[str, list[list[str]]]:
    """The rows of each sheet that is not hidden, by its name. A formula gives its saved result."""
    try:
        if sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist()) > most_bytes:
            raise LimitError(f"unpacked, it is larger than the limit of {most_bytes:,} bytes")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it passes over
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            shown = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: list(_rows(sheet)) for sheet in shown}
    except WrapperError:
        raise
    except Exception:  # a damaged file raises whatever the reader trips over
        raise FormatError("it is not a readable .xlsx workbook; save the sheet as .xlsx or CSV") from None


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    cells = 0
    for row in sheet.iter_rows():
        if (cells := cells + len(row) + 1) > MOST_CELLS:
            raise LimitError(f"sheet {sheet.title!r} has more cells than the limit of {MOST_CELLS:,}")
        yield [_shown(cell.value, cell.number_format or "") for cell in row]


def _shown(value: object, number_format: str) -> str:
    """What was typed, as far as the cell still tells. A spreadsheet keeps 15 digits of a number."""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    if number_format.endswith("%"):
        return f"{value * 100:.15G}%"
    return f"{value:.15G}".zfill(len(number_format) if re.fullmatch("0+", number_format) else 0)
