"""Learn from the first of some generated pages, and check the rest."""

from wrappers import Example, Page, learn

TITLES = [
    "Salt Atlas", "The Winter Kiln", "Notes on Herons", "A Paper Ferry", "Lanterns", "Copper and Moss",
    "The Long Orchard", "Tides of the North", "Small Engines", "Glass Harbour", "Wren", "An Iron Meadow",
]  # fmt: skip
PEOPLE = ["Ada Quill", "Bram Oakes", "Cleo Marsh", "Dev Pike", "Edda Thorn", "Finn Vale", "Gus Reed"]


def title(n):
    return TITLES[n % len(TITLES)] + ["", " II", " Revisited", " at Dusk"][n // len(TITLES) % 4]


def person(n):
    return PEOPLE[n * 3 % len(PEOPLE)]


def price(n):
    return f"${5 + n * 7 % 90}.{n * 35 % 100:02}"


def framed(content, n=0, head=""):
    """A page with a menu, and a side list that looks like the content."""
    picks = "".join(
        f'<li><a class="title" href="/b/{m}">{title(m)}</a> <span class="price">{price(m)}</span></li>'
        for m in (n + 30, n + 41)
    )
    return (
        f"<!doctype html><html><head><title>Shop</title>{head}</head><body>"
        '<ul class="menu"><li><a href="/">Home</a></li><li><a href="/help">Help</a></li></ul>'
        f'<main>{content}</main><aside><h2>Popular</h2><ul class="picks">{picks}</ul></aside>'
        "<footer><p>All rights reserved</p></footer></body></html>"
    )


def site(make, count=10):
    """`make(n)` gives the markup and the labels of page n."""
    made = [make(n) for n in range(count)]
    return [(Page(text, f"https://shop.test/b/{n}"), labels) for n, (text, labels) in enumerate(made)]


def present(labels):
    if isinstance(labels, list):
        return [present(item) for item in labels]
    if isinstance(labels, dict):
        return {name: present(value) for name, value in labels.items() if value}
    return labels


def assert_learns(make, taught=3, records=None, **options):
    pages = site(make)
    examples = [Example(page, labels[:records] if records else labels) for page, labels in pages[:taught]]
    wrapper = learn(examples, [page for page, _ in pages[taught:]], **options)
    assert not wrapper.problems
    for page, labels in pages:
        expected = present(labels if isinstance(labels, list) else [labels])
        assert wrapper.extract(page) == expected, f"{page.url}\n{wrapper}"
    return wrapper
