"""What a crawl has met lately."""

from collections.abc import Hashable
from mmap import ACCESS_COPY, mmap


class Recent:
    """A set of fixed size, so that memory stays flat: a new member may push out an old one."""

    def __init__(self, slots: int = 2**21) -> None:
        # The system hands out mapped memory only as it is touched, so a small crawl pays for little.
        self._hashes = memoryview(mmap(-1, 8 * slots, access=ACCESS_COPY)).cast("q")
        self._slots = slots

    def lacks(self, member: Hashable) -> bool:
        key = hash(member)
        return self._hashes[key % self._slots] != key

    def add(self, member: Hashable) -> bool:
        """Say whether the member is new."""
        key = hash(member)
        if self._hashes[slot := key % self._slots] == key:
            return False
        self._hashes[slot] = key
        return True
