"""The worked examples of the lecture "Mining the Web for Structured Data" (Stanford CS345)."""

import pytest

from tests.support.books import BOOKS, ITEM, SEEDS, page, tuples
from wrappers import Corpus, Page, snowball
from wrappers.relations.confidence import Tally, tuple_confidence
from wrappers.relations.dipre import categorise, generate_pattern, generate_patterns
from wrappers.relations.occurrences import occurrences_of
from wrappers.relations.task import Task
from wrappers.relations.tuples import row_of

DECADE = "http://www.scifi.org/bydecade/19"
ASIMOV = [{"title": title, "author": "Isaac Asimov"} for title in ("Foundation", "Nightfall")]


def occurrences(pages, seeds=ASIMOV):
    return list(occurrences_of(Corpus(pages), Task(seeds).seeds))


def test_a_pattern_is_what_occurrences_share():
    found = occurrences(
        [
            Page("<li><b> Foundation </b> by Isaac Asimov (1951)", f"{DECADE}50.html"),
            Page("<p><b> Nightfall </b> by Isaac Asimov (1941)", f"{DECADE}40.html"),
        ]
    )
    url_prefix, template = generate_pattern(found)
    assert (url_prefix, template.order) == (DECADE, (0, 1))
    assert (template.prefix, template.middles, template.suffix) == ("><b> ", (" </b> by ",), " (19")


def test_a_pattern_without_a_prefix_is_not_specific():
    found = occurrences(
        [
            Page("Foundation, by Isaac Asimov, has been hailed", f"{DECADE}50.html"),
            Page("Nightfall, by Isaac Asimov, tells the tale of", f"{DECADE}40.html"),
        ]
    )
    _, template = generate_pattern(found)
    assert (template.prefix, template.middles, template.suffix) == ("", (", by ",), ", ")
    assert list(generate_patterns(found, min_support=2)) == []


def test_a_vague_group_is_split_by_extending_its_url_prefix():
    layouts = {4: "<b>[{}, by {}]</b>", 5: "<i>({}, by {})</i>"}
    pages = [page(f"{DECADE}{4 + n // 2}{n}.html", layouts[4 + n // 2], [BOOKS[n]]) for n in range(4)]
    patterns = generate_patterns(occurrences(pages, SEEDS), min_support=2)
    assert sorted(url_prefix for url_prefix, _ in patterns) == [f"{DECADE}4", f"{DECADE}5"]


def test_matches_are_positive_negative_or_unknown():
    known = [("Foundation", "Isaac Asimov"), ("Startide Rising", "David Brin")]
    matches = [*known, ("Foundation", "Doubleday"), ("Rendezvous with Rama", "Arthur C. Clarke")]
    task = Task([{"title": title, "author": author} for title, author in known])
    tally = categorise(list(map(row_of, matches)), task.seeds, task, keys=[0])
    assert tally == Tally(positive=2, negative=1, unknown=1)
    assert tally.confidence() == pytest.approx(2 / 3)
    assert tally.confidence(alpha=0.5) == pytest.approx(2 / 3.5)


def test_patterns_are_independent_witnesses():
    assert tuple_confidence([0.6, 0.5]) == pytest.approx(0.8)
    assert tuple_confidence([]) == 0


def test_the_textbook_algorithm_can_be_selected():
    corpus = Corpus([page("http://a.test/books", f"<ul>{ITEM}</ul>", BOOKS[:30])])
    relation = snowball(corpus, SEEDS, key="title", textbook=True)
    assert tuples(relation) == set(BOOKS[:30])
    assert {fact.confidence for fact in relation.facts} == {1}
