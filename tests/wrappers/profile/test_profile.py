import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wrappers
from tests.support.redesigns import Design, book
from tests.support.running import ROOT
from wrappers.maintenance.following import known_urls
from wrappers.profile.building import with_profile
from wrappers.profile.model import Field, Profile
from wrappers.profile.patterns import Patterns

SITE = Design()
LATER = SITE.pages(range(20, 30))


@pytest.fixture(scope="module")
def wrapper():
    return SITE.learn()


def edited(wrapper, edit):
    data = json.loads(wrapper.dumps())
    edit(data["layouts"][0]["fields"], data["profile"])
    return wrappers.loads(json.dumps(data))


def test_learning_remembers_a_few_pages_with_the_labelled_ones_first(wrapper):
    assert known_urls(wrapper)[:3] == [SITE.url(number) for number in range(3)]
    assert len(known_urls(wrapper)) == 8
    assert wrappers.loads(wrapper.dumps()) == wrapper


def test_the_file_stays_short_however_long_the_lists():
    def page(number):
        return "".join(f"<li>{book(1000 * number + n)['title'] * 20}</li>" for n in range(300))

    layout = {"each": {"start": "Enter(<li>)"}, "fields": {"title": {"start": "SkipUntil(Word)"}}}
    written = json.dumps({"format": 1, "layouts": [layout]})
    profiled = with_profile(wrappers.loads(written), (wrappers.Page(page(n)) for n in range(10)))
    assert profiled.profile["pages"] == 10 and len(profiled.dumps()) < 5000


def test_no_secret_reaches_the_file():
    def page(number, url):
        return wrappers.Page(f'<h1>Book {number}</h1><a href="/get/{number}?token=s3cret">Get</a>', url)

    pages = [page(1, "https://ann:s3cret@books.test/b/1"), page(2, "https://books.test/b/2?api_key=s3cret")]
    learned = wrappers.learn(
        wrappers.Example(one, {"link": f"/get/{n}?token=s3cret"}) for n, one in enumerate(pages, 1)
    )
    assert "s3cret" not in json.dumps(learned.profile)
    assert known_urls(learned) == ["https://books.test/b/1"]


def test_a_renamed_field_keeps_its_profile(wrapper):
    renamed = edited(wrapper, lambda fields, _: fields.update(cost=fields.pop("price")))
    assert wrappers.verify(renamed, LATER).ok
    broken = [re.sub(r"\$\d+\.\d+", "Add to cart", page.text) for page in LATER]
    assert [change.field for change in wrappers.verify(renamed, broken).changes] == ["cost"]


def test_dropped_added_and_rewritten_fields_are_no_alarm(wrapper):
    def edit(fields, _):
        del fields["author"]
        fields["price"] = {"start": "Enter(<td class=price>) SkipTo($)"}
        fields["series"] = {"start": "Enter(<td class=series>)"}

    assert wrappers.verify(edited(wrapper, edit), LATER).ok


@pytest.mark.parametrize("damage", [{"pages": -1}, {"fields": [{"path": "title"}]}, {"known": 3}])
def test_a_damaged_profile_is_refused_with_its_place(wrapper, damage):
    with pytest.raises(wrappers.FormatError, match=rf"profile is damaged.*\$\.{min(damage)}"):
        wrappers.verify(edited(wrapper, lambda _, profile: profile.update(damage)), LATER)


def test_what_is_deleted_from_a_profile_is_not_expected(wrapper):
    for key in set(Field.__struct_fields__) - {"path", "faults"}:
        lacking = edited(wrapper, lambda _, profile, key=key: [f.pop(key, 0) for f in profile["fields"]])
        assert wrappers.verify(lacking, SITE.pages(range(12))).ok, key


def test_the_manual_names_every_key():
    manual = (ROOT / "docs" / "verification.md").read_text(encoding="utf-8")
    keys = {*Profile.__struct_fields__, *Field.__struct_fields__, *Patterns.__struct_fields__}
    assert {key for key in keys if f"`{key}`" not in manual} == set()


@pytest.mark.parametrize(
    ("seen", "value", "is_odd"),
    [
        (["$9.99", "$12.50", "$30.00"], "€1,299.00", False),
        (["$9.99", "$12.50", "$30.00"], "$12.50 $9.99", True),
        (["+3.10", "+0.25", "+1.00"], "-0.61", False),
        (["(256) 372-5000", "(205) 934-4011", "(334) 229-4100"], "(251) 575-3156 x82", False),
        (["+3.10", "+0.25", "+1.00"], "Quotes are delayed", True),
        (["Ada Walsh", "Hugo Novak", "Elena Moreau"], "Ursula K. Le Guin", False),
        (["Ada Walsh", "Hugo Novak", "Elena Moreau"], "1965", True),
        ([f"http://127.0.0.1/book/{n}" for n in range(9)], "https://127.0.0.1:8080/book/12", False),
    ],
)
def test_new_content_is_not_odd_and_another_sort_is(seen, value, is_odd):
    assert Patterns.of(seen).is_odd(value) is is_odd


@given(st.lists(st.text(min_size=1), min_size=1), st.lists(st.text(min_size=1)), st.text(min_size=1))
def test_likeness_is_a_share_for_any_text(old, new, value):
    assert 0 <= Patterns.of(old).towards(Patterns.of(new)).likeness(value) <= 1


def test_a_list_that_announces_an_item_is_no_known_page():
    def page(path, name, heading):
        text = (
            f"<title>{name}</title><body><h1 class=name>{heading}</h1><p class=when>May {len(path)}, 2026</p>"
        )
        return wrappers.Page(text, f"https://blog.example/{path}")

    posts = [page(name.lower(), name, name) for name in ("Herons", "Kilns", "Ferries")]
    home = page("", "A blog", '<a href="/herons">Herons</a>')
    wrapper = wrappers.learn([wrappers.Example(posts[0], {"title": "Herons", "date": "May 6, 2026"})])

    assert with_profile(wrapper, [home, *posts]).profile["known"] == [post.url for post in posts]
