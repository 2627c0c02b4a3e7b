"""Named fields on a blog's front page, whose markup says little of them."""

import pytest

import wrappers
from tests.support.redesigns import book
from wrappers import Page

SITE = "https://blog.example"
FIELDS = ["title", "date", "url"]


def post(number):
    return {
        "title": book(number)["title"],
        "date": f"May {number + 1}, 2024",
        "url": f"{SITE}/posts/{number}",
    }


def front_page(numbers):
    cards = "".join(
        '<div><h2><a href="{url}">{title}</a></h2><p>{date}</p>'.format(**post(n))
        + f'<p><a class="tag-link" href="/tags/{n % 4}">topic {n % 4}</a></p></div>'
        for n in numbers
    )
    head = f'<title>Notes</title><meta property="og:title" content="Notes"><meta property="og:url" content="{SITE}/">'
    return Page(f'{head}<h1><a href="/">Notes</a></h1><main>{cards}</main>', f"{SITE}/page/{numbers[0]}")


@pytest.mark.parametrize("count", [1, 3])
def test_a_record_has_the_text_and_the_address_of_its_heading(count):
    wrapper = wrappers.discover([front_page(range(8 * n, 8 * n + 8)) for n in range(count)], fields=FIELDS)

    assert wrapper.extract(front_page(range(24, 30))) == [post(n) for n in range(24, 30)]
