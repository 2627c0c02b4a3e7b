"""Where today's sites keep their values, and how they write them."""

import html
import json

import pytest

from tests.support.learning import assert_learns, framed, person, price, title
from wrappers import Example, Page, learn


def test_hashed_classes_that_change_with_the_build():
    def make(n):
        build = "x7Gq2" if n < 6 else "9kLp0"
        content = (
            f'<div class="css-1{build} flex mt-2"><h1 class="Title_main__{build}">{title(n)}</h1>'
            f'<span class="Byline_name__{build} text-sm">{person(n)}</span>'
            f'<span class="Price_amount__{build} [&>b]:font-bold">{price(n)}</span></div>'
        )
        return framed(content, n), {"title": title(n), "author": person(n), "price": price(n)}

    assert_learns(make)


def test_minified_pages_after_pretty_ones():
    def make(n):
        pretty = f'<dl class="facts">\n  <dt>Author</dt>\n  <dd class="v">\n {person(n)}\n</dd>\n</dl>'
        return framed(
            pretty if n < 3 else f"<DL class=facts><DT>Author</DT><DD class=v>{person(n)}</DL>", n
        ), {"author": person(n)}

    assert_learns(make)


def test_json_ld_in_a_graph_of_varying_order():
    def make(n):
        book = {
            "@type": "Book",
            "name": f'"{title(n)}" é',
            "author": [{"name": person(n + m)} for m in range(1 + n % 2)],
        }
        if n != 5:
            book["offers"] = {"price": 10 + n}
        graph = [{"@type": "WebSite", "name": "Shop", "offers": {"price": 1}}, book][:: 1 if n % 2 else -1]
        head = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
        labels = {
            "title": book["name"],
            "authors": [a["name"] for a in book["author"]],
            "price": str(10 + n) * (n != 5) or None,
        }
        return framed("<div id=app></div>", n, head), labels

    assert_learns(make)


@pytest.mark.parametrize(
    "form", ['<script id="__NEXT_DATA__">{}</script>', "<script>var a=1;window.__STATE__ = {};go()</script>"]
)
def test_a_list_in_a_state_script(form):
    def make(n):
        records = [
            {"title": title(m), "url": f"/b/{m}", "tags": ["a", f"t{m}"]} for m in range(n * 3, n * 3 + 3)
        ]
        state = {"props": {"related": [{"title": "Gift card", "url": "/gift"}], "hits": records}}
        return framed(form.format(json.dumps(state)), n), [
            r | {"url": f"https://shop.test{r['url']}"} for r in records
        ]

    assert_learns(make)


@pytest.mark.parametrize(
    "hand_over",
    [
        lambda state: f"<script>self.queue.push([1,{json.dumps(state)}])</script>",
        lambda state: f'<div id="app" data-page="{html.escape(state)}"></div>',
        lambda state: f"<div id=app data-page='{state}'></div>",
    ],
)
def test_json_that_is_itself_quoted(hand_over):
    def make(n):
        book = {"title": title(n) + ' é & "more", a/b\\c' * (n > 4), "price": price(n)}
        state = {"site": {"title": "Shop"}, "book": book}
        return framed(hand_over(json.dumps(state)), n), book

    assert_learns(make)


@pytest.mark.parametrize(
    "image",
    [
        '<img srcset="/i/{0}.jpg 400w, /big/{0}.jpg 800w">',
        '<source data-srcset="/small/{0}.jpg 1x, /i/{0}.jpg 2x">',
        '<div class="hero" style="color:red;background:url(/i/{0}.jpg)"></div>',
        '<div class="hero" style="background-image: url(&quot;/i/{0}.jpg&quot;)"></div>',
    ],
)
def test_an_image_in_a_srcset_or_a_style(image):
    assert_learns(
        lambda n: (framed(image.format(f"{n * 200}-a"), n), {"image": f"https://shop.test/i/{n * 200}-a.jpg"})
    )


def test_images_that_are_lazy_only_past_the_labelled_ones():
    def make(n):
        sources = [
            f'src="/i/{n}-{m}.jpg"' if m < 2 else f'src="/blank.gif" data-src="/i/{n}-{m}.jpg"'
            for m in range(5)
        ]
        cards = "".join(
            f'<div class="card"><img {source}><b>{title(n + m)}</b></div>' for m, source in enumerate(sources)
        )
        return framed(cards, n), [
            {"image": f"https://shop.test/i/{n}-{m}.jpg", "title": title(n + m)} for m in range(5)
        ]

    assert_learns(make, records=2)


