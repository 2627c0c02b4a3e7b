"""Spread a long job over the machine's cores."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import parent_process
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_ALONE = 500  # items, which take about as long as starting the other processes
_BATCH = 100
_work: Callable[[Any], Any]  # of this process, if it is a worker


def map_on_all_cores(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """As `map`. It works only a little ahead of the reader, so that memory stays flat."""
    yield from map(work, items[:_ALONE])
    batches = range(_ALONE, len(items), _BATCH)
    if not batches:
        return
    pending: deque[Future[list[R]]] = deque()
    with ProcessPoolExecutor(initializer=_become_worker, initargs=(work,)) as pool:
        for start in batches:
            pending.append(pool.submit(_do, items[start : start + _BATCH]))
            if len(pending) > 2 * (os.cpu_count() or 1):
                yield from pending.popleft().result()
        for batch in pending:
            yield from batch.result()


def _become_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to answer
    Thread(target=_end_with_command, daemon=True).start()


def _end_with_command() -> None:
    """Were the command killed, its workers would wait for ever, and keep its pipe open."""
    if command := parent_process():
        command.join()
        os._exit(1)


def _do(items: Sequence[Any]) -> list[Any]:
    return list(map(_work, items))
