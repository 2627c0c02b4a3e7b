"""Relations in sentences, where no two seeds share an exact wording."""

import random

import pytest

from tests.support.books import name, tuples
from wrappers import Corpus, LearningError, Page, snowball

CHANCE = random.Random(7)
MONTHS = ["January", "March", "June", "August", "October"]
LIVES = [(name(2), str(year), str(year + 40 + year % 31)) for year in range(1801, 1861)]
BIRTHS = [
    "{0} (born {day}, {1}) was a painter who retired in {2}.",
    "{0} was born on {day}, {1} and died in {2}.",
    "{0}, born c. {1}, wrote until {2}.",
    "{0} was a poet. She was born in {town} in {1}.",
    "Born in {1}, {0} lived until {2}.",
]
FIRMS = [(name(), name()) for _ in range(40)]


def pages(wordings, rows):
    def sentence(number, row):
        day = f"{CHANCE.choice(MONTHS)} {CHANCE.randint(1, 28)}"
        return wordings[number % len(wordings)].format(*row, day=day, town=name())

    return [Page(sentence(*pair), f"http://text.test/{name()}", plain=True) for pair in enumerate(rows)]


def grow(texts, seeds, **options):
    return snowball(Corpus(texts), [dict(zip("ab", seed, strict=True)) for seed in seeds], **options)


def test_days_months_and_names_between_the_values_do_not_matter():
    births = [life[:2] for life in LIVES]
    assert tuples(grow(pages(BIRTHS, LIVES), births[:10])) == set(births)


@pytest.mark.parametrize("place", [1, 2])
def test_two_values_of_one_sort_are_told_apart_by_their_places(place):
    texts = pages(["{0} ({day}, {1} – {day}, {2}) was a painter.", "{0} ({1}-{2}) was a poet."], LIVES)
    rows = [(life[0], life[place]) for life in LIVES]
    assert tuples(grow(texts, rows[:6])) == set(rows)


def test_one_wrong_seed_spoils_nothing():
    births, wrong = [life[:2] for life in LIVES], (LIVES[11][0], LIVES[11][2])
    assert tuples(grow(pages(BIRTHS, LIVES), [*births[:10], wrong])) == {*births, wrong} - {births[11]}


def test_a_passive_is_not_read_backwards():
    texts = pages(["Last week {0} acquired {1} for cash."], FIRMS[:20])
    texts += pages(["Last week {1} was acquired by {0} for cash."], FIRMS[20:])
    assert tuples(grow(texts, FIRMS[:5])) == set(FIRMS[:20])
    assert tuples(grow(texts, [*FIRMS[:5], FIRMS[20]])) == set(FIRMS)


def test_rounds_do_not_drift_to_a_relation_that_agrees_by_chance():
    born = [(life[0], name()) for life in LIVES]
    died = [(person, town if number % 9 == 0 else name()) for number, (person, town) in enumerate(born)]
    strangers = [(name(2), name()) for _ in range(60)]
    texts = pages(["{0} was born in {1}."], born) + pages(["{0} was buried in {1}."], died + strangers)
    assert tuples(grow(texts, born[:10])) == set(born)


def births_with(*texts):
    more = [Page(text, f"http://text.test/{name()}", plain=True) for text in texts]
    births = [life[:2] for life in LIVES]
    return tuples(grow(pages(BIRTHS, LIVES) + more, births[:10])) - set(births)


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Ann Voss was not born in 1950.", None),
        ("Ann Voss wasn’t born in 1950.", None),
        ("Ann Voss was born in late 1950.", "Ann Voss"),
        ("Ann Voss is a poet. Voss was born in 1950.", "Ann Voss"),
        ("Ann Voss says that she was born in 1950.", "Ann Voss"),
        ("In 1950 Ann Voss (a poet) was born.", "Ann Voss"),
        ("Dr. Ann Voss was born in 1950.", "Ann Voss"),
        ("Ann Voss has a dog. It was born in 1950.", None),
        ("Acme Corporation hired a poet. She was born in 1950.", None),
        ("In Paris a poet lives. She was born in 1950.", None),
    ],
)
def test_who_a_sentence_says_it_of(text, stated):
    assert births_with(text) == ({(stated, "1950")} if stated else set())


def test_a_pattern_does_not_reach_into_the_next_sentence():
    born = [(life[0], name()) for life in LIVES]
    texts = pages(["{0} was born in {1}, {town}. {0} wrote."], born)
    texts += pages(["They met in {1}, {town}. {0} wrote."], FIRMS)
    assert tuples(grow(texts, born[:10])) == set(born)


def test_seeds_need_not_have_the_accents_of_the_text():
    rows = [(f"Zé{firm.lower()}", other) for firm, other in FIRMS]
    seeds = [(firm.replace("é", "e"), other) for firm, other in rows[:5]]
    assert tuples(grow(pages(["Last week {0} acquired {1}."], rows), seeds)) == {*seeds, *rows[5:]}


@pytest.mark.parametrize("options", [{"valid": {"a": "Acme"}}, {"valid": ["Acme"]}, {"min_support": 0}])
def test_options_of_the_wrong_kind_are_refused(options):
    with pytest.raises(LearningError, match=next(iter(options))):
        grow(pages(["{0} bought {1}."], FIRMS), FIRMS[:3], **options)


