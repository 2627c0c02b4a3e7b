"""HTML that is built as a tree, so that no text can become markup."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from wrapspiders.safety.text import one_line


def tag(name: str, /, *content: object, **attributes: str) -> Element:
    """An element with the texts of `content`, and then its elements."""
    element = Element(name, {key.strip("_").replace("_", "-"): value for key, value in attributes.items()})
    element.text = " ".join(one_line(str(part)) for part in content if not isinstance(part, Element))
    element.extend(part for part in content if isinstance(part, Element))
    return element


def table(rows: Sequence[Mapping[str, object]], class_: str = "") -> Element:
    header = tag("tr", *(tag("th", name) for name in (rows[0] if rows else ())))
    body = (tag("tr", *(tag("td", cell) for cell in row.values())) for row in rows)
    return tag("table", header, *body, class_=class_)
