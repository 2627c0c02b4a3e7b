"""What a site is, which addresses are alike, and the patterns that say where a wrapper's pages are.

A pattern is `host/path?key=value`. `*` stands for any text within one part, and a final `**` for any path.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from w3lib.url import add_or_replace_parameter

_MOST_PATTERNS = 4
_LEADING_WORD = re.compile(r"(?:[^\W\d_]+[-_])?")
_EXTENSION = re.compile(r"(?:\.[A-Za-z]{2,5})?$")
_FILE_TYPE = re.compile(r"(?:\.[A-Za-z][A-Za-z\d]{1,4}|/)?$")
_PAGE_KEY = re.compile(
    r"(?i)p|pg|pn|(?!\w*(?:per|max)_)(?:\w*_|current)?page[d_]?(?:n[a-z]*|index)?|page\W+(?:5B)?number\W*(?:5D)?"
)
_POSITION_KEY = re.compile(
    r"(?i)\W*_?(?:offset|start|skip|(?:next_?)?cursor|(?:next|page)_?token|next|after)"
)
_SEPARATOR = re.compile(r"&|;(?=\w+=)")
# One script may serve every kind of page, and is then told by a word which one to show.
_VERB = re.compile(
    r"(?i)(?:a|act|action|cmd|controller|do|func|main_page|mod|mode|module|op|option|r|route|task|view)"
    r"=[a-z](?:[a-z_./]|%2F){1,39}"
)
_SCRIPT_NAME = re.compile(r"[a-z_]+(?:\.[a-z]+)?")
_PAGE_IN_PATH = re.compile(
    r"(?i)(?:(?:^|[/_-])(?:pages?|index)[/_-]?|/p[/_-]?|(/))(\d{1,7})(?:/|\.\w{3,4})?$"
)
_INDEX = re.compile(r"(?:/(?:index|default))?(?:\.\w{3,4})?/?$")
_INDEX_FILE = re.compile(r"/(?:index\.\w+)?$")
_WAY_BACK = re.compile(
    r"(?i)_?(?:url|next|from|goto|continue|destination|came_from|(?:return|redirect|back|ref)\w*)"
    r"=((?:/|%2F|http).*)"
)
_TRACKING = re.compile(r"(?i)(?:utm_\w+|(?:fb|g|d|ms|tt|y)clid|[gw]braid|mc_[ce]id|_ga|_gl|igshid|srsltid)=")
_ORIGIN = re.compile(r"[^:/?#]+://[^/?#]*")
_AUTHORITY = re.compile(r"[^:/?#]+://(?:[^/?#]*@)?(?i:www\.)?([^/?#]*?)\.?(?::(?:80|443)?)?(?![^/?#])")


def site_of(url: str) -> str:
    """The host and port, the same under http and https and with or without www; "" for what is no URL."""
    found = _AUTHORITY.match(url)
    return found[1].lower() if found else ""


def origin_of(url: str) -> str:
    """The scheme, host and port as they are written, which URL prefixes start with; "" for what is no URL."""
    found = _ORIGIN.match(url)
    return found[0] if found else ""


def query_pairs(query: str) -> list[str]:
    """The parts of a query, each as `key=value`."""
    return list(filter(None, _SEPARATOR.split(query)))


class AddressShape(NamedTuple):
    """What the addresses of pages of one kind have in common."""

    section: str  # the site and the first folder
    form: str  # such as `/0/0/*.html`, where 0 is a folder that is a number, or `/*.php?action=edit`
    keys: frozenset[str]  # of the query


@lru_cache(maxsize=256)
def address_shape(url: str) -> AddressShape:
    path, _, query = url.removeprefix(origin_of(url)).partition("?")
    *folders, name = path.strip("/").split("/")
    ending = _FILE_TYPE.search(path)
    form = "".join("/0" if folder.isdigit() else "/*" for folder in folders)
    pairs = query_pairs(query)
    keys = frozenset(pair.partition("=")[0] for pair in pairs)
    if "id" in keys and _SCRIPT_NAME.fullmatch(name):  # as in `/diff?id=7`, the name is no item's
        form += f"/{name}"
    else:
        form += f"/*{ending[0].lower()}" if name and ending else "/"
    form += "".join(f"?{pair}" for pair in sorted(filter(_VERB.fullmatch, pairs)))
    section = re.sub(r"\d+", "0", folders[0]) if folders else ""
    return AddressShape(f"{site_of(url)}/{section}", form, keys)


def script_of(url: str) -> str:
    """The path, if it ends in a plain word and a query says what to show there; else nothing."""
    path, _, query = paging_of(url).series.partition("?")
    return path if query and _SCRIPT_NAME.fullmatch(path.rpartition("/")[2]) else ""


class Paging(NamedTuple):
    """An address as one page of a list."""

    series: str  # the same for `/books/`, `/books/page-2.html` and `/books?cursor=x`
    number: int | None = None  # of the page, or of its first record
    is_named: bool = False  # a word such as "page" says what the number or the cursor is
    is_position: bool = False  # it is an offset or a cursor
    place: tuple[int, int] = (0, 0)  # of the number or the cursor in the address
    key: str = ""  # of the query, if it stands there


def is_paging_key(key: str) -> bool:
    return bool(_PAGE_KEY.fullmatch(key) or _POSITION_KEY.fullmatch(key))


def paging_of(url: str) -> Paging:
    address, _, query = url.partition("?")
    start = len(origin_of(url))
    paging, path, others, at = Paging(""), address[start:], [], len(address) + 1
    for pair in _SEPARATOR.split(query) if query else ():
        key, _, value = pair.partition("=")
        at += len(pair) + 1
        if value and not paging.is_named and is_paging_key(key) and (key != "p" or value.isdecimal()):
            number = int(value) if value.isdecimal() and len(value) < 19 else None
            paging = Paging(
                "", number, True, not _PAGE_KEY.fullmatch(key), (at - 1 - len(value), at - 1), key
            )
        else:
            others.append(pair)
    if not paging.is_named and (found := _PAGE_IN_PATH.search(path)):
        paging = Paging(
            "", int(found[2]), not found[1], False, (start + found.start(2), start + found.end(2))
        )
        path = path[: found.start()]
    return paging._replace(series=f"{site_of(url)}{_INDEX.sub('', path, count=1)}?{'&'.join(sorted(others))}")


def with_position(url: str, value: object, key: str) -> str:
    """The address with this page number, offset or cursor in place of its own, or else under `key`."""
    paging = paging_of(url)
    if paging.is_named or (paging.number is not None and str(value).isdecimal()):
        return f"{url[: paging.place[0]]}{quote(str(value), safe='')}{url[paging.place[1] :]}"
    return add_or_replace_parameter(url, key, str(value))


def without_index(url: str) -> str:
    """The same for `/about`, `/about/` and `/about/index.html`."""
    return _INDEX_FILE.sub("", url)


def without_tracking(url: str) -> str:
    """The address without the parameters that advertisers add to count visits."""
    address, _, query = url.partition("?")
    if not _TRACKING.search(query):
        return url
    kept = "&".join(pair for pair in query.split("&") if not _TRACKING.match(pair))
    return f"{address}?{kept}" if kept else address


def way_back(pair: str) -> str:
    """The address in a part of a query such as `next=/books?page=2`, which says where to return to."""
    found = _WAY_BACK.fullmatch(pair)
    return unquote(found[1]) if found else ""


def without_way_back(url: str, source: str) -> str:
    """A link without the parameter that holds the address of the page that it stands on."""
    address, _, query = url.partition("?")
    own = unquote(source), unquote(source.removeprefix(origin_of(source)))
    pairs = query_pairs(query)
    kept = [pair for pair in pairs if unquote(way_back(pair)) not in own]
    return url if len(kept) == len(pairs) else f"{address}?{'&'.join(kept)}".removesuffix("?")


def widened(url_prefix: str) -> str:
    """A URL prefix cut back to before its first number, or else to its last separator."""
    origin = origin_of(url_prefix)
    path = url_prefix.removeprefix(origin)
    if number := re.search(r"\d", path):
        return origin + path[: number.start()]
    return origin + (path if path.endswith(("-", "_")) else re.sub(r"[^/?=]*$", "", path))


def generalise(urls: Iterable[str]) -> tuple[str, ...]:
    """Patterns that cover the addresses of some pages of one kind, and their likely siblings."""
    by_host: dict[str, list[tuple[list[str], set[str]]]] = defaultdict(list)
    for url in sorted(set(urls)):
        if url.startswith(("http://", "https://")):
            host, path, query = _parts(url)
            by_host[host].append((path, query))
    patterns = []
    for host, addresses in by_host.items():
        by_depth = defaultdict(list)
        for address in addresses:
            by_depth[len(address[0])].append(address)
        if len(by_depth) > _MOST_PATTERNS:
            patterns.append("/".join([host, *_shared_start([path for path, _ in addresses]), "**"]))
        else:
            patterns += [_pattern(host, group) for _, group in sorted(by_depth.items())]
    return tuple(patterns)


@lru_cache(maxsize=256)
def matches(patterns: tuple[str, ...], url: str) -> bool:
    try:
        host, path, query = _parts(url)
    except ValueError:
        return False
    for pattern in patterns:
        address, _, wanted_query = pattern.partition("?")
        wanted, parts = address.split("/"), [host, *path]
        if wanted[-1] == "**":
            wanted, parts = wanted[:-1], parts[: len(wanted) - 1]
        if (
            len(wanted) == len(parts)
            and all(map(_fits, wanted, parts))
            and all(any(_fits(pair, given) for given in query) for pair in query_pairs(wanted_query))
        ):
            return True
    return False


def _parts(url: str) -> tuple[str, list[str], set[str]]:
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("www.")
    return host, [part for part in parts.path.split("/") if part], set(query_pairs(parts.query))


def _shared_start(paths: list[list[str]]) -> list[str]:
    return [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))]


def _pattern(host: str, addresses: list[tuple[list[str], set[str]]]) -> str:
    columns = list(zip(*(path for path, _ in addresses), strict=True))
    parts = [
        column[0] if len(set(column)) == 1 and not column[0].isdigit() else _varying(column)
        for column in columns
    ]
    # Other values than verbs are left out: one may be a secret, and few pages do not show which of them vary.
    keys = set.intersection(
        *({pair.partition("=")[0] for pair in query if "=" in pair} for _, query in addresses)
    )
    verbs = set(filter(_VERB.fullmatch, set.intersection(*(query for _, query in addresses))))
    if any("*" in part for part in parts):
        keys, verbs = set(), set()
    elif parts and not keys and len(addresses) == 1:
        parts[-1] = _varying(columns[-1])
    pairs = verbs | {f"{key}=*" for key in keys.difference(verb.partition("=")[0] for verb in verbs)}
    return "/".join([host, *parts]) + ("?" + "&".join(sorted(pairs)) if pairs else "")


def _varying(column: Sequence[str]) -> str:
    words = {match[0] for part in column if (match := _LEADING_WORD.match(part))}
    extensions = {match[0] for part in column if (match := _EXTENSION.search(part))}
    is_numbered = len(words) == 1 and all(part[len(min(words)) :][:1].isdigit() for part in column)
    return (
        (min(words) if is_numbered and len(column) > 2 else "")
        + "*"
        + (min(extensions) if len(extensions) == 1 else "")
    )


def _fits(pattern: str, text: str) -> bool:
    return pattern in ("*", text) or ("*" in pattern and _wildcard(pattern).match(text) is not None)


@lru_cache(maxsize=256)
def _wildcard(pattern: str) -> re.Pattern[str]:
    return re.compile(translate(pattern.replace("[", "[[]")))
