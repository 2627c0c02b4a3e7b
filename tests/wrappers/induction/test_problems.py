"""The eight problems that Kushmerick lists for simple wrappers, and their like on list pages."""

import pytest

import wrappers
from tests.support import bookshop
from tests.support.learning import assert_learns, framed, person, price, site, title
from wrappers import Example, learn


def numbers(n):
    return range(n * 5, n * 5 + 3 + n % 3)


def listing(item, wrap="<ol>{}</ol>"):
    """`item(m)` gives the markup and the labels of record m."""

    def make(n):
        made = [item(m) for m in numbers(n)]
        return framed("<h1>Books</h1>" + wrap.format("\n".join(text for text, _ in made)), n), [
            r for _, r in made
        ]

    return make


def test_missing_attributes():
    def make(n):
        facts = {"Author": person(n), "Country": "France" if n % 3 == 1 else None, "Editor": person(n + 1)}
        rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in facts.items() if value)
        return framed(f"<h1>{title(n)}</h1><table>{rows}</table>", n), {
            k.lower(): v for k, v in facts.items()
        }

    assert_learns(make)


def test_a_missing_value_is_not_taken_from_the_side_list():
    def make(n):
        cost = None if n in (4, 7) else price(n)
        tag = f'<span class="price">{cost}</span>' if cost else "<em>Sold out</em>"
        content = f'<div class="book"><h1>{title(n)}</h1><p class="by">{person(n)}</p><p class="buy">{tag}</p></div>'
        return framed(content, n), {"title": title(n), "author": person(n), "price": cost}

    assert_learns(make)


def test_one_example_with_an_optional_field():
    def make(n):
        sale = None if n % 2 else f"{10 + n}% off"
        tag = f'<p class="sale">{sale}</p>' if sale else ""
        content = f'<div class="book"><h1>{title(n)}</h1><p>{price(n)}</p>{tag}<p>tag{n} tag3</p></div>'
        return framed(content, n), {"title": title(n), "sale": sale}

    assert_learns(make, taught=1)


@pytest.mark.parametrize("form", ['<a class="city">{}</a>', "{}"])
@pytest.mark.parametrize("separator", [", ", " | ", "<br>"])
def test_multi_valued_attributes(form, separator):
    def make(n):
        cities = ["Oslo", "New York", "Lima", "Rome", "Cape Town", "Pune"][n % 3 :][: 1 + (n + 1) % 3]
        served = separator.join(map(form.format, cities))
        return framed(f"<h1>{title(n)}</h1><p>Serves: {served}</p><p>Since: {1990 + n}</p>", n), {
            "cities": cities
        }

    assert_learns(make)


def test_multiple_attribute_orderings():
    def item(m):
        parts = [f"<b>{title(m)}</b>", f"<i>{1990 + m}</i>"]
        return f"<li>{' '.join(parts[:: 1 if m % 3 else -1])}</li>", {
            "title": title(m),
            "year": str(1990 + m),
        }

    assert_learns(listing(item))


def test_disjunctive_delimiters():
    def item(m):
        cost = f"<b>{price(m)}</b>" if m % 3 else f'<s>{price(m + 1)}</s> <font color="red">{price(m)}</font>'
        return f"<li><cite>{title(m)}</cite> {cost}</li>", {"title": title(m), "price": price(m)}

    assert_learns(listing(item))


def test_nonexistent_delimiters():
    def item(m):
        department, number = ["COMP", "GEOL", "BIO"][m % 3], str(4016 - m * 77)
        return f"<li><tt>{department}{number}</tt> {title(m)}", {"department": department, "number": number}

    assert_learns(listing(item))


def test_typographical_errors():
    def item(m):
        form = [
            "<li><b>{}</b> - <i>{}</i></li>",
            "<LI><B>{}<B> - <I>{}</I>",
            "<li><b>{}</b></a> - <i>{}</b></li>",
        ]
        return form[m % 3].format(title(m), person(m)), {"title": title(m), "author": person(m)}

    assert_learns(listing(item))


