"""An ordinary project with the add-on and one setting, over days of new content and redesigns."""

import json
from collections import Counter

import pytest

from tests.support.manual import examples
from tests.support.own_spiders import BOOKS, EVERY_STYLE, NEW, OLD, book, book_page, stock
from tests.support.site import Site

NAME = "books.parse_book"
SIGNALS = """
    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        from wrapspiders.signals import wrapper_broken
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider.broken, wrapper_broken)
        return spider

    def broken(self, name, cause):
        print("signal", name, cause)

    def closed(self, reason):
        print("at closing", self.crawler.stats.get_value("wrap/books.parse_book/outcome"))
"""


@pytest.fixture
def crawl(scrapy, site):
    scrapy.project(examples("shadow.md", "python")[0], books=BOOKS + SIGNALS)
    return lambda **settings: scrapy.crawl("books", settings=settings, root=site.url())


def prices(run):
    return {item["code"]: item["price"] for item in run.items}


def right_prices(numbers, day):
    return {book(n)["code"]: book(n, day)["price"] for n in numbers}


def test_a_spider_is_learned_watched_mended_and_replaced(scrapy, site, crawl, tmp_path):
    stock(site, range(24))
    first = crawl()
    assert first.code == 0 and "this first run sets the norm" in first.err
    assert "of the pages: title, price, code, published, tags, series\n" in first.err
    assert "only profiled: shop, shelf, seen, url\n" in first.err

    stock(site, range(8, 36), day=1)
    content = crawl()
    assert content.code == 0 and "WARNING" not in content.err and "sets the norm" not in content.err
    assert (content.stats[f"wrap/{NAME}/records"], content.stats[f"wrap/{NAME}/covered"]) == (28, 6)

    stock(site, range(10, 40), NEW, day=2)
    with Site({"/hook": "thanks"}) as webhook:
        broken = crawl(WRAP_WEBHOOK=webhook.url("/hook"))
    assert (broken.code, broken.stats["finish_reason"]) == (1, "wrapper_broken")
    assert broken.out.splitlines() == [f"signal {NAME} layout", "at closing broken"]
    assert list(prices(broken).values()) == [None] * 30
    posted = json.loads(webhook.visits[0].body)
    assert (posted["wrapper"], posted["outcome"]) == (NAME, "broken")
    summary, example, *_, selector = posted["report"]
    assert summary == "price is empty on 30 of 30 sampled pages"
    number = int(example.partition("/book/")[2].partition(":")[0])
    assert example.endswith(f"the spider gave None, the page has {book(number, 2)['price']}")
    assert selector.startswith("""  "price": response.css("p.amount::text").get(),  # '$""")
    status = scrapy.wrap("status", NAME)
    assert status.code == 1 and selector in status.out

    filled = crawl(WRAP_SHADOW_FILL=True, WRAP_MODE="watch")
    assert (filled.code, filled.stats[f"wrap/{NAME}/outcome"]) == (0, "broken")
    assert prices(filled) == right_prices(range(10, 40), day=2)
    assert filled.stats[f"wrap/{NAME}/filled"] == filled.stats[f"wrap/{NAME}/filled/price"] == 30

    assert scrapy(*examples("shadow.md", "sh")[-1].split()[1:]).code == 0
    loader = examples("shadow.md", "python")[-1].replace("\n", "\n    ")
    source = (
        BOOKS.partition("    def parse_book")[0] + "    " + loader.replace("response):", "response, shelf):")
    )
    (tmp_path / "host/spiders/books.py").write_text(source)
    moved = crawl()
    assert moved.code == 0 and prices(moved) == right_prices(range(10, 40), day=2)
    assert scrapy.wrap("status").code == 0


def test_a_change_of_code_starts_afresh_and_a_comment_does_not(scrapy, site, crawl, tmp_path):
    spider = tmp_path / "host/spiders/books.py"
    stock(site, range(6))
    crawl()
    stock(site, range(6), NEW)
    spider.write_text(f"# A remark\n{spider.read_text()}")
    assert crawl().code == 1
    spider.write_text(spider.read_text().replace("p.price", "p.amount").replace("p.series", "p.gone"))
    fixed = crawl()
    assert (
        fixed.code == 0
        and "the spider's code has changed" in fixed.err
        and f"WARNING: Wrapper {NAME}: always empty: series" in fixed.err
    )


def test_what_a_spider_blanks_on_purpose_is_neither_a_break_nor_filled(site, crawl, tmp_path):
    spider = tmp_path / "host/spiders/books.py"
    choice = 'price = not response.css(".sold") and response.css("p.price::text").get() or None'
    spider.write_text(spider.read_text().replace('price = response.css("p.price::text").get()', choice))

    def day(renamed=(), **settings):
        stock(site, range(24))
        for number in range(6):
            site.pages[f"/book/{number}"] += '<p class="sold">Sold out</p>'
        site.pages |= {f"/book/{number}": book_page(number, NEW) for number in renamed}
        return crawl(WRAP_SHADOW_FILL=True, **settings)

    stock(site, range(24))
    crawl()
    expected = right_prices(range(24), 0) | dict.fromkeys(right_prices(range(6), 0))
    broken = day(renamed=range(12, 24))
    assert (broken.code, prices(broken)) == (1, expected) and "price is empty on 12 of 24" in broken.err
    # Nor if the first verdict is on sold-out books alone.
    with (tmp_path / "host/settings.py").open("a") as file:
        file.write("\nimport wrapspiders.shadow.filling as ours\nours._BATCH = 4")
    quiet = day(SCHEDULER_MEMORY_QUEUE="scrapy.squeues.FifoMemoryQueue", CONCURRENT_REQUESTS=1)
    assert (quiet.code, prices(quiet)) == (0, expected)


