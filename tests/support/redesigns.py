"""Generated sites, of detail pages or of lists, and the many ways in which one may be redesigned."""

import json
from dataclasses import dataclass, replace
from random import Random

import wrappers

WORDS = [
    "amber",
    "salt",
    "winter",
    "harbour",
    "glass",
    "iron",
    "paper",
    "orchard",
    "lantern",
    "river",
    "moss",
    "night",
    "copper",
    "garden",
    "letter",
    "island",
    "stone",
    "summer",
    "bridge",
    "forest",
    "mirror",
    "tide",
]
GIVEN_NAMES = ["Ada", "Boris", "Chloe", "Dmitri", "Elena", "Farid", "Greta", "Hugo", "Imani", "Jonas"]
SURNAMES = ["Okafor", "Lindqvist", "Moreau", "Tanaka", "Novak", "Ferreira", "Walsh", "Adeyemi", "Kowalski"]
FIELDS = ("author", "editor", "price", "pages", "stock", "prize")
CAPTIONS = {
    "same": ("Author", "Editor", "Price", "Pages", "Stock", "Prize"),
    "reworded": ("Author name", "Series editor", "Our price", "Number of pages", "Stock left", "Prize won"),
    "new": ("Written by", "Prepared by", "Yours for", "Extent", "Copies", "Honours"),
}
EXTRA_CAPTIONS = {
    "former": "Was",
    "members": "Members' price",
    "shipping": "Shipping",
    "reader": "Read by",
    "deposit": "Deposit",
}
ROWS = {
    "table": ("<table{}>{}</table>", "<tr><th>{caption}</th><td{css}>{value}</td></tr>"),
    "grid": ("<div{}>{}</div>", "<div><em>{caption}</em> <span{css}>{value}</span></div>"),
    "terms": ("<dl{}>{}</dl>", "<dt>{caption}</dt><dd{css}>{value}</dd>"),
    "lines": ("<ul{}>{}</ul>", "<li{css}>{caption}: {value}</li>"),
    "bare": ("<div{}>{}</div>", "<p{css}>{value}</p>"),
}


def person(random):
    return f"{random.choice(GIVEN_NAMES)} {random.choice(SURNAMES)}"


def money(amount):
    return f"${amount:,.2f}"


def book(number, price_factor=1.0):
    """All that a site may show of a book."""
    random = Random(number)
    price = random.uniform(8, 90)
    return {
        "title": " ".join(random.sample(WORDS, random.randint(3, 6))).capitalize(),
        "author": person(random),
        "editor": person(random),
        "price": money(price * price_factor),
        "pages": str(random.randint(90, 900)),
        "stock": str(random.randint(20, 400)),
        "prize": f"{random.choice(SURNAMES)} Medal {random.randint(1950, 2020)}" if number % 3 == 1 else None,
        "former": money(price if price_factor < 1 else price * price_factor * 1.25),
        "members": money(price * price_factor * 0.9),
        "shipping": money(random.uniform(3, 12)),
        "reader": person(random),
        "deposit": money(random.uniform(8, 90)),
    }


