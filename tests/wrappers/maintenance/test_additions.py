"""Words that enter a list's values or push them aside are noticed, and new content is not."""

import pytest

import wrappers
from wrappers.maintenance.inspection import inspect_page

PARTIES = "Abbot Barros Chen Dufresne Eklund Farah Gomez Hale Ito Jansen Kovac Lund Mbeki Novak".split()
ROW = "<tr><td class=name>{name}</td><td class=number>{number}</td><td class=day><p>{day}</p></td></tr>"
HEAD = "<tr><th>Case</th><th>Number</th><th>Decided</th></tr>"


def records(start):
    return [
        {
            "name": f"{PARTIES[at % 14]} v. {PARTIES[(at * 5 + at // 14 + 3) % 14]}",
            "number": f"24-{1000 + 37 * at}",
            "day": f"March {at % 28 + 1}, 2024",
        }
        for at in range(start, start + 10)
    ]


def page(start, row=ROW, every=1, table="<table class=cases>{}{}{}</table>"):
    rows = [(ROW if at % every else row).format(**one) for at, one in enumerate(records(start))]
    body = table.format(HEAD, "".join(rows[:5]), "".join(rows[5:]))
    return wrappers.Page(f"<title>Rulings</title><main>{body}</main>", f"https://court.example/?from={start}")


@pytest.fixture(scope="module")
def wrapper():
    return wrappers.learn([wrappers.Example(page(start), records(start)) for start in (0, 10)])


@pytest.mark.parametrize(
    ("old", "new", "every"),
    [
        ("{name}", "{name} <span class=badge>Neu</span>", 5),
        ("{name}", "{name} <small>Audio</small>", 5),
        ("{name}", "{name} <a href=/summary>Summary</a>", 5),
        ("{name}", "{name} <b>Published</b>", 1),
        ("{name}", "{name}<br>Corrected version", 5),
        ("{name}", "<b>Parties:</b> {name}", 5),
        ("{number}", "{number} <a href=/audio>Audio</a>", 10),
        ("<p>{day}", "<p>Updated</p><p>{day}", 5),
        ("{number}", "Pending", 1),
    ],
)
def test_a_page_is_right_or_suspect(wrapper, old, new, every):
    found = inspect_page(wrapper, page(20, ROW.replace(old, new), every))
    assert found.suspect or found.records == records(20)


@pytest.mark.parametrize("name", ["<i>In re</i> {name}", "{name} <i>et al.</i>", "&Eacute;tat de {name}"])
def test_emphasis_and_accents_in_a_few_values_are_content(wrapper, name):
    assert not inspect_page(wrapper, page(20, ROW.replace("{name}", name), 5)).suspect


def test_a_list_that_goes_on_in_an_unlike_table_is_whole_or_suspect(wrapper):
    table = "<table class=cases>{}{}</table><section><h3>Earlier</h3><table class=more>{}</table></section>"
    found = inspect_page(wrapper, page(20, table=table))
    assert found.suspect or found.records == records(20)


def test_a_repair_leaves_out_a_link_that_every_value_has_gained(wrapper):
    row = ROW.replace("{name}", "{name} <a href=/summary>Summary</a>")
    repaired = wrappers.repair(wrapper, [page(20, row), page(30, row)])
    assert repaired.extract(page(40, row)) == records(40)


def test_the_remembered_start_of_a_long_value_does_not_vouch_for_its_end():
    long = ROW.replace("{name}", "{name}, for the estate of the late keeper of the northern lighthouse")
    wanted = [one | {"name": long.format(**one).split(">")[2].split("<")[0]} for one in records(0)]
    wrapper = wrappers.learn([wrappers.Example(page(0, long), wanted)])
    changed = page(0, long.replace("lighthouse", "lighthouse <small>Audio</small>"))
    assert wrappers.repair(wrapper, [changed]).extract(changed) == wanted


def by_day(start, heading="<h3>{}</h3>"):
    """A page whose second and later groups have this heading, and its records."""
    wanted, groups = [], []
    for at, one in enumerate(records(start)):
        if at % 3 == 0:
            day = f"{['Monday', 'Friday'][at % 2]}, {one['day']}"
            groups.append((heading if at else "<h3>{}</h3>").format(day))
        groups.append(f"<p class=case><b>{one['name']}</b> <i>{one['number']}</i></p>")
        wanted.append(one | {"day": day})
    return wrappers.Page(f"<main>{''.join(groups)}</main>", f"https://court.example/?from={start}"), wanted


@pytest.mark.parametrize(
    "heading", ["<h3>{} <small>Neu</small></h3>", "<h3><b>Filed:</b> {}</h3>", "<h4>{}</h4>", "<div>{}</div>"]
)
def test_a_heading_above_records_is_right_or_suspect(heading):
    wrapper = wrappers.learn([wrappers.Example(*by_day(start)) for start in (0, 10)])
    assert not inspect_page(wrapper, by_day(20)[0]).suspect
    changed, wanted = by_day(20, heading)
    found = inspect_page(wrapper, changed)
    assert found.suspect or found.records == wanted


@pytest.mark.parametrize(
    "heading", ["{}<br>See also the notes", "{} <a href=/new>New</a>", "<b>Audio</b> {}"]
)
def test_the_title_of_a_page_shows_what_its_heading_has_gained(heading):
    def case(record, heading="{}", title="{}"):
        text = f"<title>{title.format(record['name'])}</title><h1>{heading.format(record['name'])}</h1>"
        return wrappers.Page(f"{text}<p class=number>{record['number']}</p>")

    known = [{"name": one["name"], "number": one["number"]} for one in records(0)]
    wrapper = wrappers.learn([wrappers.Example(case(one), one) for one in known])
    [new, *_] = records(20)
    assert inspect_page(wrapper, case(new, heading)).suspect
    assert not inspect_page(wrapper, case(new, "{} <i>et al.</i>", "{} et al.")).suspect


def test_a_column_of_names_that_has_turned_into_two_words_is_a_change():
    def listed(start, names):
        return wrappers.Page(
            "".join(f"<li><a>{name}</a> no. {start + at}</li>" for at, name in enumerate(names))
        )

    names = [one["name"] for start in (0, 10, 20) for one in records(start)]
    wrapper = wrappers.learn([wrappers.Example(listed(0, names), [{"name": name} for name in names])])
    assert not wrappers.verify(wrapper, [listed(40, ["Corrected opinion", "Published opinion"] * 10)]).ok
    assert wrappers.verify(wrapper, [listed(40, names[:2])]).ok
