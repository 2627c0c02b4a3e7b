"""The bundled spiders. Scrapy imports every module here whenever a command starts."""
