"""Odd but real markup, against the `innerText` and `href` that Chromium gives."""

import json

import pytest

from wrappers import Example, Page, learn, loads

URL = "https://shop.test/books/new/list.html?page=2"
PRICE = '<span class="price">9</span>'
OLD = '<span class="price">7</span>'

TEXTS = {
    "commented out": f"<!-- {OLD} -->{PRICE}",
    "in a script": f"<script>var old = '{OLD}'</script>{PRICE}",
    "in a script that writes a script": f"<script><!--\nw('<script></script>{OLD}')\n--></script>{PRICE}",
    "in a template": f"<template>{OLD}</template>{PRICE}",
    "in nested templates": f"<template><template></template>{OLD}</template>{PRICE}",
    "in noscript": f"<noscript>{OLD}</noscript>{PRICE}",
    "in a textarea": f"<TEXTAREA>{OLD}</TEXTAREA>{PRICE}",
    "in an iframe": f"<iframe>{OLD}</iframe>{PRICE}",
    "in a title": f"<title>About {OLD}</title>{PRICE}",
    "in an attribute": f"<a title='Was {OLD}'>x</a>{PRICE}",
    "only in a template": f"<template>{OLD}</template>",
    "a comment that holds a script's end": f"<!-- <script></script> {OLD} -->{PRICE}",
    "an empty comment": f"<!-->{PRICE}",
    "a comment that ends in a bang": f"<!-- x --!>{PRICE}",
    "an opening tag in a script": '<div class="price">9<script>"<div>"</script></div><div>x</div>',
    "a closing tag in a script": '<div class="price">9<script>"</div>"</script>.50</div>',
    "a closing tag in an attribute": '<div class="price"><b title="</div>">9</b>.50</div>',
    "an unclosed span": '<div><span class="price">9</div><div>x</span></div>',
    "an unclosed block in a cell": '<table><tr><td><div class="price">9</td><td>x</td></tr></table>',
    "a stray closing tag in a cell": '<div class="price"><table><tr><td>9</div></td></tr></table>each</div>',
    "a block that ends a paragraph": '<p><span class="price">9<div>x</div></span></p>',
    "a tag that cannot close itself": '<span class="price"/>9</span>',
    "a sign in a tag": '<div class="price" <b>9</div>',
    "a mistyped tag": '<div class="price">9<p title=x Was 7 <br>each</p></div>',
    "a quote in a bare value": "<div class=price><a href=?q=E='>9</a> it's</div>",
    "a list mark of Word": '<p class="price"><![if !supportLists]>1.<![endif]> 9<o:p></o:p></p>',
    "a namespace of Word": '<p class="price"><?xml:namespace prefix = o /><st1:City>Bath</st1:City>, 9</p>',
    "a pasted document": '<div class="price"><!DOCTYPE html><title>x</title><body>9</body>.5</div>',
    "fallbacks": '<div class="price">9<noscript>x</noscript><iframe>y</iframe><video>z</video></div>',
    "a template in a value": '<div class="price">9<template><p>x</p></template>.50</div>',
    "an icon's title": '<div class="price">9<svg><title>x</title><desc>y</desc><path d=""/></svg>.50</div>',
    "an icon's empty title": f"<svg><title/></svg>{PRICE}",
    "hidden": '<div class="price"><span hidden><span>7</span>8</span>9</div>',
    "no display": '<div class="price">9<div style="color:red; DISPLAY : none !important">7</div>.50</div>',
    "no visibility": '<div class="price">9<i style="visibility:hidden">7</i></div>',
    "not hidden": '<div class="price"><b aria-hidden="true" title="hidden" style="border:none">9</b></div>',
    "custom elements": '<div class="price"><x-units>9</x-units><x-cents>.50</x-cents></div>',
    "an address in brackets": '<div class="price">9 <ann@shop.test> each</div>',
    "entities": '<div class="price">&pound9 &notit; &#x20AC &#150; 1 < 2</div>',
}
LINKS = {
    "two bases": '<base href="/a/"><base href="/b/"><a href="x">',
    "a base without an address": '<base target="_top"><BASE HREF="/b/"><a href="x">',
    "a base in the body": '<body><a href="x"></a><base href="//cdn.test/b/">',
    "a body in a script": '<head><script>"<body>"</script><base href="/b/"></head><a href="x">',
    "a base that is no tag": '<script>"<base href=/b/>"</script><!-- <base href=/c/> --><a href="x">',
    **{
        address: f'<a href="{address}">'
        for address in [
            " /a\n/b\t.html ",
            "\\img\\a?b\\c",
            "\\\\cdn.test\\a",
            "https://cdn.test\\a\\b",
            "?a=1&region;=2&copy=3&amp;d=4&ampe&amp&#38f",
            "../img//a",
            "../../../a/./b/..",
            "https://cdn.test/a/../b",
            "https:a",
            "///cdn.test/a",
            "?",
            "#top",
            "mailto:ann@shop.test",
        ]
    },
}


