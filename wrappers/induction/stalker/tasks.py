"""What is asked of the learner for one node of the catalog tree, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from wrappers.examples import LabelProblem
from wrappers.induction.costs import SET_ASIDE
from wrappers.induction.labels.tree import Case, Sample, Shape

N = TypeVar("N", covariant=True)


@dataclass(frozen=True)
class Task:
    """A node to learn."""

    name: str
    shape: Shape
    cases: Sequence[Case[Any]]
    samples: Sequence[Sample]
    is_root: bool = False
    in_script: bool = False


@dataclass(frozen=True)
class Learned(Generic[N]):
    node: N
    score: float  # lower is better
    problems: list[LabelProblem] = field(default_factory=list)

    @property
    def total(self) -> float:
        """The score with the cost of the problems."""
        return self.score + SET_ASIDE * min(len(self.problems), 2 + len(self.problems) / 10)
