"""From the home page with default settings: every item, once, in few requests."""

import gzip
import json
from urllib.parse import parse_qs, urlsplit

import wrappers
from tests.support import store_front as shop
from tests.support.changing_shop import book
from tests.support.many_crawls import Crawl, crawl_all
from tests.support.site import Reply
from tests.support.store_front import SIZE, card_wrapper, framed, links, product, product_wrapper, titles
from wrappers.maintenance.inspection import inspect_page


def query(visit, key, default=0):
    return type(default)(parse_qs(urlsplit(visit.path).query).get(key, [default])[0])


def at_home(pages, markup):
    return pages | {"/": pages["/"].replace("</main>", f"{markup}</main>")}


def assert_all_right(crawls):
    for name, crawl in crawls.items():
        assert (name, crawl.outcome, crawl.values("title")) == (name, "healthy", titles()), crawl.report


def test_pages_of_other_kinds_are_neither_items_nor_alarms(tmp_path):
    def teaser(number):
        shown = '<h1><a href="/book/{n}">{title}</a></h1><p class="by">{author}</p>'
        shown += '<p class="price">from {price}</p>'
        return f'<div class="book">{shown.format(n=number, **book(number))}</div>'

    chapters = {f"/book/part-{n}": framed(links(f"/book/{m}" for m in range(n, SIZE, 8))) for n in range(8)}
    features = {f"/book/best-of-{n}": framed(teaser(n), "archive") for n in range(7)}
    authors = {f"/by/{n}": product(n, title=f"Books by {n}").replace("single", "archive") for n in range(7)}
    empty = {f"/list?colour={n}": framed("<p>Nothing found.</p>", "list") for n in range(4)}
    everything = [*(f"/book/{n}" for n in range(SIZE)), *chapters, *features]

    def sitemap(visit):
        return "\n".join(f"http://{visit.headers['Host']}{path}" for path in everything)

    crawls = {
        "chapters": Crawl(product_wrapper(), shop.pages() | chapters | {"/": framed(links(chapters))}),
        "teasers": Crawl(product_wrapper(), at_home(shop.pages(), links(features)) | features),
        "archives": Crawl(product_wrapper(), at_home(shop.pages(), links(authors)) | authors),
        "empty lists": Crawl(card_wrapper(), at_home(shop.pages(), links(empty)) | empty),
        "sitemap": Crawl(
            product_wrapper(),
            shop.pages() | chapters | features | {"/sitemap.txt": sitemap},
            {"start_urls": "/sitemap.txt"},
        ),
        "extract": Crawl(
            product_wrapper(),
            at_home(shop.pages(), links(["/book/copy"])) | {"/book/copy": product(1, title="A copy")},
            {"extract": r"/book/\d"},
        ),
    }
    assert_all_right(crawl_all(tmp_path, crawls))


