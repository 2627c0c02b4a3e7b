"""What a wrapper's pages and values look like while it works, and how a page departs from that."""
