"""The labeller from end to end: the real command, in real headless Chromium."""

import json
import re
import shlex
from contextlib import ExitStack
from dataclasses import replace
from random import Random

import pytest

import wrappers
from tests.support import bookshop, changing_shop
from tests.support.labelling import labeller
from tests.support.manual import examples
from tests.support.running import read_jsonl
from tests.support.site import Reply, Site
from wrappers.editing import rename_fields, set_types
from wrapspiders.demo.catalogue import TEAS
from wrapspiders.demo.shop import Shop

PATIENCE_MS = 45_000
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><rect width="40" height="40"/></svg>'


@pytest.fixture
def start(browser, scrapy):
    """Run the command with these words and open its address."""
    with ExitStack() as running:
        errors = []

        def open_tab(*words):
            context = running.enter_context(browser.new_context(viewport={"width": 1366, "height": 768}))
            context.set_default_timeout(PATIENCE_MS)
            context.on("weberror", lambda error: errors.append(str(error.error)))
            return Tab(context, running.enter_context(labeller(scrapy, *words)))

        yield open_tab
        assert not errors


class Tab:
    def __init__(self, context, server):
        self.context, self.server = context, server
        self.open()

    def open(self):
        self.window = self.context.new_page()
        self.page = self.window.frame_locator("#frame")
        self.window.goto(self.server.url)
        self.settle()

    def settle(self):
        self.window.wait_for_selector("body[aria-busy=false] #frame[data-ready]")

    def press(self, *keys):
        for key in keys:
            self.window.keyboard.press(key)
            self.settle()

    def push(self, name):
        self.window.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def name(self, field):
        self.window.get_by_label("Field name").fill(field)
        self.press("Enter")

    def label(self, selector, field, take=None):
        self.page.locator(selector).click()
        if take:
            self.push(take)
        self.name(field)

    def select(self, selector, part):
        """Drag the mouse over a part of an element's text."""
        left, right, middle = self.page.locator(selector).evaluate(
            """(element, part) => {
                const node = [...element.childNodes].find((n) => n.nodeType === 3 && n.data.includes(part));
                const range = new Range();
                range.setStart(node, node.data.indexOf(part));
                range.setEnd(node, node.data.indexOf(part) + part.length);
                const box = range.getBoundingClientRect();
                return [box.left + 1, box.right - 1, box.top + box.height / 2];
            }""",
            part,
        )
        frame = self.window.locator("#frame").bounding_box()
        # Playwright's own drag waits for a timer in each frame, and this frame runs none.
        devtools = self.context.new_cdp_session(self.window)
        mouse = {"y": frame["y"] + middle, "button": "left", "clickCount": 1}
        for event, x in (("mousePressed", left), ("mouseMoved", right), ("mouseReleased", right)):
            devtools.send("Input.dispatchMouseEvent", {"type": event, "x": frame["x"] + x, **mouse})

    def cells(self, field, page=None):
        rows = "tbody" if page is None else f'tbody[data-page="{page}"]'
        return self.window.locator(f'{rows} .cell[data-field="{field}"]')

    def column(self, field, page=None):
        return self.cells(field, page).all_text_contents()

    def marks(self, field):
        found = self.window.locator(f'#marks .mark[data-field="{field}"]')
        found.first.wait_for()
        return found

    def text(self, selector):
        return self.window.locator(selector).inner_text()

    def save(self):
        self.press("Control+s")
        return self.text("dialog pre")


