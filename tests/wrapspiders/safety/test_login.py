import pytest

from tests.support.bookshop import book, detail_page, open_shop
from tests.support.running import read_jsonl
from tests.support.site import Reply, Site, redirect
from wrappers.errors import WrapperError
from wrapspiders.safety.login import Login

LOGOUTS = (
    '<a href="/users/sign_out">Bye</a><a href="/?action=logout">Bye</a><a href="/s/9"><b>Log out</b></a>'
)


@pytest.fixture
def members(site, tmp_path):
    """The shop behind a session cookie, which is renewed on the first page, and a token."""
    open_shop(site, tmp_path)
    site.pages["/book/1"] = detail_page(book(1), LOGOUTS)

    def guarded(page):
        def serve(visit):
            if "sid=SECRET" not in visit.headers.get("Cookie", "") or visit.headers["X-Key"] != "SECRET":
                return Reply("Log in", 403)
            return Reply(page, headers={"Set-Cookie": "sid=SECRET-2; Path=/"})

        return serve

    site.pages.update({path: guarded(page) for path, page in site.pages.items()})
    return site


def test_a_crawl_logs_in_to_its_own_site_alone_and_keeps_no_secret(scrapy, members, tmp_path):
    with Site({"*": "Elsewhere"}) as other:
        members.pages["/start"] = redirect(other.url("/moved"))
        settings = {"JOBDIR": "job", "WRAP_STORE": "wrap.db", "WRAP_STORE_PAGES": True, "LOG_LEVEL": "DEBUG"}
        settings |= {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": tmp_path / "cache", "COOKIES_DEBUG": True}
        login = {"cookies": "Cookie: theme=dark; sid=SECRET", "headers": "X-Key: SECRET"}
        urls = f"{members.url()},{members.url('/start')}"
        run = scrapy.crawl("wrapper", settings=settings, wrapper="books.json", start_urls=urls, **login)
    assert run.code == 0 and len(run.items) == 12, run.err
    assert "/moved" in other.paths and not any("SECRET" in str(visit.headers) for visit in other.visits)
    assert not {"/users/sign_out", "/?action=logout", "/s/9"} & set(members.paths)
    assert members.visits[-1].headers["Cookie"] == "theme=dark; sid=SECRET-2"
    assert "SECRET" not in run.err
    assert [file for file in tmp_path.rglob("*") if file.is_file() and b"SECRET" in file.read_bytes()] == []


def test_learning_logs_in_and_prints_a_command_that_does(scrapy, members, tmp_path):
    (tmp_path / "cookies.txt").write_text(
        "# Netscape HTTP Cookie File\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tSECRET\n"
        "bank.example\tFALSE\t/\tFALSE\t0\tbank\t1\n"
    )
    (tmp_path / "mine.jsonl").write_text("")
    login = "--cookies", "cookies.txt", "-H", "X-Key: SECRET"
    run = scrapy.wrap("learn", members.url("/book/1"), f"title={book(1)['title']}", "-o", "mine.json", *login)
    assert run.code == 0 and "SECRET" not in run.out + (tmp_path / "mine.json").read_text(), run.err
    words = next(line for line in run.out.splitlines() if "scrapy wrap crawl" in line).split()[2:]
    assert scrapy.wrap(*(word.replace("YOUR_HEADER", login[-1]) for word in words)).code == 0
    assert len(read_jsonl(tmp_path / "mine-items.jsonl")) == 12
    assert not any("bank" in visit.headers["Cookie"] or "out" in visit.path for visit in members.visits)


@pytest.mark.parametrize(
    ("url", "is_covered"),
    [
        ("https://www.shop.example/a", True),
        ("http://shop.example/a", False),
        ("https://shop.example:8443/", False),
        ("https://cdn.shop.example/", False),
        ("https://shop.example@other.example/", False),
    ],
)
def test_a_login_stays_on_its_site_and_on_https(url, is_covered):
    login = Login("sid=1")
    login.trust("https://shop.example/")
    assert login.covers(url) == is_covered


@pytest.mark.parametrize(
    "login",
    [
        {"cookies": "SECRET"},
        {"cookies": "a=SECRET\r\nX: 1"},
        {"headers": "SECRET"},
        {"headers": "A: SECRET\rB"},
    ],
)
def test_a_malformed_login_is_refused_without_being_quoted(login):
    with pytest.raises(WrapperError) as refusal:
        Login(**login)
    assert "SECRET" not in str(refusal.value)


def test_a_bad_login_gets_one_line(scrapy, site):
    assert "name=value" in scrapy.wrap("discover", site.url(), "--cookies", "missing.txt").error