def test_sequential_delimiters():
    def make(n):
        decoys = "<big><font>Open now</font></big>" * (n % 3)
        content = f"{decoys}<hr><b>{person(n)}</b><big>{'<i>New</i>' * (n % 2)}<font>{title(n)}</font></big>"
        return framed(content, n), {"name": title(n)}

    assert_learns(make)


def test_hierarchically_organised_data():
    def item(m):
        editions = [
            {
                "format": ["Cloth", "Paper", "Audio"][e],
                "prices": [price(m + e + p) for p in range(1 + (m + e) % 2)],
            }
            for e in range(1 + m % 3)
        ]
        rows = "".join(
            f"<tr><th>{e['format']}</th><td>{''.join(f'<em>{p}</em> ' for p in e['prices'])}</td></tr>"
            for e in editions
        )
        return f"<li><h3>{title(m)}</h3><table>{rows}</table></li>", {"title": title(m), "editions": editions}

    assert_learns(listing(item))


def card(m):
    text = f'<div class="card"><a href="/b/{m}">{title(m)}</a><div><span class="price">{price(m)}</span></div></div>'
    return text, {"url": f"https://shop.test/b/{m}", "title": title(m), "price": price(m)}


@pytest.mark.parametrize("records", [1, 2])
def test_the_first_records_of_one_page_are_enough(records):
    assert_learns(listing(card, "<div>{}</div>"), taught=1, records=records)


def test_a_grid_goes_on_past_its_first_row():
    def make(n):
        cards = [card(m) for m in range(n * 9, n * 9 + 7)]
        rows = "".join(
            f'<div class="row">{"".join(c for c, _ in cards[at : at + 3])}</div>' for at in (0, 3, 6)
        )
        return framed(rows, n), [record for _, record in cards]

    assert_learns(make, taught=2, records=3)


def test_adverts_and_commented_records_are_left_out():
    def make(n):
        cards = [card(m) for m in numbers(n)]
        advert = card(99)[0].replace('"card"', '"card advert"')
        return framed(f"{cards[0][0]}{advert}<!-- {card(98)[0]} -->{''.join(c for c, _ in cards[1:])}", n), [
            r for _, r in cards
        ]

    assert_learns(make)


def test_a_record_begins_before_a_value_that_all_share():
    def item(m):
        icon = "/text.png" if m % 7 < 6 else "/sound.png"
        text = f'<dt><img src="{icon}"><a href="/b/{m}">{title(m)}</a><dd>Score: <b>{900 - m}</b>'
        return text, {"icon": f"https://shop.test{icon}", "title": title(m), "score": str(900 - m)}

    assert_learns(listing(item, "<dl>{}</dl>"), taught=1, records=2)


def test_a_heading_belongs_to_the_records_under_it():
    def make(n):
        groups = {person(n + g): [title(n * 7 + g * 3 + m) for m in range(2 + g)] for g in range(2)}
        content = "".join(
            f"<h3>{author}</h3>" + "".join(f'<p class="book"><i>{t}</i> <b>{len(t)}</b></p>' for t in titles)
            for author, titles in groups.items()
        )
        records = [
            {"author": a, "title": t, "size": str(len(t))} for a, titles in groups.items() for t in titles
        ]
        return framed(content, n), records

    assert_learns(make)


def test_a_table_with_a_head_a_total_and_placeholders():
    def make(n):
        records = [
            {"title": title(m), "stock": None if m % 4 == 1 else str(m * 3 + 1), "sold": str(m + 200)}
            for m in numbers(n)
        ]
        rows = "".join(f"<tr><td>{r['title']}<td>{r['stock'] or 'n/a'}<td>{r['sold']}" for r in records)
        return framed(
            f"<table><tr><td>Title<td>Stock<td>Sold{rows}<tr class=sum><td>Total<td>77<td>999</table>", n
        ), records

    assert_learns(make)


def test_a_tables_head_is_left_out_however_it_is_written_and_so_is_the_next_table():
    def make(n):
        records = [{"title": title(m), "sold": str(m + 200)} for m in range(n * 8, n * 8 + 8)]
        rows = "".join(f"<tr><td>{r['title']}</td><td>{r['sold']}</td></tr>" for r in records)
        head = [
            "<thead><tr><th>Title</th><th>Sold</th></tr></thead><tbody>",
            "<tbody><tr><td>Name</td><td>Sales</td></tr>",
        ]
        other = "<h3>Staff</h3><table><tbody><tr><td>Clerks</td><td>4</td></tr></tbody></table>"
        return framed(f"<table>{head[n % 2]}{rows}</tbody></table>{other}", n), records

    assert_learns(make)


