"""`scrapy wrap`. Each module beside `wrap.py` is one of its sub-commands."""