def test_from_clicks_on_the_demo_shop_to_a_crawl(start, scrapy, tmp_path):
    documented = examples("labeller.md", "sh")[0].splitlines()[1]
    tea = next(tea for tea in TEAS if f"{tea.path} " in documented)
    with Shop() as shop:
        tab = start(*documented.replace("http://127.0.0.1:8321", shop.url).split()[3:], "--gather", "8")
        assert tea.price in tab.column("price")  # proposed, before any label
        tab.label("h1", "name")
        tab.label(".price", "price")
        tab.label(".was", "was")
        tab.label("td >> nth=1", "origin")
        for number in range(len(tea.tags)):
            tab.page.locator(".tags li").nth(number).click()
            tab.window.get_by_label("One of several values").check()
            tab.name("tags")
        assert tab.column("tags", 0) == list(tea.tags)
        assert len(set(tab.column("name"))) == 9

        mark, price = tab.marks("price").bounding_box(), tab.page.locator(".price").bounding_box()
        assert mark == pytest.approx(price, abs=5)

        assert "More labels" not in tab.text("#advice")
        tab.window.locator('.cell.doubtful[data-field="was"]').first.click()
        tab.push("Absent")
        assert len(set(tab.column("name"))) == 9
        for _ in range(3):
            if "More labels would change nothing" not in tab.text("#advice"):
                tab.press(*([] if "Check this page" in tab.text("#advice") else ["n"]), "c")
        assert "More labels would change nothing" in tab.text("#advice")

        _, *words = shlex.split(tab.save())
        run = scrapy(*words, "-sDOWNLOAD_DELAY=0")
    assert run.code == 0, run.err
    items = {item["name"]: item for item in read_jsonl(tmp_path / "teas.jsonl")}
    assert [{"was": None} | items[one.name] for one in TEAS] == [
        one.labels | {"page": shop.url + one.path} for one in TEAS
    ]
    assert read_jsonl(tmp_path / "teas.examples.jsonl")[0] == {"page": shop.url + tea.path} | tea.labels


def catalogue(page):
    return [
        {
            "title": f"Tale {bookshop.WORDS[n]} {page}",
            "link": f"/book/{page}{n}",
            "price": f"${page + 1}{n}.25",
        }
        for n in range(6)
    ]


def catalogue_page(page):
    row = '<tr><td><a href="{link}">{title}</a></td><td>{price}</td></tr>'
    rows = "".join(row.format(**book) for book in catalogue(page))
    offer = '<tr class="offer"><td><a href="/club">Join the club</a></td><td>$5.00</td></tr>'
    return bookshop.frame(
        f'<table>{rows}{offer}</table><p><a rel="next" href="/list/{(page + 1) % 3}">Next</a>'
    )


def test_a_list_is_labelled_ended_reopened_and_crawled(start, scrapy, site, tmp_path):
    site.pages |= {f"/list/{page}": catalogue_page(page) for page in range(3)}
    words = site.url("/list/0"), "--gather", "1"
    tab = start(*words)
    assert tab.window.locator("#proposed").is_visible()
    for number in (0, 1):
        tab.label(f"td a >> nth={number}", "title")
    tab.label("td a >> nth=0", "link", take="Link")
    tab.push("This page (7)")
    tab.cells("title").nth(5).click()
    tab.press("Escape")
    tab.window.get_by_role("button", name="6", exact=True).click()
    tab.push("The list ends here")
    assert tab.column("title") == [book["title"] for book in catalogue(0)]
    assert tab.window.locator("#table .cell.labelled").count() == 3

    tab.cells("link").nth(2).click()
    tab.push("Pick on the page")
    tab.page.locator("td a >> nth=2").click()
    tab.settle()
    assert tab.column("link")[2] == site.url("/book/02")
    tab.push("One record a page")
    tab.push("Cancel")

    tab.push("Open another address")
    tab.window.get_by_label("Address", exact=True).fill(site.url("/list/2?new"))
    site.pages["/list/2?new"] = catalogue_page(2)
    tab.press("Enter")
    tab.window.get_by_role("option", name="?new").wait_for(state="attached")
    tab.window.get_by_label("Rename title", exact=True).fill("name")
    command = tab.save()
    saved = (tmp_path / "wrapper.json").read_bytes()

    tab.server.process.kill()
    tab = start(*words)
    assert "?new" in tab.text("#pages")
    assert tab.column("name", 0)[:2] == ["Tale Amber 0", "Tale Salt 0"]
    tab.page.locator("td >> nth=1").click()
    tab.window.get_by_label("Field name").fill("price")
    tab.press("Control+s")
    assert (tmp_path / "wrapper.json").read_bytes() == saved
    tab.push("Replace")
    assert tab.text("dialog pre") == command

    run = scrapy(*shlex.split(command)[1:], "-sDOWNLOAD_DELAY=0")
    assert run.code == 0, run.err
    assert sorted(
        (one["name"], one["link"], one["price"]) for one in read_jsonl(tmp_path / "wrapper.jsonl")
    ) == sorted(
        (book["title"], site.url(book["link"]), book["price"])
        for page in range(3)
        for book in catalogue(page)
    )


