import re

import pytest

from tests.support.running import ROOT
from wrappers import limits

REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def test_the_reference_has_just_the_settings_that_are_read():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "wrapspiders").rglob("*.py"))
    assert set(re.findall(r"`(WRAP_\w+)`", REFERENCE)) == set(re.findall(r'"(WRAP_\w+)"', source))


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_the_reference_states_each_limit(name):
    limit = getattr(limits, name)
    assert f" {limit // 10**6 or limit:,} " in REFERENCE


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda p: p.name
)
def test_links_between_pages_lead_somewhere(page):
    for name, section in re.findall(
        r"\]\((?!http)([\w./-]+)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / name
        assert target.exists(), name
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert section in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
