"""However a generated site is redesigned, the run ends right or ends with an error."""

from functools import cache
from random import Random

import pytest

import wrappers
from tests.support.redesigns import FIELDS, Design, random_site, redesign

SEEDS = [*range(16), 43, 139, 159, 296, 335, 766]
learned = cache(Design.learn)


@cache
def outcome(seed):
    random = Random(seed)
    old = random_site(random)
    new = redesign(old, random)
    wrapper = learned(old)
    pages = new.pages([*range(20, 30), *range(4 if seed % 2 else 0)])
    try:
        return new, wrapper if wrappers.verify(wrapper, pages).ok else wrappers.repair(wrapper, pages)
    except wrappers.RepairError:
        return new, None


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_ends_right_or_with_an_error(seed):
    design, wrapper = outcome(seed)
    if wrapper:
        later = range(40, 50)
        assert [wrapper.extract(page) for page in design.pages(later)] == list(map(design.records, later))


def test_most_runs_end_right_if_the_site_still_shows_every_field():
    complete = [wrapper for design, wrapper in map(outcome, SEEDS[:16]) if set(FIELDS) <= set(design.order)]
    assert sum(map(bool, complete)) >= 0.7 * len(complete) > 0