def test_a_failed_crawl_opens_on_its_pages_and_one_label_mends_it(start, scrapy, site, tmp_path):
    site.pages |= bookshop.pages(8)
    pages = [wrappers.Page(site.pages[f"/book/{n}"], site.url(f"/book/{n}")) for n in range(4)]
    labels = {key: bookshop.book(0)[key] for key in ("title", "price")}
    wrappers.learn([wrappers.Example(pages[0], labels)], pages).save(tmp_path / "books.json")
    site.pages |= {
        path: re.sub('<p class="price">(.*?)</p>', r"<b>\1</b>", text) for path, text in site.pages.items()
    }
    crawl = (
        "wrap",
        "crawl",
        "books.json",
        site.url("/"),
        "-O",
        "books.jsonl",
        "-sDOWNLOAD_DELAY=0",
        "-sWRAP_MODE=stop",
    )
    assert "scrapy wrap label books.json" in scrapy(*crawl).out

    tab = start("books.json", "--gather", "0")
    assert "that the last crawl withheld: price" in tab.server.greeting
    assert "price" in tab.text("#advice")
    tab.label("b", "price")
    tab.press("Control+s")
    assert "“price” changes" in tab.text("dialog")
    tab.push("Replace")
    assert scrapy(*crawl).code == 0
    assert {one["price"] for one in read_jsonl(tmp_path / "books.jsonl")} == {
        bookshop.book(n)["price"] for n in range(8)
    }


def notice_page(number):
    words = f"The {bookshop.WORDS[number]} fair opens early this year, and the stalls stay until dusk. " * 2
    badge = '<em class="badge">Free</em>' if number % 2 == 0 else ""
    return bookshop.frame(
        f'<h1>{bookshop.WORDS[number]} fair</h1>{badge}<p class="day">0{number + 1}/03/2026</p>'
        f'<b>1.2{number}0,50 €</b><div class="body"><p>{words}</p>\n<p>{words}Bring a coat.</p></div>'
    )


def test_types_and_long_texts_show_as_the_crawl_gives_them(start, scrapy, site, tmp_path):
    site.pages |= {f"/fair/{number}": notice_page(number) for number in range(5)}
    site.pages["/"] = bookshop.frame("".join(f'<a href="/fair/{number}">Fair</a>' for number in range(5)))
    tab = start(site.url("/fair/0"))
    for selector, name in (("h1", "name"), ("b", "cost"), (".day", "day"), (".badge", "free")):
        tab.label(selector, name)
    tab.page.locator(".body p").first.click()
    tab.push("Take the element around it")
    tab.name("body")
    tab.push("Use number")
    tab.push("Use paragraphs")
    for name, kind in (("free", "flag"), ("name", "number"), ("day", "date")):
        tab.window.get_by_label(f"Type of {name}").select_option(kind)
        tab.settle()
    assert "is not a number" in tab.text("#toast")
    tab.window.get_by_label("2026-03-01").check()
    tab.push("Use that")
    tab.window.get_by_label("Rename cost", exact=True).fill("price")
    command = tab.save()
    columns = {name: tab.column(name) for name in ("name", "price", "day", "free", "body")}
    assert [columns[name][0] for name in ("price", "day", "free")] == ["1200.5", "2026-03-01", "true"]
    assert "dusk.\n\nThe" in columns["body"][0]

    assert scrapy(*shlex.split(command)[1:], "-sDOWNLOAD_DELAY=0").code == 0
    items = read_jsonl(tmp_path / "wrapper.jsonl")
    crawled = [
        [one if isinstance(one, str) else json.dumps(one) for one in map(i.get, columns)] for i in items
    ]
    assert sorted(crawled) == sorted(map(list, zip(*columns.values(), strict=True)))
    assert scrapy.wrap("learn", "wrapper.examples.jsonl", "-o", "again.json").code == 0
    again = wrappers.load(tmp_path / "again.json")
    assert sorted(again.extract(notice_page(n))[0]["day"] for n in range(5)) == sorted(columns["day"])


