"""Rules for a list: how it is cut into items, and where it begins and ends."""
