"""The worked examples of the papers on LR, HLRT and STALKER."""

import json

import pytest

from wrappers import Example, LearningError, learn, loads

CODES = {"Congo": "242", "Egypt": "20", "Belize": "501", "Spain": "34"}
OTHER_CODES = {"Peru": "51", "New Zealand": "64"}
ADDRESSES = [
    "4000 Colfax, Phoenix, AZ 85258 (602) 508-1570",
    "523 Vernon, Las Vegas, NV 89104 (702) 578-2293",
    "403 Pico, LA, CA 90007 (213) 798-0008",
]


def country_page(codes, head="", tail=""):
    rows = "".join(f"<B>{country}</B> <I>{code}</I><BR>\n" for country, code in codes.items())
    return f"<HTML><TITLE>Some Country Codes</TITLE>\n<BODY>{head}\n{rows}<HR>{tail}</BODY></HTML>"


def country_records(codes):
    return [{"country": country, "code": code} for country, code in codes.items()]


def restaurant_page(name, addresses):
    return f"<p> Name: <b> {name} </b><p> Cuisine: Thai<p> " + " <br> ".join(
        f"<i>\n{a}\n</i>" for a in addresses
    )


def written(**fields):
    return loads(json.dumps({"format": 1, "layouts": [{"fields": fields}]}))


@pytest.mark.parametrize("method", ["lr", "hlrt", "stalker", "auto"])
def test_country_codes(method):
    wrapper = learn([Example(country_page(CODES), country_records(CODES))], method=method)
    assert wrapper.extract(country_page(OTHER_CODES)) == country_records(OTHER_CODES)


def test_lr_learns_the_papers_four_delimiters():
    wrapper = learn([Example(country_page(CODES), country_records(CODES))], method="lr")
    fields = json.loads(wrapper.dumps())["layouts"][0]["fields"]
    assert fields["country"] == {"start": "SkipTo(<b>)", "end": "SkipTo(</b>)"}
    assert fields["code"] == {"start": "SkipTo(<b>) SkipUntil(</b>) SkipTo(<i>)", "end": "SkipTo(</i>)"}


def test_bold_text_in_the_head_and_the_tail_takes_hlrt():
    frame = {"head": "<B>Country Code List</B> <P>", "tail": " <B>End</B> <I>1997</I>"}
    examples = [Example(country_page(CODES, **frame), country_records(CODES))]
    with pytest.raises(LearningError, match=r"LR cannot express this site: .*country.*head.*hlrt"):
        learn(examples, method="lr")
    wrapper = loads(learn(examples, method="hlrt").dumps())
    assert wrapper.extract(country_page(OTHER_CODES, **frame)) == country_records(OTHER_CODES)
    assert "SkipTo(<p>)" in str(wrapper)


@pytest.mark.parametrize(
    ("rows", "records", "reason"),
    [
        ("<b>A</b><i>1</i> <b>B</b>", [{"n": "A", "c": "1"}, {"n": "B", "c": None}], "c is missing"),
        ("<b>A</b><i>1</i><i>2</i>", [{"n": "A", "c": ["1", "2"]}], "c holds several values"),
        (
            "<b>A</b><i>1</i> <i>2</i><b>B</b>",
            [{"n": "A", "c": "1"}, {"n": "B", "c": "2"}],
            "do not keep the order",
        ),
        (
            "<b>A</b><i>1</i> <b>B</b><u>2</u>",
            [{"n": "A", "c": "1"}, {"n": "B", "c": "2"}],
            "no right delimiter",
        ),
    ],
)
@pytest.mark.parametrize("method", ["lr", "hlrt"])
def test_a_class_says_why_it_cannot_express_a_site(method, rows, records, reason):
    with pytest.raises(LearningError, match=f"{method.upper()} cannot express this site: .*{reason}"):
        learn([Example(f"<body>{rows}</body>", records)], method=method)


def test_lr_reads_links_and_detail_pages():
    page = '<h1>Book</h1><p>By <a href="https://x.test/{0}">{1}</a>, <i>{2}</i>'.format
    labels = {"url": "https://x.test/1", "author": "Ada", "year": "1999"}
    wrapper = learn([Example(page(1, "Ada", 1999), labels)], method="lr")
    assert wrapper.extract(page(2, "Bram", 2004)) == [
        {"url": "https://x.test/2", "author": "Bram", "year": "2004"}
    ]