def test_another_sites_fields_are_proposed_and_a_click_adds_the_one_not_found(start, site, tmp_path):
    shop = changing_shop.Shop(site, 8)
    like = rename_fields(shop.learn(), {"weight": "zq"})
    set_types(like, {"zq": "number"}).save(tmp_path / "like.json")
    shop.design = replace(changing_shop.NEW, order=("author", "price", "isbn"))
    site.pages |= {
        f"/book/{n}": shop.design.page(changing_shop.book(n + 30)).replace(
            "</main>", f"<u>Shelf {n + 2}</u></main>"
        )
        for n in range(8)
    }
    tab = start(shop.url(0), "--like", "like.json")
    assert "zq" in tab.text("#advice")
    tab.page.locator("u").click()
    tab.push("zq")
    tab.save()
    wanted = changing_shop.book(35) | {"zq": 7}
    del wanted["weight"]
    assert wrappers.load(tmp_path / "wrapper.json").extract(site.pages["/book/5"]) == [wanted]


def work_at_random(tab, chance):
    """Label a value rightly, or press any button that a cell of the table offers."""
    if chance.random() < 0.5 or not tab.window.locator("td .cell").count():
        selector, name = chance.choice([("h1", "title"), (".price", "price"), ("li >> nth=0", "tag")])
        tab.label(selector, name)
        if tab.window.locator("#popover .answer").first.is_visible():
            tab.press("3")
        return
    chance.choice(tab.window.locator("td .cell").all()).click()
    buttons = tab.window.locator("#popover").get_by_role(
        "button", name=re.compile("Right|Absent|Remove|Forget")
    )
    buttons.first.wait_for()
    chance.choice(buttons.all()).click()
    tab.settle()


def save_anyway(tab):
    tab.press("Control+s")
    if not tab.window.locator("dialog pre").is_visible():
        tab.press("Enter")
    return tab.text("dialog pre")


@pytest.mark.parametrize("seed", [0])
def test_after_random_work_and_a_reopening_the_crawl_gives_the_table(start, scrapy, site, tmp_path, seed):
    chance = Random(seed)
    site.pages |= bookshop.pages(6)
    for _ in range(2):
        tab = start(site.url("/book/0"))
        tab.label("h1", "title")
        for _ in range(4):
            work_at_random(tab, chance)
        command = save_anyway(tab)
        names = tab.window.locator("thead th").all_inner_texts()
        rows = [row.locator(".cell").all_inner_texts() for row in tab.window.locator("tbody tr").all()]
        tab.server.process.kill()
    table = [
        {name: text for name, text in zip(names, row, strict=True) if text not in ("—", "absent", "missing")}
        for row in rows
    ]
    assert scrapy(*shlex.split(command)[1:], "-sDOWNLOAD_DELAY=0").code == 0
    crawled = {item.pop("page"): item for item in read_jsonl(tmp_path / "wrapper.jsonl")}
    assert crawled == {page: row for row in table if (page := site.url(row.pop("Page"))) and row}


