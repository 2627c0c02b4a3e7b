import random
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.books import AUTHORS, BOOKS, CARD, ITEM, ROW, SEEDS, listing, name, page, tuples
from tests.support.manual import examples
from wrappers import Corpus, FormatError, LearningError, Page, WrapperError, snowball
from wrappers.relations.bootstrap import Bootstrap
from wrappers.relations.facts import read_patterns
from wrappers.relations.tagging import ModelTagger
from wrappers.relations.task import Task

CHAIN = [
    page("http://a.test/books", ITEM, BOOKS[:40]),
    page("http://b.test/table", ROW, BOOKS[30:80]),
    page("http://c.test/cards", CARD, BOOKS[70:]),
]
CAPITALS = [(name(), name()) for _ in range(40)]
CAPITAL_SEEDS = [{"country": country, "capital": capital} for country, capital in CAPITALS[:5]]


def grow(pages, seeds=SEEDS, **options):
    return snowball(Corpus(pages), seeds, **options)


def fact_of(relation, row):
    [fact] = [fact for fact in relation.facts if tuple(fact.values.values()) == row]
    return fact


def test_facts_of_one_site_teach_the_next():
    relation = grow(CHAIN)
    assert tuples(relation) == set(BOOKS)
    assert [fact_of(relation, BOOKS[number]).round for number in (0, 10, 50, 100)] == [0, 1, 2, 3]
    assert fact_of(relation, BOOKS[35]).confidence > fact_of(relation, BOOKS[10]).confidence


@pytest.mark.parametrize("alias", ["https://a.test", "http://www.a.test", "http://A.test:80"])
def test_a_site_is_one_witness_under_all_its_names(alias):
    alone, mirrored, confirmed = (
        fact_of(grow([CHAIN[0], page(f"{origin}/books", ITEM, BOOKS[:40])]), BOOKS[20]).confidence
        for origin in ("http://a.test", alias, "http://b.test")
    )
    assert alone == mirrored < confirmed


def test_a_fact_explains_itself():
    fact = fact_of(grow(CHAIN), BOOKS[35])
    assert sorted(fact.sources) == ["http://a.test/books", "http://b.test/table"]
    for part in "round 1", "<li><b>{title}</b> by {author}</li>", "{} by {}".format(*BOOKS[35]):
        assert part in fact.explain()


def test_the_key_is_what_the_pages_show_not_the_first_column():
    relation = grow(CHAIN, [{"author": seed["author"], "title": seed["title"]} for seed in SEEDS])
    assert relation.keys == ("title",)
    assert len(relation.facts) == len(BOOKS)


def test_a_key_has_one_value_and_no_key_has_many():
    rival = BOOKS[35][0], name(2)
    pages = [*CHAIN, page("http://d.test/", ITEM, [*BOOKS[:20], rival])]
    assert tuples(grow(pages)) == set(BOOKS)
    assert tuples(grow(pages, key=())) == {*BOOKS, rival}


def test_siblings_that_hold_another_relation_are_left_out():
    pages = [
        page("http://atlas.test/lists/capitals", ROW, CAPITALS),
        page("http://atlas.test/lists/currencies", ROW, [(country, name()) for country, _ in CAPITALS]),
        page("http://atlas.test/lists/rivers", ROW, [(name(), name()) for _ in range(40)]),
    ]
    assert tuples(grow(pages, CAPITAL_SEEDS)) == set(CAPITALS)


def test_a_second_table_with_another_header_is_left_out():
    header = "<table><tr><th>{}</th><th>{}</th></tr>"
    rivers = [(name(), name()) for _ in range(9)]
    text = header.format("Land", "Seat") + listing(ROW, CAPITALS) + header.format("River", "Sea")
    assert tuples(grow([text + listing(ROW, rivers)], CAPITAL_SEEDS)) == set(CAPITALS)


def test_later_pages_of_a_list_need_no_seed():
    pages = [page(f"http://a.test/list?page={n}", ROW, BOOKS[n * 20 : n * 20 + 20]) for n in range(6)]
    assert tuples(grow(pages)) == set(BOOKS)


def test_pages_with_one_tuple_each():
    layout = "<h1>{}</h1><p>Written by <a>{}</a></p>"
    assert tuples(grow(page(f"http://a.test/b/{book[0]}", layout, [book]) for book in BOOKS)) == set(BOOKS)


