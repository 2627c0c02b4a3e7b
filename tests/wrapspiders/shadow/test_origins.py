"""Where a field that is on no page comes from, and when that is not known."""

import importlib
import time

import pytest
from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.settings import Settings

from wrapspiders.shadow.origins import learn_origins, value_from
from wrapspiders.shadow.pairs import Pair, passed_values, snapshot
from wrapspiders.shadow.source import code_of

SPIDER = """
import time
from datetime import UTC, date, datetime, timedelta
import scrapy

CURRENCY = "EUR"

class Own(scrapy.Spider):
    name = "own"

    def parse(self, response, item):
        {}
        yield item
"""


@pytest.fixture
def refilled(tmp_path, monkeypatch, request):
    """What a lost item gets for `field`, beside what the spider gives."""

    def run(statement):
        name = f"own_{abs(hash(request.node.name))}"
        (tmp_path / f"{name}.py").write_text(SPIDER.format(statement))
        monkeypatch.syspath_prepend(tmp_path)
        spider = importlib.import_module(name).Own()
        spider.settings, pairs = Settings(), []
        for number in range(6):
            asked = Request(f"http://shop.test/{number}", meta={"depth": 1, "shelf": f"S{number}"})
            item = {"title": f"T{number}"}
            passed, began = passed_values(asked.meta | {"item": item}), time.time()
            items = list(map(snapshot, spider.parse(HtmlResponse(asked.url, request=asked), item)))
            pairs.append(Pair(asked.url, number, items, passed=passed, times=(began, time.time())))
        code = code_of(spider)
        origin = learn_origins(pairs[:-1], code).get("field")
        return origin and value_from(origin, "field", pairs[-1], code), pairs[-1].items[0]["field"]

    return run


@pytest.mark.parametrize(
    "value", ['"shop"', "CURRENCY", "self.name", "response.url", 'response.meta["shelf"]', 'item["title"]']
)
def test_a_value_from_the_code_or_the_request_is_known(refilled, value):
    made, given = refilled(f'item["field"] = {value}')
    assert made == given


@pytest.mark.parametrize(
    "value",
    [
        "datetime.now()",
        "datetime.now(UTC).isoformat()",
        "int(time.time())",
        "date.today()",
        'datetime.now().strftime("%Y-%m-%d %H:%M")',
    ],
)
def test_the_time_is_written_as_the_spider_writes_it(refilled, value):
    made, given = refilled(f'item["field"] = {value}')
    assert type(made) is type(given) and made >= given


@pytest.mark.parametrize(
    "statement",
    [
        'item["field"] = "no" if response.css(".sold") else "yes"',
        'if not response.css(".sold"): item["field"] = "yes"',
        'item["field"] = 1 + len(response.css(".more"))',
        'item["field"] = date.today() - timedelta(len(response.css(".old")))',
    ],
)
def test_a_value_that_another_page_could_change_is_not(refilled, statement):
    assert refilled(statement)[0] is None
