"""A label may stand in several places of its page, of which one is the page's own."""

import pytest

import wrappers
from tests.support.learning import framed, price, title
from wrappers import Example, Page

BRANDS = ["Acme", "Birch & Co", "Corvid", "Delta Works", "Elmwood"]


def page(number, main, around=""):
    text = (
        f"<title>Shop</title><body><div class=page>{around}<main><h1>Thing {number}</h1>{main}</main></div>"
    )
    return Page(text, f"https://shop.example/things/{number}")


def test_a_price_is_not_learned_from_a_teaser_that_happens_to_have_it():
    def shop(number, price, others):
        tiles = "".join(
            f'<li class="tile {name}"><a href="/things/9{n}">Other</a><del class="price-{name}">{was}</del></li>'
            for n, (name, was) in enumerate(zip(("prev", "next", "last"), others, strict=True))
        )
        return page(number, f"<div class=x1><em class=x2>{price}</em></div><ul>{tiles}</ul>")

    wrapper = wrappers.learn([Example(shop(1, "$39.99", ["$5.00", "$39.99", "$7.00"]), {"price": "$39.99"})])

    assert wrapper.extract(shop(2, "$12.00", ["$1.00", "$2.00", "$3.00"])) == [{"price": "$12.00"}]


def test_a_brand_is_not_learned_from_the_menu_of_all_brands():
    menu = "<div>" + "<br>".join(f'<a href="/{n}">{name}</a>' for n, name in enumerate(BRANDS)) + "</div>"
    pages = [
        page(n, f"<p>Ready.</p><div><span>{name}</span> {n}</div>", menu) for n, name in enumerate(BRANDS)
    ]

    wrapper = wrappers.learn([Example(pages[2], {"brand": BRANDS[2]})])

    assert [wrapper.extract(one) for one in pages] == [[{"brand": name}] for name in BRANDS]


@pytest.mark.parametrize(("field", "value"), [("price", "17,10"), ("list_price", "18,00")])
def test_of_two_prices_side_by_side_the_price_is_the_lower(field, value):
    def shop(number, now, listed):
        former = f"<span class=x9>€ {listed}</span>" if now != listed else ""
        offer = f"<div class=x1><h3>€ <span class=x2>{now}</span></h3>{former}</div>"
        return page(number, f"{offer}<p>A thing.</p><ul><li><b>List:</b> € <i>{listed}</i></li></ul>")

    sale = shop(2, "17,10", "18,00")
    wrapper = wrappers.learn([Example(shop(1, "16,90", "16,90"), {field: "16,90"})], unlabelled=[sale])

    assert wrapper.extract(sale) == [{field: value}]


def test_a_value_that_was_the_first_of_its_table_stays_under_its_caption():
    def shop(number, *rows):
        cells = "".join(f"<tr><th>{caption}</th><td class=cell>{text}</td></tr>" for caption, text in rows)
        return page(number, f"<table id=facts>{cells}</table>")

    others = [shop(3, ("Size", "Large"), ("Colour", "Red")), shop(4, ("Finish", "Matt"))]
    examples = [
        Example(shop(n, ("Marke", BRANDS[n]), ("Size", "Small")), {"brand": BRANDS[n], "name": f"Thing {n}"})
        for n in (0, 2)
    ]
    wrapper = wrappers.learn(examples, unlabelled=others)

    assert [wrapper.extract(one) for one in others] == [[{"name": "Thing 3"}], [{"name": "Thing 4"}]]


def test_a_value_cut_from_a_link_ends_with_the_link():
    records = [
        {"date": f"May {n + 3}, 2016", "name": f"State v. {name}"} for n, name in enumerate(BRANDS * 2)
    ]
    remarks = ["", "", "", "", " AMENDED", "", "", " Withdrawn", "", ""]
    rows = (
        '<li><a href="/x">{date} - {name}</a>{0}</li>'.format(remark, **one)
        for remark, one in zip(remarks, records, strict=True)
    )
    text = f"<ul>{''.join(rows)}</ul>"

    assert wrappers.learn([Example(text, records[:3])]).extract(text) == records


def test_a_list_under_its_own_caption_is_absent_where_only_another_list_stands():
    def advisory(number, patched, unaffected=()):
        lists = (
            f"<ul>{''.join(f'<li><code>{one}</code></li>' for one in own)}</ul>" if own else "none"
            for own in (patched, unaffected)
        )
        return page(
            number, "<dl><dt>Patched</dt><dd>{}</dd><dt>Unaffected</dt><dd>{}</dd></dl>".format(*lists)
        )

    others = [advisory(n, [], [f"1.{n}.0"]) for n in range(2, 9)]
    labels = {"name": "Thing 1", "patched": ["1.4.2", "2.0.1"]}
    wrapper = wrappers.learn([Example(advisory(1, labels["patched"]), labels)], unlabelled=others)

    assert wrapper.extract(others[0]) == [{"name": "Thing 2"}]


def test_a_page_that_lacks_one_field_with_its_element_is_still_of_the_kind():
    def post(number, body):
        content = f'<div class="entry-content post-content wide-content"><p>{body}</p></div>' * bool(body)
        return page(number, f"<time>May {number}, 2024</time>{content}")

    labels = [
        {"title": f"Thing {n}", "date": f"May {n}, 2024", "body": f"All about {BRANDS[n]}."}
        for n in (1, 2, 3)
    ]
    wrapper = wrappers.learn(Example(post(n, one["body"]), one) for n, one in enumerate(labels, 1))

    assert wrapper.extract(post(4, "")) == [{"title": "Thing 4", "date": "May 4, 2024"}]


def test_a_page_of_cards_with_the_same_values_gives_no_record():
    def offer(n):
        return f"<p class=price_color>{price(n)}</p><p class=availability>{n + 2} in stock</p>"

    def product(n):
        text = f"<div class=product_main><h1>{title(n)}</h1>{offer(n)}</div><hr class=rule>"
        return Page(framed(text, n), f"https://shop.example/book/{n}")

    labels = [{"title": title(n), "price": price(n), "stock": f"{n + 2} in stock"} for n in range(4)]
    wrapper = wrappers.learn([Example(product(n), labels[n]) for n in range(3)])
    cards = "".join(f"<li><a href=/book/{n}>{title(n)}</a>{offer(n)}" for n in range(6))
    assert wrapper.extract(product(3)) == [labels[3]]
    assert wrapper.extract(Page(framed(f"<h1>Fiction</h1><ol>{cards}</ol>"))) == []
