"""One process's membership of a shared crawl."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from itertools import chain
from time import monotonic
from typing import Any, Literal, NamedTuple, TypeAlias, cast
from uuid import uuid4

from redis import Redis, RedisError

from wrappers.errors import WrapperError
from wrapspiders.cluster import scripts

_DIGEST_BYTES = 12

Claim: TypeAlias = Literal["granted", "delivered", "held", "replaced"]
"""A result is this worker's to hand in; a former leader has done so; a stalled one has it; another leads."""


class View(NamedTuple):
    """The crawl as a worker last saw it."""

    is_over: bool = False
    leads: bool = False
    workers: int = 1
    unfinished: int = 0
    age: float = 0.0
    pauses: Mapping[str, float] = {}  # until when, by this process's `monotonic`, a site is not to be asked


class Worker:
    """Once Redis has failed, `on_failure` is told, and every method does nothing.

    It does not try again: a server that is back may have forgotten links that this process would not
    send a second time. A new process resumes from whatever the server has kept.
    """

    def __init__(
        self, server: Redis, job: str, timeout: float, on_failure: Callable[[Exception], None]
    ) -> None:
        self._server = server
        self._job = job
        self._timeout = timeout
        self._on_failure = on_failure
        self._name = uuid4().hex[:16]
        self._presence = server.pubsub()
        self._scripts: dict[str, Any] = {}
        self.prefix = ""
        self.view = View()
        self.is_connected = True
        self.has_led = False

    @property
    def leads(self) -> bool:
        """True of one worker at a time, which does what must be done only once."""
        return self.is_connected and self.view.leads and not self.view.is_over

    def count(self, name: str, amount: int = 1) -> int:
        """Add to a counter of the whole crawl, and give its total."""
        with self._guarded():
            if self.is_connected:
                return int(self._server.hincrby(self.prefix + "counts", name, amount))
        return 0

    def first_note(self, thing: str, note: bytes) -> bytes:
        """Keep the note unless the thing has one already, and give the one it has; none without Redis."""
        field = _digest(thing)
        with self._guarded():
            if self.is_connected:
                if self._server.hsetnx(self.prefix + "firsts", field, note):
                    return note
                return cast(bytes, self._server.hget(self.prefix + "firsts", field) or b"")
        return b""

    def claim(self, result: str) -> Claim:
        """Ask to hand in a result of the whole crawl. What a killed leader had claimed is granted again."""
        reply = self._run(scripts.CLAIM, [self.prefix], self._timeout, _digest(result))
        return cast(Claim, reply.decode()) if reply else "replaced"

    def pause(self, site: str, seconds: float) -> None:
        """Ask all workers to leave a site alone. They learn of it at their next `beat`."""
        self._run(scripts.PAUSE, [self.prefix], site, seconds)

    def join(self, afresh: bool) -> None:
        if prefix := self._run(scripts.JOIN, [self._job], self._timeout, int(afresh)):
            self.prefix = prefix.decode()
            with self._guarded():
                self._presence.subscribe(self.prefix + self._name)
                self._presence.get_message(timeout=self._timeout)  # the server's confirmation

    def have_seen(self, fingerprints: Iterable[bytes]) -> set[bytes]:
        return set(self._run(scripts.HAVE_SEEN, [self.prefix], *fingerprints) or ())

    def push(self, entries: Sequence[tuple[bytes, int, bytes]]) -> list[int]:
        """Queue each (content, score, fingerprint) unless its fingerprint is known, and give their places.

        An entry with no fingerprint always passes. One with no content is only marked as seen.
        """
        places = entries and self._run(scripts.PUSH, [self.prefix], *chain.from_iterable(entries))
        return list(places or ())

    def lease(self) -> bytes | None:
        """The first entry of the queue. It goes back there unless a `beat` names it as finished."""
        entry: bytes | None = self._run(scripts.LEASE, [self.prefix])
        return entry

    def beat(self, finished: Iterable[bytes] = ()) -> int:
        """Give a sign of life. Queues the requests of dead workers again, and gives their number."""
        reply = self._run(scripts.BEAT, [self.prefix], self._timeout, *finished)
        if reply is None:
            return 0
        status, leads, workers, unfinished, recovered, age, paused = reply
        ends = (monotonic() + float(seconds) for seconds in paused[1::2])
        pauses = dict(zip(map(bytes.decode, paused[::2]), ends, strict=True))
        self.view = View(status != b"running", bool(leads), workers, unfinished, float(age), pauses)
        self.has_led |= self.view.leads
        return int(recovered)

    def leave(self, ending: Literal["finished", "cancelled", ""]) -> int:
        """Give back what is leased. Says how many requests the crawl still has to do."""
        left = self._run(scripts.LEAVE, [self.prefix, self._job], ending)
        self.is_connected = False
        self._presence.close()
        self._server.close()
        return int(left or 0)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except RedisError as error:
            self.is_connected = False
            options = self._server.get_connection_kwargs()
            address = options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}"
            advice = "; run the same command again when it is back" if self.prefix else ""
            self._on_failure(WrapperError(f"cannot use Redis at {address}: {str(error).rstrip('.')}{advice}"))

    def _run(self, source: str, keys: list[str], *arguments: object) -> Any:
        with self._guarded():
            if self.is_connected:
                if source not in self._scripts:
                    self._scripts[source] = self._server.register_script(source)
                return self._scripts[source](keys, [self._name, *arguments])
        return None


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=_DIGEST_BYTES).digest()
