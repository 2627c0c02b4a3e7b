"""Work out the address of the next page of a JSON API."""

import json
import re
from typing import Any, NamedTuple

from wrappers.text.words import words_of
from wrappers.urls import paging_of, with_position

_CURRENT_PAGE = ("page", "currentpage", "pagenumber", "pagenum", "pageno", "pageindex", "number")
_LAST_PAGE = ("pages", "totalpages", "lastpage", "pagecount", "numpages", "nbpages")
_OFFSET = ("offset", "skip", "start", "startindex", "startat")
_TOTAL = ("total", "totalcount", "totalresults", "totalitems", "totalelements", "numfound", "count")
_HAS_MORE = ("hasmore", "hasnext", "hasnextpage", "more")


class Onward(NamedTuple):
    href: str
    is_guess: bool = False  # the answer does not say that there is more


def next_in_json(text: str, url: str) -> Onward | None:
    """The next page that a JSON answer names, or that follows from its cursor, its offset or its number."""
    try:
        facts, size = _envelope(json.loads(text))
    except (ValueError, RecursionError):
        return None
    if any(facts.get(name, (0, True))[1] is False for name in _HAS_MORE):
        return None
    onward = [
        (name, *pair) for name, pair in facts.items() if "next" in name or name.endswith(("cursor", "after"))
    ]
    onward = [
        fact
        for fact in onward
        if not isinstance(fact[2], bool) and not re.search("prev|start|before", fact[0])
    ]
    for _, _, value in onward:
        if isinstance(value, str) and re.match(r"https?://|[/?]", value):
            return Onward(value)
    for name, key, value in sorted(onward, key=lambda fact: "next" not in fact[0]):
        if value in (None, "") or not size:
            return None
        return Onward(with_position(url, value, _parameter(name, key, value)))
    return _counted_on(facts, size, url) if size else None


def _counted_on(facts: dict[str, tuple[str, Any]], size: int, url: str) -> Onward | None:
    def number(names: tuple[str, ...]) -> tuple[str, int] | None:
        found = (facts[name] for name in names if name in facts)
        return next(((key, int(value)) for key, value in found if str(value).isdecimal()), None)

    own, total, last = paging_of(url), number(_TOTAL), number(_LAST_PAGE)
    is_promised = any(facts.get(name, (0, False))[1] is True for name in _HAS_MORE)
    total = total if total and total[1] > size else None if is_promised or own.is_named else total
    offset, page = number(_OFFSET), number(_CURRENT_PAGE)
    if own.is_position or (offset and not page and not own.is_named):
        key, start = offset or ("offset", own.number or 0)
        if (total and start + size >= total[1]) or (own.is_position and own.number is None):
            return None
        return Onward(with_position(url, start + size, key), is_guess=not (total or is_promised))
    current = own.number if own.is_named and own.number is not None else page[1] if page else 1
    if (last and current >= last[1]) or (total and not last and size >= total[1]):
        return None
    if own.is_named or page or last or total or is_promised:
        return Onward(with_position(url, current + 1, "page"), is_guess=not (last or is_promised))
    return None


def _envelope(data: Any) -> tuple[dict[str, tuple[str, Any]], int]:
    """The scalars outside the records, each with its key by its plain name, and the number of records."""
    facts: dict[str, tuple[str, Any]] = {}
    size, queue = 0, [("", data)]
    for key, value in queue:
        name = "".join(words_of(key))
        if isinstance(value, dict):
            is_next = "next" in name
            queue += [(f"{key}_{inner}" if is_next else inner, part) for inner, part in value.items()]
        elif isinstance(value, list):
            links = [link for link in value[:10] if isinstance(link, dict) and "rel" in link]
            queue += [(str(link["rel"]), link.get("href") or link.get("url")) for link in links]
            size = size if links or name == "columns" else max(size, len(value))
        else:
            facts.setdefault(name, (key, value))
    return facts, size


def _parameter(name: str, key: str, value: object) -> str:
    """The name under which a server usually takes back what it gave under `key`."""
    if name == "endcursor":
        return "after"
    rest = re.sub(r"(?i)^next_?", "", key)
    return rest[0].lower() + rest[1:] if rest else "page" if isinstance(value, int) else "cursor"
