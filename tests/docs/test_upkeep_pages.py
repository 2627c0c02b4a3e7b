"""The examples in docs/loader.md and docs/maintenance.md."""

import json
import re
import shlex

from scrapy.http import HtmlResponse

from tests.support import bookshop
from tests.support.changing_shop import status
from tests.support.running import ROOT
from wrapspiders import WrapperLoader


def blocks(name, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / name).read_text(encoding="utf-8"), re.DOTALL
    )


def test_the_project_crawls_and_the_commands_run(scrapy, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings, spider, _ = blocks("loader.md", "python")
    settings = settings.replace("myproject", "host") + "COOKIES_ENABLED = False"
    package = scrapy.project(settings, books=spider.replace("https://shop.example/", site.url()))
    (package / "wrappers").mkdir()
    bookshop.open_shop(site, package / "wrappers")

    items = scrapy.crawl("books").items
    expected = [
        {"sale": None, **book, "price": float(book["price"][1:]), "url": site.url(f"/book/{number}")}
        for number, book in enumerate(map(bookshop.book, range(12)))
    ]
    assert sorted(items, key=lambda item: item["price"]) == expected

    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, items)))
    for line in "".join(blocks("maintenance.md", "sh")).splitlines():
        _, _, command, *words = shlex.split(line, comments=True)
        run = status(*words, BOT_NAME="host") if command == "status" else scrapy.wrap(command, *words)
        assert run.code == 0, line + run.out + run.err


def test_the_list_page_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bookshop.row_wrapper().save("rows.json")
    example = {"WrapperLoader": WrapperLoader}
    exec(blocks("loader.md", "python")[2], example)
    response = HtmlResponse("http://shop.example/", body=bookshop.list_page(range(4)), encoding="utf-8")
    assert list(example["parse_list"](response))[1] == {
        "shop": "Corner Books",
        "link": "http://shop.example/book/1",
        "stock": "21 left",
        "title": bookshop.book(1)["title"],
        "section": "Catalogue",
    }