@pytest.fixture(scope="module")
def shown(browser):
    """Gives the result of an expression on a page, which Chromium is handed and never fetches."""
    tab, served = browser.new_page(), [""]
    tab.route("**/*", lambda route: route.fulfill(body=served[0], content_type="text/html"))

    def evaluate(page, expression):
        served[0] = page
        tab.goto(URL)
        return " ".join((tab.evaluate(expression) or "").split())

    return evaluate


def extracted(layout, page):
    return loads(json.dumps({"format": 1, "layouts": [layout]})).extract(Page(page, URL))


@pytest.mark.parametrize("case", TEXTS)
def test_a_value_is_the_inner_text(shown, case):
    page = f"<!DOCTYPE html><html><body><main>{TEXTS[case]}</main></body></html>"
    text = shown(page, "document.querySelector('.price')?.innerText")
    rule = {"start": " or ".join(f"Enter(<{name} class=price>)" for name in ("span", "div", "p"))}
    rule["start"] = "either " + rule["start"]
    expected = [{"price": text}] if text else []
    resuming = {"marks": ["<span class=price>", "<main>"], "resumes": True}
    assert extracted({"fields": {"price": rule}}, page) == expected
    assert extracted({**resuming, "fields": {"price": rule}}, page) == expected
    # Enough records for every fast path.
    rows = "".join(f"<section>{TEXTS[case]}</section>" for _ in range(60))
    listing = {"format": 1, "layouts": [{"each": {"start": "Enter(<section>)"}, "fields": {"price": rule}}]}
    wrapper = loads(json.dumps(listing))
    assert [wrapper.extract(f"<!DOCTYPE html><html><body>{rows}</body></html>") for _ in "ab"] == [
        expected * 60
    ] * 2


@pytest.mark.parametrize("case", LINKS)
def test_a_link_is_the_href(shown, case):
    page = f"<!DOCTYPE html>{LINKS[case]}</a>"
    rule = {"start": "SkipTo(<a>) Attribute(href)", "link": True}
    assert extracted({"fields": {"url": rule}}, page) == [{"url": shown(page, "document.links[0].href")}]


@pytest.mark.parametrize(
    ("markup", "rule"),
    [
        (f"<noscript>{OLD}</noscript>", {"start": "Enter(<noscript>) Enter(<span class=price>)"}),
        (f"<template><div>{OLD}</div></template>", {"start": "SkipTo(<template>) Enter(<span>)"}),
        (f"<script type=x>{OLD}</script>", {"start": "Enter(<script>) Enter(<span>)"}),
        ("<script type=x><div><span>7</div></script>", {"start": "Enter(<script>) Enter(<span>)"}),
        (f"<noscript>{OLD}</noscript>", {"start": "SkipTo(</noscript>) BackUntil(<span>) Enter(<span>)"}),
        ("<textarea>7</textarea>", {"start": "Enter(<textarea>)"}),
        ("<script>if (a<b) x = {price: 7}</script>", {"start": "SkipTo(price :) Json()"}),
        ("<script><!--\nvar price = 7;\n//--></script>", {"start": "SkipTo(price =)", "end": "SkipTo(;)"}),
        ("<title>Price: 7</title>", {"start": "SkipTo(Price :)", "end": "SkipTo(</title>)"}),
        ("<head><title>7 each</title></head>", {"start": "Enter(<head>)", "end": "SkipTo(each)"}),
        ('<a title="Was <b>7</b>">', {"start": "SkipTo(<a>) Attribute(title) Enter(<b>)"}),
        (f"<div hidden>{OLD}</div>", {"start": "Enter(<span class=price>)"}),
    ],
)
def test_a_rule_goes_in_on_purpose(markup, rule):
    assert extracted({"fields": {"price": rule}}, f"<html>{markup}{PRICE}</html>") == [{"price": "7"}]


@pytest.mark.parametrize("name", ["noscript", "template", "textarea"])
def test_a_label_that_is_only_under_cover_is_learned(name):
    held = "{}" if name == "textarea" else "<p class=code>{}</p>"
    page = f"<html><body><h1>Shop</h1><{name}>{held}</{name}><p>Thanks</p></body></html>"
    wrapper = learn([Example(page.format(code), {"code": code}) for code in ("AB12", "CD34")])
    assert wrapper.extract(page.format("EF56")) == [{"code": "EF56"}]
