"""What a bootstrap hands back: facts that can explain themselves, and the patterns that found them."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from wrappers.errors import FormatError
from wrappers.files import write_atomically
from wrappers.relations.corpus import Corpus
from wrappers.relations.evidence import Belief, Match, Rule
from wrappers.relations.outlines import text_of
from wrappers.relations.tuples import Values

_CONTEXT = 60
_WEAKEST_SOURCE = 0.3


@dataclass(frozen=True, slots=True)
class Pattern:
    """A template such as `<li><b>{title}</b> by {author}</li>`, for the pages under a URL prefix."""

    template: str
    url_prefix: str = ""
    confidence: float = 0
    support: int = 0
    positive: float = 0
    negative: float = 0
    unknown: float = 0
    round: int = 0

    def __str__(self) -> str:
        return f"{self.template} on {self.url_prefix}*" if self.url_prefix else self.template


@dataclass(frozen=True, slots=True)
class Evidence:
    """A page that states a fact. A seed may stand where no pattern matches."""

    url: str
    text: str
    pattern: Pattern | None


@dataclass(frozen=True, slots=True)
class Fact:
    """`round` is when it was found; seeds have 0. The best evidence comes first."""

    values: dict[str, str]
    confidence: float
    round: int
    evidence: tuple[Evidence, ...]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(evidence.url for evidence in self.evidence if evidence.url))

    def explain(self) -> str:
        origin = f"round {self.round}" if self.round else "a seed"
        lines = [f"{' | '.join(self.values.values())}: confidence {self.confidence:.2f}, {origin}"]
        for evidence in self.evidence:
            lines += [f"  {evidence.url or 'a page without a URL'}", f"    {evidence.text}"]
            if evidence.pattern:
                lines.append(f"    by {evidence.pattern.template} ({evidence.pattern.confidence:.2f})")
        return "\n".join(lines)


@dataclass(frozen=True)
class Relation:
    """Facts and patterns, the surest first. `keys` are the columns that have one tuple for each value.

    Where there is no fact but the seeds, `advice` says why, and what to try.
    """

    columns: tuple[str, ...]
    keys: tuple[str, ...]
    facts: list[Fact]
    patterns: list[Pattern]
    advice: str = ""

    def __repr__(self) -> str:
        counts = f"{len(self.facts):,} facts, {len(self.patterns):,} patterns"
        return f"<Relation {self.columns}: {'; '.join(filter(None, (counts, self.advice)))}>"

    def save_patterns(self, path: str | os.PathLike[str]) -> None:
        content = {"format": 1, "keys": self.keys, "patterns": [asdict(pattern) for pattern in self.patterns]}
        write_atomically(path, json.dumps(content, ensure_ascii=False, indent=2) + "\n")


def read_patterns(content: str | bytes) -> list[Pattern]:
    """Read what `Relation.save_patterns` wrote, or a person did. Only templates and URL prefixes count."""
    try:
        entries = [
            (entry["template"], entry.get("url_prefix", "")) for entry in json.loads(content)["patterns"]
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        entries = [(None, None)]
    if not all(isinstance(text, str) for entry in entries for text in entry):
        raise FormatError(
            'a patterns file is JSON, such as {"patterns": [{"template": "<li>{a} by {b}</li>"}]}'
        )
    return [Pattern(*entry) for entry in entries]


def describe(
    corpus: Corpus,
    columns: tuple[str, ...],
    keys: Sequence[int],
    found: Iterable[tuple[Values, float, Belief]],
    rules: Iterable[Rule],
) -> Relation:
    """Turn beliefs into plain data, which needs the corpus no more."""
    sourced = [(values, confidence, belief, _best_by_page(belief)) for values, confidence, belief in found]
    matches = [match for *_, best in sourced for match in best]
    used = {match.section.rule for match in matches}
    patterns = {rule: _pattern(rule, columns) for rule in rules if rule in used}
    evidence = _evidence(corpus, matches, patterns)
    facts = [
        Fact(
            dict(zip(columns, values, strict=True)),
            round(confidence, 4),
            belief.round if belief.round is not None else max(1, best[0].section.rule.round),
            tuple(evidence[match] for match in best),
        )
        for values, confidence, belief, best in sourced
        if best
    ]
    return Relation(
        columns,
        tuple(columns[key] for key in keys),
        sorted(facts, key=lambda fact: (-fact.confidence, bool(fact.round), *fact.values.values())),
        sorted(
            patterns.values(), key=lambda pattern: (-pattern.confidence, pattern.url_prefix, pattern.template)
        ),
    )


def _best_by_page(belief: Belief) -> list[Match]:
    ranked = sorted(belief.matches, key=lambda match: (-match.chance, match.page))
    weakest = 0 if belief.round == 0 or not ranked else min(_WEAKEST_SOURCE, ranked[0].chance)
    best: dict[int, Match] = {}
    for match in ranked:
        if match.chance >= weakest:
            best.setdefault(match.page, match)
    return list(best.values())


def _pattern(rule: Rule, columns: Sequence[str]) -> Pattern:
    counts = (round(count, 1) for count in (rule.tally.positive, rule.tally.negative, rule.tally.unknown))
    positive, negative, unknown = counts
    template, confidence = rule.template.notation(columns), round(rule.confidence, 4)
    return Pattern(
        template, rule.url_prefix, confidence, rule.support, positive, negative, unknown, rule.round
    )


def _evidence(
    corpus: Corpus, matches: list[Match], patterns: Mapping[Rule, Pattern]
) -> dict[Match, Evidence]:
    by_page = defaultdict(list)
    for match in matches:
        by_page[match.page].append(match)
    evidence = {}
    for page, on_page in by_page.items():
        document = corpus.document(page)
        text = document.text if any(match.section.rule.prose for match in on_page) else ""
        for match in on_page:
            rule, (start, end) = match.section.rule, match.span
            around = (text if rule.prose else document.outline)[max(0, start - _CONTEXT) : end + _CONTEXT]
            shown = around.replace("\n", " ") if rule.prose else text_of(_without_cut_tags(around))
            evidence[match] = Evidence(document.url, shown, patterns.get(rule) if match.chance else None)
    return evidence


def _without_cut_tags(outline: str) -> str:
    head, bracket, rest = outline.partition(">")
    outline = rest if bracket and "<" not in head else outline
    head, bracket, rest = outline.rpartition("<")
    return head if bracket and ">" not in rest else outline
