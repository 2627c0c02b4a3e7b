"""An article keeps all its content, and takes in nothing of the template around it."""

from random import Random

import pytest

import wrappers
from wrappers.maintenance.inspection import inspect_page

WORDS = "river garden winter engine market letter bridge orchard harbour lantern village museum".split()
OLD = "<h1 class=name>{title}</h1><div class=text>{body}</div><footer>A notebook</footer>"
BOXES = [
    "{body}<div class=share><h3>Teilen</h3><a href=/share>Mastodon</a></div>",
    "{body}<aside><a href=/next>{other}</a></aside>",
    "{body}<button>Donate</button>",
    "<div class=listen>Listen to this</div>{body}",
]
ENDINGS = ["<h2>{}</h2>", "<div class=listing>{}</div>"]


def post(number, layout=OLD, ending="<p>{}</p>"):
    """A page and its record. Each sort of block also stands between paragraphs."""
    random = Random(number)
    title, other, *texts = (" ".join(random.choices(WORDS, k=k)) for k in (3, 3, 20, 3, 4, 20, 5))
    blocks = ["<p>{}</p>", *ENDINGS, "<p>{}</p>", ending]
    body = "\n".join(block.format(text) for block, text in zip(blocks, texts, strict=True))
    text = f"<title>{title}</title>" + layout.format(title=title, body=body, other=other)
    return wrappers.Page(text, f"https://blog.example/{number}"), {"title": title, "body": " ".join(texts)}


@pytest.fixture(scope="module")
def wrapper():
    return wrappers.learn([wrappers.Example(*post(number)) for number in range(3)])


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    "layout",
    [
        "<h2 id=head>{title}</h2><main id=story>{body}</main>",
        "<article><h2>{title}</h2>{body}<div class=likes>Like this</div></article>",
    ],
)
def test_a_repair_keeps_a_last_block_that_is_no_paragraph(wrapper, layout, ending):
    pages = [post(number, layout, ending if number % 4 == 3 else "<p>{}</p>")[0] for number in range(10)]
    page, record = post(20, layout, ending)
    assert wrappers.repair(wrapper, pages).extract(page) == [record]


@pytest.mark.parametrize("box", BOXES)
def test_a_box_in_every_article_is_noticed_and_left_out(wrapper, box):
    layout = OLD.replace("{body}", box)
    pages = [post(number, layout)[0] for number in range(8)]
    assert all(inspect_page(wrapper, page).unusual for page in pages)
    assert not wrappers.verify(wrapper, pages[3:]).ok
    page, record = post(20, layout)
    assert wrappers.repair(wrapper, pages).extract(page) == [record]


@pytest.mark.parametrize("box", BOXES)
def test_without_known_pages_a_box_is_left_out_or_the_repair_refused(wrapper, box):
    layout = OLD.replace("{body}", box)
    page, record = post(20, layout)
    try:
        repaired = wrappers.repair(wrapper, [post(number, layout)[0] for number in range(3, 11)])
    except wrappers.RepairError as refusal:
        assert "body" in str(refusal)
    else:
        assert repaired.extract(page) == [record]


def test_a_few_articles_that_end_in_a_listing_are_content(wrapper):
    posts = [post(number, ending=ENDINGS[1] if number % 3 == 0 else "<p>{}</p>") for number in range(3, 15)]
    assert wrappers.verify(wrapper, [page for page, _ in posts]).ok
    assert [inspect_page(wrapper, page).suspect for page, _ in posts] == [None] * len(posts)


def test_an_hour_that_never_changes_does_not_end_a_date():
    def dated(day):
        return wrappers.Page(f"<h1>Diary</h1><span class=when>{day} 12:00:00</span>")

    days = ["2021-01-14", "2021-02-09", "2021-03-02"]
    wrapper = wrappers.learn([wrappers.Example(dated(day), {"day": day}) for day in days])
    assert wrapper.extract(dated("2021-12-05")) == [{"day": "2021-12-05"}]