def test_known_authors_vouch_for_unknown_books_in_a_trusted_wording():
    others = [(name(2), author) for author in AUTHORS[:10]]
    assert tuples(grow([CHAIN[0], page("http://d.test/", "<p><i>{}</i> by {}</p>", others)])) >= set(others)


def test_three_columns_among_other_cells():
    rows = [(*book, str(1900 + number)) for number, book in enumerate(BOOKS)]
    layout = "<tr class=r{3}><td>{3}</td><td>{1}</td><td>{4}</td><td>{0}</td><td>{2}</td><td>{4}</td></tr>"
    seeds = [dict(zip(("title", "author", "year"), row, strict=True)) for row in rows[:5]]
    table = page("http://a.test/", layout, [(*row, number, name()) for number, row in enumerate(rows)])
    assert tuples(grow([table], seeds)) == set(rows)


def test_a_value_may_hold_the_middle_and_any_character():
    odd = [("Saved by Tomorrow", AUTHORS[0]), ("Été à Zürich", AUTHORS[1])]
    assert tuples(grow([page("http://a.test/", "<li>{} by {}</li>", BOOKS + odd)])) == {*BOOKS, *odd}


def test_text_without_spaces():
    rows = [(chr(0x4E00 + n) + "国", chr(0x5E00 + n) + "市") for n in range(20)]
    seeds = [{"国": country, "都": capital} for country, capital in rows[:4]]
    assert tuples(grow([page("http://a.test/", "<li>{}的首都是{}。</li>", rows)], seeds)) == set(rows)


def test_negative_seeds_and_lists_of_valid_values():
    negative = dict(zip(("title", "author"), BOOKS[20], strict=True))
    assert tuples(grow(CHAIN[:1], negatives=[negative])) == set(BOOKS[:40]) - {BOOKS[20]}
    valid = {"author": AUTHORS[:29]}
    assert tuples(grow(CHAIN[:1], valid=valid)) == set(BOOKS[:40]) - {BOOKS[29]}


def test_alpha_counts_unknown_matches_against_a_pattern():
    assert tuples(grow(CHAIN[:1], alpha=1)) == set(BOOKS[:5])


def test_saved_patterns_work_where_no_seed_is(tmp_path):
    grow(CHAIN).save_patterns(tmp_path / "patterns.json")
    patterns = read_patterns((tmp_path / "patterns.json").read_bytes())
    assert tuples(grow(CHAIN[2:], patterns=patterns)) == set(BOOKS[70:])


def sentences(wording, books):
    return [Page(wording.format(*book), f"http://news.test/{name()}", plain=True) for book in books]


def test_running_text_and_approximate_wordings():
    pages = [
        *sentences("Critics liked {}, a novel written by {}, last year.", BOOKS[:20]),
        *sentences("We read {}, a short novel written by {}, twice.", BOOKS[20:25]),
        *sentences("They sold {}, to the dismay of {}, for little.", [(name(), name(2)) for _ in range(9)]),
    ]
    relation = grow(pages)
    assert tuples(relation) == set(BOOKS[:25])
    assert fact_of(relation, BOOKS[21]).confidence < fact_of(relation, BOOKS[18]).confidence


def test_a_tagger_of_ones_own_finds_values_in_lower_case():
    def tagger(text):
        return [(*found.span(1), "quoted") for found in re.finditer(r"\[(.*?)\]", text)]

    rows = [(country.lower(), capital.lower()) for country, capital in CAPITALS]
    seeds = [{"word": word, "means": meaning} for word, meaning in rows[:5]]
    assert tuples(grow(sentences("so [{}] stands for [{}] here", rows), seeds, tagger=tagger)) == set(rows)


def test_pages_may_arrive_between_rounds():
    corpus = Corpus()
    bootstrap = Bootstrap(corpus, Task(SEEDS))
    for arrival in reversed(CHAIN):
        corpus.add([arrival])
        bootstrap.step()
    assert tuples(bootstrap.finish()) == set(BOOKS)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"seeds": []}, LearningError, "no seeds"),
        ({"seeds": [*SEEDS, {"title": "Emma"}]}, LearningError, "seed 6 has no value for author"),
        ({"seeds": CAPITAL_SEEDS}, LearningError, "no seed was found"),
        ({"key": "year"}, LearningError, "no column 'year'"),
        ({"min_confidence": 80}, LearningError, "from 0 to 1"),
        ({"patterns": ["<b>{title}</b>"]}, FormatError, "must hold each of"),
    ],
)
def test_bad_input_is_named(options, error, message):
    with pytest.raises(error, match=message):
        grow(CHAIN, **options)


