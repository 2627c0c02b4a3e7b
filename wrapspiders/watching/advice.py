"""What a person can do about a repair that was refused."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from wrappers.pages import without_credentials

if TYPE_CHECKING:
    from wrappers import Wrapper
    from wrappers.errors import RepairError


def settling_command(name: str, wrapper: Wrapper, refusal: RepairError, page: str) -> str:
    """A sentence with the command that settles a doubt about one field; nothing for any other refusal."""
    field = str(refusal).partition(": ")[0]
    if field.partition(".")[0] not in wrapper.field_names:
        return ""
    words = [name, without_credentials(page), "--value", f"{field}=RIGHT VALUE"]
    return f". To settle it, run: scrapy wrap repair {shlex.join(words)}"
