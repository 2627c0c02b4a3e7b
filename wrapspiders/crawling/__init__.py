"""What the bundled spiders are made of: which links to follow, which items are new, and what was lost."""
