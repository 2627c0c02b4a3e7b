"""A one-page list of decisions, redesigned after all its records have been replaced."""

import random

import pytest

import wrappers

SURNAMES = "Abara Bellweather Castellan Dragomir Eze Fairbrass Gulbrand Hollis Imrie Jessup Kovach".split()
HEADINGS = {"docket": "Number", "name": "Case", "date": "Filed", "judge": "Judge"}
FIELDS = ("docket", "name", "url", "date")


def decisions(seed):
    rng, found = random.Random(seed), []
    for number in rng.sample(range(1000, 9999), 12):
        found.append(
            {
                "docket": f"2{seed}-{number}",
                "name": " v. ".join(rng.sample(SURNAMES, 2)),
                "url": f"https://court.example/opinions/{number}.pdf",
                "date": f"{rng.randint(1, 12):02}/{rng.randint(13, 28)}/202{seed}",
                "judge": rng.choice(SURNAMES),
            }
        )
    return found


def cell(record, column):
    return '<a href="{url}">{name}</a>'.format(**record) if column == "name" else record[column]


def table(records, columns=tuple(HEADINGS), show=cell, has_head=True):
    head = "".join(f"<th>{HEADINGS[column]}</th>" for column in columns)
    rows = ("".join(f"<td>{show(record, column)}</td>" for column in columns) for record in records)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table>{f'<thead><tr>{head}</tr></thead>' * has_head}<tbody>{body}</tbody></table>"


def page(content):
    text = f"<html><body><h1>Decisions</h1><main>{content}</main><footer>The clerk</footer></body></html>"
    return wrappers.Page(text, "https://court.example/decisions")


def wanted(records):
    return [{field: record[field] for field in FIELDS} for record in records]


def in_months(records):
    return "".join(f"<h3>Part {n}</h3>{table(records[n : n + 4])}" for n in (0, 4, 8))


def with_captions(records):
    return table(records, show=lambda one, column: f"<span>{HEADINGS[column]}: </span>{cell(one, column)}")


def with_a_second_line(records):
    def show(record, column):
        return cell(record, column) + (f"<br><span>Before {record['judge']}</span>" * (column == "date"))

    return table(records, ("docket", "name", "date"), show)


def as_cards(records):
    card = (
        '<div class="c"><h4><a href="{url}">{name}</a></h4><i>{docket}</i> '
        '<a href="/briefs/{docket}.pdf">Brief</a>'
        '<p><time datetime="{iso}">Entered {date} by {judge}</time></p></div>'
    )
    return "".join(card.format(iso="{2}-{0}-{1}".format(*one["date"].split("/")), **one) for one in records)


def with_traded_columns(records):
    return table(records, ("docket", "name", "judge", "date"), has_head=False)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    "redesign", [in_months, with_captions, with_a_second_line, as_cards, with_traded_columns]
)
def test_a_list_gives_all_its_records_as_they_are_or_is_repaired_to(redesign, seed):
    old, new = decisions(seed), decisions(seed + 2)
    first = page(table(old, has_head=redesign is not with_traded_columns))
    wrapper = wrappers.learn([wrappers.Example(first, wanted(old[:3]))])
    changed = page(redesign(new))

    if wrapper.extract(changed) != wanted(new):
        assert not wrappers.verify(wrapper, [changed]).ok
    assert wrappers.repair(wrapper, [changed]).extract(changed) == wanted(new)


def test_a_few_remarks_in_a_column_of_dates_are_content():
    old, new = decisions(1), decisions(3)
    wrapper = wrappers.learn([wrappers.Example(page(table(old)), wanted(old[:3]))])
    for record in new[:5]:
        record["date"] = "Pending"

    assert wrappers.verify(wrapper, [page(table(new))]).ok


