"""Pages that have the wrapper's markup, and are none of its business."""

import json
import re
from urllib.parse import quote

import wrappers
from tests.support import store_front as shop
from tests.support.changing_shop import book
from tests.support.many_crawls import Crawl, crawl_all
from tests.support.store_front import SIZE, framed, links, product, product_wrapper, titles
from wrappers.html.captions import are_other_columns
from wrappers.induction.document import Document
from wrappers.induction.learn import finish
from wrappers.maintenance.inspection import inspect_page
from wrappers.profile.building import with_profile
from wrapspiders.commands.support.gathering import Frontier

HEADINGS = "Title", "Author", "Price"
ROW = '<tr><td><a href="/book/{n}">{title}</a></td><td>{author}</td><td>{price}</td></tr>'


def page(text, path):
    return wrappers.Page(text, f"http://127.0.0.1{path}")


def values(numbers):
    return [{name: book(n)[name] for name in ("title", "author", "price")} for n in numbers]


def table(numbers, headings=HEADINGS, row=ROW, more=""):
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    rows = "".join(row.format(n=n, **book(n)) for n in numbers)
    return framed(f'<table class="list"><tr>{head}</tr>{rows}</table>{more}')


def table_wrapper(*unlabelled):
    example = wrappers.Example(page(table(range(8)), "/shop/books"), values(range(8)))
    return wrappers.learn([example], [page(table(range(8, 16)), "/shop/books?page=2"), *unlabelled])


def test_a_page_of_the_menu_is_no_item_unless_the_menu_lists_the_items(tmp_path):
    def with_menu(pages, paths):
        return {path: text.replace("</nav>", f"{links(paths)}</nav>") for path, text in pages.items()}

    static = {path: product(0, title=f"All about {path}") for path in ("/about", "/terms", "/help/returns/")}
    deeper = {f"/rare/maps/{n}": product(n) for n in (SIZE, SIZE + 1)}
    books = [f"/book/{n}" for n in range(SIZE)]
    listed = {"/list?page=2": shop.listing(2).replace("</main>", f"{links(deeper)}</main>")}
    crawls = {
        "blog": Crawl(product_wrapper(), with_menu(shop.pages() | static, [*static, *books[:4]])),
        "manual": Crawl(product_wrapper(), with_menu(shop.pages() | deeper, [*deeper, *books])),
        "not in the menu": Crawl(product_wrapper(), shop.pages() | deeper | listed),
    }
    for name, crawl in crawl_all(tmp_path, crawls).items():
        expected = titles(range(SIZE if name == "blog" else SIZE + 2))
        assert (name, crawl.outcome, crawl.values("title")) == (name, "healthy", expected), crawl.report


def test_posts_and_lists_in_the_same_plain_markup_are_told_apart(tmp_path):
    def article(n, heading):
        return (
            f'<article>{heading}<time>{n + 1} May 2021</time><div class="text">On {book(n)["author"]}.</div>'
        )

    def post(n):
        return framed(article(n, f"<h1>{book(n)['title']}</h1>") + f"{links(['/tags/tea/'])}</article>")

    def listed(numbers, more=()):
        entries = (article(n, f'<h2><a href="/posts/{n}/">{book(n)["title"]}</a></h2>') for n in numbers)
        return framed(f"<h1>Notes</h1>{'</article>'.join(entries)}</article>{links(more)}")

    def labels(n, **more):
        return {"title": book(n)["title"], "date": f"{n + 1} May 2021", **more}

    pages = {f"/page/{n}/": listed(range(7 * n, 7 * n + 7)) for n in (1, 2, 3)}
    pages |= {"/": listed(range(7), pages), "/tags/tea/": listed([3])}
    pages |= {f"/posts/{n}/": post(n) for n in range(28)}
    posts = [page(post(n), f"/posts/{n}/") for n in range(8)]
    of_posts = wrappers.learn([wrappers.Example(posts[n], labels(n)) for n in range(3)], posts[3:])
    example = wrappers.Example(page(pages["/"], "/"), [labels(n, link=f"/posts/{n}/") for n in range(7)])
    of_lists = wrappers.learn([example], [page(pages[path], path) for path in ("/page/1/", "/tags/tea/")])

    crawls = {"posts": Crawl(of_posts, pages), "lists": Crawl(of_lists, pages)}
    for name, crawl in crawl_all(tmp_path, crawls).items():
        assert (name, crawl.outcome, crawl.values("title")) == (name, "healthy", titles(range(28))), (
            crawl.report
        )


