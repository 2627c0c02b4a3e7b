"""Pages made to trap a scanner. One that went back over its text would not finish them."""

import json

import pytest

from wrappers import Example, learn, loads

FIELDS = {
    "last": {"start": "BackTo(Total :)", "end": "SkipUntil(Numeric)"},
    "cell": {"start": "SkipTo(<td> Cost </td>) Enter(<td>)"},
    "named": {"start": "Enter(<p class=price>)"},
    "ranged": {"start": "SkipTo(Price)", "end": "SkipTo(Numeric %)"},
    "link": {"start": "SkipTo(<a href=/x*>) Attribute(href)"},
}
ENDING = '--></script>"> Total: 7 .'
TRAPS = [
    "<div>",
    "<div ",
    '<a x="<a ">',
    "<!--",
    "<!--Price-->",
    '<i title="Price">',
    "price",
    "Price ",
    "<",
    "<script>",
    "<script>Price</script>",
    "<template><template></template></template>",
    "<noscript><p class=price></noscript>",
    "<p class=price><div></p>",
    "<p class=price hidden><span></div>",
    " ",
    "é",
]


@pytest.mark.parametrize("trap", TRAPS)
def test_a_megabyte_of_one_trap(trap):
    wrapper = loads(json.dumps({"format": 1, "layouts": [{"fields": FIELDS}]}))
    assert wrapper.extract(trap * (1_000_000 // len(trap)) + ENDING) == [{"last": "7"}]


def test_very_many_repeats_of_an_items_landmark():
    layout = {"start": "BackUntil(<hr> <hr>)", "each": {"start": "Enter(<b>)"}, "fields": {"n": {}}}
    wrapper = loads(json.dumps({"format": 1, "layouts": [layout]}))
    assert wrapper.extract("<hr><hr>" + "<b>" * 150_000 + "1</b>.") == [{"n": "1"}]


@pytest.mark.parametrize("trap", ["<div>", "<div ", "<!--", "Dune ", "a"])
def test_learning_behind_a_trap(trap):
    page = trap * (100_000 // len(trap)) + "--> <h1>{}</h1>."
    assert learn([Example(page.format("Dune"), {"title": "Dune"})]).extract(page.format("Emma")) == [
        {"title": "Emma"}
    ]