@dataclass(frozen=True)
class Design:
    """`rows` is a key of ROWS or, for a list, "columns". `classes` is "named", "none" or a seed of hashes."""

    is_list: bool = False
    rows: str = "table"
    classes: str = "named"
    captions: str = "same"
    order: tuple = FIELDS
    heading: str = "h1"
    price_factor: float = 1.0
    has_related: bool = False
    has_json: bool = False

    def url(self, number):
        return f"https://books.test/{'shelf' if self.is_list else 'book'}/{number}"

    def books(self, number):
        numbers = range(10 * number, 10 * number + 5 + number % 3) if self.is_list else [number]
        return [book(n, self.price_factor) for n in numbers]

    def records(self, number):
        shown = ["title", *(name for name in self.order if name in FIELDS)]
        return [{name: values[name] for name in shown if values[name]} for values in self.books(number)]

    def page(self, number):
        books = self.books(number)
        title = f"Shelf {number}" if self.is_list else books[0]["title"]
        content = self._columns(books) if self.rows == "columns" else "\n".join(map(self._card, books))
        data = {"@type": "Book", "name": title, "offers": {"price": books[0]["price"][1:]}}
        script = f'<script type="application/ld+json">{json.dumps(data)}</script>' * self.has_json
        related = "".join(
            f'<li><a href="/book/{n}">{book(n)["title"]}</a>'
            f" <b{self._css('price')}>{book(n)['price']}</b></li>"
            for n in range(number + 1, number + 4 * self.has_related)
        )
        return wrappers.Page(
            f"<html><head><title>{title} | Corner Books</title>{script}</head><body>"
            f'<nav{self._css("menu")}><a href="/">Home</a> <a href="/cart">Cart</a></nav>'
            f"<main{self._css('content')}>{content}</main><aside><ul>{related}</ul></aside>"
            "<footer><p>Free delivery over $25.00</p></footer></body></html>",
            self.url(number),
        )

    def pages(self, numbers):
        return [self.page(number) for number in numbers]

    def learn(self, unlabelled=range(3, 12)):
        examples = []
        for number in range(3):
            labels = [dict.fromkeys({"prize"} & set(self.order)) | record for record in self.records(number)]
            examples.append(wrappers.Example(self.page(number), labels if self.is_list else labels[0]))
        return wrappers.learn(examples, self.pages(unlabelled))

    def _css(self, name):
        if self.classes == "none":
            return ""
        hashed = "".join(Random(self.classes + name).choices("bcdfghjkmpqvwxz", k=6))
        return f' class="{name if self.classes == "named" else hashed}"'

    def _caption(self, name):
        return EXTRA_CAPTIONS.get(name) or CAPTIONS[self.captions][FIELDS.index(name)]

    def _shown(self, values, name):
        return f"<del>{values[name]}</del>" if name == "former" else values[name] or ""

    def _card(self, values):
        frame, row = ROWS[self.rows]
        rows = "".join(
            row.format(caption=self._caption(name), css=self._css(name), value=self._shown(values, name))
            for name in self.order
            if values[name]
        )
        heading = {"h1": "h3", "h2": "h4"}.get(self.heading, "div") if self.is_list else self.heading
        return (
            f"<article{self._css('book')}><{heading}{self._css('title')}>{values['title']}</{heading}>"
            f"{frame.format(self._css('facts'), rows)}</article>"
        )

    def _columns(self, books):
        head = "".join(f"<th>{self._caption(name)}</th>" for name in self.order)
        rows = "".join(
            f"<tr{self._css('book')}><td{self._css('title')}>{values['title']}</td>"
            + "".join(f"<td{self._css(name)}>{self._shown(values, name)}</td>" for name in self.order)
            + "</tr>\n"
            for values in books
        )
        return f"<table{self._css('shelf')}><tr><th>Title</th>{head}</tr>\n{rows}</table>"


def random_site(random):
    is_list = random.random() < 0.4
    rows = random.choice([*ROWS, *["columns"] * 3 * is_list])
    classes = random.choice(["named", "old"] if rows == "bare" else ["named", "old", "none"])
    return Design(is_list, rows, classes)


def redesign(design, random):
    """The design after one to three changes."""
    for change in random.sample(CHANGES, random.randint(1, 3)):
        design = replace(design, **change(design, random))
    if design.rows == "bare" and set(design.order) & {"reader", "deposit", "members"}:
        return replace(design, rows="grid")  # without its caption, not even a person knows a stand-in
    return design


def _swapped(design, random):
    one, other = random.choice([("author", "editor"), ("pages", "stock"), ("author", "price")])
    return {"order": tuple({one: other, other: one}.get(name, name) for name in design.order)}


def _with_extra(design, random):
    order = list(design.order)
    order.insert(random.randrange(len(order)), random.choice(list(EXTRA_CAPTIONS)))
    return {"order": tuple(dict.fromkeys(order))}


def _on_sale(design, _):
    order = [shown for name in design.order for shown in (["former"] * (name == "price") + [name])]
    return {"order": tuple(dict.fromkeys(order)), "price_factor": 0.8}


def _without_one(design, random):
    gone = random.choice(FIELDS)
    return {"order": tuple(name for name in design.order if name != gone)}


def _with_stand_in(design, random):
    gone, lookalike = random.choice([("author", "reader"), ("price", "deposit"), ("price", "members")])
    return {"order": tuple(dict.fromkeys(lookalike if name == gone else name for name in design.order))}


CHANGES = [
    lambda _, random: {"classes": f"new{random.random()}", "heading": random.choice(["h1", "h2", "div"])},
    lambda design, random: {"rows": random.choice([*ROWS, *["columns"] * design.is_list])},
    lambda design, random: {"order": tuple(random.sample(design.order, len(design.order)))},
    lambda _, random: {"captions": random.choice(["reworded", "new"])},
    lambda _, random: {"price_factor": random.choice([0.5, 1.1, 30])},
    lambda design, _: {"has_related": True, "has_json": not design.is_list},
    _swapped,
    _with_extra,
    _on_sale,
    _without_one,
    _with_stand_in,
]