def test_a_list_of_plain_items_is_bounded():
    page = '<h1>{}</h1><ul class="tags"><li>{}</li></ul>{}'.format
    wrapper = learn([Example(page("Wren", "sale", ""), {"tags": ["sale"]})])
    assert wrapper.extract(page("Kiln", "new", "<ol><li>Related</li></ol>")) == [{"tags": ["new"]}]


def test_a_cell_goes_by_its_column_and_not_by_its_currency():
    row = "<tr><td>{}</td><td><a>{}</a></td><td>Delta</td><td>Remote</td><td>{}</td></tr>".format
    table = f"<table>{row('J1', 'Chef', '£44,000')}{row('J2', 'Cook', '£9,000')}</table>"
    wrapper = learn([Example(table, [{"job": "Chef", "pay": "£44,000"}, {"job": "Cook", "pay": "£9,000"}])])
    assert wrapper.extract(f"<table>{row('J3', 'Host', 'Fair')}</table>") == [{"job": "Host", "pay": "Fair"}]


def test_a_list_that_stands_in_several_containers():
    def make(n):
        parts = [
            [title(n * 5 + m) for m in range(part * 2, part * 2 + 1 + (n + part) % 2)] for part in range(2)
        ]
        content = "".join(
            f'<div class="steps">{"".join(f"<p>{step}</p>" for step in steps)}</div><div><p>{person(n)}</p></div>'
            for steps in parts
        )
        return framed(content, n), {"steps": parts[0] + parts[1]}

    assert_learns(make)


def test_lists_of_one_teach_longer_lists():
    def make(n):
        cards = [card(m) for m in range(n * 4, n * 4 + (1 if n < 3 else 2 + n % 2))]
        return framed(f'<section class="hits">{"".join(c for c, _ in cards)}</section>', n), [
            r for _, r in cards
        ]

    assert_learns(make)


def test_a_page_whose_only_label_is_an_absence_is_of_the_labelled_kind():
    pages = [wrappers.Page(bookshop.detail_page(bookshop.book(number))) for number in range(9)]
    sale = {name: bookshop.book(2)[name] for name in ("title", "price", "sale")}
    examples = [wrappers.Example(pages[2], sale), wrappers.Example(pages[1], {"sale": None})]
    wrapper = wrappers.learn(examples, pages[3:])
    assert [wrapper.extract(page)[0]["title"] for page in pages] == [
        bookshop.book(n)["title"] for n in range(9)
    ]


def test_a_list_may_be_typed_in_any_order():
    def make(n):
        tags = [f"topic{(n + step * 3) % 11}" for step in range(2 + n % 2)]
        links = "".join(f'<li class="tag"><a href="/t/{tag}">{tag}</a></li>' for tag in tags)
        content = f'<h1>{title(n)}</h1><ul class="top">{links}</ul><p>{person(n)}</p><ol>{links}</ol>'
        return framed(content, n), {"title": title(n), "tags": tags}

    pages = site(make)
    examples = [Example(page, labels | {"tags": labels["tags"][::-1]}) for page, labels in pages[:3]]
    wrapper = learn(examples, [page for page, _ in pages[3:]])
    assert not wrapper.problems
    assert [wrapper.extract(page) for page, _ in pages] == [[labels] for _, labels in pages]


def test_records_may_come_from_a_sorted_sheet():
    def item(m):
        return f"<li><b>{title(m)}</b> <i>{price(m)}</i></li>", {"title": title(m), "price": price(m)}

    pages = site(listing(item))
    examples = [Example(page, sorted(labels[:3], key=lambda row: row["title"])) for page, labels in pages[:2]]
    wrapper = learn(examples, [page for page, _ in pages[2:]])
    assert not wrapper.problems
    assert [wrapper.extract(page) for page, _ in pages] == [labels for _, labels in pages]