@settings(max_examples=25, deadline=None)
@given(st.text(max_size=60), st.text("<>/ab{}*#&;( -", max_size=30), st.randoms(note_method_calls=False))
def test_noise_and_page_order_change_no_fact(noise, markup, chance: random.Random):
    pages = [*CHAIN, Page(noise + markup, "http://noise.test/"), Page(noise, plain=True)]
    chance.shuffle(pages)
    assert tuples(grow(pages)) == set(BOOKS)


def test_a_corpus_on_disk_keeps_each_page_once(tmp_path):
    for _ in range(2):
        with Corpus(CHAIN, tmp_path / "corpus") as corpus:
            assert len(corpus) == 3
    with Corpus(path=tmp_path / "corpus") as corpus:
        assert tuples(snowball(corpus, SEEDS)) == set(BOOKS)
    (tmp_path / "other").write_text("not a database, and to be left alone")
    with pytest.raises(WrapperError, match="cannot use the corpus"):
        Corpus(path=tmp_path / "other")


@given(st.text(max_size=20))
def test_a_term_is_never_an_operator(term):
    assert Corpus(["<p>plain words</p>"]).containing(["words", f'absent" OR plain {term}']) == []


def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples("relations.md", "python"):
        exec(example, names)
    assert ("Emma", "Jane Austen") in tuples(names["relation"])
    assert ("Kindred", "Octavia Butler") in tuples(names["wider"])


def test_a_model_without_its_extra_is_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(WrapperError, match="`ner` extra"):
        ModelTagger()


def capitals_with(*extras):
    """Each site lists all the capitals, and its own further rows."""
    sites = [page(f"http://site{n}.test/", ROW, [*CAPITALS, *own]) for n, own in enumerate(extras)]
    return tuples(grow(sites, CAPITAL_SEEDS)) - set(CAPITALS)


def test_saint_and_st_are_one_value_spelt_as_most_sites_spell_it():
    short, full = [("Jersey", "St. Helier")], [("Jersey", "Saint Helier")]
    assert capitals_with(short, full, full) == set(full)
    assert capitals_with(short, full) == set(short)


def test_a_second_keys_value_is_shared_on_the_word_of_two_sites_but_not_of_one():
    shared = [("Norfolk", CAPITALS[9][1])]
    assert capitals_with(shared, shared, []) == set(shared)
    assert capitals_with(shared, [], []) == set()


def test_two_names_that_no_site_states_together_are_one_fact():
    old, new = [("Upper Volta", "Ouagadougou")], [("Burkina Faso", "Ouagadougou")]
    assert len(capitals_with(old, new)) == 1
    assert capitals_with(old + new, []) == {*old, *new}


def capitals_against_a_site_that_repeats(repeated, *others):
    pages = [
        page(f"http://big.test/{n}/", layout, [*CAPITALS, repeated])
        for n, layout in enumerate((ROW, ITEM, CARD))
    ]
    pages += [page(f"http://site{n}.test/", ROW, [*CAPITALS, row]) for n, row in enumerate(others)]
    return tuples(grow(pages, CAPITAL_SEEDS)) - set(CAPITALS)


def test_a_sites_repeating_does_not_choose_between_spellings():
    full = "Bolivia", "Santa Cruz"
    assert capitals_against_a_site_that_repeats(("Bolivia", "Santa Crz"), full) == {full}


def test_the_spellings_of_a_value_count_together_against_another():
    spellings = ("Panama", "Panama City"), ("Panama", "Panama")
    assert capitals_against_a_site_that_repeats(("Panama", "Colon"), *spellings) == {spellings[0]}


def test_a_value_has_one_spelling_in_all_its_facts():
    rows = [(name(2), spelling) for spelling in ("Émile Zola", "Émile Zola", "Emile Zola")]
    pages = [page(f"http://site{n}.test/", ROW, [*BOOKS, row]) for n, row in enumerate(rows)]
    assert tuples(grow(pages)) - set(BOOKS) == {(title, "Émile Zola") for title, _ in rows}
