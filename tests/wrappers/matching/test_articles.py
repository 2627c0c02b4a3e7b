"""Plain `discover` on blogs and manuals that are made from known posts."""

from random import Random

import pytest

from tests.support.bookshop import WORDS
from tests.support.shops import PEOPLE
from wrappers import Example, Page, adapt, discover, learn
from wrappers.editing import propose_types, set_types


def sentence(seed, count=14):
    return " ".join(Random(seed).choices(WORDS, k=count)).capitalize() + "."


def post(number):
    return {
        "title": sentence(number, 4).rstrip("."),
        "date": f"March {number % 15 + 13}, 2024",
        "author": PEOPLE[number % 3],
        "tags": Random(number).sample(["baking", "travel", "notes", "maps"], 1 + number % 3),
        "body": "\n\n".join(sentence(f"{number} {n}") for n in range(2 + number % 4)),
    }


CLASSIC = """<article class="post type-post hentry"><header class="entry-header">
<h1 class="entry-title">{title}</h1></header><div class="entry-content">{body}</div>
<footer class="entry-footer"><span class="byline">By <a href="/author/a/">{author}</a></span>
<span class="posted-on">Published <time>{date}</time></span><span>{tags}</span></footer></article>"""
BLOCKS = """<h1 class="wp-block-post-title">{title}</h1>
<div class="wp-block-post-date"><time>{date}</time></div><div class="wp-block-post-author">{author}</div>
<div class="entry-content wp-block-post-content">{body}</div><div class="wp-block-post-terms">{tags}</div>"""
BARE = """<article><header><h1>{title}</h1></header>{body}
<footer><p>Posted on <time>{date}</time></p><p><a rel="author" href="/me">{author}</a></p>{tags}</footer>
</article>"""


def page(theme, number):
    own = post(number)
    own["tags"] = " ".join(f'<a href="/tag/{tag}/">{tag}</a>' for tag in own["tags"])
    own["body"] = "".join(f"<p>{text}</p>" for text in own["body"].split("\n\n"))
    comment = '<li class="comment"><b class="comment-author">{}</b><p>{}</p></li>'
    comments = "".join(comment.format(PEOPLE[4 + n], sentence(f"{n}.{number}")) for n in range(number % 3))
    return Page(
        f"<html><head><title>{own['title']} - Notes</title></head><body><nav><a href='/'>Notes</a></nav>"
        f"<main>{theme.format_map(own)}<ol class='comments'>{comments}</ol></main></body></html>",
        f"https://blog.example/2024/{number}/",
    )


@pytest.mark.parametrize("theme", [CLASSIC, BLOCKS, BARE], ids=["classic", "blocks", "bare"])
def test_an_article_has_its_usual_fields_and_types(theme):
    pages = [page(theme, number) for number in range(8)]
    wrapper = discover(pages)
    proposed = propose_types(wrapper, pages)
    assert (proposed["date"], proposed["body"]) == ("date", "paragraphs")
    wrapper = set_types(wrapper, {"body": "paragraphs"}, pages)
    for number in range(20, 26):
        [record] = wrapper.extract(page(theme, number))
        assert {name: record.get(name) for name in post(number)} == post(number)


def test_a_box_that_ends_every_article_is_no_part_of_its_body():
    theme = CLASSIC.replace(
        "{body}", '{body}<div class="share"><h3>Share this</h3><a href="#">Mail</a></div>'
    )
    wrapper = discover([page(theme, number) for number in range(8)], fields=["title", "body"])
    assert wrapper.extract(page(theme, 20))[0]["body"].split() == post(20)["body"].split()


def test_tags_in_the_head_are_all_taken_and_nothing_stands_in_for_them():
    def tagged(number):
        tags = post(number)["tags"] if number % 5 > 1 else []
        metas = "".join(f'<meta property="article:tag" content="{tag}">' for tag in tags)
        head = f'<meta property="article:author" content="Ann">{metas}<meta name="twitter:card" content="summary">'
        own = page(CLASSIC.replace("{tags}", " ".join(f"<i># {tag}</i>" for tag in tags)), number)
        return Page(own.text.replace("<head>", f"<head>{head}"), own.url), tags

    like = learn(
        [Example(page(CLASSIC, n), {one: post(n)[one] for one in ("title", "tags")}) for n in range(3)]
    )
    wrapper = adapt(like, [tagged(number)[0] for number in range(12)])
    for own, tags in map(tagged, range(20, 26)):
        assert wrapper.extract(own)[0].get("tags", []) == tags


def test_the_sections_of_a_text_are_no_records():
    def issue(number):
        def section(at):
            links = (f"{number}.{at}.{n}" for n in range(1 + (at * 5 + number) % 7))
            items = "".join(f'<li><a href="/{link}">{sentence(link, 6)}</a></li>' for link in links)
            return (
                f"<h2>{sentence(f'{at}/{number}', 3)}</h2><p>{sentence(f'{number}/{at}')}</p><ul>{items}</ul>"
            )

        sections = "".join(map(section, range(5 + number % 3)))
        return f"<html><body><h1>{post(number)['title']}</h1><article>{sections}</article></body></html>"

    [record] = discover(list(map(issue, range(6)))).extract(issue(9))
    assert record["title"] == post(9)["title"]
