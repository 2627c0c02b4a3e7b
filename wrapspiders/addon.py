"""The add-on: `ADDONS = {"wrapspiders.Addon": 500}`."""

from scrapy.settings import BaseSettings

from wrapspiders.cluster.sharing import share_crawl
from wrapspiders.output.ending import Ending, LastCall
from wrapspiders.shadow.middleware import ShadowMiddleware, ShadowVerdict
from wrapspiders.snowball.storing import PageKeeper
from wrapspiders.tables.coverage import CoverageMiddleware
from wrapspiders.tables.keeping import TableKeeper, wants_only_changes
from wrapspiders.tables.yielding import ChangesMiddleware
from wrapspiders.watching.callbacks import CallbackMiddleware
from wrapspiders.watching.middleware import WatchMiddleware


class Addon:
    """Install the components. They do nothing until a spider uses a wrapper, or a setting asks."""

    def update_settings(self, settings: BaseSettings) -> None:
        # After retries, redirects and decompression.
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", WatchMiddleware, 540)
        # Next to the spider, so that no other middleware meets an interrupted callback.
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", CallbackMiddleware, 10_000)
        settings.setdefault_in_component_priority_dict("EXTENSIONS", TableKeeper, 0)
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", CoverageMiddleware, 541)
        if wants_only_changes(settings):
            # Last, so that the table gets the items as all other spider middlewares leave them.
            settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", ChangesMiddleware, 0)
            settings.set("ITEM_PROCESSOR", LastCall, "addon")
        settings.setdefault_in_component_priority_dict("EXTENSIONS", PageKeeper, 0)
        # After the other extensions have closed.
        settings.setdefault_in_component_priority_dict("EXTENSIONS", Ending, 10_000)
        if settings.get("WRAP_SHADOW"):
            # It sees what the callback gives, before another middleware changes that.
            settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", ShadowMiddleware, 9_999)
            settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", ShadowVerdict, 0)
        share_crawl(settings)
