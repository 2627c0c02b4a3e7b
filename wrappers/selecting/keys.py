"""The ways to a value in JSON, written in JMESPath."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

from wrappers.html.text import fold

Keys: TypeAlias = tuple[str | int, ...]

_MOST_PLACES = 20
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def json_in(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def keys_to(data: Any, value: str) -> list[Keys]:
    wanted = fold(value)
    places = (keys for keys, leaf in _leaves(data, ()) if fold(as_text(leaf)) == wanted)
    return list(islice(places, _MOST_PLACES))


def written(keys: Keys) -> Iterator[str]:
    """The way to this one value, and to its like in each list on that way."""
    yield _joined(keys)
    for at, key in enumerate(keys):
        if isinstance(key, int):
            yield _joined(keys[:at], "") + "[*]" + _steps(keys[at + 1 :])


def lists_on(keys: Keys) -> Iterator[str]:
    return (_joined(keys[:at]) for at, key in enumerate(keys) if isinstance(key, int))


def _leaves(data: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(data, dict | list):
        for key, inner in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _leaves(inner, (*keys, key))
    else:
        yield keys, data


def _joined(keys: Keys, itself: str = "@") -> str:
    return _steps(keys).removeprefix(".") or itself


def _steps(keys: Keys) -> str:
    return "".join(
        f"[{key}]" if isinstance(key, int) else f".{key if _NAME.fullmatch(key) else json.dumps(key)}"
        for key in keys
    )
