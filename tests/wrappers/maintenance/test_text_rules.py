"""Repair of a wrapper whose text rules read another field's text."""

import pytest

import wrappers
from tests.support.books import name
from wrappers import Example, Page, RepairError

FLATS = [(name(), str(500 + 37 * number)) for number in range(12)]
WORDING = "Sunny flat near {0} park with a view and a lift, ${1} a month"
OLD, NEW = "<p class=ad>{}</p>", "<section><div class=blurb>{}</div></section>"


def advert(number, markup, wording, is_nested):
    flats = [FLATS[(number + step) % 12] for step in range(3 if is_nested else 1)]
    records = [{"text": wording.format(*flat), "rent": flat[1]} for flat in flats]
    body = "".join(f"<li>{markup.format(record['text'])}</li>" for record in records)
    heading = ("<h1>{}</h1>" if markup == OLD else "<h2>{}</h2>").format(flats[0][0])
    page = Page(f"{heading}<ul>{body}</ul><footer>Flats</footer>", f"http://a.test/{number}")
    return page, {"area": flats[0][0], **({"flats": records} if is_nested else records[0])}


@pytest.fixture(params=[False, True], ids=["record", "nested list"])
def site(request):
    return lambda markup, wording: [advert(number, markup, wording, request.param) for number in range(12)]


@pytest.fixture
def wrapper(site):
    adverts = site(OLD, WORDING)
    return wrappers.learn([Example(*pair) for pair in adverts[:3]], [page for page, _ in adverts[3:]])


def test_text_rules_follow_their_field(site, wrapper):
    adverts = site(NEW, WORDING)
    repaired = wrappers.repair(wrapper, [page for page, _ in adverts])
    assert [repaired.extract(page) for page, _ in adverts] == [[values] for _, values in adverts]


def test_text_rules_that_now_take_another_number_are_refused(site, wrapper):
    adverts = site(NEW, WORDING.replace("${1} a month", "$4{1:.2} a month for parking, and {1} dollars rent"))
    with pytest.raises(RepairError, match="text rules no longer fit"):
        wrappers.repair(wrapper, [page for page, _ in adverts])
