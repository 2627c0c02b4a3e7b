"""A crawl that has lost something says so, and one that has not does not."""

import gzip
import json
import signal
import threading

from tests.support import store_front as shop
from tests.support.many_crawls import Crawl, crawl_all
from tests.support.site import Reply, Site, redirect
from tests.support.store_front import SIZE, card_wrapper, framed, links, product_wrapper, titles

CAPTCHA = "<html><title>Are you a robot?</title><p>Solve this.</p></html>"
FOREIGN_CAPTCHA = "<html><title>Tarkistus</title><form><input name=koodi></form></html>"


def assert_outcome(crawls, outcome):
    for name, crawl in crawls.items():
        assert (name, crawl.outcome) == (name, outcome), crawl.report
        assert set(crawl.values("title")) <= set(titles())


def with_products(reply, share):
    chosen = [n for n in range(SIZE) if n % 10 >= 10 - 10 * share]
    return shop.pages() | {f"/book/{n}": reply(n) for n in chosen} | {"/consent": FOREIGN_CAPTCHA}


def test_lost_products_make_a_run_incomplete(tmp_path):
    twice = {"Content-Encoding": "gzip"}
    replies = {
        "500": (lambda n: Reply(status=500), 0.9),
        "consent": (lambda n: redirect("/consent"), 0.4),
        "themselves": (lambda n: redirect(f"/book/{n}"), 0.4),
        "bomb": (lambda n: Reply(gzip.compress(b" " * 200_000), headers=twice), 0.1),
        "stand-in": (lambda n: FOREIGN_CAPTCHA, 0.1),
    }
    crawls = {
        name: Crawl(product_wrapper(), with_products(*how), settings={"DOWNLOAD_MAXSIZE": 100_000})
        for name, how in replies.items()
    }
    assert_outcome(crawl_all(tmp_path, crawls), "incomplete")
    assert crawls["themselves"].stats["wrap/w/lost"] == 12
    assert crawls["consent"].stats["wrap/w/lost"] + crawls["consent"].stats["wrap/w/withheld"] == 12


def test_a_list_that_is_cut_short_makes_a_run_incomplete(tmp_path):
    def button(page):
        return shop.next_link(page) if page < 5 else "<button>Next</button>"

    def numbers(_):
        return "".join(f'<a href="/list?page={page}">{page}</a>' for page in range(1, 7))

    faults = {
        "captcha": CAPTCHA,
        "foreign captcha": FOREIGN_CAPTCHA,
        "403": Reply(status=403),
        "503": Reply(status=503),
        "consent": redirect("/terms"),
    }
    sites = {name: shop.pages() | {"/list?page=4": reply} for name, reply in faults.items()}
    sites["gap"] = shop.pages(numbers) | {"/list?page=4": None}
    sites["button"] = shop.pages(button) | {"/list?page=5": None}
    sites["always the first"] = shop.pages(numbers) | {
        f"/list?page={n}": shop.listing(1, numbers) for n in range(7)
    }
    crawls = {
        (name, wrapper.is_list): Crawl(wrapper, pages, settings={"WRAP_MAX_LOSS": "50%"})
        for name, pages in sites.items()
        for wrapper in (card_wrapper(), product_wrapper())
    }
    assert_outcome(crawl_all(tmp_path, crawls), "incomplete")


def test_an_unreadable_sitemap_makes_a_run_incomplete(tmp_path):
    bodies = {
        "html": framed("Hello"),
        "torn": "<urlset><url><loc>/book/1</loc></url><url><lo",
        "gzip": b"\x1f\x8bx",
    }
    crawls = {
        name: Crawl(product_wrapper(), shop.pages() | {"/map": body}, {"sitemap_urls": "/map"})
        for name, body in bodies.items()
    }
    assert_outcome(crawl_all(tmp_path, crawls), "incomplete")


def test_caps_dead_links_and_closed_doors_are_no_failure(tmp_path):
    def past_the_end(reply):
        last = shop.listing(6).replace("</main>", f"{shop.next_link(7)}</main>")
        return shop.pages() | {"/list?page=6": last, "/list?page=7": reply or last}

    def numbers_and_a_credit(_):
        numbers = "".join(f'<a href="/list?page={page}">{page}</a>' for page in range(1, 7))
        return f'{numbers} <a href="/credits/">Next Level Themes</a>'

    doors = {"/about": Reply(status=403), "/terms": Reply(status=500), "/basket": redirect("/")}
    gone = shop.pages() | {"/book/20": None, "/book/21": framed("<h1>Page not found</h1>")}
    aliases = {f"/book/old-{n}": redirect(f"/book/{n}") for n in range(9)}
    aliases["/list?page=6"] = shop.listing(6) + links(aliases)
    sites = {
        "doors": shop.pages() | doors,
        "gone": gone,
        "dead link called next": shop.pages(numbers_and_a_credit),
        "aliases": shop.pages() | aliases,
        "404": past_the_end(Reply(status=404)),
        "empty": past_the_end(framed("<p>No more books.</p>")),
        "last again": past_the_end(None),
        "first again": past_the_end(shop.listing(1)),
        "back to the first": past_the_end(redirect("/list?page=2")),
    }
    crawls = {
        (name, wrapper.is_list): Crawl(wrapper, pages)
        for name, pages in sites.items()
        for wrapper in (card_wrapper(), product_wrapper())
    }
    failing = with_products(lambda n: Reply(status=500), 0.1)
    crawls["tolerated"] = Crawl(product_wrapper(), failing, settings={"WRAP_MAX_LOSS": 0.1})
    prints = {f"/print/{n}": shop.product(n) if n < 20 else Reply(status=500) for n in range(SIZE)}
    printing = {f"/book/{n}": shop.product(n, links([f"/print/{n}"], "tools")) for n in range(SIZE)}
    crawls["copies"] = Crawl(product_wrapper(), shop.pages() | prints | printing, {"follow": "all"})
    crawls["max_pages"] = Crawl(product_wrapper(), shop.pages(), {"max_pages": 9})
    crawls["items"] = Crawl(product_wrapper(), shop.pages(), settings={"CLOSESPIDER_ITEMCOUNT": 3})
    assert_outcome(crawl_all(tmp_path, crawls), "healthy")


def test_an_interrupted_run_is_incomplete_in_the_status_and_the_webhook(scrapy, site, tmp_path):
    reached, go_on = threading.Event(), threading.Event()
    site.pages = shop.pages() | {
        "/list?page=3": lambda _: (reached.set(), go_on.wait(30), shop.listing(3))[2]
    }
    card_wrapper().save(tmp_path / "cards.json")
    with Site({"/": "ok"}) as hook:
        settings = ["-sDOWNLOAD_DELAY=0", f"-sWRAP_WEBHOOK={hook.url()}"]
        words = ["crawl", "wrapper", "-awrapper=cards.json", f"-astart_urls={site.url()}", *settings]
        with scrapy.start(*words, env={"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"}) as process:
            assert reached.wait(60)
            process.send_signal(signal.SIGTERM)
            assert any("Closing spider" in line for line in process.stderr)
            go_on.set()
            process.communicate(timeout=60)
    assert (process.returncode, json.loads(hook.visits[0].body)["outcome"]) == (1, "incomplete")
    status = scrapy.wrap("status", "--json")
    assert (status.code, status.records[0]["wrappers"][0]["outcome"]) == (1, "incomplete")