@pytest.mark.parametrize("start", ["SkipTo(<b>)", "SkipTo(Name) SkipTo(<b>)", "SkipTo(Name Symbol HtmlTag)"])
@pytest.mark.parametrize("end", ["SkipTo(</b>)", "BackTo(</b>)"])
def test_the_papers_rules_for_the_restaurants_name(start, end):
    assert written(name={"start": start, "end": end}).extract(restaurant_page("Yala", ADDRESSES)) == [
        {"name": "Yala"}
    ]


def test_a_rule_that_fails_finds_nothing():
    assert written(name={"start": "SkipTo(<table>)"}).extract(restaurant_page("Yala", ADDRESSES)) == []


def test_a_disjunction_finds_bold_and_italic_names():
    rule = {"start": "either SkipTo(<b>) or SkipTo(<i>)", "end": "either SkipTo(</b>) or SkipTo(</i>)"}
    assert written(name=rule).extract("Name: <b>Yala</b>") == [{"name": "Yala"}]
    assert written(name=rule).extract("Name: <i>Saigon</i>") == [{"name": "Saigon"}]


@pytest.mark.parametrize("start", ["SkipTo(,) SkipUntil(Numeric)", "SkipTo(, AllCaps) NextLandmark(Numeric)"])
def test_the_papers_rules_for_area_codes_and_zip_codes(start):
    addresses = {
        "start": "SkipUntil(<p> <i>)",
        "each": {"start": "SkipTo(<i>)", "end": "SkipTo(</i>)"},
        "fields": {
            "area": {"start": "SkipTo('(')", "end": "SkipTo(')')"},
            "zip": {"start": start, "end": "SkipTo('(')"},
        },
    }
    assert written(addresses=addresses).extract(restaurant_page("Yala", ADDRESSES[:2])) == [
        {"addresses": [{"area": "602", "zip": "85258"}, {"area": "702", "zip": "89104"}]}
    ]


def test_the_restaurants_catalog_tree_is_learned():
    places = [("Phoenix", "85258", "602"), ("Las Vegas", "89104", "702"), ("LA", "90007", "213")]
    labels = {
        "name": "Yala",
        "addresses": [dict(zip(("city", "zip", "area"), p, strict=True)) for p in places],
    }
    wrapper = learn([Example(restaurant_page("Yala", ADDRESSES), labels)], method="stalker")
    assert wrapper.extract(restaurant_page("Blue Moon", ["12 Elm, Salt Lake, UT 84101 (801) 555-0101"])) == [
        {"name": "Blue Moon", "addresses": [{"city": "Salt Lake", "zip": "84101", "area": "801"}]}
    ]


def test_area_codes_take_a_disjunction():
    examples = [
        Example("513 Pico, <b>Venice</b>, Phone: 1-<b>800</b>-555-1515", {"area": "800"}),
        Example("90 Colfax, <b>Palms</b>, Phone: (818) 508-1570", {"area": "818"}),
        Example("523 1st St., <b>LA</b>, Phone: 1-<b>888</b>-578-2293", {"area": "888"}),
        Example("403 Vernon, <b>Watts</b>, Phone: (310) 798-0008", {"area": "310"}),
    ]
    wrapper = learn(examples, method="stalker")
    assert len(dict(wrapper.layouts[0].record.fields)["area"].rules) == 2
    assert wrapper.extract("7 Oak, <b>Encino</b>, Phone: 1-<b>877</b>-100-2000") == [{"area": "877"}]
    assert wrapper.extract("7 Oak, <b>Encino</b>, Phone: (213) 100-2000") == [{"area": "213"}]


def test_a_class_of_the_users_own_is_a_landmark():
    page = "<p>{} {} {} today</p>".format
    rows = [
        ("Fine flat", "Ballard", "2 rooms"),
        ("Old mill house by", "Fremont", "11 big rooms"),
        ("A", "Eastlake", "Six rooms"),
    ]
    examples = [Example(page(*row), {"size": row[2]}) for row in rows]
    classes = {"District": ["Ballard", "Fremont", "Eastlake", "Queen Anne"]}
    wrapper = loads(learn(examples, classes=classes, method="stalker").dumps())
    assert wrapper.extract(page("Very nice loft", "QUEEN ANNE", "One room")) == [{"size": "One room"}]