def test_a_row_that_every_folder_has_is_no_record():
    def files(folder):
        days = [(f"{name.lower()}-{folder}.zip", 10 + n) for n, name in enumerate(SURNAMES[folder:][:5])]
        return [
            {"name": name, "size": f"{day * 3}K", "url": f"https://x.example/{folder}/{name}"}
            for name, day in days
        ]

    def folders(row, above):
        texts = [above + "".join(row.format(**one) for one in files(n)) for n in range(4)]
        return [
            wrappers.Page(f"<h1>Index</h1><div>{text}</div>", f"https://x.example/{n}/")
            for n, text in enumerate(texts)
        ]

    old = folders('<li><a href="{name}">{name}</a><b>{size}</b></li>', "")
    new = folders(
        '<p><a href="{name}">{name}</a> <i>{size}</i></p>', '<p><a href="../">Parent folder</a></p>'
    )
    wrapper = wrappers.learn([wrappers.Example(old[0], files(0))], old[1:])

    assert list(map(wrappers.repair(wrapper, new).extract, new)) == list(map(files, range(4)))


def test_an_article_stays_whole_when_it_loses_its_own_element():
    def post(n):
        paragraphs = [
            f"{name} wrote part {k} of story {n} in a long and winding sentence, {name * k}."
            for k, name in enumerate(SURNAMES[n:][:3], 1)
        ]
        return f"The story of {SURNAMES[n]}", paragraphs

    def pages(template):
        shown = ((title, "".join(f"<p>{one}</p>" for one in texts)) for title, texts in map(post, range(6)))
        return [wrappers.Page(template.format(*one), f"https://x.example/{n}") for n, one in enumerate(shown)]

    old = pages('<h1 class="name">{}</h1><div class="content">{}</div>')
    new = pages("<article><header><h2>{}</h2></header>{}<footer><p>Thanks for reading</p></footer></article>")
    records = [{"title": title, "body": " ".join(texts)} for title, texts in map(post, range(6))]
    wrapper = wrappers.learn(map(wrappers.Example, old[:3], records), old[3:])

    assert [wrappers.repair(wrapper, new).extract(one) for one in new[3:5]] == [[one] for one in records[3:5]]


def test_a_list_whose_dates_headed_its_groups_is_repaired_to_a_table():
    old, new = decisions(1), decisions(3)
    for number, record in enumerate(old):
        record["date"] = old[number - number % 3]["date"]
    groups = (
        f"<h3>{old[n]['date']}</h3>{table(old[n : n + 3], ('docket', 'name'), has_head=False)}"
        for n in range(0, 12, 3)
    )
    wrapper = wrappers.learn([wrappers.Example(page("".join(groups)), wanted(old))])
    changed = page(table(new, ("date", "judge", "name", "docket")))

    assert wrappers.repair(wrapper, [changed]).extract(changed) == wanted(new)


def test_a_refusal_names_the_field_that_has_gone():
    wrapper = wrappers.learn([wrappers.Example(page(table(decisions(1))), wanted(decisions(1)[:3]))])
    card = '<div class="c"><h4><a href="{url}">{name}</a></h4><p>{date}</p><i>{judge}</i></div>'
    changed = page("".join(card.format(**one) for one in decisions(3)))

    with pytest.raises(wrappers.RepairError, match=r"^docket: "):
        wrappers.repair(wrapper, [changed])


def test_of_two_new_lists_that_suit_the_fields_neither_is_taken():
    wrapper = wrappers.learn([wrappers.Example(page(table(decisions(1))), wanted(decisions(1)[:3]))])
    item = '<li><a href="{url}">{name}</a> <b>{docket}</b> <u>{date}</u></li>'
    card = '<div class="c"><i>{docket}</i><h4><a href="{url}">{name}</a></h4><p>{date}</p></div>'
    items, cards = (
        "".join(form.format(**one) for one in decisions(seed)) for form, seed in ((item, 3), (card, 4))
    )

    with pytest.raises(wrappers.RepairError):
        wrappers.repair(wrapper, [page(f"<ul>{items}</ul><section>{cards}</section>")])
