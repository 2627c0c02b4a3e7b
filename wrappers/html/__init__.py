"""What a browser makes of a page: its syntax, elements, visible text, links and embedded JSON."""
