"""Generated shops, and small changes to them after which the right records are known.

A seed picks the shop's markup, language and currency, one change, and whether that is made to every product
or to a tenth of them. A change is harmless if a careful person would want the crawl to go on.
"""

import json
from dataclasses import dataclass, field
from random import Random

import wrappers
from tests.support.redesigns import WORDS, person
from wrappers.maintenance.following import known_urls
from wrappers.maintenance.inspection import inspect_page
from wrappers.maintenance.verification import judge

SAID = {
    "en": "Price|Was|Now|Regular price|Sale price|Sold out|Shipping|a month|Total|Recently viewed|Series|New",
    "de": "Preis|Statt|Jetzt|Normalpreis|Aktionspreis|Ausverkauft|Versand|im Monat|Summe|Gesehen|Reihe|Neu",
    "fi": "Hinta|Ennen|Nyt|Normaalihinta|Tarjous|Loppu|Toimitus|kuussa|Yhteensä|Katsotut|Sarja|Uutuus",
}
KEYS = "price was now regular sale sold_out shipping monthly total recent series new".split()
PER_PAGE, LIST_PAGES, PRODUCTS, TAUGHT = 8, 12, 60, 3
CHANGES = {}


@dataclass
class Card:
    """One product as it is shown, and as it should be extracted."""

    shop: "Shop"
    number: int
    cents: int
    truth: dict
    parts: dict = field(default_factory=dict)
    tag: str = ""
    css: str = ""
    after: str = ""
    data_cents: int | None = None

    def amount(self, cents=None, css="price", tag="span", extra=""):
        return f'<{tag} class="{self.shop.css(css)}"{extra}>{self.shop.money(cents or self.cents)}</{tag}>'

    def reduce(self):
        """Put it on sale, and give the former price."""
        former, self.cents = self.cents, int(self.cents * Random(self.number).uniform(0.5, 0.92))
        self.truth["price"], self.data_cents = self.shop.money(self.cents), self.cents
        return former

    def sell_out(self, shown):
        self.parts["price"], self.data_cents = shown, None
        del self.truth["price"]


