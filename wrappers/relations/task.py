"""All that the user says about a relation, checked."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from wrappers.errors import LearningError, LimitError
from wrappers.limits import EXAMPLES
from wrappers.relations.evidence import TRUSTED
from wrappers.relations.facts import Pattern
from wrappers.relations.keys import unique_columns
from wrappers.relations.patterns import Template
from wrappers.relations.shapes import Shape
from wrappers.relations.tagging import Tagger
from wrappers.relations.tuples import Row, column_number, columns_of, read_tuples

Rows: TypeAlias = Iterable[Mapping[str, object]]
_MOST_COLUMNS = 12


class Task:
    """`wrappers.snowball` says what the arguments mean."""

    most_rounds = 30

    def __init__(
        self,
        seeds: Rows,
        key: str | Iterable[str] | None = None,
        min_confidence: float = TRUSTED,
        *,
        negatives: Rows = (),
        valid: Mapping[str, Iterable[str]] | None = None,
        patterns: Iterable[str | Pattern] = (),
        alpha: float = 0,
        min_support: int = 2,
        tagger: Tagger | None = None,
    ) -> None:
        seeds = list(seeds)
        self.columns = columns_of(seeds)
        if len(seeds) > EXAMPLES or len(self.columns) > _MOST_COLUMNS:
            raise LimitError(f"the limit is {EXAMPLES:,} seeds of {_MOST_COLUMNS} columns")
        self.seeds = read_tuples(seeds, self.columns, "seed")
        self.negatives = frozenset(read_tuples(negatives, self.columns, "negative seed"))
        if both := [values for row, values in self.seeds.items() if row in self.negatives]:
            raise LearningError(f"{', '.join(both[0])} is both a seed and a negative seed")
        self.keys = None if key is None else self._checked_keys([key] if isinstance(key, str) else key)
        if not isinstance(valid or {}, Mapping) or any(
            isinstance(one, str) for one in (valid or {}).values()
        ):
            raise LearningError("valid maps a column's name to a list of its values")
        if min_support < 1:
            raise LearningError(f"min_support must be 1 or more, not {min_support}")
        self.valid = {
            column_number(name, self.columns): list(map(str, values))
            for name, values in (valid or {}).items()
        }
        self.shapes = self.new_shapes()
        self.patterns = self._parsed([patterns] if isinstance(patterns, str) else patterns)
        for name, share in ("min_confidence", min_confidence), ("alpha", alpha):
            if not 0 <= share <= 1:
                raise LearningError(f"{name} must be from 0 to 1, not {share}")
        self.min_confidence, self.alpha, self.min_support, self.tagger = (
            min_confidence,
            alpha,
            min_support,
            tagger,
        )

    def new_shapes(self) -> list[Shape]:
        """The shapes as the seeds alone show them."""
        by_column = zip(self.columns, zip(*self.seeds.values(), strict=True), strict=True)
        return [
            Shape(name, values, self.valid.get(column)) for column, (name, values) in enumerate(by_column)
        ]

    def is_valid(self, row: Row) -> bool:
        return all(shape.admits(value) for shape, value in zip(self.shapes, row, strict=True))

    def found_nowhere(self, pages: int) -> LearningError:
        return LearningError(
            f"no seed was found on any page ({pages:,} searched); spell the seeds as the pages do,"
            " drop columns that they do not show, try better-known seeds, or bring other pages"
        )

    def _parsed(self, patterns: Iterable[str | Pattern]) -> list[tuple[str, Template]]:
        given = (Pattern(one) if isinstance(one, str) else one for one in patterns)
        return [(one.url_prefix, Template.parse(one.template, self.columns)) for one in given]

    def _checked_keys(self, names: Iterable[str]) -> tuple[int, ...]:
        keys = tuple(column_number(name, self.columns) for name in names)
        for key in set(keys).difference(unique_columns(self.seeds, len(self.columns))):
            raise LearningError(f"{self.columns[key]} cannot be a key: two seeds have the same value in it")
        return keys
