"""How far to trust a rule, and each section that it matches.

Sibling pages share a template and may hold another relation (capitals, currencies, languages). So a
section is trusted for the known tuples in it or, lacking any, for its likeness to sections that have some.
"""

from wrappers.relations.confidence import Tally
from wrappers.relations.evidence import Ledger, Rule, Section
from wrappers.urls import paging_of

_DOUBT = 0.4
# What an unknown match counts against a phrase, for each tuple that was known when the phrase was made.
_PROSE_ALPHA, _VAGUE_ALPHA = 0.0001, 0.001
_BORROWED, _BORROWED_ALPHA = Tally(positive=1.5), 0.001
_FEW_SEEDS = 10
_GIVEN = Tally(positive=4)
_FAMILIAR_VALUE = 0.5
_UNVOUCHED = 0.95
_SURPRISING = 0.01


def judge(rule: Rule, ledger: Ledger, alpha: float, min_support: int) -> None:
    if rule.prose:
        _judge_phrase(rule, ledger, alpha)
    else:
        _judge_layout(rule, ledger, alpha, min_support)


def _judge_phrase(rule: Rule, ledger: Ledger, alpha: float) -> None:
    """The more tuples are known, the more of them a true phrase must meet. So rounds do not drift."""
    [section] = rule.sections
    tally = rule.tally = section.tally
    if rule.given or rule.borrowed:
        credit, own_alpha = tally + (_GIVEN if rule.given else _BORROWED), _BORROWED_ALPHA
    else:
        credit, own_alpha = (
            tally,
            (_VAGUE_ALPHA if rule.vague else _PROSE_ALPHA) * max(rule.known, _FEW_SEEDS),
        )
    rule.confidence = credit.confidence(max(alpha, own_alpha / max(1, credit.positive)), _DOUBT)
    if ledger.coverage and tally.unknown and not rule.given:
        # Capture and recapture: where most true tuples are known, a phrase can find few new ones.
        expected = tally.positive * (1 - ledger.coverage) / ledger.coverage
        rule.confidence *= min(1, expected / tally.unknown)
    ledger.set_confidence(section, rule.confidence)


def _judge_layout(rule: Rule, ledger: Ledger, alpha: float, min_support: int) -> None:
    credits = {section: _credit(section) for section in rule.sections}
    vouched = [section for section, credit in credits.items() if credit.positive > credit.negative]
    rule.tally = sum((section.tally for section in vouched), Tally())
    credit = sum((credits[section] for section in vouched), _GIVEN if rule.given else Tally())
    known = {match.row for section in vouched for match in section.known}
    support = len(known) + credit.positive - rule.tally.positive + rule.borrowed
    rule.confidence = credit.confidence(alpha, _DOUBT) if support >= min_support - 0.5 else 0
    likeness = _Likeness(rule, vouched)
    for section, own in credits.items():
        prior = rule.confidence
        if own.positive <= own.negative:
            prior *= _UNVOUCHED * (rule.given or likeness.holds_for(section))
        # The rule's record weighs as much as two of the section's own matches.
        confidence = (own + Tally(2 * prior, 2 * (1 - prior))).confidence()
        ledger.set_confidence(
            section, prior and min(confidence, (1 + prior) / 2 if own.positive > 2 else prior)
        )


def _credit(section: Section) -> Tally:
    """An unknown tuple with a known author, say, is a small part of a positive match."""
    tally = section.tally
    if tally.positive or section.familiar > 1:
        return tally + Tally(min(_FAMILIAR_VALUE * section.familiar, 2 + tally.positive))
    return tally


class _Likeness:
    """Says whether a section without known tuples is of a kind with those that have them."""

    def __init__(self, rule: Rule, vouched: list[Section]) -> None:
        self._captions = {section.caption for section in vouched}
        self._series = {paging_of(section.url).series for section in vouched}
        refuted = sum(section.tally.negative > max(1, section.tally.positive) for section in rule.sections)
        self._is_shared = refuted > len(vouched) / 4
        self._spreads = rule.template.has_words or len(vouched) > 1
        # Each vouched section has one known tuple by its very choice.
        others = sum(len(section.matches) - 1 for section in vouched)
        self._known_share = max(0, rule.tally.positive - len(vouched)) / max(others, 1)

    def holds_for(self, section: Section) -> bool:
        if section.caption not in self._captions:
            return False
        if section.caption:
            return True
        if self._is_shared:
            return False
        if paging_of(section.url).series in self._series:
            return True
        return self._spreads and (1 - self._known_share) ** len(section.matches) > _SURPRISING
