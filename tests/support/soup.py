"""Seeded tag soup, and what a real HTML parser makes of it."""

import re
from itertools import count

import html5lib

BLOCKS = ["div", "div", "section", "h2", "h3", "p", "p", "blockquote"]
INLINES = ["span", "span", "label", "x-y"]
COVERS = [
    "<!--{}-->",
    "<!--{}--!>",
    "<!-- </script> {} -- -->",
    "<script>'{}'</script>",
    "<SCRIPT><!-- '<script></script>{}' --></Script >",
    "<style>/* {} */</style>",
    "<textarea>{}</textarea>",
    "<noscript>{}</noscript>",
    "<iframe src=x>{}</iframe>",
    "<template><template></template>{}</template>",
    "<br title='{}'>",
    '<img alt="1 > 0 {}">',
]
ODDITIES = [
    "<!-->",
    "<!--->",
    "<![if !x]>",
    "<?xml:namespace a>",
    "<!DOCTYPE html>",
    "</>",
    "1 < 2",
    "&amp;",
    "<br>",
]
UNDRAWN = {"script", "style", "textarea", "noscript", "iframe", "template"}


class Soup:
    """Every element has a number as its id, and every word is different."""

    def __init__(self, draw, sloppiness):
        self.draw, self.sloppiness, self.numbers = draw, sloppiness, count()

    def page(self):
        return f"<!DOCTYPE html><html><body>{self.flow(4)}{self.flow(4)}</body></html>"

    def flow(self, depth):
        return "".join(self.part(depth) for _ in range(self.draw.randint(1, 3)))

    def part(self, depth):
        draw = self.draw
        kinds = {"word": 4, "cover": 2, "odd": 1, "stray": 4 * self.sloppiness}
        kinds |= {"block": 4, "inline": 3, "list": 1, "table": 1} if depth else {}
        match draw.choices(list(kinds), list(kinds.values()))[0]:
            case "word":
                return f"w{next(self.numbers)} " + draw.choice(["", "", "é", "€", " " * 200])
            case "cover":
                return draw.choice(COVERS).format(
                    draw.choice(["<div>", "</div>", "</span>", "<mark>Old</mark>"])
                )
            case "odd":
                return draw.choice(ODDITIES)
            case "stray":
                return f"</{draw.choice(BLOCKS + INLINES)}>"
            case "list":
                return self.element("ul", "".join(self.element("li", self.flow(depth - 1)) for _ in range(2)))
            case "table":
                cells = "".join(self.element("td", self.flow(depth - 1)) for _ in range(2))
                return f"<table id=e{next(self.numbers)}>{self.element('tr', cells)}</table>"
            case kind:
                return self.element(draw.choice(BLOCKS if kind == "block" else INLINES), self.flow(depth - 1))

    def element(self, name, content):
        written = self.draw.choice([name, name, name, name.upper()])
        rest = self.draw.choice(
            ["", "", ' class="a b"', " title='>'"] * 3 + [" hidden", ' style="display: none"']
        )
        closing = "" if self.draw.random() < self.sloppiness else f"</{written}>"
        return f"<{written} id=e{next(self.numbers)}{rest}>{content}{closing}"


def parsed(page):
    """The elements of a page by id."""
    # html5lib knows no <template>. An <object> is a wall as it is, and is hidden here.
    page = page.replace("<template>", "<object hidden>").replace("</template>", "</object>")
    root = html5lib.parse(page, namespaceHTMLElements=False, scripting=True)
    return {element.get("id"): element for element in root.iter() if isinstance(element.tag, str)}


def drawn_text(element):
    """The text that is drawn in an element, without white space."""
    parts = [element.text or ""]
    for child in element:
        is_drawn = isinstance(child.tag, str) and child.tag not in UNDRAWN
        if is_drawn and "hidden" not in child.attrib and "none" not in child.get("style", ""):
            parts.append(drawn_text(child))
        parts.append(child.tail or "")
    return squeezed("".join(parts))


def words(text):
    return re.findall(r"w\d+", text)


def squeezed(text):
    return "".join(text.split())
