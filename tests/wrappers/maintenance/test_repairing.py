import json
from dataclasses import replace
from functools import cache

import pytest

import wrappers
from tests.support.manual import examples
from tests.support.redesigns import FIELDS, Design, book
from wrappers.maintenance.following import known_urls
from wrappers.maintenance.inspection import inspect_page
from wrappers.maintenance.proof import require_proof

OLD = Design()
NEW = Design(rows="grid", classes="new", heading="h2")
KNOWN, UNSEEN, LATER = range(4), range(20, 28), range(40, 46)
learned = cache(Design.learn)


def assert_right(wrapper, design):
    assert [wrapper.extract(page) for page in design.pages(LATER)] == list(map(design.records, LATER))
    assert wrappers.verify(wrapper, design.pages(LATER)).ok


def without(*names):
    return tuple(name for name in FIELDS if name not in names)


def test_captions_prove_a_repair_on_pages_never_seen():
    repaired = wrappers.repair(learned(OLD), NEW.pages(UNSEEN))
    assert_right(wrappers.loads(repaired.dumps()), NEW)
    assert repaired.field_names == learned(OLD).field_names
    assert repaired.urls == learned(OLD).urls
    assert set(known_urls(repaired)) <= set(map(NEW.url, UNSEEN))


def test_known_pages_prove_a_repair_without_captions():
    new = replace(NEW, rows="bare", order=FIELDS[::-1])
    assert_right(wrappers.repair(learned(OLD), new.pages([*KNOWN, *UNSEEN])), new)


def test_known_pages_are_recognised_without_their_addresses():
    new = replace(NEW, captions="new")
    assert_right(wrappers.repair(learned(OLD), [page.text for page in new.pages([*KNOWN, *UNSEEN])]), new)


def test_look_alikes_are_not_guessed_at():
    with pytest.raises(wrappers.RepairError, match="editor"):
        wrappers.repair(learned(OLD), replace(NEW, captions="new").pages(UNSEEN))


def test_the_remembered_price_is_not_taken_once_it_is_crossed_out():
    new = replace(NEW, price_factor=0.8, order=("former", "members", *FIELDS))
    assert_right(wrappers.repair(learned(OLD), new.pages([*KNOWN, *UNSEEN])), new)


@pytest.mark.parametrize("stand_in", ["members", "deposit", "former"])
@pytest.mark.parametrize("numbers", [UNSEEN, [*KNOWN, *UNSEEN]], ids=["unseen", "known"])
def test_a_removed_price_is_not_replaced_by_another_amount(stand_in, numbers):
    new = replace(NEW, order=(*without("price"), stand_in), has_related=True)
    with pytest.raises(wrappers.RepairError, match=r"^price: "):
        wrappers.repair(learned(OLD), new.pages(numbers))


def test_a_rule_that_counts_cells_does_not_prove_a_members_price():
    old = Design(is_list=True, rows="columns", classes="none")
    new = replace(old, order=tuple("members" if name == "price" else name for name in FIELDS))
    with pytest.raises(wrappers.RepairError, match=r"^price: "):
        wrappers.repair(learned(old), new.pages([*KNOWN, *UNSEEN]))


def test_an_optional_field_may_be_gone():
    new = replace(NEW, order=without("prize"))
    repaired = wrappers.repair(learned(OLD), new.pages([*KNOWN, *UNSEEN]))
    assert_right(repaired, new)
    assert "prize" in repaired.field_names


def test_the_fields_that_work_keep_their_rules():
    def moved(page):
        text = page.text.replace('<th>Price</th><td class="price">', '<td class="now">Price: ')
        return wrappers.Page(text, page.url)

    repaired = wrappers.repair(learned(OLD), map(moved, OLD.pages([*KNOWN, *UNSEEN])))
    assert repaired.extract(moved(OLD.page(40))) == OLD.records(40)
    before, after = (dict(wrapper.layouts[0].record.fields) for wrapper in (learned(OLD), repaired))
    assert {name for name in before if before[name] != after[name]} == {"price"}


def test_two_layouts_at_once_give_a_wrapper_for_both():
    repaired = wrappers.repair(learned(OLD), OLD.pages(KNOWN) + NEW.pages(UNSEEN))
    assert_right(repaired, OLD)
    assert_right(repaired, NEW)


def test_a_table_becomes_a_grid():
    old, new = Design(is_list=True, rows="columns"), replace(NEW, is_list=True)
    assert_right(wrappers.repair(learned(old), new.pages(UNSEEN)), new)


