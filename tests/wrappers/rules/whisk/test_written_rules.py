"""WHISK rules as a person writes them in a wrapper file."""

import json

import pytest

import wrappers
from tests.support.adverts import CLASSES, PAPER_ADVERT, PAPER_FRAMES
from wrappers import FormatError, Page

RULE_1 = "ID:: 1 Pattern:: * (Digit) ' BR' * '$' (Number) Output:: Rental {Bedrooms $1}{Price $2}"
RULE_2 = (
    "ID:: 2 Pattern:: *(Nghbr) *(Digit) ' ' Bdrm * '$' (Number)"
    " Output:: Rental {Neighborhood $1} {Bedrooms $2}{Price $3}"
)


def load(layout):
    wrapper = wrappers.loads(json.dumps({"format": 1, "classes": CLASSES, "layouts": [layout]}))
    assert wrappers.loads(wrapper.dumps()) == wrapper
    return wrapper


def frames(*rules):
    return load({"each": {"whisk": rules}})


def values(text, *rules):
    [record] = load({"fields": {"x": {"each": {"whisk": rules}}}}).extract(Page(text, plain=True)) or [{}]
    return record.get("x", [])


def test_the_papers_first_rule_gives_both_frames():
    assert frames(RULE_1).extract(PAPER_ADVERT) == [
        {"Bedrooms": "1", "Price": "675"},
        {"Bedrooms": "3", "Price": "995"},
    ]


def test_the_papers_second_rule_gives_both_frames_their_neighbourhood():
    assert frames(RULE_2).extract(PAPER_ADVERT) == PAPER_FRAMES


def test_a_shared_slot_holds_until_its_next_match():
    records = frames(RULE_2).extract("Ballard 1 br $5, 2 br $6. Fremont 3 bd near Ballard $7, 4 bd $8")
    assert [record["Neighborhood"] for record in records] == ["Ballard", "Ballard", "Fremont", "Fremont"]


def test_a_slot_that_is_its_frames_own_is_not_shared():
    assert frames(RULE_2.replace("$1", "$1 own")).extract(PAPER_ADVERT) == PAPER_FRAMES[:1]


def test_a_frame_does_not_take_its_neighbours_value():
    assert frames(RULE_1).extract("1 br, ask for the rent. 3 br $995") == [{"Bedrooms": "3", "Price": "995"}]


def test_frames_that_agree_are_merged():
    wrapper = frames(RULE_1, "(Digit) 'br' ',' (Lowercase) Output:: {Bedrooms $1} {Note $2}")
    assert wrapper.extract("1 br, quiet $5. 2 br $6") == [
        {"Bedrooms": "1", "Price": "5", "Note": "quiet"},
        {"Bedrooms": "2", "Price": "6"},
    ]


def test_values_and_records_know_their_places_in_html():
    page = "<title>9 br</title><script>2 br $1</script><p>1&nbsp;<b>BR</b>\n  at $<i>6</i>75</p>"
    [record] = frames(RULE_1).locate(page)
    assert (record["Price"], page[record["Price"].start : record["Price"].end]) == ("675", "6</i>75")
    assert [page[start:end] for start, end in frames(RULE_1).record_spans(page)] == [
        "1&nbsp;<b>BR</b>\n  at $<i>6</i>75"
    ]


def test_rules_read_only_their_field_and_its_second_rule_too():
    field = {"start": "Enter(<p>)", "second": {}, "whisk": ["'$' (Number)"]}
    field["second"]["start"] = "SkipTo(<meta>) Attribute(content)"
    wrapper = load({"fields": {"price": field}})
    page = "<meta content='only $7'><h1>$1</h1><p>now $5</p>"
    assert (wrapper.extract(page), wrapper.second.extract(page)) == ([{"price": "5"}], [{"price": "7"}])
    assert wrapper.extract("<h1>$1</h1><p>ask</p><b>$2</b>") == []
    assert "* '$' (Number)" in str(wrapper)


def test_points_add_up_over_all_places_of_a_value():
    text = "Host: Ann Lee\nTalk by Bob Ray with Tom Fox.\nAnn Lee thanks Tom Fox\nTom Fox"
    rules = ["+60 (Person)", "+50 'by' (?)", "+90 Newline (?)", "-200 Newline 'host' ~ (?)"]
    assert values(text, *rules) == ["Tom Fox", "Bob Ray"]


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("'to' ':' (~) Newline", "To:\nFrom: me\nTO: you all", ["you all"]),
        ("'note' (*) Newline Newline", "Note a\r\nb\r\n\r\nc", ["a b"]),
        ("'note' (*)", "Note a\n\nb", ["a b"]),
        ("(*) '-'", "a b - c", ["a b"]),
        ("(Phrase has 'hall')", "Ann Lee, in Wean Hall 5409 today", ["Wean Hall 5409"]),
        ("(Time)", "3:30 p.m. to 5pm, not 1.2.3 or 7 amps", ["3:30 p.m", "5pm"]),
        ("(Date)", "3 May 2024, Jan. 5th and 31-Jan-95", ["3 May 2024", "Jan. 5th", "31-Jan-95"]),
        ("(Money)", "$1,299.00 or 15 €", ["$1,299.00", "15 €"]),
        ("(Email)", "write to a.b+c@mail.example.", ["a.b+c@mail.example"]),
        ("(Url)", "see https://a.example/b?c=1.", ["https://a.example/b?c=1"]),
        ("(Person)", "Dr. Okoye, Maria van Dijk and Big Data", ["Dr. Okoye", "Maria van Dijk"]),
        ("'価格' (Number)", "本の価格1,200円", ["1,200"]),
        ("'it''s' (Token)", "IT'S here", ["here"]),
    ],
)
def test_terms(rule, text, expected):
    assert values(text, rule) == expected


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("* (Digit) BR", "character 11: expected a known class"),
        ("* Digit", "a slot in brackets"),
        ("(Digit", "expected '\\)'"),
        ("((Digit))", "before the next slot"),
        ("(Digit) (Digit)", "every rule to have an output"),
        ("(Digit) Output:: {a $2}", "each of the 1 slots"),
        ("(?) * 'a'", "\\? stands once"),
        ("(Digit) (Digit) Output:: {a $1 shared} {b $2}", "a \\* parts them"),
        ("'a' " * 2000, "the limit is"),
    ],
)
def test_a_mistake_is_named(rule, message):
    with pytest.raises(FormatError, match=message):
        frames(rule)


@pytest.mark.timeout(60)
def test_a_distant_last_term_is_not_sought_again_for_each_value():
    assert values("1 " * 500_000 + "end", "(Digit) * 'end'") == ["1"]


@pytest.mark.timeout(60)
@pytest.mark.parametrize("unit", ["1 br ", "\n", "A", "9", "Ab ", "<", "<b ", "a.", "$"])
def test_hostile_text_does_not_stall_a_rule(unit):
    rules = [
        RULE_1,
        "(Name) * (*) * (Email) 'x' Output:: {a $1} {b $2} {c $3}",
        "Newline (~) ~ ~ 'x' Output:: {a $1}",
    ]
    assert frames(*rules).extract(unit * 100_000) == []
