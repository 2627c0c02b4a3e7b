"""The shop's teas. They are the same on each run."""

import random
from dataclasses import dataclass
from itertools import product

from wrappers.examples import Record

_GARDENS = ("Misty Peak", "Golden Valley", "Old Harbour", "Cloud Forest", "Red Cliff", "Monsoon")
_STYLES = {
    "Sencha": "Japan",
    "Assam": "India",
    "Oolong": "Taiwan",
    "Silver Needle": "China",
    "Ceylon": "Sri Lanka",
    "Rooibos": "South Africa",
    "Darjeeling": "India",
    "Pu-erh": "China",
    "Earl Grey": "Kenya",
    "Mint & Lime": "Morocco",
}
_TAGS = ("floral", "malty", "smoky", "fruity", "organic", "first flush", "loose leaf", "good iced")
_ON_SALE = 0.3


@dataclass(frozen=True)
class Tea:
    number: int
    name: str
    price: str
    was: str | None
    origin: str
    tags: tuple[str, ...]
    stock: int

    @property
    def path(self) -> str:
        return "/tea/" + "-".join(self.name.lower().replace("&", "and").split())

    @property
    def labels(self) -> Record:
        """What a user would type after looking at the tea's page."""
        return {
            "name": self.name,
            "price": self.price,
            "was": self.was,
            "origin": self.origin,
            "tags": [*self.tags],
        }

    @property
    def record(self) -> Record:
        return {field: value for field, value in self.labels.items() if value}


def _teas() -> list[Tea]:
    chance = random.Random(1)
    names = list(product(_GARDENS, _STYLES))
    chance.shuffle(names)
    teas = []
    for number, (garden, style) in enumerate(names, 1):
        cents = chance.randrange(450, 2900, 5)
        was = f"${cents * 1.25 / 100:.2f}" if chance.random() < _ON_SALE else None
        tags = tuple(chance.sample(_TAGS, chance.randint(1, 3)))
        price, stock = f"${cents / 100:.2f}", chance.randint(2, 90)
        teas.append(Tea(number, f"{garden} {style}", price, was, _STYLES[style], tags, stock))
    return teas


TEAS = _teas()