def test_a_small_table_in_each_record_has_captions_and_no_column_headings():
    old, new = Design(is_list=True, rows="terms"), replace(NEW, is_list=True, rows="table", price_factor=0.8)
    assert_right(wrappers.repair(learned(old), new.pages([*KNOWN, *UNSEEN])), new)


def test_nested_records_are_put_together_again():
    def shelves(number):
        books = [book(10 * number + n) for n in range(7)]
        return [
            {"author": some[0]["author"], "books": [{"title": b["title"], "price": b["price"]} for b in some]}
            for some in (books[:2], books[2:3], books[3:])
        ]

    def page(number, shelf, row):
        parts = (
            shelf.format(one["author"], "".join(row.format(**item) for item in one["books"]))
            for one in shelves(number)
        )
        return wrappers.Page(f"<h1>Authors</h1><main>{''.join(parts)}</main>", f"https://books.test/{number}")

    old = "<div class=author><h2>{}</h2><ul>{}</ul></div>", "<li><i>{title}</i> <b>{price}</b></li>"
    new = (
        "<section><table>{1}</table><p>by <a>{0}</a></p></section>",
        "<tr><td>{price}</td><td>{title}</td></tr>",
    )
    wrapper = wrappers.learn([wrappers.Example(page(n, *old), shelves(n)) for n in range(3)])
    repaired = wrappers.repair(wrapper, [page(n, *new) for n in range(8)])
    assert repaired.extract(page(30, *new)) == shelves(30)


def test_values_that_moved_into_a_script_are_followed():
    def page(number):
        [record] = OLD.records(number)
        return wrappers.Page(f"<div id=app></div><script id=data>{json.dumps({'book': record})}</script>")

    repaired = wrappers.repair(learned(OLD), map(page, UNSEEN))
    assert repaired.extract(page(40)) == OLD.records(40)


def test_plain_text_is_repaired_by_its_lines():
    def note(number, form):
        return wrappers.Page(form.format(**book(number)), f"https://books.test/{number}.txt", plain=True)

    def labels(number):
        return {name: book(number)[name] for name in ("author", "price")}

    old, new = "New in\nAuthor: {author}\nPrice: {price}\n", "Costs: {price}\nFrom the pen of: {author}\n"
    wrapper = wrappers.learn([wrappers.Example(note(n, old), labels(n)) for n in range(4)])
    assert wrappers.verify(wrapper, [note(n, old) for n in UNSEEN]).ok
    repaired = wrappers.repair(wrapper, [note(n, new) for n in range(8)])
    assert repaired.extract(note(30, new)) == [labels(30)]


def test_a_wrapper_that_works_is_returned_as_it_is():
    assert wrappers.repair(learned(OLD), OLD.pages(UNSEEN)) is learned(OLD)


def test_block_pages_are_passed_over_and_never_learned_from():
    blocks = [f"<title>Access denied</title><h1>Access denied</h1><p>Ray {n}</p>" for n in range(9)]
    with pytest.raises(wrappers.RepairError, match="block pages"):
        wrappers.repair(learned(OLD), blocks)
    repaired = wrappers.repair(learned(OLD), blocks + NEW.pages(UNSEEN))
    assert_right(repaired, NEW)
    assert inspect_page(repaired, wrappers.Page(blocks[0])).suspect


@pytest.mark.parametrize(
    "pages",
    [[], [""], ["<" * 500, "<div>" * 5000], ["{" * 900, '["a"'], replace(NEW, is_list=True).pages(UNSEEN)],
    ids=["none", "empty", "unclosed tags", "unclosed JSON", "another kind"],
)
def test_useless_pages_are_refused_in_one_line(pages):
    with pytest.raises(wrappers.RepairError) as refusal:
        wrappers.repair(learned(OLD), pages)
    assert "\n" not in str(refusal.value)


def test_a_wrapper_without_a_profile_is_not_guessed_at():
    with pytest.raises(wrappers.RepairError, match="no profile"):
        wrappers.repair(replace(learned(OLD), profile={}), NEW.pages(UNSEEN))


def test_the_manual_s_example_holds():
    source = "\n".join(examples("verification.md", "python"))
    assert "assert" in source
    exec(source, {})


def test_rules_that_lose_a_known_value_are_no_repair():
    old, pages = learned(OLD), OLD.pages([*KNOWN, *UNSEEN])
    traded = [
        wrappers.Example(page, record | {"author": record["editor"]})
        for page, [record] in zip(pages[:3], map(OLD.records, KNOWN), strict=False)
    ]
    with pytest.raises(wrappers.RepairError, match=r"^author: the new rules would not give"):
        require_proof(old, wrappers.learn(traded, pages), [(page, inspect_page(old, page)) for page in pages])