def test_a_javascript_literal():
    def make(n):
        script = (
            f"<script>track({{page: 'book', item: {{name: '{title(n)} \\u00e9', sku: 'K{n}7'}}}});</script>"
        )
        return framed(script, n), {"title": f"{title(n)} é", "sku": f"K{n}7"}

    assert_learns(make)


def test_a_json_response():
    def make(n):
        records = [{"name": f"List<{title(m)}>", "stock": m + 3} for m in range(n * 2, n * 2 + 2 + n % 2)]
        data = [{"id": 500, "name": r["name"], "facts": {"stock": r["stock"], "gone": None}} for r in records]
        return json.dumps({"total": 99, "data": data}, indent=n % 2), records

    assert_learns(make)


def test_an_xml_feed():
    def make(n):
        records = [
            {"title": f"{title(m)} & Co", "link": f"https://x.test/{m}", "by": person(m)}
            for m in range(n * 3, n * 3 + 3)
        ]
        item = "<item><title><![CDATA[{title}]]></title><link>{link}</link><dc:creator>{by}</dc:creator><x/></item>"
        items = "".join(item.format(**record) for record in records)
        return f'<?xml version="1.0"?><rss><channel><title>Feed</title>{items}</channel></rss>', records

    assert_learns(make)


def test_lazy_images_meta_tags_and_a_base():
    def make(n):
        head = f'<base href="https://cdn.test/x/"><meta name="description" content="By {person(n)} &amp; friends. Buy now.">'
        content = f'<img class="cover" src="data:image/gif;base64,R0" data-src="../c/{n}.jpg?a=1&copy=2"><p class="stars r{n % 5}"></p>'
        return framed(content, n, head), {
            "cover": f"https://cdn.test/c/{n}.jpg?a=1&copy=2",
            "author": f"{person(n)} & friends",
        }

    assert_learns(make)


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("<p>出版社：{}／全{}ページ</p>", ["霧笛書房", "青空社", "白鷺出版"]),
        ("<p>由{}出版共{}页</p>", ["雾笛书房", "青空社", "白鹭文化"]),
        ('<p dir="rtl">الناشر: {}، الصفحات: {}</p>', ["دار الشروق", "مكتبة النور", "دار القلم"]),
        ("<p>प्रकाशक: {} | पृष्ठ: {}</p>", ["राजकमल प्रकाशन", "वाणी", "हिन्द पॉकेट"]),
    ],
)
def test_scripts_other_than_latin(form, names):
    assert_learns(
        lambda n: (
            framed(form.format(names[n % 3], 100 + n), n),
            {"press": names[n % 3], "pages": str(100 + n)},
        )
    )


def test_a_value_across_inline_tags():
    def make(n):
        content = f'<h1>The <mark>{title(n)}</mark><!-- x --></h1><p class="cost"><sup>$</sup>{n + 5}<sup>.99</sup><br>net</p>'
        return framed(content, n), {"title": f"The {title(n)}", "price": f"${n + 5}.99 net"}

    assert_learns(make)


def test_a_digit_that_stands_a_thousand_times_before_its_place():
    filler = "".join(f"<p>Size <b>{m % 3}</b></p>" for m in range(3000))
    assert_learns(lambda n: (framed(f"{filler}<p>Stock: <i>{n % 3}</i></p>", n), {"stock": str(n % 3)}))


def test_a_page_of_two_megabytes():
    def page(n):
        state = json.dumps([{"id": m, "text": "é filler " * 10} for m in range(8000)])
        filler = "".join(
            f'<div class="tile t{m % 9}"><a href="/x/{m}">Tile {m}</a></div>' for m in range(12000)
        )
        return Page(
            framed(f"<script>s={state}</script>{filler}<h1>{title(n)}</h1><b class=cost>{price(n)}</b>", n)
        )

    wrapper = learn([Example(page(0), {"title": title(0), "price": price(0)})])
    assert wrapper.extract(page(1)) == [{"title": title(1), "price": price(1)}]
