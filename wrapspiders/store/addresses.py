"""What each address was good for in a job's last good run, such as giving records."""

from array import array
from bisect import bisect_left

import sqlalchemy as sa

from wrapspiders.store.database import Store
from wrapspiders.store.frontier import digest
from wrapspiders.store.schema import Schema

_MOST_ADDRESSES = 500_000  # eight bytes each; a sample of a larger site shows its places as well

_tables = sa.MetaData()
_addresses = sa.Table(
    "wrap_addresses",
    _tables,
    sa.Column("lineage", sa.Text, primary_key=True),
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("digests", sa.LargeBinary, nullable=False),
)
SCHEMA = Schema("addresses", _tables)


def _key(role: str, url: str) -> int:
    return int.from_bytes(digest(f"{role} {url}")[:8])


class Addresses:
    """An address may hold a secret, so only its digest is kept."""

    def __init__(self, store: Store, lineage: str, job: str) -> None:
        store.prepare(SCHEMA)
        self._store, self._row = store, {"lineage": lineage, "job": job}
        self._earlier, self._now = self._stored(), array("Q")

    def had(self, role: str, url: str) -> bool:
        """Whether an earlier run noted this role for the address."""
        key = _key(role, url) if self._earlier else 0
        at = bisect_left(self._earlier, key)
        return at < len(self._earlier) and self._earlier[at] == key

    def add(self, role: str, url: str) -> None:
        if len(self._now) < _MOST_ADDRESSES:
            self._now.append(_key(role, url))

    def save(self, is_whole: bool) -> None:
        """Keep this run's notes: in place of the earlier ones if it saw the whole site, or else with them."""
        kept = set(self._now) | (set() if is_whole else set(self._stored()))
        row = {"digests": array("Q", sorted(kept)[:_MOST_ADDRESSES]).tobytes()}
        self._store.put(_addresses, self._row | row)

    def _stored(self) -> "array[int]":
        with self._store.read() as connection:
            return array(
                "Q", connection.scalar(sa.select(_addresses.c.digests).filter_by(**self._row)) or b""
            )