def test_each_item_comes_once_and_views_are_soon_left_out(tmp_path):
    def view(visit):
        own = f"sort={query(visit, 'sort')}&colour={query(visit, 'colour')}"
        more = [f"/list?sort={query(visit, 'sort')}&colour={n}" for n in range(20)]
        more += [f"/list?sort={n}&colour={query(visit, 'colour')}" for n in range(20)]
        numbers = [(n * 7 + len(own) + query(visit, "sort")) % SIZE for n in range(5)]
        return framed(shop.cards(numbers, shop.CARD.replace("{n}", "{n}?utm_source=list")) + links(more))

    def calendar(visit):
        month = int(visit.path.rpartition("/")[2])
        days = [f"/events/{month}/day/{day}" for day in range(28)]
        return framed(links(days) + f'<a rel="next" href="/events/{month + 1}">Next</a>')

    def decorated(number):
        extra = links(
            [
                f"/book/{number}/review",
                f"/print/book/{number}",
                f"/show?book={number}",
                f"/book/{number}?replytocom=1",
            ]
        )
        return product(number, extra)

    facets = shop.pages() | {"/list": view}
    facets["/list?page=2"] = facets["/list?page=2"].replace("</main>", links(["/list?sort=1"]) + "</main>")
    copies = {
        path.format(n): decorated(n) + f"<p>{path}</p>"
        for n in range(SIZE)
        for path in ("/book/{}", "/book/{}/review", "/print/book/{}")
    }
    copies |= {
        f"/show?book={n}": product(n).replace("</h1>", "</h1><p>An old revision</p>") for n in range(SIZE)
    }
    aliases = {
        f"/book/also-{n}": product(n, head=f'<link rel="canonical" href="/book/{n}">') for n in range(9)
    }
    homing = {f"/book/{n}": product(n, head='<link rel="canonical" href="/">') for n in range(SIZE)}
    crawls = {
        "facets": Crawl(card_wrapper(), facets),
        "facets on the way": Crawl(product_wrapper(), facets),
        "calendar": Crawl(
            product_wrapper(),
            at_home(shop.pages(), links(["/events/1"])) | {"*": calendar, "/robots.txt": ""},
        ),
        "copies": Crawl(product_wrapper(), shop.pages() | copies),
        "canonical": Crawl(product_wrapper(), at_home(shop.pages(), links(aliases)) | aliases),
        "wrong canonical": Crawl(product_wrapper(), shop.pages() | homing),
    }
    assert_all_right(crawl_all(tmp_path, crawls))
    assert not {name: len(crawl.paths) for name, crawl in crawls.items() if len(crawl.paths) > 220}
    assert crawls["facets"].stats["wrap/pruned"] and crawls["calendar"].stats["wrap/pruned"]
    assert crawls["copies"].values("page") == sorted(f"/book/{n}" for n in range(SIZE))


def test_lists_by_month_and_by_topic_repeat_no_item(tmp_path):
    def values(n):
        return {"title": book(n)["title"], "link": f"/2021/{n // 4 + 1:02}/post-{n}/"}

    def listed(numbers, name):
        rows = (
            '<a class="row" href="{link}"><b>{title}</b><i>More</i></a>'.format(**values(n))
            + (f'<a href="/like/{name}-{n}">Like</a>' if name == "topic" else "")
            for n in numbers
        )
        return framed(f'<div class="rows">{"".join(rows)}</div>' + links([f"/more-{name}"]), "list")

    months = {f"/archive/2021/{n // 4 + 1:02}/": listed(range(n, min(n + 4, 13)), n) for n in range(0, 13, 4)}
    pages = months | {"/topic": listed([1, 5, 12], "topic"), "/all": listed(range(13), "all")}
    pages |= {"/": framed(links(pages)), "*": framed("<p>A page</p>"), "/robots.txt": ""}
    page = wrappers.Page(pages["/all"], "http://127.0.0.1/all")
    titled = [{"title": values(n)["title"]} for n in range(13)]
    plain = {path: text.replace("/like/topic-", "#") for path, text in pages.items()}
    crawls = {
        "linked": Crawl(wrappers.learn([wrappers.Example(page, [values(n) for n in range(13)])]), pages),
        "titled": Crawl(wrappers.learn([wrappers.Example(page, titled)]), plain),
    }
    for name, crawl in crawl_all(tmp_path, crawls).items():
        assert (name, crawl.outcome, crawl.values("title")) == (name, "healthy", titles(range(13))), (
            crawl.report
        )


def test_things_with_equal_values_all_come_out(tmp_path):
    def second_page(card, first=shop.CARD):
        twins = framed(shop.cards(range(5), card))
        return {"/": framed(shop.cards(range(5), first) + shop.next_link(2)), "/list?page=2": twins}

    unlinked = '<div class="card"{}><a class="name">{{title}}</a><b class="cost">{{price}}</b>{}</div>'.format
    files = framed(shop.cards(range(5), shop.CARD.replace("/book/", "")))
    repeated = at_home(shop.pages(), links(["/tag"])) | {"/tag": framed(shop.cards([0, 9]))}
    crawls = {
        "link": Crawl(card_wrapper(), second_page(shop.CARD.replace("{n}", "10{n}"))),
        "id": Crawl(card_wrapper(), second_page(unlinked(' id="b{n}"', ""), unlinked(' id="a{n}"', ""))),
        "text": Crawl(card_wrapper(), second_page(unlinked("", " red"), unlinked("", " blue"))),
        "rows": Crawl(card_wrapper(), {"/": framed(shop.cards([*range(5)] * 2, unlinked("", "")))}),
        "pages": Crawl(
            product_wrapper(),
            {f"/book/{n}": product(n % 5) for n in range(10)} | {"/": framed(shop.cards(range(10)))},
        ),
        "folders": Crawl(card_wrapper(), {"/": framed(links(["a/", "b/"])), "/a/": files, "/b/": files}),
        "kept": Crawl(card_wrapper(), repeated, {"repeats": "keep"}),
    }
    for name, crawl in crawl_all(tmp_path, crawls).items():
        expected = [*range(SIZE), 0, 9] if name == "kept" else [*range(5)] * 2
        assert (name, crawl.outcome, crawl.values("title")) == (name, "healthy", titles(expected))


