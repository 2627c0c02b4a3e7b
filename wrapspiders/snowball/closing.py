"""Let a spider hand in items after its last response, however the crawl ends."""

from typing import Any

from scrapy.pipelines import ItemPipelineManager


class LastCall(ItemPipelineManager):
    """No signal comes between the last response and the closing of the pipelines."""

    async def close_spider_async(self) -> None:
        spider: Any = self.crawler and self.crawler.spider
        if slot := spider.crawler.engine.scraper.slot:
            slot.closing = None  # it has fired, and each further item would fire it again
        try:
            await spider.hand_in_facts()
        finally:
            await super().close_spider_async()
