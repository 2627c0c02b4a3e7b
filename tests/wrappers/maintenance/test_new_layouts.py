"""Lists whose records are all new, so that no known value helps."""

from contextlib import suppress

import pytest

import wrappers
from wrappers import Example, Page
from wrappers.upkeep import inspect_page, require_proof

PARTIES = "Adler Brook Castle Dunn Ember Frost Grant Hale Irons Judd Kerr Lamb Marsh Nash Orr Pike".split()


def ruling(number):
    return {
        "docket": f"24-{4100 + number * 7}",
        "name": f"{PARTIES[number % 16]} v. {PARTIES[(number * 5 + 3) % 16]} Holdings",
        "date": f"March {number % 28 + 1}, 2024",
    }


def day(*numbers):
    rows = "".join(
        '<tr><td class="no">{docket}</td><td class="case">{name}</td></tr>'.format(**ruling(n))
        for n in numbers
    )
    return f'<div class="day"><h5>{ruling(numbers[0])["date"]}</h5><table>{rows}</table></div>'


def rulings(*days):
    return Page(f"<h1>Rulings</h1><main>{''.join(days)}</main>", "https://court.example/rulings")


@pytest.fixture(scope="module")
def wrapper():
    return wrappers.learn([Example(rulings(*map(day, range(8))), [ruling(n) for n in range(8)])])


def test_a_second_row_within_a_record_is_not_lost_in_silence(wrapper):
    later = rulings(day(10), day(11, 12), day(13), day(14, 15, 16))

    assert len(wrapper.extract(later)) == 7 or "within" in str(wrappers.verify(wrapper, [later]))
    assert wrappers.verify(wrapper, [rulings(*map(day, range(10, 20)))]).ok


def test_fields_are_found_by_their_names_where_all_else_is_new(wrapper):
    records = [
        {"docket": f"CV{n * 31 + 700}A", "name": f"In re {PARTIES[n]} Estate", "date": f"2025-06-{n + 10}"}
        for n in range(9)
    ]
    cards = "".join(
        '<article><h2 class="name">{name}</h2><p class="judge">Hon. Pat Lee</p>'
        '<span class="docket">{docket}</span> <time>{date}</time></article>'.format(**one)
        for one in records
    )
    later = Page(f"<section>{cards}</section>", "https://court.example/opinions")

    assert wrappers.repair(wrapper, [later]).extract(later) == records


def test_a_link_in_new_markup_is_found_again():
    item = '<li><i>{date}</i> <a href="/tags/law/">law</a> <a class={0} href="{url}"><b>{name}</b></a></li>'

    def records(numbers):
        return [
            {"date": ruling(n)["date"], "name": ruling(n)["name"], "url": f"https://a.example/posts/{n}"}
            for n in numbers
        ]

    def posts(numbers, featured=None):
        rows = (item.format("star" if n == featured else "more", **records([n])[0]) for n in numbers)
        return Page(f"<ul>{''.join(rows)}</ul>", "https://a.example/")

    wrapper = wrappers.learn([Example(posts(range(8)), records(range(8)))])
    later = posts(range(4, 16), featured=9)

    assert "url" not in wrapper.extract(later)[5]
    assert not wrappers.verify(wrapper, [later]).ok
    assert wrappers.repair(wrapper, [later]).extract(later) == records(range(4, 16))


def test_a_list_that_is_now_in_groups_is_not_repaired_to_one_of_them(wrapper):
    def group(heading, numbers):
        rows = (
            "<li><b>{date}</b> <u>No. {0} S-{0}</u> <em>{name}</em></li>".format(n + 70, **ruling(n))
            for n in numbers
        )
        return f"<h4>{heading}</h4><ul class=plain>{''.join(rows)}</ul>"

    later = Page(group("Spring", range(20, 28)) + group("Winter", range(28, 60)), "https://court.example/new")

    with suppress(wrappers.RepairError):
        assert len(wrappers.repair(wrapper, [later], {"docket": "No. 90 S-90"}).extract(later)) == 40


def test_rules_that_take_only_part_of_a_fields_list_are_no_repair():
    def topics(number):
        return [f"News of {PARTIES[(number + at) % 9]}" for at in range(6)]

    def issue(number, box):
        parts = (
            f"<h{1 + (at % 3 > 0)}>{one}</h{1 + (at % 3 > 0)}><p>Text</p>"
            for at, one in enumerate(topics(number))
        )
        text = f"<b id=no>Issue {number + 100}</b><{box}>{''.join(parts)}</{box.split()[0]}>"
        return Page(text, f"https://letter.example/{number}")

    labels = [{"number": f"Issue {n + 100}", "topics": topics(n)} for n in range(4)]
    old = wrappers.learn([Example(issue(n, "article class=text"), labels[n]) for n in range(4)])
    pages = [issue(n, "div class=mail") for n in range(20, 28)]
    part = [
        Example(page, {"number": f"Issue {n + 100}", "topics": topics(n)[::3]})
        for n, page in enumerate(pages, 20)
    ]
    with pytest.raises(wrappers.RepairError, match="would pass over 'News of"):
        require_proof(old, wrappers.learn(part), [(page, inspect_page(old, page)) for page in pages])
