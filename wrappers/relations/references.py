"""Put full names in the place of the pronouns and surnames that refer to them within a paragraph."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he)\b|(?<=[.!?] )It\b|(?<=[.!?])It\b")
_OPENING = re.compile(r"\W?(?:The )?")
_NO_PERSON = ("organisation", "place", "people", "ORG", "LOC")
_PERSON = ("person", "PER")


class Named(NamedTuple):
    """An entity of a paragraph, and the value that it stands for."""

    start: int
    end: int
    label: str
    value: str


def resolved(entities: Sequence[Named], paragraph: str) -> list[Named]:
    """The entities in their order, with the pronouns that stand for the name that opens the paragraph."""
    if not entities:
        return []
    opens = _OPENING.fullmatch(paragraph, 0, entities[0].start) and entities[0].value[0].isalpha()
    subject = entities[0] if opens else None
    found = [*_with_full_names(entities, subject), *(_pronouns(subject, paragraph) if subject else ())]
    return sorted({entity.start: entity for entity in found}.values())


def _pronouns(subject: Named, paragraph: str) -> Iterator[Named]:
    for found in _PRONOUN.finditer(paragraph, subject.end):
        if subject.label not in (_PERSON if found[0] == "It" else _NO_PERSON):
            yield subject._replace(start=found.start(), end=found.end())


def _with_full_names(entities: Sequence[Named], subject: Named | None) -> Iterator[Named]:
    """A surname that several people share means the first of them."""
    bearers: dict[str, Named] = {}
    for entity in entities:
        yield bearers.get(entity.value, entity)._replace(start=entity.start, end=entity.end)
        if " " in entity.value and (
            entity.label in _PERSON or (entity is subject and entity.label not in _NO_PERSON)
        ):
            bearers.setdefault(entity.value.rpartition(" ")[2], entity)
