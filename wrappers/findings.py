"""What `adapt` and `discover` report of each wanted field: its evidence, or why it was left out."""

from collections.abc import Sequence
from dataclasses import dataclass

from wrappers.errors import LearningError
from wrappers.pages import Page


@dataclass(frozen=True)
class Proposal:
    """Values that a wanted field may have. The first of them stands at `page.text[start:end]`."""

    values: tuple[str, ...]  # a few
    count: int  # of all, on the pages that were studied
    confidence: float
    evidence: tuple[str, ...]
    page: Page
    start: int
    end: int


@dataclass(frozen=True)
class Finding:
    """What `adapt` or `discover` made of one wanted field. Its best candidate comes first."""

    field: str
    is_kept: bool
    candidates: tuple[Proposal, ...]
    reason: str = ""  # why a field that was matched is left out all the same

    @property
    def confidence(self) -> float:
        return self.candidates[0].confidence if self.candidates else 0.0

    @property
    def evidence(self) -> tuple[str, ...]:
        return self.candidates[0].evidence if self.candidates else ()

    @property
    def doubt(self) -> str:
        """Why the field may not be what was found, with its candidates."""
        guess = f"it may be {self._values(3)}" if self.candidates else "nothing looks like it"
        return "; ".join(filter(None, [self.reason, guess]))

    def _values(self, most: int) -> str:
        return " or ".join(f"{one.values[0][:60]!r} ({one.confidence:.0%})" for one in self.candidates[:most])

    def __str__(self) -> str:
        if self.is_kept:
            return f"{self.field}: {self._values(1)}: {'; '.join(self.evidence)}"
        return f"{self.field} is left out: {self.doubt}"


class MatchError(LearningError):
    """None of the wanted fields was found for sure. `findings` has the candidates for each."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.findings = tuple(findings)

    def __str__(self) -> str:
        return f"found none of the fields: {'; '.join(map(str, self.findings))}"


class DoubtWarning(UserWarning):
    """A wanted field was left out, since nothing shows for sure where the pages have it."""
