"""What clicks and corrections do to the labels, asked of the API without a browser."""

import json
from dataclasses import replace

import pytest

import wrappers
from tests.support import bookshop
from wrapspiders.labeller.api import Api
from wrapspiders.labeller.cells import said_values
from wrapspiders.labeller.draft import Draft
from wrapspiders.labeller.labels import Work
from wrapspiders.labeller.lesson import in_order
from wrapspiders.labeller.proposals import Proposals
from wrapspiders.labeller.session import Files, Session
from wrapspiders.tables.examples import read_examples

NAMES = (
    "Alder",
    "Birch",
    "Cedar",
    "Damson",
    "Elm",
    "Fir",
    "Ginkgo",
    "Hazel",
    "Ivy",
    "Juniper",
    "Kauri",
    "Larch",
)


class User:
    def __init__(self, folder, texts, examples=None, proposals=None, kept=None):
        self.texts = list(texts)
        pages = {
            f"http://shop.test/{n}": wrappers.Page(t, f"http://shop.test/{n}") for n, t in enumerate(texts)
        }
        files = Files(folder / "w.json", folder / "w.examples.jsonl")
        work = Work.from_examples({f"http://shop.test/{n}": own for n, own in (examples or {}).items()}, kept)
        self.session = Session(pages, work, proposals, Draft([str(folder)]), files)
        self.api = Api(self.session, None, lambda wrapper, page: "")

    def ask(self, action, **arguments):
        reply = self.api.call(action, {"revision": self.session.revision, **arguments})
        return json.loads(json.dumps(reply))

    def do(self, action, **arguments):
        reply = self.ask(action, **arguments)
        assert reply.keys() <= {"state", "saved"}, reply.get("error") or reply.keys()
        return reply["state"]

    def click(self, value, field, page=0, after="<body", ask=False, **more):
        at = self.texts[page].index(value, self.texts[page].index(after))
        return (self.ask if ask else self.do)(
            "pick", page=page, field=field.split("."), value=value, at=at, **more
        )

    def labels(self, page=0):
        return self.session.work.examples().get(f"http://shop.test/{page}")

    def said(self):
        return [value for _, value in said_values(list(self.session.work.labels.values()))]

    def extract(self, page):
        return self.session.lesson.wrapper.extract(
            wrappers.Page(self.texts[page], f"http://shop.test/{page}")
        )


def books(count=8):
    return [bookshop.detail_page(bookshop.book(number)) for number in range(count)]


def trees(page):
    return [
        {"name": f"{NAMES[(page * 5 + n) % 12]} {page}{n}", "price": f"${page + 1}{n}.50"} for n in range(5)
    ]


def listed(template, around="<div>{}</div>"):
    lists = ("".join(template.format(**tree) for tree in trees(page)) for page in range(4))
    return [bookshop.frame("<h1>Trees</h1>" + around.format(rows) + "<p>The end</p>") for rows in lists]


LAYOUTS = {
    "cards": listed('<div class="card"><h3>{name}</h3><span class="cost">{price}</span></div>'),
    "table": listed("<tr><td>{name}</td><td>{price}</td></tr>", "<table>{}</table>"),
    "terms": listed("<dt>{name}</dt><dd>{price}</dd>", "<dl>{}</dl>"),
    "lines": listed("<b>{name}</b> costs <i>{price}</i><br>"),
    "price first": listed("<i>{price}</i> buys <b>{name}</b><br>"),
}


def test_clicks_teach_a_detail_page(tmp_path):
    user = User(tmp_path, books())
    user.click("Amber Amber 0", "title")
    state = user.click("$3.10", "price")
    assert user.extract(5) == [{"title": "Iron Amber 5", "price": "$8.45"}]
    assert [(field["path"], field["labels"]) for field in state["fields"]] == [(["title"], 1), (["price"], 1)]
    assert state["next"] is None


