"""The add-on: `ADDONS = {"wrapspiders.Addon": 500}`."""

from scrapy.settings import BaseSettings

from wrapspiders.watching.callbacks import CallbackMiddleware
from wrapspiders.watching.middleware import WatchMiddleware


class Addon:
    """Install the middlewares. They do nothing for a spider that uses no wrapper."""

    def update_settings(self, settings: BaseSettings) -> None:
        # After retries, redirects and decompression.
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", WatchMiddleware, 540)
        # Next to the spider, so that no other middleware meets an interrupted callback.
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", CallbackMiddleware, 10_000)
