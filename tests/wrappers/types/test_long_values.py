"""Long values: labelled by their ends, without adverts, as paragraphs, Markdown or markup."""

import json

import pytest

import wrappers
from tests.support.learning import framed, person, title
from wrappers import Example, Page
from wrappers.editing import propose_types, set_types
from wrappers.types.prose import markdown

NAMED = (
    '<div class="ad-slot"><div>Buy shoes</div></div>',
    '<div class="post-share"><h3>Share this:</h3><a href="/mail">Mail</a></div>',
)
NAMELESS = (
    '<div class="x1"><a href="//ads.test/{n}">Shoes no. {n}</a></div>',
    '<section class="k9"><h3>Mehr zum Thema</h3><a href="/{n}">Post {n}</a></section>',
)


def texts(n):
    return [
        f"{person(n + k)} read {title(n + k)} on day {n}{k}, and found it {'very ' * k}good."
        for k in range(1 + (n + 2) % 4)
    ]


def post(n, clutter=NAMED, box="<div class=entry>{}</div>"):
    first, *rest = (f"<p>{text}</p>" for text in texts(n))
    advert, share = (one.format(n=n) for one in clutter)
    body = first + (advert if n % 2 else "") + "".join(rest) + (share if n % 5 < 4 else "")
    head = f'<meta name=description content="{texts(n)[0]}">'
    article = f"<article><h1>{title(n)}</h1>{box.format(body)}</article>"
    return Page(framed(article, n, head), f"https://blog.test/posts/{n}")


def ends(n, dots=" … "):
    return " ".join(texts(n)[0].split()[:4]) + dots + " ".join(texts(n)[-1].split()[-6:])


@pytest.mark.parametrize(
    "box", ["<div class=entry>{}</div>", "<p class=by>By Ann</p>{}<footer>Filed here</footer>"]
)
@pytest.mark.parametrize("clutter", [NAMED, NAMELESS])
@pytest.mark.parametrize("taught", [[0], [2], [0, 1, 2]])
def test_a_value_is_labelled_by_its_ends_and_clutter_stays_out(taught, clutter, box):
    pages = [post(n, clutter, box) for n in range(12)]
    examples = [Example(pages[n], {"title": title(n), "body": ends(n)}) for n in taught]
    wrapper = wrappers.loads(wrappers.learn(examples, pages[:8], types={"body": "paragraphs"}).dumps())
    assert [wrapper.extract(page)[0]["body"] for page in pages] == [
        "\n\n".join(texts(n)) for n in range(12)
    ], wrapper
    assert wrappers.verify(wrapper, pages)


def test_an_advert_that_no_page_had_at_learning_stays_out_of_plain_text():
    wrapper = wrappers.learn([Example(post(0, ("", "")), {"body": ends(0, " ... ")})])
    assert wrapper.extract(post(1)) == [{"body": " ".join(texts(1))}]


def test_dots_that_the_page_has_are_text_and_a_wrong_end_is_named():
    page = "<h1>Wait … what</h1><p>Then what</p>"
    assert wrappers.learn([Example(page, {"t": "Wait … what"})]).extract(page) == [{"t": "Wait … what"}]
    with pytest.raises(wrappers.LearningError, match=r"'Then whot' is not on .* nearest text is 'Then what'"):
        wrappers.learn([Example(page, {"t": "Wait … Then whot"})])


BODY = """<h2>Start here</h2><p>One <b>bold</b> <a href="../a?x=1&amp;y=2">link</a>,<br>2 * 3 &lt;b&gt;.</p>
<script>track()</script><p hidden>Secret</p><ul><li>a<li>b</ul><div class="market-share">9%</div>
<pre><code class="language-py">if a &lt; b:
    go()</code></pre><table><tr><th>k<th>v<tr><td>1<td>2</table><p>The end.</p>"""
EXPECTED = {
    "paragraphs": "Start here\n\nOne bold link,\n2 * 3 <b>.\n\na\n\nb\n\n9%\n\n"
    "if a < b:\n    go()\n\nk v\n\n1 2\n\nThe end.",
    "markdown": "## Start here\n\nOne **bold** [link](https://blog.test/a?x=1&y=2),  \n2 \\* 3 \\<b\\>."
    "\n\n- a\n- b\n\n9%\n\n"
    "```py\nif a < b:\n    go()\n```\n\n| k | v |\n| --- | --- |\n| 1 | 2 |\n\nThe end.",
    "html": BODY.replace("../a", "https://blog.test/a").replace(
        "<script>track()</script><p hidden>Secret</p>", ""
    ),
}


@pytest.mark.parametrize("kind", EXPECTED)
@pytest.mark.parametrize(
    "text",
    [f"<h1>T</h1><main>{BODY}</main><p>Bye</p>", json.dumps({"id": "x", "content": BODY})],
    ids=["html", "json"],
)
def test_the_long_types(kind, text):
    page = Page(text, "https://blog.test/posts/1")
    wrapper = wrappers.learn([Example(page, {"body": "Start here … The end."})], types={"body": kind})
    assert wrapper.extract(page) == [{"body": EXPECTED[kind]}]


def test_markup_that_is_cut_from_within_elements_gets_its_tags():
    page = "<div><p>Dear all: One <i>two</i></p><p>Three four. Yours, Ann</p></div>"
    wrapper = wrappers.learn([Example(page, {"body": "One … four."})], types={"body": "html"})
    assert wrapper.extract(page) == [{"body": "<p>One <i>two</i></p><p>Three four.</p>"}]


def test_markdown_escapes_only_what_would_be_read_as_markup():
    markup = r"<p>v6.1 is so-so (R&amp;D)</p><p>1. no</p><p>- no &amp;amp;</p><pre>a\.b</pre>"
    assert markdown(markup) == "v6.1 is so-so (R&D)\n\n1\\. no\n\n\\- no \\&amp;\n\n```\na\\.b\n```"


def test_a_box_of_links_in_one_post_is_its_author_s():
    pages = [
        post(n, ('<div class=buttons><a href="/get">Download</a></div>' * (n == 1), "")) for n in range(8)
    ]
    wrapper = wrappers.learn([Example(pages[0], {"body": ends(0)})], pages, types={"body": "paragraphs"})
    assert "Download" in wrapper.extract(pages[1])[0]["body"]


def test_plain_text_keeps_its_paragraphs():
    page = Page("Subject: Hi\nBody: One <two>\nthree\n\nFour five\n--\nAnn", plain=True)
    wrapper = wrappers.learn([Example(page, {"body": "One … five"})], types={"body": "paragraphs"})
    assert wrapper.extract(page) == [{"body": "One <two>\nthree\n\nFour five"}]


def test_a_finished_wrapper_is_proposed_a_long_type_and_takes_it():
    pages = [post(n, NAMELESS) for n in range(8)]
    whole = wrappers.learn([Example(pages[4], {"body": " ".join(texts(4))})], pages)
    assert propose_types(whole, pages) == {"body": "markdown"}
    wrapper = set_types(whole, {"body": "markdown"}, pages)
    assert wrapper.extract(pages[1]) == [{"body": "\n\n".join(texts(1))}]
