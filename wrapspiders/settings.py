"""The settings of this Scrapy project.

The safe defaults of its spiders are in `wrapspiders.safety.defaults`, so that they follow the spiders
into other projects.
"""

BOT_NAME = "wrapspiders"
SPIDER_MODULES = ["wrapspiders.spiders"]
ADDONS = {"wrapspiders.Addon": 500}

LOG_LEVEL = "INFO"