def test_other_lists_are_neither_items_nor_alarms(tmp_path):
    def site(others, headings=HEADINGS):
        more = links(["/shop/books?page=2", *others])
        own = {"/shop/books": table(range(8), headings, more=more)}
        own["/shop/books?page=2"] = table(range(8, 16), headings)
        return Crawl(table_wrapper(), own | others, {"start_urls": "/shop/books"})

    flagged = ROW.replace("{price}", "<del>$99.00</del> {price}")
    other_links = ROW.replace("{author}", '<a href="/by?from={n}">{author}</a>')
    reworded = "Title", "Writer", "Price"
    crawls = {
        "other things": site({"/shop/films": table(range(20, 26), ("Title", "Director", "Price"))}),
        "an unreadable view": site({"/shop/books?view=full": table(range(8), row=flagged)}),
        "other links": site(
            {
                "/shop/new": table(range(4), row=other_links),
                "/shop/top": table(range(4), row=other_links.replace("/by?from=", "/by/x")),
            }
        ),
        "more books": site({"/shop/maps": table(range(16, 20))}),
        "all reworded": site({"/shop/maps": table(range(16, 20), reworded)}, reworded),
    }
    for name, crawl in crawl_all(tmp_path, crawls).items():
        expected = titles(range(20 if name in ("more books", "all reworded") else 16))
        assert (name, crawl.values("title")) == (name, expected), crawl.report
        assert name == "all reworded" or crawl.outcome == "healthy", (name, crawl.report)


def test_the_pages_of_an_entry_are_no_pages_of_its_list(tmp_path):
    long = ROW.replace("{price}</td>", '{price}</td><td><a href="/book/{n}/talk?page=2">2</a></td>')
    pages = {"/shop/books": table(range(16), row=long)}
    pages |= {f"/book/{n}/talk?page=2": product(n, links(f"/by/{m}" for m in range(9))) for n in range(16)}
    example = wrappers.Example(page(pages["/shop/books"], "/shop/books"), values(range(16)))
    forum = Crawl(wrappers.learn([example]), pages, {"start_urls": "/shop/books"})
    [crawl] = crawl_all(tmp_path, {"forum": forum}).values()
    assert (crawl.outcome, crawl.values("title")) == ("healthy", titles(range(16))), crawl.report


def test_a_lists_only_entry_is_known_again_at_its_permalink(tmp_path):
    def posts(numbers):
        row = '<tr><td>{title}</td><td>{author}</td><td>{price}</td><td><a href="?post={n}">¶</a></td></tr>'
        return table(numbers, (*HEADINGS, "Link"), row)

    pages = {"/long/": posts(range(8)).replace("</main>", f"{links(['/short/'])}</main>")}
    pages |= dict.fromkeys(["/short/", "/short/?post=8"], posts([8]))
    wrapper = wrappers.learn([wrappers.Example(page(pages["/long/"], "/long/"), values(range(8)))])
    [crawl] = crawl_all(tmp_path, {"forum": Crawl(wrapper, pages, {"start_urls": "/long/"})}).values()
    assert crawl.values("title") == titles(range(9))


def test_links_that_differ_only_in_the_way_back_are_one_page_and_one_item(tmp_path):
    def details(n, back):
        return f"/details?id={n}&url={quote(back, safe='')}"

    lists = {"/": range(SIZE), "/?sort=up": range(SIZE), "/new": range(5)}
    pages = {path: framed(links([*(details(n, path) for n in lists[path]), *lists])) for path in lists}
    pages |= {details(n, back): product(n) for n in range(SIZE) for back in (*lists, "/elsewhere")}
    pages["/new"] = pages["/new"].replace("</main>", f"{links([details(0, '/elsewhere')])}</main>")
    known = [page(product(n), details(n, "/")) for n in range(6)]
    wrapper = wrappers.learn([wrappers.Example(known[n], values([n])[0]) for n in range(3)], known[3:])
    [crawl] = crawl_all(tmp_path, {"admin": Crawl(wrapper, pages)}).values()

    assert (crawl.outcome, crawl.values("title")) == ("healthy", titles()), crawl.report
    assert sum(path.startswith("/details") for path in crawl.paths) == SIZE + 1


def test_a_list_under_other_headings_teaches_the_learner_nothing():
    films = page(table(range(20, 26), ("Film", "Author", "Price")), "/shop/films")
    prizes = page(table(range(20, 26), ("Price", "Author", "Title", "Jury")), "/shop/prizes")
    assert table_wrapper(films).urls == ("127.0.0.1/shop/books",)
    assert table_wrapper(prizes).urls == ("127.0.0.1/shop/*",)
    assert are_other_columns(("age", "commit", "author", "files"), ("branch", "commit", "author", "age"))
    assert table_wrapper(page(table(range(20, 26)), "/shop/maps")).urls == ("127.0.0.1/shop/*",)


