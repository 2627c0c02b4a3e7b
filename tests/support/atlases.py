"""Three differently built sites that state the capitals of made-up countries, one on each page."""

from contextlib import ExitStack, contextmanager
from itertools import product

from tests.support.site import Site

_COUNTRIES = map(
    "".join, product(("Vel", "Brov", "Kest", "Ardan", "Molv"), ("oria", "land", "istan", "enia"))
)
_CITIES = map("".join, product(("Ash", "Elm", "Stone", "Wick"), ("ford", "haven", "bury", "mouth", "gate")))
CAPITALS = dict(zip(_COUNTRIES, _CITIES, strict=True))
SEEDS = "country,capital\n" + "".join(f"{country},{CAPITALS[country]}\n" for country in list(CAPITALS)[::5])

_STATEMENTS = (
    "<p>The capital of <b>{0}</b> is <i>{1}</i>.</p>",
    "<table><tr><th>Country</th><td>{0}</td></tr><tr><th>Capital</th><td>{1}</td></tr></table>",
    "<ul><li>Visit <em>{1}</em>, the seat of government of <em>{0}</em>!</li></ul>",
)


@contextmanager
def atlases():
    with ExitStack() as stack:
        yield [
            stack.enter_context(Site(_pages(statement), host=f"127.0.0.{number}"))
            for number, statement in enumerate(_STATEMENTS, 1)
        ]


def capitals_in(items):
    return sorted((item["country"], item["capital"]) for item in items)


def _pages(statement):
    pages = {
        f"/facts/{number}": f"<html><body><h1>Atlas</h1>{statement.format(*fact)}<footer>Bye</footer>"
        for number, fact in enumerate(CAPITALS.items())
    }
    return {"/": "".join(f'<a href="{path}">More</a>' for path in pages), **pages}