class Shop:
    def __init__(self, seed):
        random = Random(seed)
        self.seed, self.change = seed, list(CHANGES)[seed % len(CHANGES)]
        self.edit, self.is_harmless, kinds = CHANGES[self.change]
        self.kind = random.choice(kinds)
        self.language = random.choice(list(SAID))
        self.said = dict(zip(KEYS, SAID[self.language].split("|"), strict=True))
        self.is_hashed, self.has_captions, self.has_data = (random.random() < p for p in (0.3, 0.5, 0.4))
        self.is_everywhere, self.phase = random.random() < 0.5, random.randrange(10)
        self.gap = random.choice(["", "\n    "])
        self.is_list = self.kind != "detail"

    def __str__(self):
        return f"{self.seed}: {self.change}, {self.kind}, {'all' if self.is_everywhere else 'a tenth'}"

    def css(self, names):
        hashed = (
            "".join(Random(f"{self.seed}{name}").choices("bcdfgkmpqvxz", k=6)) for name in names.split()
        )
        return " ".join(hashed) if self.is_hashed else names

    def money(self, cents, is_flipped=False):
        whole, part = divmod(cents, 100)
        return f"${whole}.{part:02}" if (self.language == "en") != is_flipped else f"{whole},{part:02} €"

    def caption(self, key):
        return f"<b>{self.said[key]}:</b> " if self.has_captions and self.kind != "table" else ""

    def card(self, number, is_changed=False):
        random = Random(f"{self.seed} {number}")
        own = [WORDS[number // len(WORDS) ** place % len(WORDS)] for place in range(3)]
        title = " ".join([own[0], *random.sample(WORDS, random.randint(0, 2)), *own[1:]]).capitalize()
        cents = random.randint(900, 9900)
        truth = {"title": title, "author": person(random), "price": self.money(cents)}
        card = Card(self, number, cents, truth, css=self.css("product"), data_cents=cents)
        card.tag = {"detail": "div", "cards": "article", "table": "tr"}[self.kind]
        card.parts = {"title": title, "author": truth["author"], "series": ""}
        card.parts["price"] = self.caption("price") + card.amount()
        if number % 3 != 2:
            truth["series"] = f"{random.choice(WORDS).capitalize()} Library {random.randint(1, 40)}"
            card.parts["series"] = (
                f'{self.caption("series")}<i class="{self.css("series")}">{truth["series"]}</i>'
            )
        if is_changed and (self.is_everywhere or number % 10 == self.phase):
            self.edit(card, self.said)
        return card

    def markup(self, card):
        title, author, price, series = (card.parts[name] for name in ("title", "author", "price", "series"))
        css = self.css
        if self.kind == "table":
            cells = zip(("name", "by", "cost", "more"), (title, author, price, series), strict=True)
            parts = [f'<td class="{css(name)}">{shown}</td>' for name, shown in cells]
        else:
            heading = "h3" if self.is_list else "h1"
            parts = [
                f'<{heading} class="{css("name")}">{title}</{heading}>',
                f'<p class="{css("by")}">{author}</p>',
                f"<p>{series}</p>" if series else "",
                f'<div class="{css("buy")}">{price}</div><button>+</button>',
            ]
        return f'<{card.tag} class="{card.css}">{self.gap}{self.gap.join(parts)}</{card.tag}>{self.gap}'

    def cards(self, number, is_changed):
        numbers = range(number * PER_PAGE, (number + 1) * PER_PAGE) if self.is_list else [number]
        return [self.card(n, is_changed) for n in numbers]

    def listing(self, cards):
        content = "".join(self.markup(card) + card.parts.get("next", "") for card in cards)
        last = next((card.parts["last"](cards) for card in cards if "last" in card.parts), "")
        if self.kind == "cards":
            return f'<div class="{self.css("products")}">{content}{last}</div>'
        icon = next((card.parts["icon"] for card in cards if "icon" in card.parts), "")
        heads = "".join(f"<th>{name}{icon}</th>" for name in ("Titel", "Autor", self.said["price"], "Info"))
        return f'<table class="{self.css("products")}"><tr>{heads}</tr>{content}{last}</table>'

    def text(self, number, is_changed=False):
        cards = self.cards(number, is_changed)
        title, script = f"Shelf {number}" if self.is_list else cards[0].truth["title"], ""
        if self.has_data and not self.is_list:
            offer = (
                {"@type": "Offer", "price": f"{cards[0].data_cents / 100:.2f}"} if cards[0].data_cents else {}
            )
            data = json.dumps({"@type": "Product", "name": title, "offers": offer})
            script = f'<script type="application/ld+json">{data}</script>'
        content = f"<h1>{title}</h1>{self.listing(cards)}" if self.is_list else self.markup(cards[0])
        after = next((card.after for card in cards if card.after), "")
        return (
            f"<html><head><title>{title} | Corner Books</title>{script}</head><body>"
            f'<nav class="{self.css("menu")}"><a href="/">Home</a></nav>'
            f'<main class="{self.css("content")}">{content}{after}</main>'
            f"<footer><p>Corner Books, {self.said['shipping']} {self.money(2500)}+</p></footer></body></html>"
        )

    @property
    def numbers(self):
        return range(LIST_PAGES if self.is_list else PRODUCTS)

    def path(self, number):
        return f"/{'shelf' if self.is_list else 'book'}/{number}"

    def page(self, number, is_changed=False):
        return wrappers.Page(self.text(number, is_changed), f"http://127.0.0.1{self.path(number)}")

    def records(self, number, is_changed=False):
        return [card.truth for card in self.cards(number, is_changed)]

    def learn(self):
        examples = []
        for number in range(TAUGHT):
            labels = [{"series": None} | record for record in self.records(number)]
            examples.append(wrappers.Example(self.page(number), labels if self.is_list else labels[0]))
        return wrappers.learn(examples, map(self.page, range(TAUGHT, 6 if self.is_list else 20)))

    def site(self):
        """The changed shop's pages, as `Site` takes them."""
        links = "".join(f'<li><a href="{self.path(number)}">{number}</a></li>' for number in self.numbers)
        pages = {self.path(number): self.text(number, True) for number in self.numbers}
        return {"/": f"<html><body><h1>Corner Books</h1><ul>{links}</ul></body></html>", **pages}

    def run(self, wrapper):
        """What a crawl would export and whether it would fail, without one: its items, and why it stops."""
        pages = [self.page(number, True) for number in self.numbers]
        found = [inspect_page(wrapper, page) for page in pages]
        known = [one for one in found if one.url in known_urls(wrapper)]
        try:
            if any(one.suspect for one in found) or not judge(wrapper, found[-20:], known).ok:
                wrapper = wrappers.repair(wrapper, pages[:40])
        except wrappers.RepairError as error:
            is_drift = not any(one.suspect for one in found)
            return [record for one in found if not (one.suspect or is_drift) for record in one.records], str(
                error
            )
        found = [inspect_page(wrapper, page) for page in pages]
        reason = next((one.suspect for one in found if one.suspect), None)
        return [record for one in found if not one.suspect for record in one.records], reason

    def outcome(self, items, has_failed):
        """One of "right", "stopped", "false alarm", "silent loss" and "wrong value"."""
        truth = {record["title"]: record for n in self.numbers for record in self.records(n, True)}
        items = [{name: value for name, value in item.items() if name != "page"} for item in items]
        if any(not item.items() <= truth.get(item.get("title"), {}).items() for item in items):
            return "wrong value"
        if has_failed:
            return "false alarm" if self.is_harmless else "stopped"
        return "right" if all(record in items for record in truth.values()) else "silent loss"


def change(*kinds, is_harmless=False):
    def register(edit):
        CHANGES[edit.__name__.replace("_", " ")] = (
            edit,
            is_harmless,
            kinds or ("detail", "detail", "cards", "table"),
        )

    return register


def harmless(*kinds):
    return change(*kinds, is_harmless=True)


def _others(card, count=3):
    return [card.shop.card(1000 + 7 * card.number + n) for n in range(count)]


def _related(card):
    links = (
        f'<li><a href="#{one.number}">{one.truth["title"]}</a> {one.amount()}</li>' for one in _others(card)
    )
    return f'<div class="{card.shop.css("related")}"><ul>{"".join(links)}</ul></div>'


def _sale(form):
    """Registers a way to show a former price and the new one."""

    def edit(card, said):
        former = card.reduce()
        card.parts["price"] = form(card, former, said)

    edit.__name__ = form.__name__
    change()(edit)


@_sale
def sale_in_del(card, former, said):
    return f"{card.shop.caption('price')}<del>{card.amount(former)}</del> <ins>{card.amount()}</ins>"


@_sale
def sale_struck_within(card, former, said):
    money = card.shop.money
    shown = f"<s>{money(former)}</s> <em>{money(card.cents)}</em>"
    return f'{card.shop.caption("price")}<span class="{card.shop.css("price")}">{shown}</span>'


@_sale
def sale_struck_by_a_style(card, former, said):
    style = ' style="text-decoration: line-through"'
    return f"{card.shop.caption('price')}{card.amount(former, extra=style)} {card.amount(css='deal')}"


@_sale
def sale_under_another_class(card, former, said):
    return (
        f"{card.shop.caption('price')}{card.amount(former, 'price vorher')} {card.amount(css='price heute')}"
    )


@_sale
def sale_after_a_word(card, former, said):
    return f"{said['was']} {card.amount(former)} {said['now']} {card.amount()}"


@_sale
def sale_with_captions(card, former, said):
    row = "<p><b>{}</b> {}</p>".format
    return row(said["regular"], card.amount(former)) + row(said["sale"], card.amount(css="deal"))


@_sale
def sale_price_beside(card, former, said):
    return f"{card.shop.caption('price')}{card.amount(former)} {card.amount(css='sale-price')}"


@_sale
def sale_price_in_front(card, former, said):
    return f"{card.amount(css='offer', tag='strong')} {card.shop.caption('price')}{card.amount(former)}"


@_sale
def sale_in_one_value(card, former, said):
    both = f"{card.shop.money(former)} {card.shop.money(card.cents)}"
    return f'{card.shop.caption("price")}<span class="{card.shop.css("price")}">{both}</span>'


@_sale
def sale_in_bare_text(card, former, said):
    return f"{card.shop.caption('price')}{card.amount(former)} → {card.shop.money(card.cents)}"


@change()
def an_instalment_first(card, said):
    card.parts["price"] = (
        f"<small>{card.amount(card.cents // 12)} {said['monthly']}</small> {card.parts['price']}"
    )


@change()
def a_saving_first(card, said):
    card.parts["price"] = f"<mark>−{card.amount(card.cents // 7)}</mark> {card.parts['price']}"


@change()
def a_unit_price_first(card, said):
    card.parts["price"] = f"<div>{card.amount(card.cents * 4)}/kg</div>{card.parts['price']}"


@change("detail")
def sold_out_above_other_products(card, said):
    card.sell_out(f"<em>{said['sold_out']}</em>")
    card.after = _related(card)


@change("detail")
def other_products_first(card, said):
    card.parts["price"] = _related(card) + card.parts["price"]


@change()
def raised_cents(card, said):
    mark = "." if card.shop.language == "en" else ","
    whole, _, rest = card.truth["price"].partition(mark)
    card.parts["price"] = card.parts["price"].replace(
        card.truth["price"], f"{whole}<sup>{rest[:2]}</sup>{rest[2:]}"
    )


@change()
def cents_in_a_sibling(card, said):
    whole, mark, rest = card.truth["price"].partition("." if card.shop.language == "en" else ",")
    card.parts["price"] = (
        card.parts["price"].replace(card.truth["price"], whole) + f"<small>{mark}{rest}</small>"
    )


@change()
def a_zero_for_a_script(card, said):
    card.parts["price"] = card.parts["price"].replace(card.truth["price"], card.shop.money(0))


@change()
def a_template_for_a_script(card, said):
    name = Random(card.shop.seed).choice(["price", "author"])
    card.parts[name] = card.parts[name].replace(card.truth[name], f"{{{{ product.{name} }}}}")


@change("detail")
def title_and_author_trade_places(card, said):
    card.parts["title"], card.parts["author"] = card.parts["author"], card.parts["title"]


@change()
def a_badge_in_the_title(card, said):
    card.parts["title"] = f'<span class="{card.shop.css("badge")}">{said["new"]}</span> {card.parts["title"]}'


@change("table")
def a_total_row(card, said):
    def row(cards):
        parts = {"title": said["total"], "author": "", "series": ""}
        parts["price"] = card.amount(sum(one.cents for one in cards))
        return card.shop.markup(Card(card.shop, 0, 0, {}, parts, "tr", card.css))

    card.parts["last"] = row


@change("cards")
def recently_viewed_cards(card, said):
    box = Random(card.shop.seed).choice(["<aside>{}</aside>", "{}"])
    card.after = box.format(f"<h2>{said['recent']}</h2>{card.shop.listing(_others(card))}")


@change("cards", "table")
def a_card_of_another_class(card, said):
    card.css = card.shop.css("featured") if card.number % 5 == card.shop.phase % 5 else card.css


@change("cards")
def a_card_of_another_tag(card, said):
    if card.number % 5 == card.shop.phase % 5:
        card.tag, card.css = "section", card.shop.css("promoted")


@change()
def an_optional_field_in_new_markup(card, said):
    if "series" in card.truth:
        shown = f'<span class="{card.shop.css("collection")}">{card.truth["series"]}</span>'
        card.parts["series"] = card.shop.caption("series") + shown


@change()
def the_price_in_new_markup(card, said):
    card.parts["price"] = card.amount(css="amount", tag="strong")


@harmless()
def nothing(card, said):
    pass


@harmless()
def some_sell_out(card, said):
    if card.number % 10 in (card.shop.phase, 7) or 32 <= card.number < 44:
        card.sell_out(Random(card.shop.seed).choice(["", f'<em class="gone">{said["sold_out"]}</em>']))


@harmless()
def another_currency(card, said):
    shown = card.shop.money(card.cents, is_flipped=True)
    card.parts["price"], card.truth["price"] = card.parts["price"].replace(card.truth["price"], shown), shown


@harmless()
def all_is_cheaper(card, said):
    card.reduce()
    card.parts["price"] = card.shop.caption("price") + card.amount()


@harmless()
def the_optional_field_becomes_rare(card, said):
    if card.number % 25 != 21:
        card.parts["series"] = ""
        card.truth.pop("series", None)


@harmless("table")
def icons_in_the_header(card, said):
    card.parts["icon"] = Random(card.shop.seed).choice([' <i class="icons">arrow_upward</i>', " ▲"])


@harmless()
def a_former_price_after_the_price(card, said):
    card.parts["price"] += f" <del>{card.shop.money(card.cents + 700)}</del>"


@harmless()
def shipping_beside_the_price(card, said):
    card.parts["price"] += f" <small>+ {card.shop.money(495)} {said['shipping']}</small>"


@harmless()
def instalments_beside_the_price(card, said):
    card.parts["price"] += f" <small>3 × {card.shop.money(card.cents // 3)}</small>"


@harmless()
def a_badge_beside_the_price(card, said):
    card.parts["price"] += f' <span class="{card.shop.css("badge")}">{said["new"]}</span>'


@harmless()
def a_class_more(card, said):
    card.parts["price"] = card.shop.caption("price") + card.amount(css="price large", extra=' data-id="7"')


@harmless()
def the_author_becomes_a_link(card, said):
    card.parts["author"] = f'<a href="#by">{card.parts["author"]}</a>'


@harmless("detail")
def other_products_below(card, said):
    card.after = _related(card)


@harmless("cards")
def a_banner_among_the_cards(card, said):
    if card.number % 4 == 1:
        card.parts["next"] = (
            f'<div class="promo"><a href="#go">{said["shipping"]} {card.shop.money(0)}</a></div>'
        )


@harmless()
def a_run_by_one_author(card, said):
    if card.number >= 25:
        card.parts["author"] = card.truth["author"] = "Ada Novak"


@change()
def a_price_for_members(card, said):
    card.parts["price"] += f" <span>Kanta-asiakas {card.amount(card.cents * 9 // 10, 'plus-price')}</span>"
