"""Which columns are keys, and which tuple wins where several claim one key."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from wrappers.html.syntax import Span
from wrappers.relations.evidence import TRUSTED, Belief, Ledger, Rule
from wrappers.relations.shapes import GOOD_FIT
from wrappers.relations.tuples import Row, are_variants
from wrappers.text.words import terms_of
from wrappers.urls import site_of

_MOST_REPEATS, _MOST_REPEATS_IN_PROSE = 0.08, 0.33
_SURE = 0.85
_FULL_VOTE = 50


def unique_columns(rows: Iterable[Row], width: int) -> tuple[int, ...]:
    rows = list(rows)
    return tuple(column for column in range(width) if len({row[column] for row in rows}) == len(rows))


def shown_keys(ledger: Ledger, rules: Iterable[Rule]) -> tuple[int, ...]:
    """The columns whose values hardly repeat in the seeds and on the pages.

    First comes the one that lists lead with. Each site votes with its best rule only, since a list of all
    cities holds the capitals too. All phrases together have a small vote.
    """
    candidates = unique_columns(ledger.seeds, len(ledger.shapes))
    supported = [rule for rule in rules if rule.support > 1 or rule.given]
    best = {site_of(rule.url_prefix): rule for rule in sorted(supported, key=_merit) if not rule.prose}
    margins, leads = Counter[int](), Counter[int]()
    phrases = sorted((rule for rule in supported if rule.prose), key=_merit, reverse=True)
    for voters in filter(None, [*([rule] for rule in best.values()), phrases]):
        rule, rows = voters[0], _sure_rows(voters)
        weight = min(len(rows), _FULL_VOTE) * min(rule.support + rule.given, 5)
        unique = _unrepeated(rows, [at for at in rule.template.order if at in candidates], rule.prose)
        weight //= 5 if rule.prose else 1
        margins.update({column: weight if column in unique else -weight for column in candidates})
        leads.update({column: weight * place for place, column in enumerate(reversed(rule.template.order))})
    return tuple(
        sorted((column for column in candidates if margins[column] >= 0), key=lambda column: -leads[column])
    )


def _unrepeated(rows: set[Row], columns: Sequence[int], is_prose: bool) -> list[int]:
    """Running text is often misread, and tells of second jobs too, so it shows one key at most."""
    repeats = {column: len(rows) - len({row[column] for row in rows}) for column in columns}
    most = len(rows) * (_MOST_REPEATS_IN_PROSE if is_prose else _MOST_REPEATS)
    few = [column for column in columns if repeats[column] <= most]
    return sorted(few, key=lambda column: repeats[column] * (1 + column))[:1] if is_prose else few


def _merit(rule: Rule) -> float:
    size = sum(len(section.matches) for section in rule.sections if section.known)
    return float(rule.support / (size + 20) ** 0.25)


def _sure_rows(rules: Sequence[Rule]) -> set[Row]:
    """The well-shaped rows of the first rule's sections that have known tuples, and of all trusted ones."""
    sections = (
        section
        for rule in rules
        for section in rule.sections
        if section.confidence >= TRUSTED or (section.known and rule is rules[0])
    )
    return {one.row for section in sections for one in section.matches if one.fit * one.similarity > GOOD_FIT}


def winners(ledger: Ledger, strict: bool) -> dict[Row, float]:
    """The confidence of each tuple that no better one contradicts. A close rival takes some of it.

    Unless the user named the keys, only the first is held to: two countries have a Kingston.
    """
    beliefs = ledger.beliefs
    facts = {row: _in_any_spelling(ledger, row) for row, belief in beliefs.items() if belief.confidence}
    ranked = sorted(facts, key=lambda row: _rank(ledger, row, facts[row]))
    holders: dict[tuple[int, str], Row] = {}
    readings: dict[tuple[int, Span], Row] = {}
    won: dict[Row, float] = {}
    for row in ranked:
        # One piece of text states one tuple, however many rules cut it in other ways.
        own = [
            readings.setdefault((match.page, match.span), row) == row for match, _ in beliefs[row].witnesses
        ]
        beaten = not any(own) and row not in ledger.seeds
        for column in ledger.keys:
            if beaten and column != ledger.keys[0]:
                break  # a tuple that has lost claims no further value
            other = holders.setdefault((column, row[column]), row)
            if other == row or row in ledger.seeds:
                continue
            same_fact = _are_one_fact(ledger, row, other)
            if strict or column == ledger.keys[0]:
                beaten = True
                if other in won and other not in ledger.seeds and not same_fact:
                    won[other] = min(won[other], _share(facts[other].confidence, facts[row].confidence))
            else:
                beaten |= (
                    same_fact or other in ledger.seeds or not _stands_beside(beliefs[row], beliefs[other])
                )
        if not beaten:
            won[row] = beliefs[row].confidence
    return won


def _stands_beside(belief: Belief, holder: Belief) -> bool:
    """Whether a tuple may share a key's value with a better one. One site is too few against two.

    Unless a site states both, they are one thing under two names.
    """
    if holder.sites and belief.sites.isdisjoint(holder.sites):
        return False
    return belief.confidence >= _SURE and len(belief.sites) >= min(2, len(holder.sites))


def _in_any_spelling(ledger: Ledger, row: Row) -> Belief:
    """The belief in a tuple, with the word of the other sites that spell it otherwise."""
    own = ledger.beliefs[row]
    others = [
        ledger.beliefs[other]
        for other in (ledger.rivals(row, ledger.keys) if own.sites else ())
        if ledger.beliefs[other].sites != own.sites and _are_one_fact(ledger, row, other)
    ]
    return Belief.joined([own, *others]) if others else own


def _rank(ledger: Ledger, row: Row, fact: Belief) -> tuple[object, ...]:
    """Sites count first, since one site repeats its mistakes on all its pages.

    Between equals, take the values that other tuples have too, and then the fuller spelling.
    """
    own, risk = ledger.beliefs[row], math.log(max(1 - fact.confidence, 1e-300))
    shared = len(ledger.rivals(row, set(range(len(row))) - set(ledger.keys)))
    spelling = -len(own.sites), own.confidence < _SURE, -shared, -len("".join(row))
    return row not in ledger.seeds, -max(len(fact.sites), 1), round(risk, 1), *spelling, row


def _share(confidence: float, rival: float) -> float:
    """The chance of a tuple, given that it and its rival are not both right."""
    alone = confidence * (1 - rival)
    return alone / (1 - confidence * rival) if alone else confidence / 2


def _are_one_fact(ledger: Ledger, row: Row, other: Row) -> bool:
    """Whether they are spelt alike, or with some of each other's words: "Korea, South" and "South Korea"."""
    if are_variants(row, other):
        return True
    beliefs = ledger.beliefs[row], ledger.beliefs[other]
    if not all(belief.witnesses for belief in beliefs):
        return False
    words = ([set(terms_of(value)) for value in belief.values] for belief in beliefs)
    return all(a <= b or b <= a for a, b in zip(*words, strict=True))
