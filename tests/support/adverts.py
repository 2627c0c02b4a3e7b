"""Made-up rental adverts in free text, with their frames."""

import random

PAPER_ADVERT = """Capitol Hill - 1 br twnhme. Fplc D/W W/D. Undrgrnd Pkg
incl $675. 3 BR, upper flr of turn of ctry HOME. incl gar,
grt N. Hill loc $995. (206) 999-9999 <br>
<i><font size=-2>(This ad last ran on 08/03/97.)</font></i> <hr>"""
PAPER_FRAMES = [
    {"Neighborhood": "Capitol Hill", "Bedrooms": "1", "Price": "675"},
    {"Neighborhood": "Capitol Hill", "Bedrooms": "3", "Price": "995"},
]
CLASSES = {
    "Nghbr": ["Capitol Hill", "N. Hill", "Ballard", "Queen Anne", "Fremont", "Green Lake"],
    "Bdrm": ["brs", "br", "bds", "bdrm", "bd", "bedrooms", "bedroom", "bed"],
}
_AREAS = ["Ballard", "Queen Anne", "Fremont", "Green Lake", "Magnolia", "First Hill", "Alki"]
_FEATURES = [
    "quiet st",
    "2 blks to bus",
    "new crpt",
    "view",
    "no pets",
    "1 bath",
    "W/D",
    "built 1924",
    "deck",
]


def advert(seed, most_flats=3):
    """An advert's text, and a frame for each of its flats."""
    pick = random.Random(seed)
    area = pick.choice(_AREAS)
    text, frames = f"{area} - ", []
    for _ in range(pick.randint(1, most_flats)):
        rooms, price = str(pick.randint(1, 4)), str(pick.randrange(400, 2000, 5))
        features = ", ".join(pick.sample(_FEATURES, pick.randint(2, 4)))
        text += f"{rooms} {pick.choice(['br', 'BR', 'bdrm', 'bed'])}, {features} ${price}. "
        text += f"Deposit ${pick.randrange(100, 400, 50)}. " * (pick.random() < 0.3)
        frames.append({"Neighborhood": area, "Bedrooms": rooms, "Price": price})
    return f"{text}Call (206) 555-{pick.randint(1000, 9999)}", frames