def test_every_kind_of_pager_is_followed(tmp_path):
    def api(key, envelope, size=5, scale=1):
        def serve(visit):
            start = query(visit, key, 1 if scale > 1 else 0) * scale - (size if scale > 1 else 0)
            records = shop.api_records(range(start, min(start + size, SIZE)))
            data = {"results": records, **envelope(start + size if start + size < SIZE else None, start)}
            link = data.pop("link", None)
            headers = {"Content-Type": "application/json"} | ({"Link": link} if link else {})
            return Reply(json.dumps(data), headers=headers)

        return Crawl(
            shop.api_wrapper(), {"/api": serve}, {"start_urls": f"/api?{key}=1" if key == "p" else "/api"}
        )

    pagers = {
        "data": '<div class="grid" data-next-url="/list?page={}"></div>'.format,
        "data number": '<button class="load-more" data-page="{}">Plus</button>'.format,
        "onclick": """<button onclick="location.href='/list?page={}'">Go on</button>""".format,
        "select": '<select><option value="/list?page={}">More</option></select>'.format,
        "button": lambda page: shop.next_link(page) if page < 5 else "<button>Next</button>",
    }
    crawls = {
        "header": api(
            "at", lambda to, _: {"link": to and f'</api?at=0>; rel="first", </api?at={to}>; rel="next"'}
        ),
        "nested": api("at", lambda to, _: {"_links": {"next": {"href": f"/api?at={to}"}} if to else {}}),
        "cursor": api("cursor", lambda to, _: {"meta": {"next_cursor": to and str(to)}}),
        "token": api("pageToken", lambda to, _: {"nextPageToken": str(to)} if to else {}),
        "relay": api(
            "after", lambda to, at: {"pageInfo": {"endCursor": str(at + 5), "hasNextPage": bool(to)}}
        ),
        "offset": api("offset", lambda _, at: {"offset": at, "limit": 5, "total": SIZE}),
        "number": api("page", lambda _, at: {"page": at // 5 + 1, "total_pages": 6}, scale=5),
        "bare number": api("p", lambda *_: {}, scale=5),
    }
    for name, pager in pagers.items():
        pages = shop.pages(pager) | {f"/?page={page}": shop.listing(page, pager) for page in range(2, 7)}
        crawls |= {name: Crawl(card_wrapper(), pages), f"{name} on the way": Crawl(product_wrapper(), pages)}
    assert_all_right(crawl_all(tmp_path, crawls))


def test_sitemaps_of_every_form_and_pages_named_like_files(tmp_path):
    paths = [f"/book/{n}" for n in range(3, SIZE)] + ["/book/vue.js", "/scale.ai", "/discord.py"]
    pages = {path: product((number + 3) % SIZE) for number, path in enumerate(paths)}

    def sitemap(frame, entry, pack=lambda text: text):
        def serve(visit):
            entries = "".join(entry.format(f"http://{visit.headers['Host']}{path}") for path in paths)
            return pack(frame.format(entries))

        return Crawl(product_wrapper(), pages | {"/map": serve}, {"start_urls": "", "sitemap_urls": "/map"})

    def padded(text):
        return gzip.compress(text.replace("</url>", "</url>" + " " * 1_500_000).encode(), 1)

    crawls = {
        "links": Crawl(product_wrapper(), pages | {"/": framed(links(paths))}),
        "text": sitemap("\ufeff{}", "{}\r\n"),
        "rss": sitemap("<rss><channel><link>/</link>{}</channel></rss>", "<item><link>{}</link></item>"),
        "atom": sitemap(
            '<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>', '<entry><link href="{}"/></entry>'
        ),
        "45 MB": sitemap("<urlset>{}</urlset>", "<url><loc>{}</loc></url>", padded),
    }
    assert_all_right(crawl_all(tmp_path, crawls))


def test_items_behind_many_pages_that_have_none_are_found(tmp_path):
    regions = {f"/region/{n}": framed(links([f"/town/{n}"])) for n in range(60)}
    towns = {f"/town/{n}": framed(links([f"/book/{n // 2}"] if n % 2 else [])) for n in range(60)}
    home = {"/": framed(links(["/book/0"], "featured") + links(regions))}
    # The catalogue ends with the only books that no category has, long after it last showed a new one.
    whole = {
        f"/all?page={n}": framed(shop.cards([n]) + f'<a href="/all?page={n + 1}">Next</a>')
        for n in range(1, SIZE)
    }
    categories = {"/": framed(shop.cards(range(SIZE - 1)) + links(["/all?page=1"]))}
    crawls = {
        "hubs": Crawl(product_wrapper(), shop.pages() | regions | towns | home),
        "long list": Crawl(product_wrapper(), shop.pages() | whole | categories),
    }
    assert_all_right(crawl_all(tmp_path, crawls))


def test_the_start_pages_records_survive_a_repair(tmp_path):
    card = '<article><span class="amount">{price}</span><h3><a href="/book/{n}">{title}</a></h3></article>'
    [crawl] = crawl_all(tmp_path, {"": Crawl(card_wrapper(), shop.pages(card=card))}).values()
    assert (crawl.outcome, crawl.values("title")) == ("repaired", titles())


def test_look_alikes_teach_the_learner_nothing():
    def page(text, path):
        return wrappers.Page(text, f"http://a.example{path}")

    def titled(number):
        return product(number).replace("<title>", f"<title>{book(number)['title']} | ")

    pages = [page(titled(n), f"/book/{n}") for n in range(6)]
    archive = page(product(7).replace("single", "archive"), "/by/name/7")
    front = page(
        product(1).replace("<h1>", '<h1><a href="/book/1">').replace("</h1>", "</a></h1>"), "/book/new"
    )
    examples = [wrappers.Example(one, {"title": book(n)["title"]}) for n, one in enumerate(pages[:3])]
    wrapper = wrappers.learn(examples, [*pages[3:], archive, front])
    assert (wrapper.urls, wrapper.profile["known"]) == (("a.example/book/*",), [one.url for one in pages])
    assert [inspect_page(wrapper, one).is_teaser for one in (pages[1], front)] == [False, True]


def test_an_items_own_page_and_a_poorer_list_repeat_no_record(tmp_path):
    def values(n):
        return {"title": book(n)["title"], "link": f"/post-{n}.html", "price": book(n)["price"]}

    def listed(
        numbers, row='<article><h2><a href="{link}">{title}</a></h2><p class="cost">{price}</p></article>'
    ):
        return framed("".join(row.format(**values(n)) for n in numbers) + links(["/brief/list/", "/more"]))

    pages = {"/": listed(range(6)), "/more": listed(range(6, 12)), "/robots.txt": ""}
    pages |= {values(n)["link"]: listed([n]) for n in range(12)}
    pages["/brief/list/"] = listed(range(12), '<article><h2><a href="{link}">{title}</a></h2></article>')
    example = wrappers.Example(wrappers.Page(pages["/"], "http://127.0.0.1/"), list(map(values, range(6))))
    [crawl] = crawl_all(tmp_path, {"blog": Crawl(wrappers.learn([example]), pages)}).values()

    assert (crawl.outcome, crawl.values("title")) == ("healthy", titles(range(12))), crawl.report
    assert {item["page"] for item in crawl.items} == {"/", "/more"}
