"""A small tea shop on loopback, for `scrapy wrap demo` and the tutorial."""
