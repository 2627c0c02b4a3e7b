"""Where the fields that are on no page come from, so that a lost item can be made whole.

An origin is the page's address, a value that the request passed on, the spider's code, or the clock.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from wrapspiders.shadow.pairs import Pair
from wrapspiders.shadow.source import SpiderCode

_SPELLINGS: dict[str, Callable[[datetime], Any]] = {
    "datetime": lambda now: now,
    "iso": datetime.isoformat,
    "iso seconds": lambda now: now.isoformat(timespec="seconds"),
    "str": str,
    "float": datetime.timestamp,
    "int": lambda now: int(now.timestamp()),
    "date": datetime.date,
    "iso date": lambda now: now.date().isoformat(),
}
_ZONES: dict[str, Callable[[float], datetime]] = {
    "local": datetime.fromtimestamp,
    "utc": lambda time: datetime.fromtimestamp(time, UTC),
    "naive-utc": lambda time: datetime.fromtimestamp(time, UTC).replace(tzinfo=None),
    "zoned": lambda time: datetime.fromtimestamp(time).astimezone(),
}


def learn_origins(pairs: Sequence[Pair], code: SpiderCode) -> dict[str, str]:
    """For each field, an origin that gives its value in every one of these items."""
    items = [(pair, item) for pair in pairs for item in pair.items]
    origins = {}
    for name in dict.fromkeys(name for _, item in items for name in item):
        cells = [(pair, item.get(name)) for pair, item in items]
        for origin in _candidates(name, cells, code):
            if all(_gives(origin, name, pair, value, code) for pair, value in cells):
                origins[name] = origin
                break
    return origins


def is_namesake(origin: str, name: str) -> bool:
    """Whether a value was passed on under the field's own name."""
    return origin.endswith((f" {name}", f".{name}"))


def value_from(origin: str, name: str, pair: Pair, code: SpiderCode) -> Any:
    kind, _, key = origin.partition(" ")
    if kind == "clock":
        return _clock(key, pair.times[1])
    return pair.url if kind == "url" else code.fixed.get(name) if kind == "code" else pair.passed.get(key)


def _candidates(name: str, cells: Sequence[tuple[Pair, Any]], code: SpiderCode) -> Iterator[str]:
    """A value that never varies may equal anything by chance, so the code or a name must vouch for it."""
    pair, value = next((cell for cell in cells if cell[1] is not None), cells[0])
    if value is None:
        return
    yield from ("url", "code")
    varies = any(other != value for _, other in cells)
    passed = sorted((f"passed {key}" for key in pair.passed), key=lambda one: not is_namesake(one, name))
    yield from (origin for origin in passed if varies or is_namesake(origin, name))
    spellings = [*_SPELLINGS, *sorted(text for text in code.constants if "%d" in text)]
    for key in (f"{zone} {spelling}" for spelling in spellings for zone in _ZONES):
        if name in code.clocked or _clock(key, 0) != _clock(key, 60):
            yield f"clock {key}"


def _gives(origin: str, name: str, pair: Pair, value: Any, code: SpiderCode) -> bool:
    made = value_from(origin, name, pair, code)
    if type(made) is not type(value):
        return False
    if origin.startswith("clock"):
        with suppress(TypeError):  # only one of them has a zone
            is_alike = len(str(made)) == len(str(value)) or not isinstance(value, str)
            return is_alike and bool(_clock(origin.partition(" ")[2], pair.times[0]) <= value <= made)
    return bool(made == value)


def _clock(key: str, time: float) -> Any:
    zone, _, spelling = key.partition(" ")
    now = _ZONES[zone](time)
    with suppress(ValueError):  # a text of the code's that is no format
        return _SPELLINGS[spelling](now) if spelling in _SPELLINGS else now.strftime(spelling)
    return None
