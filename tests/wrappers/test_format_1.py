"""A file that learning wrote, with its profile and text rules, opens whole in every later version."""

import json
from pathlib import Path

import pytest

from wrappers import Page, RepairError, load, repair, verify

LEARNED = Path(__file__).with_name("format-1-learned.json")
STREETS = [
    "Elm Row",
    "Mill Lane",
    "Quay Side",
    "Old Kiln Road",
    "Fern Way",
    "High Street",
    "Dock End",
    "Park View",
]


def flat(
    n, design='<h1>{street}</h1><p>Agent: <b class="agent">{agent}</b></p><p class="advert">{advert}</p>'
):
    labels = {
        "street": STREETS[n],
        "agent": ["Ada Quill", "Bram Oakes", "Cleo Marsh"][n % 3],
        "advert": ["Sunny {} br flat near the park, ${} a month", "Quiet {} br with a view for only ${}"][
            n % 2
        ].format(n % 3 + 1, 600 + 25 * n),
        "rent": str(600 + 25 * n),
    }
    return Page(
        f'<body><div class="flat">{design.format(**labels)}</div></body>', f"https://lets.test/flat/{n}"
    ), labels


def test_it_is_read_whole_and_extracts():
    wrapper = load(LEARNED)
    assert json.loads(wrapper.dumps()) == json.loads(LEARNED.read_text())
    assert [wrapper.extract(flat(n)[0]) for n in range(8)] == [[flat(n)[1]] for n in range(8)]


def test_its_profile_verifies_and_repairs():
    wrapper = load(LEARNED)
    design = '<h2>{street}</h2><div class="blurb">{advert}</div><dl><dt>Agent</dt><dd>{agent}</dd></dl>'
    redesigned = [flat(n, design) for n in range(8)]
    assert verify(wrapper, [flat(n)[0] for n in range(8)]).ok
    assert not verify(wrapper, [page for page, _ in redesigned]).ok
    repaired = repair(wrapper, [page for page, _ in redesigned])
    assert [repaired.extract(page) for page, _ in redesigned] == [[labels] for _, labels in redesigned]


def test_text_rules_that_no_longer_fit_are_not_passed_off_as_repaired():
    design = '<h2>{street}</h2><div class="blurb">{advert}</div><dl><dt>Agent</dt><dd>{agent}</dd></dl>'
    pages = [
        Page(page.text.replace("$", "USD "), page.url) for page, _ in (flat(n, design) for n in range(8))
    ]
    with pytest.raises(RepairError):
        repair(load(LEARNED), pages)
