"""What `Wrapper.locate` gives for a value."""

from typing import Self


class Located(str):
    """A value that knows where it stands in the page's text."""

    start: int
    end: int

    @classmethod
    def at(cls, value: str, start: int, end: int) -> Self:
        located = cls(value)
        located.start, located.end = start, end
        return located
