"""Watch the wrappers that a crawl uses: check each page, hold back suspect ones, repair, replay."""
