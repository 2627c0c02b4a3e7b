"""How a value stands in a CSV cell, so that a spreadsheet shows it as text and it reads back the same."""

import json
import re
from contextlib import suppress

ABSENT = "(absent)"

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-+=@＝＋－＠])")
_NUMBER = re.compile(r"[-+][$€£¥]?[\d.,]*\d(?:[eE][-+]?\d+)?%?")


def to_cell(value: object) -> str:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    text = "" if value is None else value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unquoted(cell: str) -> str:
    """Take off the apostrophe that keeps a cell from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def from_cell(cell: str) -> object:
    """`None` for "(absent)", a list for a JSON array of texts or records, and otherwise the text."""
    if cell.casefold() == ABSENT:
        return None
    if cell.startswith("[") and cell[1:].lstrip().startswith(('"', "{", "]")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell
