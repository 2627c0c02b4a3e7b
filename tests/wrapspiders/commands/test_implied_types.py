import json

import pytest

import wrappers


@pytest.mark.parametrize(
    ("shown", "given"),
    [("2026-07-0{} 06:45", "2026-07-03 06:45"), ("July {}, 2026, 6:45", "2026-07-03T06:45:00")],
)
def test_an_iso_label_is_a_date_only_where_its_page_spells_it_otherwise(scrapy, tmp_path, shown, given):
    def page(day):
        return f"<h1>Notes {day}</h1><p class=when>{shown.format(day)}</p>"

    for day in (1, 2):
        (tmp_path / f"{day}.html").write_text(page(day))
    rows = [{"page": f"{day}.html", "when": f"2026-07-0{day} 06:45"} for day in (1, 2)]
    (tmp_path / "e.jsonl").write_text("\n".join(map(json.dumps, rows)))

    assert scrapy.wrap("learn", "e.jsonl", "-o", "w.json").code == 0
    assert wrappers.load(tmp_path / "w.json").extract(page(3)) == [{"when": given}]
