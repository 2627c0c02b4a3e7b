"""How the snowball spider learns while it crawls, and chooses what to fetch."""
