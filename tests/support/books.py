"""Made-up books, and pages that list them."""

import random

from wrappers import Page

_chance = random.Random(0)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def name(words=1):
    return " ".join("".join(_chance.choices(_SYLLABLES, k=4)).title() for _ in range(words))


AUTHORS = [name(2) for _ in range(30)]
BOOKS = [(name(1 + number % 3), AUTHORS[number % 30]) for number in range(120)]
SEEDS = [{"title": title, "author": author} for title, author in BOOKS[:5]]
ITEM = "<li><b>{}</b> by {}</li>"
ROW = "<tr><td>{}</td><td>{}</td></tr>"
CARD = "<div><h3>{}</h3><p>{}</p></div>"


def listing(layout, rows):
    return "<html><body><h1>A list</h1>" + "\n".join(layout.format(*row) for row in rows) + "</body></html>"


def page(url, layout, rows):
    return Page(listing(layout, rows), url)


def tuples(relation):
    return {tuple(fact.values.values()) for fact in relation.facts}