def test_an_entrys_own_page_is_no_list():
    wrapper = table_wrapper()
    linked = table([1], row=ROW.replace("/book/{n}", "/book/{n}/index.html"))
    unlinked = table([1], row=ROW.replace(' href="/book/{n}"', "")).replace("Books<", f"{book(1)['title']}<")
    pages = page(linked, "/book/1/"), page(unlinked, "/book/1/"), page(linked, "/shop/books?page=9")
    assert [inspect_page(wrapper, one).is_teaser for one in pages] == [True, True, False]


def test_rules_do_not_resume_at_a_mark_that_a_box_above_the_list_repeats():
    def listed(numbers, box=""):
        return (
            re.sub(' (id|class)="(main|page)"', "", table(numbers))
            .replace(' class="list"', "")
            .replace("<table", f"{box}<table")
        )

    box = '<div class="sort">Narrow by price</div>'
    headed = "<th>Price</th>", '<th><div class="sort">Price</div></th>'
    each = {"start": "Enter(<table>) SkipTo(</tr>)", "each": {"start": "Enter(<tr>)"}}
    layout = {**each, "fields": {"title": {"start": "Enter(<a>)"}}}
    [layout] = wrappers.loads(json.dumps({"format": 1, "layouts": [layout]})).layouts
    pages = [wrappers.Page(listed(range(n, n + 8), box).replace(*headed)) for n in range(4)]
    wrapper = finish(layout, [Document(pages[0])], pages[1:], [], {})
    assert len(wrapper.extract(listed(range(20, 28)).replace(*headed))) == 8


def test_the_later_pages_of_a_list_are_gathered_before_its_sort_orders():
    sorts = links(f"/books?sort={name}" for name in "abcdefgh")
    frontier = Frontier([page(table(range(8), more=sorts + links(["/books?page=2"])), "/books")])
    assert frontier.take() == ["http://127.0.0.1/books?page=2"]


def test_a_value_after_another_caption_is_suspect_however_the_colon_is_spaced():
    def entries(numbers, author='<a href="/by/{n}">{author}</a>'):
        entry = f'<li><b>{{title}}</b>by:&nbsp;{author} shelf:&nbsp;<a href="/s">Old Maps</a></li>'
        return wrappers.Page(framed("".join(entry.format(n=n, **book(n)) for n in numbers)))

    layout = {"each": {"start": "Enter(<li>)"}, "fields": {"author": {"start": "SkipTo(by :) Enter(<a>)"}}}
    wrapper = wrappers.loads(json.dumps({"format": 1, "layouts": [layout]}))
    wrapper = with_profile(wrapper, [entries(range(n, n + 8)) for n in range(3)])
    assert not inspect_page(wrapper, entries(range(16, 24))).suspect
    assert "'Old Maps' after" in inspect_page(wrapper, entries(range(16, 24), "{author}")).suspect


def test_a_value_that_every_address_has_names_no_page():
    def issue(number, author):
        text = f'<h1>{book(number)["title"]}</h1><a class="author" href="/{author}">{author}</a>'
        return page(text, f"/ada/tool/issues/{number}")

    examples = [
        wrappers.Example(issue(n, "ada"), {"title": book(n)["title"], "author": "ada"}) for n in range(4)
    ]
    assert not inspect_page(wrappers.learn(examples), issue(9, "ben")).is_teaser


def test_the_index_above_a_page_is_gathered_before_the_rest_of_its_menu():
    menu = links([*(f"/{name}/" * depth for depth in (1, 2, 3) for name in "ab"), "/tool/issues"])
    assert Frontier([page(framed(menu), "/tool/issues/7")]).take() == ["http://127.0.0.1/tool/issues"]


def test_entries_do_not_begin_at_the_icon_of_their_state():
    def issues(numbers, state):
        icon = f'<div class="flex-lead"><svg class="icon-{state}"></svg></div>'
        entry = '<div class="flex-item">' + icon + '<a class="name">{title}</a> by <b>{author}</b></div>'
        return framed("".join(entry.format(**book(n)) for n in numbers))

    labels = [{name: book(n)[name] for name in ("title", "author")} for n in range(6)]
    wrapper = wrappers.learn([wrappers.Example(issues(range(6), "open"), labels[:3])])
    assert wrapper.extract(issues(range(6), "closed")) == labels


def test_a_filter_is_tried_though_all_sort_orders_spell_out_its_default(tmp_path):
    views = [f"/shop/books?state=new&sort={name}" for name in "abcdefghijklmnop"]
    views.insert(12, "/shop/books?state=used")
    pages = dict.fromkeys(["/shop/books", *views], table(range(8), more=links(views)))
    pages["/shop/books?state=used"] = table(range(8, 16))
    [crawl] = crawl_all(
        tmp_path, {"shop": Crawl(table_wrapper(), pages, {"start_urls": "/shop/books"})}
    ).values()
    assert (crawl.outcome, crawl.values("title")) == ("healthy", titles(range(16))), crawl.report
