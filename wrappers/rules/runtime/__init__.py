"""The scanner, which runs a wrapper on the text of a page, and its fast paths."""
