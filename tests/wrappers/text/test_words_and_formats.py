import re
from decimal import Decimal

import pytest

from wrappers.text.formats import amounts_of, dates_in, format_of
from wrappers.text.shapes import shape_of
from wrappers.text.words import any_of, prose_words, terms_of, words_of


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("salePrice", "sale price"),
        ("product-card__title2", "product card title"),
        ("SKUCode", "sku code"),
        ("imageURLs", "image urls"),
        ("Größe", "grösse"),
    ],
)
def test_names_are_taken_apart(name, words):
    assert words_of(name) == words.split()


def test_terms_keep_numbers_and_prose_keeps_abbreviations():
    assert terms_of("Catch-22: A Novel") == ["catch", "22", "a", "novel"]
    words = [word[0] for word in prose_words("AT&T isn't in the U.S. at 1,200.50")]
    assert words == ["AT&T", "is", "n't", "in", "the", "U.S.", "at", "1,200.50"]


@pytest.mark.parametrize(
    ("value", "format", "shape"),
    [
        ("£1,299.00", "price", "$9"),
        ("68,11 €", "price", "9$"),
        ("2024-05-03T10:00", "date", "9-9-9a9:9"),
        ("Sept. 3, 2024", "date", "a.9,9"),
        ("9:30 pm", "time", "9:9a"),
        ("(555) 123-4567", "phone", "(9)9-9"),
        ("-4.5%", "number", "9%"),
        ("In stock", "", "a"),
    ],
)
def test_a_value_has_a_format_and_a_shape(value, format, shape):
    assert (format_of(value), shape_of(value)) == (format, shape)


def test_ambiguous_numbers_and_dates_have_each_meaning():
    assert amounts_of("1,299") == {Decimal(1299), Decimal("1.299")}
    assert amounts_of("1.299,50") == {Decimal("1299.5")}
    assert dates_in("3/5/24, 3rd May 2024") == [
        ("3/5/24", {(24, 3, 5), (24, 5, 3)}),
        ("3rd May 2024", {(24, 5, 3)}),
    ]


def test_the_longest_listed_phrase_is_matched():
    places = any_of(["mexico", "mexico city", "new york", "new york city"])
    assert re.findall(places, "Mexico City, New York, Mexicos") == ["Mexico City", "New York"]
