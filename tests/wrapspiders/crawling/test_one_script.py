"""A site whose pages all come from one script, which a parameter tells what to show."""

from hashlib import sha1
from itertools import product
from urllib.parse import urlsplit

import pytest

import wrappers
from tests.support.many_crawls import Crawl, crawl_all
from wrappers.upkeep import profile_of
from wrappers.urls import address_shape, generalise, matches, paging_of, query_pairs

WORDS = "parser cache index reader writer table column".split()
TICKETS = {
    f"t{4000 + 37 * at}": {"subject": f"Mend the {one} of the {other}", "owner": ["Ada", "Bo", "Cy"][at % 3]}
    for at, (one, other) in enumerate(product(WORDS[:4], WORDS))
}
SHOWN = 12


def tracker(separator):
    """The function from a path to its page. A ticket has three tabs, and a list that starts from it."""

    def link(verb, **pairs):
        return "/?" + separator.join(
            f"{key}={value}" for key, value in {"p": "app", "do": verb, **pairs}.items()
        )

    def listing(start, number):
        carried = {"from": start} if start else {}
        keys = [key for key in TICKETS if key >= start]
        rows = "".join(
            f'<tr><td class=what><a href="{link("show", t=key)}">{TICKETS[key]["subject"]}</a></td>'
            f'<td class=who><a href="{link("user", n=TICKETS[key]["owner"], **carried)}">'
            f"{TICKETS[key]['owner']}</a></td></tr>"
            for key in keys[number * SHOWN :][:SHOWN]
        )
        onward = f'<a href="{link("list", **carried, pg=number + 1)}">next</a>'
        return f"<table class=tickets>{rows}</table>" + onward * (len(keys) > (number + 1) * SHOWN)

    def ticket(key, verb):
        tabs = "".join(f'<a href="{link(tab, t=key)}">{tab}</a>' for tab in ("show", "files", "history"))
        head = f'<nav>{tabs}<a href="{link("list", **{"from": key})}">later</a></nav>'
        head += f"<h2 class=subject>{TICKETS[key]['subject']}</h2><p>Number: <b class=key>{key}</b></p>"
        owner = f"<p>{verb}</p><p>Owner: <b class=owner>{TICKETS[key]['owner']}</b></p>"
        return head + ("<p>No files.</p>" if verb == "files" else owner)

    def page(path):
        query = dict(pair.split("=") for pair in query_pairs(urlsplit(path).query))
        if "t" in query:
            body = ticket(query["t"], query["do"])
        else:
            body = (
                listing(query.get("from", ""), int(query.get("pg", 0))) if query.get("do") == "list" else ""
            )
        return f'<html><body><a href="{link("list")}">All</a><main>{body}</main></body></html>'

    return link, page


@pytest.mark.parametrize("separator", "&;")
def test_each_ticket_comes_once_and_whole(tmp_path, separator):
    link, text = tracker(separator)

    def page(*verb, **pairs):
        return wrappers.Page(text(link(*verb, **pairs)), "http://127.0.0.1" + link(*verb, **pairs))

    keys = list(TICKETS)
    single = wrappers.learn(
        [wrappers.Example(page("show", t=key), TICKETS[key] | {"key": key}) for key in keys[:3]],
        [page(verb, t=key) for verb in ("show", "files") for key in keys[3:9]],
    )
    rows = wrappers.learn(
        [wrappers.Example(page("list"), [TICKETS[key] for key in keys[:SHOWN]])], [page("list", pg=1)]
    )
    site = {"*": lambda visit: text(visit.path)}
    crawls = crawl_all(tmp_path, {"single": Crawl(single, site), "rows": Crawl(rows, site)})
    for crawl in crawls.values():
        assert crawl.outcome == "healthy", crawl.report
        found = sorted((item["subject"], item.get("owner")) for item in crawl.items)
        assert found == sorted((one["subject"], one["owner"]) for one in TICKETS.values())


def test_a_code_that_names_its_page_is_an_identifier_even_if_the_address_shortens_it():
    def example(number, address):
        labels = {"sum": sha1(bytes(number)).hexdigest(), "size": f"{number + 11} kB"}
        text = "<h1>File</h1><b class=sum>{sum}</b><i class=size>{size}</i>".format(**labels)
        return wrappers.Example(
            wrappers.Page(text, "https://a.example/" + address.format(number, **labels)), labels
        )

    for address, names in {
        "f/{sum}": ["sum"],
        "f?v={sum:.16}": ["sum"],
        "f/{}/{sum}": [],
        "f/{}": [],
    }.items():
        wrapper = wrappers.learn([example(number, address) for number in range(3)])
        assert profile_of(wrapper).identifiers == names
    from_files = [wrappers.Example(one.page.text, one.labels) for one in (example(n, "") for n in range(3))]
    assert not profile_of(wrappers.learn(from_files)).identifiers


def test_a_verb_or_the_name_of_a_script_tells_kinds_of_address_apart():
    def forms(*paths):
        return {address_shape(f"https://a.example{path}").form for path in paths}

    assert len(forms("/x.php?action=edit&n=1", "/x.php?action=show&n=1", "/r/log?id=7", "/r/diff?id=7")) == 4
    assert len(forms("/x.php?title=mint&n=1", "/x.php?title=sage&n=2")) == 1
    assert len(forms("/shop/mint-tea?id=1", "/shop/sage-tea?id=2")) == 1
    patterns = generalise(f"https://a.example/?a=commit;h={n};token=word" for n in range(3))
    assert patterns == ("a.example?a=commit&h=*&token=*",)
    assert not matches(patterns, "https://a.example/?a=tree;h=1;token=word")
    assert paging_of("https://a.example/?p=app;pg=2").number == 2
