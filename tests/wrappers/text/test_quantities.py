import pytest

from wrappers.text.quantities import amount_spans, date_spans

DATES = "2021-03-04|3/4/2021|4th of July 1776|Jan. 3 , 1989|May 1931|44 BC|A.D. 79|1960s|19th century|1987"
AMOUNTS = "-1|60 miles per hour|US$4.5 million|₹500|12 per cent|45%|128MB|twenty-five|10 to 20 km|37 °C|700 €"


def found(find, text):
    sentence = f"It says {text}, we hear."
    return [sentence[start:end] for start, end in find(sentence)]


@pytest.mark.parametrize(
    ("find", "text"),
    [(date_spans, text) for text in DATES.split("|")] + [(amount_spans, text) for text in AMOUNTS.split("|")],
)
def test_a_date_or_an_amount_is_found_whole(find, text):
    assert found(find, text) == [text]


@pytest.mark.parametrize("text", ["10.2.3", "5 may be", "$ 1999", "2000 miles", "1500.5"])
def test_what_is_no_date(text):
    assert found(date_spans, text) == []


@pytest.mark.parametrize("text", ["x86", "max_2", "COVID-19", "tenant", "4 May 1931", "2021-03-04"])
def test_what_is_no_amount(text):
    assert found(amount_spans, text) == []