def shelf(page):
    return [
        {
            "title": f"Tale {bookshop.WORDS[n]} {page}",
            "link": f"/book/{page}{n}",
            "cover": f"/covers/{page}{n}.svg",
            "year": f"19{page + 5}{n}",
            "editions": [{"price": f"${page + 1}{n}.{e}5"} for e in range(2 + n // 3)],
        }
        for n in range(4)
    ]


def shelf_page(page):
    cards = "".join(
        f'<div class="book"><img src="{book["cover"]}"><h3><a href="{book["link"]}">{book["title"]}</a></h3>'
        f'<p class="year">Rock &amp; roll 🎸, printed in {book["year"]} abroad</p><ul>'
        + "".join(f"<li><b>{edition['price']}</b></li>" for edition in book["editions"])
        + "</ul></div>\r\n"
        for book in shelf(page)
    )
    return f'<html><head><link rel="stylesheet" href="/css/site.css"></head><body>{cards}</body></html>'


def test_a_nested_list_with_links_images_and_parts_of_a_text(start, site, tmp_path):
    css = {"Content-Type": "text/css"}
    site.pages |= {
        "/list/0": shelf_page(0),
        "/list/1": shelf_page(1),
        "/css/site.css": Reply('@import "more.css"; .book { float: left; width: 240px }', headers=css),
        "/css/more.css": Reply("h3 { text-transform: uppercase }", headers=css),
        "*": Reply(SQUARE, headers={"Content-Type": "image/svg+xml"}),
    }
    tab = start(site.url("/list/0"), site.url("/list/1"), "--gather", "0")
    tab.page.locator("h3 >> nth=0").filter(has_text="Tale").wait_for()
    tab.window.wait_for_function("() => frames[0].document.readyState === 'complete'")
    assert tab.page.locator("h3 >> nth=0").inner_text() == "TALE AMBER 0"
    assert tab.page.locator("img >> nth=0").evaluate("image => image.naturalWidth") == 40

    tab.label("h3 a >> nth=0", "title")
    tab.label("h3 a >> nth=0", "link", take="Link")
    tab.label("img >> nth=0", "cover")
    tab.select(".year >> nth=0", "1950")
    tab.name("year")
    for number in range(4):
        tab.label(f"li b >> nth={number}", "editions.price")
    assert tab.marks("year").count() == 4
    assert tab.marks("year").first.bounding_box()["width"] < 50
    tab.save()

    found = wrappers.load(tmp_path / "wrapper.json").extract(
        wrappers.Page(shelf_page(2), site.url("/list/2"))
    )
    assert found == [book | {key: site.url(book[key]) for key in ("link", "cover")} for book in shelf(2)]


def test_the_keyboard_alone_labels_corrects_and_undoes(start, tmp_path):
    for number in range(4):
        (tmp_path / f"{number}.html").write_text(bookshop.detail_page(bookshop.book(number)))
    (tmp_path / "books.csv").write_text("Page;Title\r\n0.html;Amber Amber 0\r\n")
    tab = start("books.csv")
    tab.press("f", "ArrowRight", "ArrowRight", "ArrowRight", "Enter")
    assert tab.window.get_by_label("Value", exact=True).input_value() == "tag0"
    tab.name("tag")
    tab.press("ArrowRight", "Enter")
    tab.name("tag")
    assert "tag is already “tag0”" in tab.text("#popover")
    tab.press("2")
    assert tab.column("tag", 0) == ["tag0", "tag3"]
    tab.press("Control+z")
    assert tab.column("tag", 0) == ["tag0"]
    tab.press("Control+Shift+Z")
    assert tab.column("tag", 0) == ["tag0", "tag3"]

    tab.press("t", "ArrowDown", "ArrowRight", "Delete")
    assert "“title” is labelled absent, but the wrapper finds" in tab.text("#advice")
    tab.press("Control+z", "Enter")
    tab.window.get_by_label("Value", exact=True).fill("Unheard of")
    tab.press("Enter")
    assert "is not on this page" in tab.text("#popover")
    tab.press("Escape")
    assert tab.window.locator("#popover").is_hidden()
    assert tab.save() == "scrapy wrap extract books.json ."


def test_proposals_are_edited_corrected_and_outlive_the_tab_and_the_process(start, site, tmp_path):
    site.pages |= bookshop.pages(8)
    words = site.url("/book/0"), "--gather", "4"
    tab = start(*words)
    tab.window.get_by_role("button", name="Drop tags").dblclick()
    tab.settle()
    assert tab.window.locator("#toast").is_hidden()
    tab.window.get_by_label("Rename title", exact=True).fill("name")
    tab.press("Enter")
    tab.cells("price", 0).click()
    tab.push("Pick on the page")
    tab.select(".price", "3.10")
    tab.settle()
    assert tab.column("price", 0) == ["3.10"]
    assert not any("$" in price for price in tab.column("price"))

    tab.window.close()
    tab.open()
    assert tab.column("price", 0) == ["3.10"]

    tab.server.process.kill()
    tab.press("Control+z")
    assert "The labeller has stopped" in tab.text("#toast")
    site.pages["/book/0"] = Reply(status=410)
    tab = start(*words)
    assert "Going on with the unsaved labels" in tab.server.greeting
    assert (tab.column("name", 0), tab.column("price", 0), tab.column("tags")) == (
        ["Amber Amber 0"],
        ["3.10"],
        [],
    )

    (tmp_path / "wrapper.json").write_text("mine")
    tab.push("Save")
    tab.push("Cancel")
    assert (tmp_path / "wrapper.json").read_text() == "mine"
    tab.push("Save")
    tab.push("Replace")
    assert "scrapy wrap crawl" in tab.text("dialog pre")
    assert wrappers.load(tmp_path / "wrapper.json").field_names.count("name") == 1


def test_a_page_runs_no_script_calls_nobody_and_stays_text(start, tmp_path):
    words = "<img src=x onerror=top.ran=1><b>bold</b>"
    with Site() as other:
        (tmp_path / "look.css").write_text("h1 { color: rgb(1, 2, 3) } #late { display: none }")
        (tmp_path / "page.html").write_text(f"""<html><head>
            <meta http-equiv="refresh" content="0; url={other.url("/refresh")}">
            <link rel="stylesheet" href="look.css"><link rel="stylesheet" href="{other.url("/style")}">
            <script>top.ran = 1; fetch("/api/undo", {{method: "POST"}})</script>
            <script src="{other.url("/script")}"></script>
            <style>body {{ background: image-set("{other.url("/set")}" 1x, "/api/state" 2x) }}</style>
            </head><body onload="top.ran = 1">
            <h1>{words.replace("<", "&lt;")}</h1><noscript><p id="without">Scripts are off</p></noscript>
            <img src="{other.url("/image")}" onerror="top.ran = 1">
            <img name="createTreeWalker" src="/api/state">
            <a id="away" href="{other.url("/link")}" target="_top">Away</a><p id="late">Shown by a script</p>
            <form action="{other.url("/form")}"><button>Send</button></form>
            <iframe src="{other.url("/frame")}"></iframe><svg onload="top.ran = 1"></svg></body></html>""")
        tab = start("page.html")
        answered = []
        tab.context.on("response", lambda response: answered.append(response.request))
        tab.window.reload()
        tab.settle()
        tab.label("h1", "<i>name</i>")
        for selector in ("button", "#away"):
            tab.page.locator(selector).click()
            tab.press("Escape")
        assert tab.column("<i>name</i>") == [words]
        assert tab.window.locator("img, b, i").count() == 0
        assert tab.window.evaluate("window.ran") is None
        assert tab.page.locator("#without").is_visible()
        assert tab.page.locator("h1").evaluate("h1 => getComputedStyle(h1).color") == "rgb(1, 2, 3)"
        assert not [one.url for one in answered if "/api/" in one.url and one.frame != tab.window.main_frame]
        assert other.visits == []
        assert tab.page.locator("#late").is_hidden()
        tab.press("p")
        assert tab.page.locator("#late").is_visible()


def test_plain_text_is_labelled_by_selecting(start, tmp_path):
    for number, room in enumerate(["Hall 12", "Annex 7", "Tower 301"]):
        (tmp_path / f"{number}.txt").write_bytes(
            f"Talk <{number}> & tea\r\nRoom: {room}\r\nAll welcome".encode()
        )
    tab = start("0.txt", "1.txt", "2.txt")
    tab.select("pre", "Hall 12")
    tab.name("room")
    assert sorted(tab.column("room")) == ["Annex 7", "Hall 12", "Tower 301"]
