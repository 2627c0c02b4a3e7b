"""Read a sitemap in any of the protocol's forms: XML, an index, RSS, Atom or text, gzipped or not."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator

from lxml import etree
from protego import Protego

from wrappers.errors import WrapperError
from wrapspiders.safety.sites import is_web_url

SITEMAP_BYTES = 50 * 2**20
SITEMAP_ADDRESS = re.compile(r"/robots\.txt$|sitemap[^/]*\.(?:xml|txt)(?:\.gz)?$", re.IGNORECASE)

_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")


def read_sitemap(url: str, body: bytes) -> Iterator[tuple[str, bool]]:
    """Yield each address, and whether it is a further sitemap's. A fault raises after what was sound."""
    if url.partition("?")[0].endswith("/robots.txt"):
        yield from ((address, True) for address in Protego.parse(body.decode(errors="replace")).sitemaps)
        return
    while body.startswith(b"\x1f\x8b"):
        body = _unzipped(body)
    if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        yield from _xml_entries(body[body.index(b"<") :])
        return
    addresses = list(filter(is_web_url, map(str.strip, body.decode("utf-8-sig", "replace").splitlines())))
    if not addresses:
        raise WrapperError("it lists no address")
    yield from ((address, False) for address in addresses)


def _unzipped(body: bytes) -> bytes:
    try:
        unzipped = gzip.GzipFile(fileobj=io.BytesIO(body)).read(SITEMAP_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise WrapperError(f"its gzip is damaged: {error}") from None
    if len(unzipped) > SITEMAP_BYTES or unzipped == body:
        raise WrapperError(f"it is larger than the protocol's {SITEMAP_BYTES // 2**20} MB")
    return unzipped


def _xml_entries(body: bytes) -> Iterator[tuple[str, bool]]:
    entries = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    parser = etree.iterparse(io.BytesIO(body), tag=entries, recover=True, resolve_entities=False)
    try:
        for _, entry in parser:
            for link in entry.iterchildren("{*}loc", "{*}link"):
                if address := (link.text or "").strip() or (_is_atom_page(link) and link.get("href")):
                    yield address, etree.QName(entry).localname == "sitemap"
                    break
            entry.clear()
    except etree.XMLSyntaxError as error:
        raise WrapperError(f"it is not XML: {error.msg}") from None
    root = "" if parser.root is None else parser.root.tag.rpartition("}")[2]
    if root not in _ROOTS:
        raise WrapperError("it is not a sitemap or a feed")
    if len(parser.root) and not re.search(rf"</(?:\w+:)?{root}\s*>".encode(), body.rstrip()[-2000:]):
        raise WrapperError("it breaks off before its end")


def _is_atom_page(link: etree._Element) -> bool:
    return link.get("rel", "alternate") == "alternate" and not link.get("hreflang")
