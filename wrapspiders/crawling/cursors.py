"""Work out the address of the next page of a JSON API."""

import json
import re
from typing import Any, NamedTuple

from wrappers.markup import words_of
from wrappers.urls import paging_of, with_position

_CURRENT_PAGE = ("page", "currentpage", "pagenumber", "pagenum", "pageno", "pageindex", "number")
_LAST_PAGE = ("pages", "totalpages", "lastpage", "pagecount", "numpages", "nbpages")
_OFFSET = ("offset", "skip", "start", "startindex", "startat")
_TOTAL = ("total", "totalcount", "totalresults", "totalitems", "totalelements", "numfound", "count")
_HAS_MORE = ("hasmore", "hasnext", "hasnextpage", "more")
_PAGING_WORDS = re.compile(
    r"(?:next|after|end|page|paging|cursor|token|marker|offset|num(?:ber)?|max|id|key|url|uri|link|href)+"
)
_EMPTY = (None, "")

_Facts = dict[str, tuple[str, Any]]  # by plain name, each with its key as it is written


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
    onward = [(name, key, value) for name, (key, value) in facts.items() if _tells_of_next_page(name, value)]
    for _, _, value in onward:
        if isinstance(value, str) and re.match(r"https?://|[/?]", value):
            return Onward(value)
    for name, key, value in sorted(onward, key=_rank):
        if value in _EMPTY or not size:
            return None
        return Onward(with_position(url, value, _parameter(name, key, value)))
    return _counted_on(facts, size, url) if size else None


def _tells_of_next_page(name: str, value: object) -> bool:
    if isinstance(value, bool) or re.search("prev|start|before", name):
        return False
    # An empty value ends the list, which a filter such as `updated_after` must not do.
    if value in _EMPTY and not _PAGING_WORDS.fullmatch(name):
        return False
    return "next" in name or name.endswith(("cursor", "after"))


def _rank(fact: tuple[str, str, object]) -> tuple[bool, ...]:
    """The fact that is likeliest to name the next page sorts first."""
    name, _, value = fact
    return "next" not in name, not _PAGING_WORDS.fullmatch(name), value in _EMPTY


def _counted_on(facts: _Facts, size: int, url: str) -> Onward | None:
    own, offset, page = paging_of(url), _number(facts, _OFFSET), _number(facts, _CURRENT_PAGE)
    is_promised = any(facts.get(name, (0, False))[1] is True for name in _HAS_MORE)
    total = (_number(facts, _TOTAL) or ("", 0))[1]
    if total <= size and (is_promised or own.is_named):  # it may count this page's records
        total = 0
    if own.is_position or (offset and not page and not own.is_named):
        key, start = offset or ("offset", own.number or 0)
        is_over = 0 < total <= start + size or (own.is_position and own.number is None)
        return None if is_over else Onward(with_position(url, start + size, key), not (total or is_promised))
    return _numbered_on(facts, url, is_promised, has_more=total > size if total else None)


def _numbered_on(facts: _Facts, url: str, is_promised: bool, has_more: bool | None) -> Onward | None:
    """`has_more` says whether the total is more than this page's records, if there is a total."""
    own, page, last = paging_of(url), _number(facts, _CURRENT_PAGE), _number(facts, _LAST_PAGE)
    current = own.number if own.is_named and own.number is not None else page[1] if page else 1
    is_over = current >= last[1] if last else has_more is False
    if is_over or not (own.is_named or page or last or has_more or is_promised):
        return None
    return Onward(with_position(url, current + 1, "page"), is_guess=not (last or is_promised))


def _number(facts: _Facts, names: tuple[str, ...]) -> tuple[str, int] | None:
    found = (facts[name] for name in names if name in facts)
    return next(((key, int(value)) for key, value in found if re.fullmatch(r"\d{1,18}", str(value))), None)


def _envelope(data: Any) -> tuple[_Facts, int]:
    """The scalars outside the records, each with its key by its plain name, and the number of records."""
    facts: _Facts = {}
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
