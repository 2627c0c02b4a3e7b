"""Formats are worked out once, from labels and pages, and a text that does not fit them gives no value."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import wrappers
from wrappers import Example, Page
from wrappers.editing import drop_fields, rename_fields, set_types

NOW = datetime(2024, 6, 15, 7, 8, 9, tzinfo=UTC)


def page(text, language="", beside=""):
    body = f"<h1>Lamp {len(text)}</h1><p class=value>{text}</p>{beside}"
    return Page(f'<html lang="{language}"><body>{body}</body></html>', date=NOW)


def learned(kind, label, *others, shown=None, **around):
    example = Example(
        page(shown or label, **around), {"title": f"Lamp {len(shown or label)}", "value": label}
    )
    types = {"value": kind} if kind else None
    wrapper = wrappers.learn([example], [page(text, **around) for text in others], types=types)
    return wrappers.loads(wrapper.dumps())


def value(wrapper, text):
    [record] = wrapper.extract(page(text))
    return record.get("value")


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("$1,299.50", {"$5": 5, "$1,299": 1299, "-$0.50": -0.5, "£1.2m": 1_200_000, "₹1,23,456": 123_456}),
        ("$9.99", {"9,99 €": None, "$20 $15": None, "Call us": None, "Free": 0, "Free shipping": None}),
        (
            "1.299,50 €",
            {"1.299 €": 1299, "1&nbsp;299,5 zł": 1299.5, "19,- €": 19, "35€99": 35.99, "4.5": None},
        ),
        ("4.5 stars", {"1 star": 1, "4½ stars": 4.5, "1.2 kg": 1.2, "5.5 m": 5.5, "CHF 1’299.50": 1299.5}),
        ("1.2k", {"950": 950, "3M": 3_000_000, "3.5万": 35_000, "1e999": None, "9" * 30: int("9" * 30)}),
        ("4.5 out of 5", {"3 out of 5": 3, "4": 4, "1 of 2 of 3": None}),
        ("2 for $5.00", {"3 for $7.50": 7.5, "4": None}),
        ("22 left", {"4.5": 4.5, "4,5": 4.5, "1,299": None, "1.299": None, "1.299.000": 1_299_000}),
    ],
)
def test_numbers(label, texts):
    wrapper = learned("number", label)
    found = {text: value(wrapper, text) for text in texts}
    assert json.dumps(found) == json.dumps(texts)  # an int is not a float


@pytest.mark.parametrize("label", ["$1950", 19.5, "$19.50"])
def test_raised_cents(label):
    wrapper = learned("number", label, shown="$19<sup>50</sup>")
    texts = "$19<sup>50</sup>", "$1,299<sup>05</sup>", "$7"
    assert [value(wrapper, text) for text in texts] == [19.5, 1299.05, 7]


def test_raised_cents_are_read_where_a_type_is_set_without_pages():
    wrapper = set_types(learned(None, "$1950", shown="$19<sup>50</sup>"), {"value": "number"})
    assert [value(wrapper, text) for text in ("$19<sup>50</sup>", "$1950")] == [19.5, 1950]


@pytest.mark.parametrize(
    ("language", "label", "texts"),
    [
        ("", "March 3, 2024", {"Jan. 5, 2021, 12:30 a.m.": "2021-01-05T00:30:00", "Foo 3, 2024": None}),
        ("", "3 May 2024 9pm EST", {"1 July 2024 12:05 pm ET": "2024-07-01T12:05:00-04:00"}),
        ("", "2024-03-04T10:00:00Z", {"Sun, 03 Mar 2024 10:00:00 -0500": "2024-03-03T10:00:00-05:00"}),
        ("", "25/04/2024", {"03/04/2024": "2024-04-03", "04/25/2024": None, "31/02/2024": None}),
        ("", "4/25/99", {"3/4/05": "2005-03-04", "2024/03/04": "2024-03-04"}),
        ("", "3 days ago", {"3 days ago": "2024-06-12", "2 hours ago": "2024-06-15T05:08:09+00:00"}),
        ("", "May 2024", {"June 2020": "2020-06", "14:00": None, "Monday": None, "3 days left": None}),
        ("", "Posted on May 3, 2024 by Ann", {"Posted on May 14, 2024 by Bo Li": "2024-05-14"}),
        ("de", "3. Mai 2024", {"3. März 2024 um 14:00 Uhr": "2024-03-03T14:00:00", "gestern": "2024-06-14"}),
        (
            "",
            "1er février 2024",
            {"14 août 2023 à 9h05": "2023-08-14T09:05:00", "il y a 3 jours": "2024-06-12"},
        ),
        ("en", "15 марта 2024 г.", {"2 декабря 2023 г.": "2023-12-02"}),
        (
            "ja",
            "2024年3月4日",
            {"２０２３年１２月１４日 午後3:05": "2023-12-14T15:05:00", "3日前": "2024-06-12"},
        ),
        ("th", "3 มีนาคม 2567", {"9 ธันวาคม 2566": "2023-12-09"}),
    ],
)
def test_dates(language, label, texts):
    wrapper = learned("date", label, language=language)
    assert {text: value(wrapper, text) for text in texts} == texts


@pytest.mark.parametrize(
    ("kind", "label", "choices"),
    [
        ("number", "1.299", {"number:point": 1.299, "number:comma": 1299}),
        ("number", "$20.00 $15.00", {"number:1": 20, "number:2": 15}),
        ("date", "03/04/2024", {"date:DMY": "2024-04-03", "date:MDY": "2024-03-04"}),
        ("date", "March 3", {"date:past": "2024-03-03", "date:future": "2025-03-03"}),
    ],
)
def test_an_open_format_is_asked_about_and_each_answer_settles_it(kind, label, choices):
    with pytest.raises(wrappers.OpenFormatError, match="value: the pages leave open") as question:
        learned(kind, label, language="en-US")
    assert question.value.choices == choices
    assert {answer: value(learned(answer, label), label) for answer in choices} == choices


@pytest.mark.parametrize(
    ("kind", "label", "others", "around", "expected"),
    [
        ("number", "1.299", ["4,5"], {}, 1299),
        ("number", "1.299", [], {"beside": "<p>Delivery 4,90 €</p>"}, 1299),
        ("number", "1.299", [], {"language": "de"}, 1299),
        ("number", "$1,299", [], {}, 1299),
        ("date", "03/04/2024", ["03/25/2024"], {}, "2024-03-04"),
        ("date", "03/04/2024", [], {"beside": "<meta content=2024-04-03T10:00>"}, "2024-04-03"),
        ("date", "03/04/2024", [], {"beside": "<p>Checked 30/05/2024</p>"}, "2024-04-03"),
        ("date", "03.04.2024", [], {"language": "de-AT"}, "2024-04-03"),
        ("date", "24.03.04", ["24.03.28"], {"language": "ko"}, "2024-03-04"),
        ("currency", "$5", [], {"beside": '<meta itemprop="priceCurrency" content="CAD">'}, "CAD"),
        ("currency:SEK", "5 kr", [], {}, "SEK"),
    ],
)
def test_the_pages_settle_a_format(kind, label, others, around, expected):
    assert value(learned(kind, label, *others, **around), label) == expected


def test_currencies():
    wrapper = learned("currency", "5 €")
    texts = {"£5": "GBP", "US$5": "USD", "$5 CAD": "CAD", "ALL SALE R$ 5": "BRL", "$5": None, "€5 (£4)": None}
    assert {text: value(wrapper, text) for text in texts} == texts
    assert value(learned("currency", "EUR", shown="5 €"), "5 €") == "EUR"
    assert value(learned("currency", "AUD", shown="$5"), "$7") == "AUD"
    with pytest.warns(wrappers.LabelWarning, match="currency:USD"):
        assert value(learned("currency", "$5"), "$5") is None


@pytest.mark.parametrize(
    ("label", "shown", "other", "expected"),
    [
        (1299, "1.299 €", "2.500 €", 2500),
        (1.299, "1.299 €", "2.500 €", 2.5),
        (Decimal("9.99"), "$9.99", "$1,200.00", 1200),
        (0.2, "20%", "35%", 0.35),
        (20, "20%", "35%", 35),
        (date(2024, 4, 3), "03/04/2024", "01/02/2023", "2023-02-01"),
        (1200, "1.2k views", "3.4M views", 3_400_000),
        (950, "950 views", "1.2k views", 1200),
        (date(2024, 3, 3), "Am 3. März 2024", "Am 24. Dezember 2023", "2023-12-24"),
        (date(2024, 6, 12), "3 days ago", "yesterday", "2024-06-14"),
        (datetime(2024, 5, 3, 21, 5), "May 3, 2024, 9:05 pm", "May 4, 2024, 1:00 am", "2024-05-04T01:00:00"),
    ],
)
def test_a_label_implies_its_type_and_format(label, shown, other, expected):
    assert value(learned(None, label, shown=shown), other) == expected


def test_a_date_that_a_spreadsheet_saved_as_a_number():
    assert value(learned("date", "45358", shown="March 7, 2024"), "May 1, 2020") == "2020-05-01"


@pytest.mark.parametrize("label", ["17.50", 17.5])
def test_a_number_s_rule_takes_in_its_currency_and_so_a_minus(label):
    assert value(learned("number", label, "€148.87", "€280.24", shown="€17.50"), "-€3.50") == -3.5


def test_the_type_text_keeps_the_page_s_spelling():
    wrapper = learned("text", 9.99, shown="$9.99")
    assert (value(wrapper, "$1,200.00"), json.loads(wrapper.dumps())["format"]) == ("$1,200.00", 1)


def test_a_number_in_a_json_page_stays_one():
    def shop(*rows):
        return json.dumps({"items": [{"name": n, "price": p, "zip": z} for n, p, z in rows]})

    rows = ("Lamp", 1.299, "10115"), ("Desk", 80, "20095")
    labels = [{"name": name, "price": str(price), "zip": code} for name, price, code in rows]
    wrapper = wrappers.learn([Example(shop(*rows), labels)])
    assert wrapper.extract(shop(("Rug", 1e-7, "01067"), ("Cup", -3, "80331"))) == [
        {"name": "Rug", "price": 1e-7, "zip": "01067"},
        {"name": "Cup", "price": -3, "zip": "80331"},
    ]


def test_nested_and_listed_fields_keep_their_types_through_editing():
    def lamp(sizes, stars):
        reviews = "".join(f"<li><b>Ann {one}</b><i>{one} stars</i></li>" for one in stars)
        return f"<h1>Lamp</h1><p>{''.join(f'<u>{size}</u>' for size in sizes)}</p><ul>{reviews}</ul>"

    reviews = [{"by": f"Ann {one}", "stars": f"{one} stars"} for one in (4, 5)]
    example = Example(lamp(["10 cm", "20 cm"], [4, 5]), {"sizes": ["10 cm", "20 cm"], "reviews": reviews})
    wrapper = wrappers.learn([example], types={"sizes": "number", "reviews.stars": "number"})
    wrapper = rename_fields(drop_fields(wrapper, ["reviews.by"]), {"reviews": "votes"})
    other = lamp(["7 cm", "huge", "9 cm"], [2])
    assert wrapper.extract(other) == [{"sizes": [7, 9], "votes": [{"stars": 2}]}]
    assert wrapper.texts(other)[0]["sizes"] == ["7 cm", "huge", "9 cm"]
    assert list(drop_fields(wrapper, ["votes"]).types) == ["sizes"]


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"value": "numbr"}, "did you mean number"),
        ({"valu": "number"}, "did you mean value"),
        ({"value": "number:DMY"}, "number takes point"),
        ({"value": {"type": "number", "decimal": 1}}, "cannot be the 'decimal'"),
        ({"value": "date:xx"}, "language 'xx'"),
        ({"value": "date"}, "'Call us on 5' is not a date"),
    ],
)
def test_bad_types_are_refused(types, message):
    with pytest.raises(wrappers.WrapperError, match=message):
        wrappers.learn([Example(page("Call us on 5"), {"value": "Call us on 5"})], types=types)
