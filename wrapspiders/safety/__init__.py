"""What keeps a crawl polite, and safe on the open web."""