@pytest.mark.parametrize("order", ["by record", "by field"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_records_teach_a_list(tmp_path, layout, order):
    user = User(tmp_path, LAYOUTS[layout])
    clicks = [(number, field) for number in (0, 1) for field in ("name", "price")]
    for number, field in clicks if order == "by record" else sorted(clicks, key=lambda click: click[1]):
        user.click(trees(0)[number][field], field, answer="record" if (number, field) == (1, "name") else "")
    assert user.labels() == trees(0)[:2]
    assert user.extract(3) == trees(3)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_declared_list_asks_no_question(tmp_path, layout):
    user = User(tmp_path, LAYOUTS[layout])
    user.do("list", isList=True)
    for tree in trees(0)[:3]:
        for field, value in sorted(tree.items(), key=lambda entry: user.texts[0].index(entry[1])):
            user.click(value, field)
    assert user.labels() == trees(0)[:3]


def test_a_second_value_needs_an_answer(tmp_path):
    user = User(tmp_path, books())
    user.click("tag0", "tags")
    assert user.click("tag3", "tags", ask=True)["taken"] == "tag0"
    assert user.labels() == {"tags": "tag0"}
    user.click("tag3", "tags", answer="replace")
    assert user.labels() == {"tags": "tag3"}
    user.click("tag0", "tags", answer="value")
    assert user.labels() == {"tags": ["tag0", "tag3"]}
    assert user.extract(4) == [{"tags": ["tag1", "tag3"]}]
    assert user.ask("several", field=["tags"], several=False)["loss"] == "This drops 1 of your 2 labels."
    user.do("several", field=["tags"], several=False, isSure=True)
    assert user.labels() == {"tags": "tag0"}


def nursery(page):
    return [
        {
            "name": tree["name"],
            "sizes": [
                {"height": f"{n + 1}{row}{page} cm", "price": f"${n + 2}{row}.{page}0"}
                for n in range(2 + row % 2)
            ],
        }
        for row, tree in enumerate(trees(page))
    ]


def nursery_page(page):
    size = '<li><span class="h">{height}</span> <b>{price}</b></li>'
    return bookshop.frame(
        "".join(
            f'<div class="tree"><h2>{tree["name"]}</h2>'
            f"<ul>{''.join(size.format(**one) for one in tree['sizes'])}</ul></div>"
            for tree in nursery(page)
        )
    )


def test_nested_lists(tmp_path):
    user = User(tmp_path, [nursery_page(page) for page in range(3)])
    for number, tree in enumerate(nursery(0)[:2]):
        user.click(tree["name"], "name", answer="record" if number else "")
        for size in tree["sizes"]:
            for field, value in size.items():
                user.click(value, f"sizes.{field}")
    assert user.labels() == nursery(0)[:2]
    assert user.extract(2) == nursery(2)
    user.do("rename", field=["sizes", "price"], name="cost")
    user.do("drop", field=["sizes", "height"])
    assert user.extract(2)[0]["sizes"] == [{"cost": "$20.20"}, {"cost": "$30.20"}]


def test_a_new_record_follows_one_whose_inner_list_has_run_on(tmp_path):
    groups = [{"group": "Hardy", "trees": list(NAMES[:4])}, {"group": "Tender", "trees": list(NAMES[4:6])}]
    links = "".join(
        f"<b>{one['group']}</b>" + "".join(f"<a>{name}</a><br>" for name in one["trees"]) for one in groups
    )
    user = User(tmp_path, [bookshop.frame(links)], {0: {"group": "Hardy", "trees": list(NAMES[:2])}})
    user.click("Tender", "group", answer="record")
    assert [record["group"] for record in user.labels()] == ["Hardy", "Tender"]


def test_a_label_far_down_a_list_does_not_disown_the_records_above(tmp_path):
    user = User(tmp_path, LAYOUTS["cards"], {0: trees(0)[:2]})
    user.click(trees(1)[3]["price"], "price", page=1)
    assert user.said() == ["Alder 00", "$10.50", "Birch 01", "$11.50", "$23.50"]
    assert user.extract(1) == trees(1)


def test_equal_values_go_to_the_record_that_was_clicked(tmp_path):
    user = User(
        tmp_path,
        listed("<p><b>{name}</b><i>In stock</i></p>"),
        {0: [{"name": t["name"]} for t in trees(0)[:2]]},
    )
    user.click("In stock", "stock", after=trees(0)[1]["name"])
    assert [record.get("stock") for record in user.labels()] == [None, "In stock"]


def test_an_equal_value_in_the_second_record_is_a_second_label(tmp_path):
    user = User(tmp_path, listed('<div class="card"><i>In stock</i><h3>{name}</h3></div>'))
    user.click("In stock", "stock")
    assert user.click("In stock", "stock", after="Alder", ask=True)["taken"] == "In stock"


def test_a_record_can_be_refused(tmp_path):
    advert = '<div class="card advert"><h3>Buy seeds</h3><span class="cost">$1.00</span></div>'
    pages = LAYOUTS["cards"][:1] + [
        page.replace("</span></div>", f"</span></div>{advert}", 1) for page in LAYOUTS["cards"][1:]
    ]
    user = User(tmp_path, pages, {0: trees(0)[:2]})
    assert user.extract(2)[1]["name"] == "Buy seeds"
    user.do("remove", page=1, path=[1])
    assert user.extract(2) == trees(2)


SALE = {2: {"title": "Winter Amber 2", "sale": "12% off"}}


def test_absent_correct_confirm_and_forget(tmp_path):
    user = User(tmp_path, books(), SALE)
    user.do("remove", page=1, path=[0, "sale"])
    assert user.labels(1) == {"sale": None}
    state = user.do("confirm", page=1, path=[])
    assert user.labels(1) == {"title": "Salt Amber 1", "sale": None}
    assert state["next"] is None
    user.do("correct", page=3, path=[0, "title"], value="harbour amber 3")
    assert user.labels(3) == {"title": "harbour amber 3"}
    user.do("forget", page=3, path=[0, "title"])
    assert user.labels(3) is None


def test_one_absent_label_settles_the_doubts_of_its_kind(tmp_path):
    user = User(tmp_path, books(), SALE)
    state = user.do("remove", page=1, path=[0, "sale"])
    assert [page["doubt"] for page in state["pages"]] == [""] * 8


def test_a_change_to_an_inner_list_keeps_its_other_values(tmp_path):
    user = User(tmp_path, books(), {0: {"title": "Amber Amber 0", "tags": ["tag0", "tag3"]}})
    user.do("confirm", page=1, path=[0, "tags", 0])
    assert user.said()[3:] == ["tag1"]
    assert user.extract(1)[0]["tags"] == ["tag1", "tag4"]


def test_a_label_that_the_wrapper_goes_against_is_marked(tmp_path):
    labels = {number: {"title": bookshop.book(number)["title"]} for number in range(3)}
    user = User(tmp_path, books(), labels | {3: {"title": "Home"}})
    state = user.do("state", page=3)
    assert state["records"][0]["fields"][0]["value"] == user.extract(3)[0]["title"] == "Harbour Amber 3"
    assert state["pages"][3]["doubt"] == "“title” is labelled “Home”, but the wrapper finds “Harbour Amber 3”"
    assert "is labelled “Home”" in user.ask("save")["warnings"][0]


@pytest.mark.parametrize("kept", [None, bookshop.book_wrapper()], ids=["examples", "wrapper"])
def test_a_labelled_value_that_has_changed_is_offered_anew(tmp_path, kept):
    user = User(tmp_path, books(3), {0: {"title": "Amber Amber 0", "price": "$3.15"}}, kept=kept)
    state = user.do("state")
    assert state["isStale"]
    assert state["pages"][0]["doubt"].endswith("which is no longer on the page; it has “$3.10”")
    assert user.extract(1)[0]["title"] == "Salt Amber 1"
    assert not user.do("renew")["isStale"]
    assert user.said() == ["Amber Amber 0", "$3.10"]
    assert user.extract(1)[0]["price"] == "$4.17"


def recipe(number, items):
    lines = "".join(f"<li>{item}</li>" for item in items)
    return bookshop.frame(f"<h1>Soup {number}</h1><ul>{lines}</ul><p>To print</p><ul>{lines}</ul>")


def test_a_list_goes_on_past_its_clicks_and_ends_where_it_is_told_to(tmp_path):
    items = [[f"{page + 2} {name}s" for name in NAMES[page : page + 6]] for page in range(4)]
    user = User(tmp_path, [recipe(*pair) for pair in enumerate(items)])
    for item in items[0][:2]:
        state = user.click(item, "items", several=True)
    assert user.extract(2)[0]["items"][:6] == items[2]
    assert user.extract(2)[0]["items"] == items[2] * 2 or "more values" in state["pages"][0]["doubt"]
    state = user.do("end", path=[0, "items", 5])
    assert user.extract(2) == [{"items": items[2]}]
    assert user.said() == items[0][:2]
    assert not any(page["doubt"] for page in state["pages"])


@pytest.mark.parametrize("is_kept", [False, True])
def test_a_last_record_stays_removed(tmp_path, is_kept):
    total = "<tr class=sum><td>All trees</td><td>$99.00</td></tr></table>"
    pages = [page.replace("</table>", total) for page in LAYOUTS["table"]]
    kept = wrappers.learn([wrappers.Example(LAYOUTS["table"][0], trees(0))], LAYOUTS["table"])
    user = User(tmp_path, pages, kept=kept) if is_kept else User(tmp_path, pages, {0: trees(0)[:2]})
    assert len(user.extract(0)) == 6
    assert not user.do("remove", path=[5])["isDisputed"]
    assert user.extract(2) == trees(2)


def test_a_removal_that_no_rule_can_follow_is_shown(tmp_path):
    user = User(tmp_path, books(4), {n: {"tags": bookshop.book(n)["tags"]} for n in range(3)})
    state = user.do("remove", page=3, path=[0, "tags", 1])
    [items] = [field["items"] for field in state["records"][0]["fields"]]
    assert [item["value"] for item in items] == user.extract(3)[0]["tags"]
    assert len(items) == 1 or "was left out" in items[1]["doubt"]


def test_the_kind_of_page_is_switched_without_loss(tmp_path):
    user = User(tmp_path, LAYOUTS["cards"], {0: trees(0)[:2]})
    assert user.ask("list", isList=False)["loss"] == "This drops 2 of your 4 labels."
    user.do("list", isList=True)
    assert user.labels() == trees(0)[:2]


def test_records_of_an_examples_file_may_be_in_any_order(tmp_path):
    user = User(tmp_path, LAYOUTS["table"], {0: trees(0)[::-1]})
    user.session.work = in_order(user.session.work, user.session.pages)
    assert user.extract(2) == trees(2)
    assert not user.do("state")["isDisputed"]


def test_a_typed_number_agrees_with_its_spelling(tmp_path):
    state = User(tmp_path, books(), {0: {"price": 3.1}, 1: {"price": 4.17}}).do("state")
    assert [page["doubt"] for page in state["pages"][:2]] == ["", ""]


def test_undo_and_redo(tmp_path):
    user = User(tmp_path, books())
    user.click("Amber Amber 0", "title")
    user.do("rename", field=["title"], name="name")
    user.do("drop", field=["name"])
    assert user.do("undo")["fields"][0]["path"] == ["name"]
    assert user.do("undo")["fields"][0]["path"] == ["title"]
    assert user.do("redo")["canRedo"]
    assert not user.click("$3.10", "price")["canRedo"]
    assert user.labels() == {"name": "Amber Amber 0", "price": "$3.10"}


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("pick", {"field": [" "], "value": "$3.10", "at": 0}, "Give the field a name"),
        ("pick", {"field": ["Page"], "value": "$3.10", "at": 0}, "Choose another name"),
        ("pick", {"field": ["title", "a"], "value": "$3.10", "at": 0}, "cannot have fields"),
        ("pick", {"field": ["price"], "value": "$3.15", "at": 0}, "The nearest text is “$3.10”"),
        ("pick", {"field": "price", "value": "$3.10", "at": 0}, "needs field"),
        ("rename", {"field": ["title"], "name": "tags"}, "already a field"),
        ("end", {"path": [0, "title"]}, "an item of a list"),
        ("remove", {"path": [4, "title"]}, "no longer on this page"),
        ("remove", {"path": [0, "title"], "revision": -1}, "changed meanwhile"),
        ("open", {"url": "file:///etc/hostname"}, "starts with http"),
        ("explode", {}, "no action"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, action, arguments, message):
    user = User(tmp_path, books(3), {0: {"title": "Amber Amber 0", "tags": ["tag0", "tag3"]}})
    before = user.session.work
    assert message in user.ask(action, **arguments)["error"]
    assert user.session.work is before


def test_the_examples_file_teaches_the_saved_wrapper(tmp_path):
    user = User(tmp_path, LAYOUTS["cards"])
    user.do("list", isList=True)
    for field, value in trees(0)[0].items():
        user.click(value, field)
    assert user.do("save")["isSaved"]
    assert read_examples(tmp_path / "w.examples.jsonl") == {"http://shop.test/0": trees(0)[:2]}
    assert wrappers.load(tmp_path / "w.json").extract(user.texts[2]) == trees(2)


def test_no_file_is_replaced_unasked(tmp_path):
    (tmp_path / "w.json").write_text("mine")
    user = User(tmp_path, books(3), {0: {"title": "Amber Amber 0"}})
    assert user.ask("save")["existing"] == [str(tmp_path / "w.json")]
    assert (tmp_path / "w.json").read_text() == "mine"
    user.do("save", replace=True)
    assert "saved" in user.ask("save")


class TestProposals:
    @pytest.fixture
    def user(self, tmp_path):
        return User(tmp_path, books(), proposals=Proposals(bookshop.book_wrapper()))

    def test_they_are_renamed_dropped_and_saved(self, user, tmp_path):
        user.do("rename", field=["title"], name="name")
        assert user.do("drop", field=["tags"])["isPreview"]
        user.do("save")
        wanted = {"name": "Winter Amber 2", "price": "$5.24", "sale": "12% off"}
        assert wrappers.load(tmp_path / "w.json").extract(user.texts[2]) == [wanted]
        examples = read_examples(tmp_path / "w.examples.jsonl")
        assert {name for labels in examples.values() for name in labels} == wanted.keys()
        assert not list(said_values(list(examples.values())))

    def test_a_click_keeps_only_those_that_were_renamed(self, user):
        user.do("rename", field=["title"], name="name")
        state = user.click("$3.10", "price")
        assert user.labels() == {"price": "$3.10"}
        assert [proposal["name"] for proposal in state["proposals"]] == ["sale", "tags"]
        user.do("keep", names=["tags"])
        assert user.extract(1) == [{"name": "Salt Amber 1", "price": "$4.17", "tags": ["tag1", "tag4"]}]

    def test_a_click_on_a_proposed_value_takes_its_place(self, user):
        state = user.click("Amber Amber 0", "name")
        assert "title" not in [proposal["name"] for proposal in state["proposals"]]

    def test_a_click_on_a_proposed_list_takes_all_of_it(self, user):
        user.click("tag0", "tags")
        assert user.said() == ["tag0"]
        assert user.extract(1) == [{"tags": ["tag1", "tag4"]}]

    def test_a_correction_keeps_them_all(self, user):
        user.do("remove", page=1, path=[0, "sale"])
        assert user.extract(7) == [bookshop.book(7)]

    @pytest.fixture
    def listing(self, tmp_path):
        proposed = wrappers.learn([wrappers.Example(LAYOUTS["cards"][0], trees(0))])
        return User(tmp_path, LAYOUTS["cards"], proposals=Proposals(proposed))

    def test_those_of_a_list_join_its_records(self, listing):
        listing.do("keep", names=["price"])
        listing.do("keep", names=["name"])
        assert (listing.said(), listing.extract(2)) == ([], trees(2))

    def test_clicks_on_a_proposed_list_are_its_only_labels(self, listing):
        for tree in trees(0)[1:3]:
            listing.click(tree["name"], "name")
        assert listing.labels() == [{"name": tree["name"]} for tree in trees(0)[1:3]]

    def test_one_joins_records_that_the_user_has_cut(self, listing):
        for tree in trees(0)[:2]:
            listing.click(tree["name"], "name")
        listing.do("keep", names=["price"])
        assert (listing.said(), listing.extract(2)) == (["Alder 00", "Birch 01"], trees(2))


class TestAnOpenedWrapper:
    @pytest.fixture
    def user(self, tmp_path):
        kept = replace(bookshop.book_wrapper(), urls=("https://edited.test/*",))
        kept.save(tmp_path / "w.json")
        return User(tmp_path, books(2), kept=kept)

    def test_it_keeps_its_rules_and_addresses_beside_a_new_field(self, user, tmp_path):
        user.click("Home", "menu")
        assert user.ask("save")["warnings"] == []
        user.do("save", replace=True)
        saved = wrappers.load(tmp_path / "w.json")
        assert saved.urls == ("https://edited.test/*",)
        assert saved.layouts[0].record.fields[:-1] == bookshop.book_wrapper().layouts[0].record.fields
        assert saved.extract(books()[7]) == [bookshop.book(7) | {"menu": "Home"}]

    def test_what_a_correction_alters_is_told_before_saving(self, user):
        user.do("correct", path=[0, "price"], value="3.10")
        user.do("drop", field=["tags"])
        assert user.ask("save")["warnings"] == [
            "“price” changes in 2 places: “$3.10” becomes “3.10”.",
            "There is no field “tags” any more.",
        ]

    def test_a_field_of_a_list_is_learned_in_the_same_records(self, tmp_path):
        names = [{"name": tree["name"]} for tree in trees(0)]
        pages = LAYOUTS["lines"]
        user = User(tmp_path, pages, kept=wrappers.learn([wrappers.Example(pages[0], names)], pages))
        user.click(trees(1)[3]["price"], "price", page=1)
        assert (user.said(), user.extract(2)) == ([trees(1)[3]["price"]], trees(2))

    def test_a_page_of_another_design_gets_a_layout_of_its_own(self, tmp_path):
        other = "<html><body><section><h2 id=t>Night Harbour</h2></section></body></html>"
        user = User(tmp_path, [*books(3), other], kept=bookshop.book_wrapper())
        user.click("Night Harbour", "title", page=3)
        assert (user.extract(2), user.extract(3)) == ([bookshop.book(2)], [{"title": "Night Harbour"}])
