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

    def __str__(self) -> str:
        shown = self.candidates[: 1 if self.is_kept else 3]
        values = " or ".join(f"{one.values[0][:60]!r} ({one.confidence:.0%})" for one in shown)
        if self.is_kept:
            return f"{self.field}: {values}: {'; '.join(self.evidence)}"
        guess = f"it may be {values}" if values else "nothing looks like it"
        return f"{self.field} is left out: {'; '.join(filter(None, [self.reason, guess]))}"


class MatchError(LearningError):
    """None of the wanted fields was found for sure. `findings` has the candidates for each."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.findings = tuple(findings)

    def __str__(self) -> str:
        return f"found none of the fields: {'; '.join(map(str, self.findings))}"


class DoubtWarning(UserWarning):
    """A wanted field was left out, since nothing shows for sure where the pages have it."""
