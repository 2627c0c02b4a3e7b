"""Recognise fields that have a profile among the slots of other pages: the search of a repair."""
