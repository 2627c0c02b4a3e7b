"""Tables, lists, values and second layers that landmarks alone do not reach."""

import json
from html import escape

import pytest

from tests.support.learning import assert_learns, framed, person, price, title
from wrappers import Example, LabelWarning, Page, learn, loads, verify
from wrappers.html.layers import Layer


def books(n, count=5):
    return [{"title": title(m), "author": person(m), "price": price(m)} for m in range(n * 7, n * 7 + count)]


def row(*cells, tag="td"):
    return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"


HEAD = row("Title", "Author", "Price", tag="th")


def table(records):
    return f"<table>{HEAD}{''.join(row(*record.values()) for record in records)}</table>"


def cells_that_span_rows(n):
    records, rows = books(n, 6), []
    for number, record in enumerate(records):
        record["author"] = person(n + number // 2)
        first = "" if number % 2 else f"<td rowspan=2>{record['author']}"
        rows.append(f"<tr>{first}<td>{record['title']}<td>{record['price']}")
    return framed(f"<table>{''.join(rows)}</table>", n), records


def columns_that_move(n):
    names = ["title", "price", "author"] if n > 3 and n % 2 else ["title", "author", "price"]
    rows = "".join(row(*map(record.get, names)) for record in books(n))
    return framed(f"<table>{row(*map(str.title, names), tag='th')}{rows}</table>", n), books(n)


def rows_that_lack_a_cell(n):
    records = books(n)
    rows = [row(*record.values()) for record in records]
    rows[4] = f"<tr><td colspan=2>{records[4]['title']}<td>{records[4]['price']}"
    records[4]["author"] = None
    return framed(f"<table>{HEAD}{''.join(rows)}</table>", n), records


def records_side_by_side(n):
    records = books(n, 6)
    rows = (
        row(*one.values(), *other.values()) for one, other in zip(records[::2], records[1::2], strict=True)
    )
    return framed(f"<table>{''.join(rows)}</table>", n), records


def records_in_columns(n):
    rows = (
        row(name.title(), *(record[name] for record in books(n))) for name in ("title", "author", "price")
    )
    return framed(f"<table>{''.join(rows)}</table>", n), books(n)


def several_tables(n):
    records = books(n, 9)
    return framed(f"<h2>May</h2>{table(records[:4])}<h2>June</h2><div>{table(records[4:])}</div>", n), records


def date_groups(n):
    records = [{**record, "day": f"{1 + n + number // 4} May"} for number, record in enumerate(books(n, 10))]
    groups = (
        f"<h2>{records[at]['day']}</h2><ul>"
        + "".join(
            "<li><b>{title}</b> <i>{author}</i> {price}</li>".format(**one) for one in records[at : at + 4]
        )
        + "</ul>"
        for at in (0, 4, 8)
    )
    return framed("".join(groups), n), records


def directory_index(n):
    records = [
        {
            "name": f"{title(m).replace(' ', '_')}.txt",
            "changed": f"{m % 28 + 1:02}-May-2024 10:{m % 60:02}",
            "size": str(m * 37 + 1) if m % 5 < 3 else "-",
        }
        for m in range(n * 5, n * 5 + 5)
    ]
    parent = '<a href="../">Parent Directory</a>                         -\n' if n != 4 else ""
    lines = "".join(
        '<a href="{name}">{name}</a>   {changed}   {size:>8}\n'.format(**record) for record in records
    )
    return (
        f"<html><body><h1>Index of /{title(n)}</h1><hr><pre>{parent}{lines}</pre><hr></body></html>",
        records,
    )


def fixed_width_text(n):
    lines = "".join("{title:34}{author:14}{price:>8}\n".format(**record) for record in books(n))
    return framed(f"<pre>\n{lines}</pre>", n), books(n)


def fixed_width_text_with_gaps(n):
    records = [{**one, "author": "" if number == 3 else one["author"]} for number, one in enumerate(books(n))]
    lines = "".join("{title:34}{author:14}{price:>8}\n".format(**record) for record in records)
    return framed(f"<pre>{'Title':34}{'Author':14}   Price\n{'-' * 56}\n{lines}</pre>", n), records


def lines_parted_by_breaks(n):
    return framed(
        "<p>" + "<br>".join("{title}; {author}; {price}".format(**one) for one in books(n)) + "</p>", n
    ), books(n)


def rows_that_are_arrays(n):
    records = [
        {**record, "author": None if number == 3 else record["author"]}
        for number, record in enumerate(books(n))
    ]
    return json.dumps({"columns": list(records[0]), "rows": [list(one.values()) for one in records]}), records


def markup_in_json(n):
    return json.dumps({"ok": True, "html": table(books(n))}).replace("/", "\\/"), books(n)


def table_in_a_comment(n):
    return framed(f"<div id=later><!-- {table(books(n))} --></div>", n), books(n)


def columns_under_two_rows_of_heads(n):
    names = ["price", "author"] if n > 3 and n % 2 else ["author", "price"]
    head = f"<tr><th rowspan=2>Title<th colspan=2>Facts{row(*map(str.title, names), tag='th')}"
    rows = "".join(row(record["title"], *map(record.get, names)) for record in books(n))
    return framed(f"<table>{head}{rows}</table>", n), books(n)


def links_in_columns(n):
    records = [{"title": title(m), "url": f"https://shop.test/{m}.pdf"} for m in range(n, n + 4)]
    rows = row("Book", *(f"<b>{one['title']}</b>" for one in records))
    rows += row("Sample", *(f'<a href="{one["url"]}">PDF</a>' for one in records))
    return framed(f"<table>{rows}</table>", n), records


def side_by_side_with_a_spacer(n):
    records = [{"title": one["title"], "author": one["author"]} for one in books(n, 6)]
    pairs = zip(records[::2], records[1::2], strict=True)
    rows = "".join(row(*one.values(), "&nbsp;", *other.values()) for one, other in pairs)
    return framed(f"<table>{rows}</table>", n), records


def optional_second_rows(n):
    records = [{**one, "note": f"{m + n} left" if m % 4 != 2 else None} for m, one in enumerate(books(n, 7))]
    rows = (
        row(*list(one.values())[:3]) + (f"<tr><td colspan=3>{one['note']}</td></tr>" if one["note"] else "")
        for one in records
    )
    return framed(f"<table>{HEAD}{''.join(rows)}</table>", n), records


def dates_as_rows(n):
    records = [{"day": f"{1 + n + number // 3} May", **record} for number, record in enumerate(books(n, 8))]
    rows = (
        ("" if number % 3 else f"<tr><td colspan=3>{one['day']}</td></tr>") + row(*list(one.values())[1:])
        for number, one in enumerate(records)
    )
    return framed(f"<table>{''.join(rows)}</table>", n), records


def entries_with_several_numbers(n):
    numbers = [[f"{20 + n}-{m}{k}7" for k in range(1 + (m + 1) % 3)] for m in range(5)]
    entries = list(zip(numbers, books(n), strict=True))
    rows = "".join(row(", ".join(own), *record.values()) for own, record in entries)
    records = [{"number": number, **record} for own, record in entries for number in own]
    return framed(f"<table>{rows}</table>", n), records


def entries_with_several_offers(n):
    records, markup = [], ""
    for m, book in enumerate(books(n)):
        prices = [price(m * 3 + k + n) for k in range(1 + (m + 1) % 3)]
        records += [{**book, "price": one} for one in prices]
        offers = "".join(f"<li>{one}</li>" for one in prices)
        markup += f'<div class="book"><h3>{book["title"]}</h3><ul>{offers}</ul><p>{book["author"]}</p></div>'
    return framed(markup, n), records


def blank_cells_that_mean_the_same(n):
    records = [{"day": f"{1 + n + number // 2} May", **record} for number, record in enumerate(books(n, 6))]
    rows = (row("" if m % 2 else one["day"], *list(one.values())[1:]) for m, one in enumerate(records))
    return framed(f"<table>{''.join(rows)}</table>", n), records


def cells_without_rows(n):
    cells = "".join(f"<div>{value}</div>" for record in books(n) for value in record.values())
    return framed(f'<div class="grid">{cells}</div>', n), books(n)


def lines_of_json(n):
    return "\n".join(map(json.dumps, books(n))), books(n)


def a_call_for_each_record(n):
    calls = "".join(f"add{tuple(one.values())};\n" for one in books(n))
    return framed(f"<script>{calls}</script>", n), books(n)


def markup_in_an_attribute(n):
    return framed(f'<iframe srcdoc="{escape("".join(map(card, books(n))))}"></iframe>', n), books(n)


def adverts_among_json_items(n):
    items = [{"type": "hit", **one} for one in books(n)]
    items.insert(1, {"type": "advert", **books(n + 20)[0]})
    return json.dumps({"items": items}), books(n)


def elements_that_close_themselves(n):
    rows = "".join('<row a="{title}" b="{author}" c="{price}"/>'.format(**one) for one in books(n))
    return f'<?xml version="1.0"?><rows>{rows}</rows>', books(n)


def ruled_text(n):
    rule = f"+{'-' * 60}+\n"
    lines = "".join("| {title:32} | {author:13} | {price:>7} |\n".format(**one) for one in books(n))
    return framed(
        f"<pre>{rule}| {'Title':32} | Author        | Price   |\n{rule}{lines}{rule}</pre>", n
    ), books(n)


def card(record, inner="", classes="card"):
    return '<div class="{}"><h3>{title}</h3><i>{author}</i><b>{price}</b>{}</div>'.format(
        classes, inner, **record
    )


def incidental_classes(n):
    cards = (
        card(one, classes=f"post format-{'video' if m > 3 else 'standard'}")
        for m, one in enumerate(books(n, 6))
    )
    return framed("".join(cards), n), books(n, 6)


def replies_that_the_labels_do_not_reach(n):
    *firsts, parent, reply = books(n, 6)
    return framed("".join(map(card, firsts)) + card(parent, card(reply)), n), books(n, 6)


def badges_at_either_edge(n):
    forms = ['<em class="badge">New</em> {}', "{}", '{} <em class="badge">Sale</em>']
    cards = (card({**one, "title": forms[m % 3].format(one["title"])}) for m, one in enumerate(books(n)))
    return framed("".join(cards), n), books(n)


def commas_counted_from_the_end(n):
    records = [{**one, "title": one["title"] + ", Inc." * (m % 3 == 1)} for m, one in enumerate(books(n))]
    items = "".join("<li>{title}, {author}, {price}</li>".format(**one) for one in records)
    return framed(f'<ul class="books">{items}</ul>', n), records


def rows_below_a_row_of_heads(n):
    return json.dumps(
        {"values": [["Title", "Author", "Price"], *(list(b.values()) for b in books(n))]}
    ), books(n)


def rows_passed_to_a_function(n):
    return framed(f"<script>draw({[list(one.values()) for one in books(n)]});</script>", n), books(n)


def records_by_their_keys(n):
    return json.dumps({"books": {f"B{n}{m}77": one for m, one in enumerate(books(n))}}), books(n)


def an_array_for_each_field(n):
    return json.dumps({"books": {name: [one[name] for one in books(n)] for name in books(n)[0]}}), books(n)


def markup_in_each_item(n):
    records = [{"code": f"B{n}-{m}", **one} for m, one in enumerate(books(n))]
    return json.dumps([{"code": one["code"], "html": card(one)} for one in records]), records


def list_in_an_attribute(n):
    return framed(f'<div data-page="{escape(json.dumps({"books": books(n)}))}"></div>', n), books(n)


def list_in_a_string(n):
    return framed(f"<script>state = JSON.parse({json.dumps(json.dumps(books(n)))})</script>", n), books(n)


def markup_in_a_script(n):
    return framed(f'<script type="text/template">{"".join(map(card, books(n)))}</script>', n), books(n)


@pytest.mark.parametrize(
    "make",
    [
        blank_cells_that_mean_the_same, cells_without_rows, lines_of_json, a_call_for_each_record,
        markup_in_an_attribute, adverts_among_json_items, elements_that_close_themselves,
        columns_under_two_rows_of_heads, links_in_columns, side_by_side_with_a_spacer, optional_second_rows,
        dates_as_rows, entries_with_several_numbers, entries_with_several_offers, ruled_text, incidental_classes,
        replies_that_the_labels_do_not_reach, badges_at_either_edge, commas_counted_from_the_end,
        rows_below_a_row_of_heads, rows_passed_to_a_function, records_by_their_keys, an_array_for_each_field,
        markup_in_each_item, list_in_an_attribute, list_in_a_string, markup_in_a_script,
        cells_that_span_rows, columns_that_move, rows_that_lack_a_cell, records_side_by_side, several_tables,
        date_groups, directory_index, fixed_width_text, fixed_width_text_with_gaps,
        lines_parted_by_breaks, rows_that_are_arrays,
        markup_in_json, table_in_a_comment, records_in_columns,
    ],
)  # fmt: skip
def test_a_list_is_learned_from_its_first_records(make):
    wrapper = assert_learns(make, taught=2, records=3)
    assert loads(wrapper.dumps()) == wrapper


def sponsored_and_total_rows(n):
    rows = [row(*record.values()) for record in books(n, 8)]
    rows.insert(1 + n % 5, row(f"<small>Sponsored</small> {title(n + 20)}", person(n), price(n + 50)))
    return framed(f"<table>{HEAD}{''.join(rows)}{row('Total', '8 books', price(n + 9))}</table>", n), books(
        n, 8
    )


def direct_children(n):
    names = [title(n + m) for m in range(2 + n % 3)]
    items = "".join(
        f"<li><a>{name}</a><ul><li><a>{person(n + m)}</a></ul></li>" for m, name in enumerate(names)
    )
    return framed(f'<ul class="contents">{items}</ul>', n), {"parts": names}


def links_in_paragraphs(n):
    names = [person(n + m) for m in range(2 + n % 3)]
    text = "".join(
        f"<p>See <a>{name}</a>.</p><figure><a>Photo {m}</a></figure>" for m, name in enumerate(names)
    )
    return framed(f'<div class="text">{text}</div>', n), {"links": names}


def deeper_comments(n):
    records, markup = books(n, 2 if n < 3 else 4), ""
    for record in reversed(records):
        markup = (
            '<ol><li class="comment"><b>{author}</b><p>{title}</p><i>{price}</i>'.format(**record)
            + markup
            + "</li></ol>"
        )
    return framed(markup, n), records


def alternating_classes(n):
    facts = {"author": person(n), "shelf": f"Row {n}" if n < 5 else None, "price": price(n)}
    given = [(name, value) for name, value in facts.items() if value]
    rows = (
        f'<dt>{name.title()}</dt><dd class="field-{"even" if m % 2 else "odd"}">{value}</dd>'
        for m, (name, value) in enumerate(given)
    )
    return framed(f"<dl>{''.join(rows)}</dl>", n), facts


def class_that_spells_the_value(n):
    stock = f"In stock ({n + 2})" if n < 9 else "Sold out"
    state = "instock" if n < 9 else "soldout"
    return framed(f'<h1>{title(n)}</h1><p class="{state} availability">{stock}</p>', n), {"stock": stock}


def parts_left_out(n):
    badge = '<span class="badge">New</span>' if n % 2 == 0 else ""
    text = f'<p>{title(n + 1)} is here.</p><div class="advert"><p>Join for {price(n)}</p></div><p>By {person(n)}.</p>'
    markup = f'<h1>{title(n)} {badge} in {n + 2} parts</h1><div class="text">{text}</div>'
    return framed(markup, n), {
        "title": f"{title(n)} in {n + 2} parts",
        "text": f"{title(n + 1)} is here. By {person(n)}.",
    }


def hidden_text(n):
    markup = f'<p class="one">{title(n)} <i hidden>x</i> ends</p><p class="two">{person(n)} <i style="display:none">and more</i></p>'
    return framed(markup, n), {"one": f"{title(n)} ends", "two": f"{person(n)} and more"}


def the_right_comma(n):
    name = f"{title(n)}, Inc." if n in (4, 7) else title(n)
    return framed(f"<h1>{name}, {1990 + n} No {n}</h1>", n), {"name": name, "citation": f"{1990 + n} No {n}"}


def selected_option(n):
    options = (f"<option{' selected' if m == n % 3 else ''}>{person(n + m)}</option>" for m in range(3))
    return framed(f"<h1>{title(n)}</h1><select>{''.join(options)}</select>", n), {"reader": person(n + n % 3)}


def raised_cents(n):
    return framed('<p class="cost">{}<sup>{}</sup></p>'.format(*price(n).split(".")), n), {"price": price(n)}


def references_in_json_ld(n):
    people = [{"@type": "Person", "@id": f"#{n}-{m}", "name": person(n + m)} for m in range(2)]
    graph = [{"@type": "Article", "author": {"@id": f"#{n}-0"}}, *people[:: 1 if n % 2 else -1]]
    script = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
    return framed("<p>Text</p>", n, script), {"author": person(n)}


def next_js_chunks(n):
    book = {"title": title(n), "tags": [person(n), person(n + 1)]}
    stream = f'1:T5,caf\u00e92:["$",{json.dumps({"other": {"title": title(n + 3)}})}]\n3:["$",{json.dumps({"book": book})}]\n'
    cut = len(stream) - 20 - 7 * n
    chunks = (
        f"<script>self.__next_f.push([1,{json.dumps(part)}])</script>"
        for part in (stream[:cut], stream[cut:])
    )
    return framed("".join(chunks), n), book


def cell_by_its_row_and_column(n):
    shops = ["Leeds", "York", "Hull"][n % 3 :] + ["Leeds", "York", "Hull"][: n % 3]
    costs = {
        (shop, form): price(n + len(shop + form) + ord(shop[0]))
        for shop in shops
        for form in ("Cloth", "Paper")
    }
    rows = (
        f"<tr><th>{form}</th>" + "".join(f"<td>{costs[shop, form]}</td>" for shop in shops)
        for form in ["Cloth", "Paper"][n % 2 :]
    )
    return framed(f"<table>{row('', *shops, tag='th')}{''.join(rows)}</table>", n), {
        "price": costs["York", "Paper"]
    }


def replies_in_replies(n):
    def comment(m, levels):
        inner = [comment(m + 1 + k, levels - 1) for k in range(2 if levels else 0)]
        markup = card(books(m)[0], "".join(text for text, _ in inner))
        return markup, {**books(m)[0], "replies": [record for _, record in inner]}

    comments = [comment(n + 5 * m, 1 if n < 3 else 3) for m in range(2)]
    return framed("".join(text for text, _ in comments), n), [record for _, record in comments]


def section_that_may_be_the_last(n):
    steps = [f"Read {title(n + m)}." for m in range(2 + n % 2)]
    notes = f"<h2>Notes</h2><p>By {person(n)}.</p>" if n != 5 else ""
    text = f"<h2>About</h2><p>{title(n + 9)}</p><h2>Method</h2><p>{'</p><p>'.join(steps)}</p>{notes}"
    return framed(f'<div class="text">{text}</div>', n), {"steps": steps}


def caption_that_is_cut_short(n):
    caption = "Author" if n in (5, 8) else "Author / Editor"
    return framed(f"<dl><dt>Price</dt><dd>{price(n)}</dd><dt>{caption}</dt><dd>{person(n)}</dd></dl>", n), {
        "by": person(n)
    }


def two_fields_with_the_same_labels(n):
    facts = {"each": price(n), "total": price(n if n < 3 else n + 1)}
    return framed("<p>Each: <b>{each}</b></p><p><i>{total}</i></p>".format(**facts), n), facts


def captions_after_their_values(n):
    facts = {"pages": str(300 + n), "maps": str(n + 20) if n != 5 else None, "plates": str(n + 40)}
    items = "".join(f"<li><b>{count}</b> <span>{name}</span></li>" for name, count in facts.items() if count)
    return framed(f"<ul>{items}</ul>", n), facts


def icons_for_captions(n):
    facts = {"a": person(n + 1) if n != 4 else None, "b": person(n), "c": title(n)}
    items = "".join(
        f'<li><i class="icon icon-{name}"></i> {value}</li>' for name, value in facts.items() if value
    )
    return framed(f'<div id="facts"><ul>{items}</ul></div>', n), facts


def escaped_markup_in_json_ld(n):
    data = {"description": escape(f"<p>{title(n)}.</p><p>By {person(n)}.</p>")}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return framed("<p>Text</p>", n, script), {"text": f"{title(n)}. By {person(n)}."}


def list_of_references(n):
    people = [{"@type": "Person", "@id": f"#{m}", "name": person(n + m)} for m in range(4)]
    authors = people[n % 2 :: 2][::-1]
    graph = [*people, {"@type": "Article", "author": [{"@id": one["@id"]} for one in authors]}]
    script = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
    return framed("<p>Text</p>", n, script), {"authors": [one["name"] for one in authors]}


@pytest.mark.parametrize(
    "make",
    [
        captions_after_their_values, icons_for_captions,
        cell_by_its_row_and_column, replies_in_replies, section_that_may_be_the_last, caption_that_is_cut_short,
        two_fields_with_the_same_labels, escaped_markup_in_json_ld, list_of_references,
        sponsored_and_total_rows, direct_children, links_in_paragraphs, deeper_comments,
        alternating_classes, parts_left_out, hidden_text, the_right_comma, selected_option, raised_cents,
        references_in_json_ld, next_js_chunks, class_that_spells_the_value,
    ],
)  # fmt: skip
def test_a_page_is_learned_from_all_its_labels(make):
    wrapper = assert_learns(make)
    assert loads(wrapper.dumps()) == wrapper


def test_an_item_that_runs_on_keeps_its_value_in_its_element():
    def page(after=""):
        rows = (f'<a class="row" href="/{m}"><b>{title(m)}</b></a>{after}' for m in range(13))
        return Page(framed(f'<div class="rows">{"".join(rows)}</div>'), "https://shop.test/")

    records = [{"title": title(m), "url": f"https://shop.test/{m}"} for m in range(13)]
    assert learn([Example(page(), records)]).extract(page("<a>Like</a>")) == records


@pytest.mark.parametrize(
    "text",
    [
        "[" * 50_000,
        "[" * 500 + "]" * 500,
        json.dumps([{"@id": "a", "b": [{"@id": "a"}] * 300}]),
        "<script>" + "f([" * 20_000 + "</script>",
    ],
    ids=["unclosed", "deep", "circular", "calls"],
)
def test_the_layer_of_odd_json_stays_small(text):
    assert len(Layer("json", text).text) < 50 * len(text)


def test_a_wrapper_that_reads_a_layer_finds_its_pages_healthy():
    assert verify(assert_learns(markup_in_json), [markup_in_json(n)[0] for n in range(10, 30)]).ok


def test_a_field_that_is_on_no_page_is_left_out_with_a_remark():
    pages = [Page(framed(f"<h1>{title(n)}</h1>")) for n in range(3)]
    with pytest.warns(LabelWarning, match="currency: 'USD' is not on the page.*the wrapper lacks the field"):
        wrapper = learn(
            [Example(page, {"title": title(n), "currency": "USD"}) for n, page in enumerate(pages)]
        )
    assert wrapper.field_names == ["title"]
