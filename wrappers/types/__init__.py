"""The types that a field may have, and how a page's text becomes a value of each."""
