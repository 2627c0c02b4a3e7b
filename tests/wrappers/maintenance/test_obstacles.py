import pytest

from tests.support.redesigns import Design
from wrappers import Page
from wrappers.maintenance.obstacles import name_obstacle

LOGIN_BOX = '<form><label>Sign in</label><input name=user><input type="password"></form>'
BOOK = Design().page(1).text


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("<title>Just a moment...</title><p>Enable JavaScript and cookies</p>", "block"),
        ("<title>Books</title><p>We have seen unusual traffic from your network.</p>", "block"),
        ("<h1>We are down for <b>maintenance</b></h1>", "maintenance"),
        ("<title>Sign in | Books</title>" + LOGIN_BOX, "login"),
        ('<title>Books</title><h1>Konto</h1><input type="password">', "login"),
        ("<h1>Page not found</h1>" + "<p>Try the search.</p>" * 90, "not found"),
        (BOOK, None),
        (BOOK.replace("<main", f"<header>{LOGIN_BOX}</header><main"), None),
        (BOOK.replace("<main", f"<div>{LOGIN_BOX}</div><main"), None),
        (BOOK.replace("</main>", "</main><footer>Protected by reCAPTCHA</footer>"), None),
        ("<h1>Bicycle maintenance for beginners</h1><p>$12.00</p>", None),
    ],
)
def test_obstacles_are_named_and_content_is_not(text, name):
    assert name_obstacle(Page(text)) == name