def test_pages_that_raise_before_the_first_item_belong_to_the_norm(site, crawl, tmp_path):
    spider = tmp_path / "host/spiders/books.py"
    # The shelf of the first list is crawled before the second list is asked for.
    spider.write_text(spider.read_text().replace('css="a[rel=next]"', 'css="a[rel=next]", priority=-1'))
    stock(site, range(30))
    site.pages |= {f"/book/{number}": book_page(number).replace("time>", "b>") for number in range(6)}
    runs = [crawl(CONCURRENT_REQUESTS=1) for _ in range(2)]
    assert [(run.code, run.stats["spider_exceptions/TypeError"]) for run in runs] == [(0, 6), (0, 6)]


def test_a_default_text_counts_as_no_value(site, crawl, tmp_path):
    spider = tmp_path / "host/spiders/books.py"
    spider.write_text(spider.read_text().replace('series::text").get()', 'series::text").get("N/A")'))
    stock(site, range(24))
    assert "published, tags, series\n" in crawl().err
    site.pages = {path: text.replace('"series"', '"cycle"') for path, text in site.pages.items()}
    run = crawl()
    assert run.code == 1 and "series is empty on 8 of 24" in run.err


def test_a_healthy_run_loads_no_learner_and_leaves_nothing_frozen(site, crawl, tmp_path):
    stock(site, range(6))
    crawl()
    with (tmp_path / "host/settings.py").open("a") as file:
        file.write(
            "\nimport atexit, gc, sys\n"
            'atexit.register(lambda: print("wrappers.induction.learn" in sys.modules, gc.get_freeze_count()))'
        )
    assert crawl().out.splitlines()[-1] == "False 0"


def test_a_broken_link_selector_fails_the_run(site, crawl):
    stock(site, range(6))
    crawl()
    site.pages["/list/0"] = site.pages["/list/0"].replace("ol>", "ul>")
    run = crawl()
    assert (run.code, run.stats["finish_reason"]) == (1, "wrapper_empty")


def test_every_style_of_spider_and_item_is_filled_as_it_would_have_been(scrapy, site):
    settings = 'ADDONS = {"wrapspiders.Addon": 500, "scrapy_poet.Addon": 300}\nWRAP_SHADOW = "*"'
    scrapy.project(f"{settings}\nWRAP_SHADOW_FILL = True", styles=EVERY_STYLE)
    runs = []
    for design in (OLD, NEW):
        stock(site, range(18), design)
        runs.append(scrapy.crawl("styles", root=site.url()))
    healthy, mended = runs
    assert (healthy.code, mended.code) == (0, 1)
    assert Counter(json.dumps(item, sort_keys=True) for item in mended.items) == Counter(
        json.dumps(item, sort_keys=True) for item in healthy.items
    )
    counts = {key: number for key, number in mended.stats.items() if key.endswith(("/filled", "/added"))}
    assert counts == {
        "wrap/styles.book.Loaded/filled": 17,
        "wrap/styles.book.Frozen/filled": 17,
        "wrap/styles.by_page_object.Poem/filled": 17,
        "wrap/styles.strict.Model/added": 17,
        "wrap/styles.rows/added": 18,
    }
    assert mended.stats["spider_exceptions/ValidationError"] == 17
    assert 'for row in response.css("li.tile"):' in mended.err


@pytest.mark.parametrize(
    "fault",
    [
        'WRAP_STORE = "/dev/null/store.db"',
        "WRAP_SHADOW = True",
        "import wrapspiders.shadow.filling as ours\nours.examine = None",
    ],
    ids=["store", "setting", "while items wait"],
)
def test_a_fault_of_ours_is_logged_once_and_leaves_the_crawl_alone(site, crawl, tmp_path, fault):
    if "examine" in fault:
        stock(site, range(6))
        crawl()
    with (tmp_path / "host/settings.py").open("a") as file:
        file.write(fault)
    stock(site, range(12), NEW)
    run = crawl(WRAP_SHADOW_FILL=True)
    assert (run.code, run.stats["log_count/ERROR"]) == (0, 1) and "goes on without WRAP_SHADOW" in run.err
    assert prices(run) == dict.fromkeys(right_prices(range(12), 0))


def test_a_spider_that_is_not_named_opens_no_store(site, crawl, tmp_path):
    stock(site, range(3))
    run = crawl(WRAP_SHADOW="films", WRAP_STORE=tmp_path / "store.db")
    assert len(run.items) == 3 and not (tmp_path / "store.db").exists()
    assert "WRAP_SHADOW names no spider of this project: films" in run.err
