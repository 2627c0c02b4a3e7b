"""The examples and tables in docs/crawling.md, docs/examples-files.md and docs/commands.md."""

import argparse
import pkgutil
import re
from importlib import import_module

import pytest

from tests.support.bookshop import open_shop
from tests.support.manual import examples
from tests.support.running import ROOT
from wrapspiders import commands
from wrapspiders.safety.defaults import DEFAULTS
from wrapspiders.spiders.wrapper import WrapperSpider
from wrapspiders.tables.examples import read_examples

SUB_COMMANDS = [
    module.name
    for module in pkgutil.iter_modules(commands.__path__)
    if not module.ispkg and module.name != "wrap"
]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_crawls_run(scrapy, site, tmp_path):
    open_shop(site, tmp_path)
    source = examples("crawling.md", "python")[0].replace("https://shop.example/", site.url())
    scrapy.project('SPIDER_MODULES += ["wrapspiders.spiders"]\nDOWNLOAD_DELAY = 0', books=source)
    for command in examples("crawling.md", "sh"):
        run = scrapy(*command.replace("https://shop.example/", site.url()).split()[1:])
        assert "12 items from" in run.out or run.stats["item_scraped_count"] == 12
    assert len(scrapy.crawl("books").items) == 12


def test_every_argument_and_default_is_listed():
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*)", page("crawling.md"), re.MULTILINE))
    assert set(rows) == {*WrapperSpider.arguments, *DEFAULTS}
    assert all(rows[name].startswith(f"`{value}`") for name, value in DEFAULTS.items())


def test_the_examples_files_mean_what_the_page_says(tmp_path):
    (tmp_path / "a.csv").write_text(examples("examples-files.md", "csv")[0])
    (tmp_path / "b.jsonl").write_text(examples("examples-files.md", "jsonl")[0])
    dune, emma, ulysses = read_examples(tmp_path / "a.csv").values()
    assert (dune["tags"], emma["sale"], set(ulysses)) == (["sf", "classic"], None, {"title", "price"})
    [records] = read_examples(tmp_path / "b.jsonl").values()
    assert [record["title"] for record in records] == ["Dune", "Emma"]


@pytest.mark.parametrize("name", SUB_COMMANDS)
def test_every_sub_command_is_listed_with_its_options(name):
    shared, *sections = page("commands.md").split("\n## ")
    [section] = [section for section in sections if section.startswith(f"{name}\n")]
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"wrapspiders.commands.{name}").add_arguments(parser)
    options = set(re.findall(r"(?<![\w-])--[a-z-]+", parser.format_help()))
    assert {option for option in options if option not in shared + section} == set()
