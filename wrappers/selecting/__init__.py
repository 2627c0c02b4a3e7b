"""CSS selectors and XPaths that give what a wrapper gives, checked with parsel."""
