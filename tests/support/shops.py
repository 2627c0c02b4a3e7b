"""Unlike shops that sell from known records, for matching fields with no labels."""

import json
from random import Random

from tests.support.bookshop import WORDS
from wrappers import Example, Page, learn

BRANDS = ["Norvik", "Aldena", "Brightwell", "Kestrel Works", "Okano"]
PEOPLE = ["Ann Lee", "Omar Haddad", "Iris Novak", "Tom Berg", "Mia Costa", "Raj Patel", "Eva Lind"]


def product(number):
    return {
        "name": " ".join(Random(number).sample(WORDS, 3)).title(),
        "price": number * 37 % 1900 + 5 + (number * 7 % 9 + 1) / 10,
        "sku": f"{'KLMN'[number % 4]}X-{number * 7919 % 90000 + 10000}",
        "brand": BRANDS[number % 5],
    }


def dollars(amount):
    return f"${amount:,.2f}"


def euros(amount):
    return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))


def framed(title, main, number, head=""):
    teasers = "".join(
        f'<li><a href="/p/{n}">{product(n)["name"]}</a> <span class="price">{dollars(n % 40 + 2)}</span></li>'
        for n in (number % 12 + 1, (number + 4) % 12 + 1, (number + 8) % 12 + 1)
    )
    return (
        f"<html><head><title>{title} | Shop</title>{head}</head><body>"
        '<nav><a href="/">Home</a> <a href="/about">About us</a> <span class="cart-price">$0.00</span></nav>'
        f'<main>{main}</main><div class="related"><h3>You may also like</h3><ul>{teasers}</ul></div>'
        "<footer>Free delivery over $50.00</footer></body></html>"
    )


def plain(one, number):
    main = (
        f'<h1>{one["name"]}</h1><p class="price">{dollars(one["price"])}</p>'
        f"<dl><dt>SKU</dt><dd>{one['sku']}</dd><dt>Brand</dt><dd>{one['brand']}</dd></dl>"
    )
    return framed(one["name"], main, number)


def german(one, number):
    main = (
        f'<div class="a"><h1>{one["name"]}</h1></div><table>'
        f"<tr><th>Hersteller</th><td>{one['brand']}</td></tr>"
        f"<tr><th>Versand</th><td>{euros(number % 3 + 3.9)}</td></tr>"
        f"<tr><th>Statt</th><td><del>{euros(one['price'] + 20)}</del></td></tr>"
        f"<tr><th>Preis</th><td>{euros(one['price'])}</td></tr>"
        f"<tr><th>Artikelnummer</th><td>{one['sku']}</td></tr></table>"
    )
    return framed(one["name"], main, number)


def structured(one, number, stale=0):
    data = {"@type": "Product", "name": one["name"], "sku": one["sku"]}
    data["brand"] = {"@type": "Brand", "name": one["brand"]}
    data["offers"] = {"@type": "Offer", "price": f"{one['price'] + stale:.2f}"}
    main = f'<h1>{one["name"]}</h1><b class="product-price">{dollars(one["price"])}</b><i>{one["brand"]}</i>'
    return framed(
        one["name"], main, number, f'<script type="application/ld+json">{json.dumps(data)}</script>'
    )


def nameless(one, number):
    """Nothing says which of the two codes is the SKU."""
    main = (
        f'<h1>{one["name"]}</h1><p class="price">{dollars(one["price"])}</p>'
        f"<p><i>{product(number + 500)['sku']}</i></p><div><u>{one['sku']}</u></div>"
    )
    return framed(one["name"], main, number)


def api(one, number):
    item = {"id": number, "title": one["name"], "manufacturer": one["brand"], "productCode": one["sku"]}
    return json.dumps({"item": item | {"pricing": {"shipping": 4.5, "price": one["price"]}}})


def pages(shop, numbers=range(1, 7), host="shop.example"):
    return [Page(shop(product(n), n), f"https://{host}/p/{n}") for n in numbers]


def source_wrapper():
    """Learned on the plain shop, from products that no other sells. Its price is a number."""
    numbers = range(100, 108)
    own = pages(plain, numbers, "first.example")
    return learn([Example(page, product(n)) for page, n in zip(own[:3], numbers, strict=False)], own[3:])


def site_of(shop, numbers=range(1, 13)):
    """A home page, two lists, some prose and the products, by their paths."""

    def cards(own):
        card = '<li><a href="/p/{}">{}</a> <span class="price">{}</span></li>'
        return "<ul>" + "".join(card.format(n, product(n)["name"], dollars(product(n)["price"])) for n in own)

    menu = '<h1>Welcome</h1><a href="/shelf/new">New</a> <a href="/shelf/old">Old</a> '
    menu += '<a href="/help.html">Help</a>'
    return {
        "/": f"<html><body>{menu}</body></html>",
        "/about": "<html><body><h1>About us</h1><p>Since 1990.</p></body></html>",
        "/help.html": "<html><body><h1>Help</h1><p>Delivery is $4.00.</p></body></html>",
        "/shelf/new": f"<html><body><h1>New</h1>{cards(numbers[::2])}</body></html>",
        "/shelf/old": f"<html><body><h1>Old</h1>{cards(numbers[1::2])}</body></html>",
    } | {f"/p/{n}": shop(product(n), n) for n in numbers}
