"""Adjacent fields in a loose order, some of them rare."""

import json
import random

import pytest

import wrappers
from tests.support.books import name
from wrappers import Example, Page
from wrappers.editing import drop_fields


def reference(chance):
    authors = [f"{name()[0]}. {name()}" for _ in range(chance.randint(1, 3))]
    values = {
        "author": ", ".join(authors),
        "title": f"{name()} {chance.choice(['for', 'of', 'with'])} {name().lower()} {name().lower()}",
        "year": str(chance.randint(1950, 2020)),
    }
    optional = {
        "journal": (0.7, f"Journal of {name(2)}"),
        "pages": (0.5, f"pp. {chance.randint(1, 400)}-{chance.randint(401, 900)}"),
        "publisher": (0.2, f"{name()} Press"),
    }
    values |= {field: value for field, (share, value) in optional.items() if chance.random() < share}
    rest = [values[field] for field in optional if field in values]
    chance.shuffle(rest)
    styles = ["{author} ({year}). {title}. {rest}", "{author}, {title}, {rest} {year}."]
    text = chance.choice(styles).format(**values, rest="".join(f"{part}, " for part in rest))
    return Page(text, plain=True), values


@pytest.fixture(scope="module")
def references():
    chance = random.Random(1)
    return [reference(chance) for _ in range(90)]


@pytest.fixture(scope="module")
def wrapper(references):
    absent = dict.fromkeys(["journal", "pages", "publisher"], "")
    learned = wrappers.learn([Example(page, absent | values) for page, values in references[:50]])
    return wrappers.loads(learned.dumps())


def test_references_are_divided_among_their_fields(wrapper, references):
    wrong = [values for page, values in references[50:] if wrapper.extract(page) != [values]]
    assert len(wrong) <= 3
    assert "(Clauses)" in wrapper.dumps()


def test_a_field_that_others_lean_on_is_not_dropped_alone(wrapper):
    with pytest.raises(wrappers.WrapperError, match="shares out its text"):
        drop_fields(wrapper, ["author"])


def written(**fields):
    fields = {field: {"whisk": rules} for field, rules in fields.items()}
    return wrappers.loads(json.dumps({"format": 2, "layouts": [{"fields": fields}]}))


def test_a_clause_goes_to_the_field_that_gives_it_most_points():
    wrapper = written(
        who=["+90 (Clauses)", "+50 Newline (?)", "-80 (? has Numeric)", "-20 (? Symbol)"],
        when=["+50 (Clauses)", "+100 (Year ?)", "-60 (? has Symbol)", "-60 (? has Lowercase)"],
    )
    assert wrapper.extract(Page("Ann Lee, 1999, draft", plain=True)) == [{"who": "Ann Lee", "when": "1999"}]


def test_other_rules_do_not_go_with_clauses():
    with pytest.raises(wrappers.FormatError, match=r"whisk rule 2.*beside \(Clauses\)"):
        written(who=["(Clauses)", "'by' (Name)"])
