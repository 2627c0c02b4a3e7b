"""What we use of Scrapy and itemloaders that they do not document. If this fails, a part has moved."""

import itemloaders

# Each entry names the module that relies on it.
PROBE = """
import asyncio, scrapy
from scrapy.extensions.feedexport import FeedExporter
from scrapy.pipelines import ItemPipelineManager

class Closing(ItemPipelineManager):
    async def close_spider_async(self):
        scraper = self.crawler.engine.scraper
        has_fired, scraper.slot.closing = scraper.slot.closing.called, None
        await scraper.start_itemproc_async({"output/ending": has_fired}, response=None)

class Probe(scrapy.Spider):
    name = "probe"
    custom_settings = {"ITEM_PROCESSOR": Closing, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}

    async def start(self):
        yield scrapy.Request(self.url + "1", self.probe)

    async def probe(self, response):
        engine = self.crawler.engine
        [slot] = engine.downloader.slots.values()
        await engine.download_async(scrapy.Request(self.url + "2"))
        slot.delay, slot.jitter = 3600, 0
        late = scrapy.Request(self.url + "3")
        download = asyncio.ensure_future(engine.download_async(late))
        while late not in slot.active:
            await asyncio.sleep(0.01)
        is_active = late in engine.downloader.active and engine.downloader.get_slot_key(late) == "127.0.0.1"
        request, waiting = slot.queue.popleft()
        waiting.errback(LookupError())
        [error] = await asyncio.gather(download, return_exceptions=True)
        [feed] = self.crawler.get_extension(FeedExporter).slots
        yield {
            "safety/retry_after": request is late and isinstance(error, LookupError),
            "safety/crawl_delay": is_active and engine.downloader.per_slot_settings == {},
            "cluster/scheduler": engine._slot.inprogress == {response.request}
            and callable(engine._slot.nextcall.schedule),
            "spiders/checkpoints": is_active and not engine.scraper.slot.is_idle(),
            "output/feeds": all(hasattr(feed, name) for name in ("file", "uri", "storage", "feed_options")),
        }
"""


def test_the_private_parts_are_where_we_left_them(scrapy, site):
    site.pages["*"] = "A page"
    scrapy.project(probe=PROBE)
    run = scrapy.crawl("probe", url=site.url())
    holds = {module: is_there for item in run.items for module, is_there in item.items()}

    parent = itemloaders.ItemLoader()
    itemloaders.ItemLoader(parent=parent).add_value("name", "Dune")
    parent._values["year"] = [1965]
    holds["loader/loading"] = parent.load_item() == {"name": ["Dune"], "year": [1965]}

    assert len(holds) == 7 and all(holds.values()), (holds, run.err)
    assert site.paths == ["/1", "/2"]
