"""Learn how each site lays out its tuples, and run what is learned over the site's pages."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from wrappers.relations.contexts import borrowed_occurrences, templates_of, wording_of
from wrappers.relations.corpus import Corpus, Document
from wrappers.relations.evidence import TRUSTED, Ledger, Match, Rule, Section
from wrappers.relations.occurrences import Occurrence
from wrappers.relations.outlines import text_of
from wrappers.relations.patterns import Template, shared_start
from wrappers.relations.tuples import Row
from wrappers.urls import origin_of, site_of, widened

_HEADER = re.compile(r"(?:<th>(?>[^<]++|<(?!/?t[hdr]>)[^>]*+>){0,50}+(?:</th>)?){2,}|</table>")
_MOST_WORDINGS = 5
_BORROWED_ROWS = 3


@dataclass(slots=True)
class _Group:
    """The occurrences that share an origin and a template. Once trusted, their rule gets a wider `scope`."""

    rule: Rule
    shared_url: str
    scope: str | None = None
    scanned: set[int] = field(default_factory=set)


class Layouts:
    def __init__(self, corpus: Corpus, ledger: Ledger) -> None:
        self._corpus, self._ledger = corpus, ledger
        self._groups: dict[tuple[str, Template], _Group] = {}
        self._spreading: dict[str, list[_Group]] = defaultdict(list)
        self._given: list[_Group] = []
        self._pages: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._wordings: dict[Template, int] = {}
        self._work: dict[int, list[Rule]] = defaultdict(list)

    @property
    def has_work(self) -> bool:
        return bool(self._work)

    def give(self, template: Template, url_prefix: str) -> None:
        """Take a pattern of the user's."""
        self._given.append(_Group(Rule(template, url_prefix, 0, given=True), url_prefix))

    def add_pages(self, pages: Iterable[tuple[int, str]]) -> None:
        for page in pages:
            origin = origin_of(page[1])
            self._pages[origin].append(page)
            for group in self._spreading[origin] + self._given:
                self._plan(group, [page])

    def observe(self, occurrence: Occurrence, round_number: int) -> None:
        for template in templates_of(occurrence):
            self._propose(template, occurrence.document, round_number)

    def promote(self, rules: Iterable[Rule]) -> None:
        """Let trusted rules run on their pages' siblings, and lend their wording to other sites."""
        for rule in rules:
            origin = origin_of(rule.url_prefix)
            group = self._groups.get((origin, rule.template))
            if not group or group.rule is not rule or rule.confidence < TRUSTED:
                continue
            scope = widened(group.shared_url)
            if group.scope is None:
                self._spreading[origin].append(group)
            if scope != group.scope:
                group.scope = rule.url_prefix = scope
                self._plan(group, self._pages[origin])
            wording = wording_of(rule.template)
            if wording and rule.tally.positive >= _BORROWED_ROWS and len(self._wordings) < _MOST_WORDINGS:
                self._wordings.setdefault(wording, 0)

    def match(self, round_number: int) -> None:
        # Only a value that many tuples share, such as an author, can vouch for a list of unknown tuples.
        if len(self._ledger.keys) < len(self._ledger.shapes):
            self._borrow(round_number)
        work, self._work = self._work, defaultdict(list)
        for number in sorted(work):
            _scan(work[number], self._corpus.document(number), self._ledger)

    def _borrow(self, round_number: int) -> None:
        for wording, searched in self._wordings.items():
            for number in self._corpus.containing(wording.middles, after=searched):
                document = self._corpus.document(number)
                rows: dict[Template, set[Row]] = defaultdict(set)
                for occurrence in borrowed_occurrences(wording, document, self._ledger.shapes):
                    for template in templates_of(occurrence):
                        rows[template].add(occurrence.row)
                for template, found in rows.items():
                    if len(found) >= _BORROWED_ROWS:
                        self._propose(template, document, round_number).borrowed = True
            self._wordings[wording] = len(self._corpus)

    def _propose(self, template: Template, document: Document, round_number: int) -> Rule:
        key = origin_of(document.url), template
        if key not in self._groups:
            self._groups[key] = _Group(Rule(template, document.url, round_number), document.url)
        group = self._groups[key]
        group.shared_url = shared_start([group.shared_url, document.url])
        if not document.url.startswith(group.rule.url_prefix):
            group.rule.url_prefix = group.shared_url
        self._plan(group, [(document.number, document.url)])
        return group.rule

    def _plan(self, group: _Group, pages: Iterable[tuple[int, str]]) -> None:
        for number, url in pages:
            if url.startswith(group.rule.url_prefix) and number not in group.scanned:
                group.scanned.add(number)
                self._work[number].append(group.rule)


def _scan(rules: Sequence[Rule], document: Document, ledger: Ledger) -> None:
    """Record the matches of rules on a page, in a section for each table that has a header."""
    site = site_of(document.url)
    headers = list(_HEADER.finditer(document.outline))
    ends, captions = [header.end() for header in headers], ["", *(text_of(header[0]) for header in headers)]
    for rule in rules:
        sections: dict[str, Section] = {}
        for values, span in rule.template.matches(document.outline, ledger.shapes):
            caption = captions[bisect_left(ends, span[0])]
            if caption not in sections:
                sections[caption] = Section(rule, document.url, caption)
            ledger.record(
                Match(values, sections[caption], document.number, site, span, rule.template.middles)
            )
        rule.sections += [section for section in sections.values() if section.matches]