def test_a_column_of_dates():
    rows = [(firm, f"{MONTHS[n % 5]} {n % 28 + 1}, {1950 + n}") for n, (firm, _) in enumerate(FIRMS)]
    assert tuples(grow(pages(["{0} opened on {1}.", "{0} was opened on {1}."], rows), rows[:5])) == set(rows)


def test_saved_phrases_work_where_no_seed_is():
    births = [life[:2] for life in LIVES]
    patterns = grow(pages(BIRTHS, LIVES[:30]), births[:10]).patterns
    assert tuples(grow(pages(BIRTHS, LIVES[30:]), births[:10], patterns=patterns)) == set(births[30:])


@pytest.mark.parametrize(
    ("wordings", "rows", "options", "advice"),
    [
        (["{0} bought {1}."], FIRMS[:1], {}, "only 1 of the 3 seeds"),
        (["{0} bought {1}.", "{1} sued {0}.", "{0} is near {1}."], FIRMS[:3], {}, "too few of them alike"),
        (["{0} bought {1}."], FIRMS[:3], {}, "match nothing else"),
        (["{0} bought {1}."], FIRMS, {"min_confidence": 0.99}, "lower min_confidence"),
    ],
)
def test_a_run_that_finds_nothing_new_says_why(wordings, rows, options, advice):
    assert advice in grow(pages(wordings, rows), FIRMS[:3], **options).advice


GIVEN = "Ann Bruce Carol Derek Emma Frank Helen Ivan Julia Kevin".split()
STAFF = [(f"{GIVEN[n % 10]} {name()}", f"{name()} Group") for n in range(60)]
ROLES = [
    "“We grew,” said {0}, the chairman of {1}.",
    "{0}, 54, president and chief executive of the {1}, declined.",
    "{1} founder {0} resigned.",
    "It was signed by {0} , {1} 's president .",
]


def staff_with(*texts, wordings=ROLES):
    more = [Page(text, f"http://text.test/{name()}", plain=True) for text in texts]
    return tuples(grow(pages(wordings, STAFF) + more, STAFF[:10]))


def test_a_role_is_one_wording_however_it_is_put():
    wordings = [
        "{0}, the chairman of {1}, spoke.",
        "{0} is chairman of {1}.",
        "{0}, who was named the new chairman at {1}, spoke.",
        "{0}, {1}’s chairman, spoke.",
        "{0}, a former {1} chairman, spoke.",
        "They met {1} chairman {0} there.",
        "They met {1}'s chairman, {0}, there.",
        "They met {1} Vice Chairman {0} there.",
        "They met the chairman of {1}, {0}, there.",
        "They met Mr {0}, founder and chairman of {1}.",
    ]
    texts = pages(wordings[:1], STAFF[:5]) + pages(wordings, STAFF[5:])
    texts += [Page("the chairman and the chairman", plain=True), Page("a chairman, a chairman", plain=True)]
    assert tuples(grow(texts, STAFF[:5])) == set(STAFF)


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Paul Voss, a poet, and Rita Holm, chairman of Acme Group, met.", {("Rita Holm", "Acme Group")}),
        ("Paul Voss, chairman of Acme Group, Rita Holm and others met.", {("Paul Voss", "Acme Group")}),
        ("Paul Voss, president of the Vega Institute at Acme Group, left.", {("Paul Voss", "Acme Group")}),
        ("Paul Voss, president of the Center for Rivers, left.", {("Paul Voss", "Center for Rivers")}),
        ("Acme Group hires Paul Voss. Vega Group hires Rita Holm.", set()),
        ("Paul Voss, a chairman in Gotham, left.", set()),
        ("Paul Voss, a native of Ohio, met Rita Holm, a native of Texas.", set()),
        ("Paul Voss, a friend of Ann Lee, met Rita Holm, a friend of Bruce Ford.", set()),
        (
            "Paul Voss, an analyst at Acme Group, met Rita Holm, an analyst for Vega Bank.",
            {("Paul Voss", "Acme Group"), ("Rita Holm", "Vega Bank")},
        ),
    ],
)
def test_whose_role_it_is_and_which_roles_are_like_the_seeds(text, stated):
    assert staff_with(text) ^ set(STAFF) == stated


def test_seeds_of_one_role_lend_no_other():
    analysts = "Paul Voss, an analyst at Acme Group, met Rita Holm, an analyst for Vega Bank."
    assert staff_with(analysts, wordings=ROLES[:1]) == set(STAFF)


def test_a_role_keeps_the_modifier_that_all_its_seeds_have():
    texts = pages(["{0} is the capital city of {1}.", "We saw {1}'s capital city, {0}."], FIRMS[:20])
    texts += pages(["{0} is a port city of {1}."], FIRMS[20:])
    relation = grow(texts, FIRMS[:5])
    assert tuples(relation) == set(FIRMS[:20])
    assert [pattern.template for pattern in relation.patterns] == ["{a}, capital city of {b}"]


def test_roles_in_a_place_lend_each_other_too():
    rows = [(name(), FIRMS[number % 5][0]) for number in range(40)]
    texts = pages([f"{{0}} is a {noun} in {{1}}." for noun in ("town", "city", "village")], rows[:30])
    texts += pages(["We saw {0}, a hamlet in {1}."], rows[30:])
    assert tuples(grow(texts, rows[:10])) == set(rows)
