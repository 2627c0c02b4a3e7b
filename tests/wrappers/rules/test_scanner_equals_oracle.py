import random
import re
from dataclasses import replace
from itertools import compress
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import oracle
from tests.support.oracle import Piece
from wrappers import Wrapper, loads
from wrappers.rules.catalog import MOVING_VERBS, Group, Layout, Listing, Rule, Step, Value, Verb
from wrappers.rules.runtime.cutting import Cutter
from wrappers.rules.tokens import Comment, Tag, Text, Wildcard

NAMES = ["div", "span", "b", "a", "li", "ul", "td", "table", "p"]
WORDS = ["Price", "price", "NEW", "amp", "12", "7", ":", "(", ",", "&amp;", "Größe"]
CLASSES = ["price", "price old", "priced", "note"]
WILDCARDS = ["Numeric", "Alphabetic", "AllCaps", "Capitalized", "AlphaNumeric", "Symbol", "HtmlTag"]
TERMS = {"Label": ("price", "new")}


def some_piece(draw):
    kind = draw.choices(["open", "close", "text", "comment"], [6, 5, 7, 1])[0]
    if kind == "text":
        word = draw.choice(WORDS)
        return Piece(
            word, kind, word, space=draw.choice([" ", "\n  ", "&nbsp;"] + [""] * (not word.isalnum()))
        )
    space = draw.choice(["", "", " ", "\n" + " " * draw.choice([2, 90])])
    if kind == "comment":
        text = draw.choice(["list", '<span class="price">Price 12</span>'])
        return Piece(f"<!-- {text} -->", kind, text, space=space)
    name = draw.choice(NAMES)
    written = draw.choice([name, name, name.upper()])
    if kind == "close":
        return Piece(f"</{written}>", kind, name, space=space)
    options = {"class": CLASSES, "href": ["/book/1", "/help"], "title": ["Price > 12", "class=price"]}
    attributes = {
        key: draw.choice(options[key]) for key in draw.sample(sorted(options), draw.choice([0, 1, 1, 2]))
    }
    for key, value in attributes.items():
        quote = draw.choice(['"', '"', "'"] + [""] * value.isalpha())
        written += f" {draw.choice([key, key.upper()])}{draw.choice(['=', '=', ' = '])}{quote}{value}{quote}"
    return Piece(f"<{written}>", kind, name, attributes, space)


def some_tag(draw):
    conditions = [("class", word) for word in ("price", "price old", "price !old", "pri*", "note|old")]
    attributes = draw.choice([None] * 6 + conditions + [("href", "/book/*"), ("href", "/help")])
    return Tag(draw.choice(NAMES), (attributes,) if attributes else ())


def some_token(draw):
    return draw.choice(
        [some_tag(draw), some_tag(draw), Tag(draw.choice(NAMES), closing=True), Text(draw.choice(WORDS))] * 3
        + [Wildcard(draw.choice(WILDCARDS))] * 3
        + [Wildcard("Label", TERMS["Label"]), Comment("list")]
    )


def some_step(draw, verbs):
    verb = draw.choice(verbs)
    numbers = tuple(draw.choice([1, 1, 2, 3, -1, -2]) for _ in range(2))
    if verb is Verb.WORDS:
        return Step(verb, numbers=numbers[: draw.choice([1, 2])])
    if verb is Verb.CHILD:
        return Step(verb, (some_tag(draw),), numbers=numbers[: draw.choice([0, 1])])
    if verb is Verb.PATH:
        return Step(verb, (some_tag(draw), Tag(draw.choice(NAMES))))
    leading = (some_token(draw),) * (draw.random() < 0.15)
    return Step(verb, (*leading, some_tag(draw) if verb is Verb.ENTER else some_token(draw)))


def some_rule(draw):
    moves = [Verb.SKIP_TO] * 5 + [Verb.SKIP_UNTIL] * 2 + [Verb.NEXT_LANDMARK, Verb.BACK_TO, Verb.BACK_UNTIL]
    inward = [Verb.ENTER] * 8 + [Verb.CHILD] * 3 + [Verb.PATH, Verb.WORDS]
    start = tuple(some_step(draw, moves + inward) for _ in range(draw.choice([0, 1, 1, 1, 2, 2, 3])))
    if draw.random() < 0.15:
        return Rule(
            (*start[:1], Step(Verb.SKIP_TO, (some_tag(draw),)), Step(Verb.ATTRIBUTE, names=("href",)))
        )
    return Rule(start, tuple(some_step(draw, moves) for _ in range(draw.choice([0, 0, 1, 1, 2]))))


def some_fields(draw):
    return {f"f{n}": tuple(some_rule(draw) for _ in range(draw.choice([1, 1, 2]))) for n in range(4)}


def some_pages(draw):
    for size in (25, 60, 400):
        pieces = [some_piece(draw) for _ in range(size)]
        if draw.random() < 0.5:
            pieces = [piece for piece in pieces if piece.written.isascii()]
        wide = Piece(draw.choice("#£€😀"), "text", "", space=" ")
        wide.name = wide.written
        yield [*pieces, wide]


def expected_record(fields, pieces, low, high):
    record = {name: oracle.value(rules, pieces, low, high) for name, rules in fields.items()}
    return {name: value for name, value in record.items() if value}


def group(fields):
    return Group(tuple((name, Value(rules)) for name, rules in fields.items()))


def assert_extracts(root, pieces, expected):
    wrapper = Wrapper((Layout(root),), classes=TERMS)
    page = oracle.render(pieces)
    assert wrapper.extract(page) == [record for record in expected if record], f"{wrapper}\n{page}"
    assert wrapper.locate(page) == wrapper.extract(page)
    assert loads(wrapper.dumps()).dumps() == wrapper.dumps()


@settings(max_examples=40)
@given(st.integers())
def test_a_record_is_what_the_interpreter_finds(seed):
    draw = random.Random(seed)
    fields = some_fields(draw)
    for pieces in some_pages(draw):
        assert_extracts(group(fields), pieces, [expected_record(fields, pieces, 0, len(pieces))])


@pytest.mark.parametrize(
    "verb", [Verb.ENTER, Verb.SKIP_TO, Verb.SKIP_UNTIL, "element", Verb.CHILD, Verb.PATH]
)
@settings(max_examples=12)
@given(st.integers())
def test_a_list_is_what_the_interpreter_finds(verb, seed):
    draw = random.Random(seed)
    fields, tag = some_fields(draw), some_tag(draw)
    closing = Step(Verb.SKIP_UNTIL, (Tag(tag.name, closing=True),))
    each = (
        Rule((Step(Verb.SKIP_UNTIL, (tag,)),), (closing,))
        if verb == "element"
        else Rule((Step(verb, (tag, Tag(draw.choice(NAMES))) if verb is Verb.PATH else (tag,)),))
    )
    for pieces in some_pages(draw):
        expected = [expected_record(fields, pieces, *span) for span in oracle.items(each, pieces)]
        assert_extracts(Listing(group(fields), each=(each,)), pieces, expected)


def varied_copy(draw, record):
    """The record with other words and, now and then, another class or a piece more."""
    pieces = []
    for piece in record:
        if piece.kind == "text" and draw.random() < 0.25:
            word = draw.choice(WORDS)
            piece = Piece(word, "text", word, space=" ")
        elif "class" in piece.attributes and draw.random() < 0.08:
            old, new = piece.attributes["class"], draw.choice([w for w in CLASSES if " " not in w])
            piece = replace(
                piece,
                written=respelled(piece.written, old, new),
                attributes=piece.attributes | {"class": new},
            )
        pieces += [replace(piece)] * (draw.random() > 0.005) + [some_piece(draw)] * (draw.random() < 0.005)
    return pieces


def respelled(tag, old, new):
    return re.sub(rf"""(\s(?i:class) ?= ?["']?){old}""", rf"\g<1>{new}", tag)


def some_record(draw):
    """Mostly nested, as a stencil needs, with small inline elements in its texts."""
    pieces, opened = [], []
    for piece in (some_piece(draw) for _ in range(30)):
        if piece.kind == "close" and opened and draw.random() < 0.9:
            piece = Piece(f"</{opened[-1]}>", "close", opened.pop(), space=piece.space)
        opened += [piece.name] * (piece.kind == "open")
        pieces.append(piece)
        if piece.kind == "text" and draw.random() < 0.2:
            pieces += [Piece("<em>", "open", "em"), replace(piece), Piece("</em>", "close", "em")]
    return pieces + [Piece(f"</{name}>", "close", name) for name in reversed(opened)]


def rule_into(draw, record):
    """A rule whose landmarks are runs of the record's own tokens."""

    def landmark(step):
        run = [
            piece
            for piece in record[draw.randrange(len(record)) :][: draw.choice([1, 2, 3])]
            if piece.kind != "comment"
        ]
        tokens = [Text(p.name) if p.kind == "text" else Tag(p.name, closing=p.kind == "close") for p in run]
        return (
            tuple(tokens) if tokens and step.verb in MOVING_VERBS and draw.random() < 0.7 else step.landmark
        )

    rule = some_rule(draw)
    if rule.start and rule.start[-1].verb is Verb.ATTRIBUTE:
        return rule
    return Rule(
        *(tuple(replace(step, landmark=landmark(step)) for step in steps) for steps in (rule.start, rule.end))
    )


def fields_into(draw, record):
    rules = [rule_into(draw, record) for _ in range(40)]
    finding = [rule for rule in rules if rule.start and oracle.value([rule], record, 0, len(record))]
    return {f"f{n}": (rule,) for n, rule in enumerate(finding[:4])} | {"other": tuple(rules[:2])}


impatient = patch("wrappers.rules.runtime.stocks.PATIENCE", 1)


@settings(max_examples=12)
@given(st.integers())
def test_long_items_are_what_the_interpreter_finds(seed):
    draw = random.Random(seed)
    record = some_record(draw)
    fields, each = fields_into(draw, record), Rule((Step(Verb.SKIP_UNTIL, (Tag("hr"),)),))
    pieces = [piece for _ in range(8) for piece in [Piece("<hr>", "open", "hr"), *varied_copy(draw, record)]]
    pieces.append(Piece(".", "text", ".", space=" "))
    expected = [expected_record(fields, pieces, *span) for span in oracle.items(each, pieces)]
    with patch("wrappers.rules.runtime.ways._LONG", 0):
        assert_extracts(Listing(group(fields), each=(each,)), pieces, expected)


def rule_by_tags(draw, ends):
    tags = draw.choices([Tag("section", closing=True), Tag("em"), Tag("em", closing=True)], k=ends)
    steps = [Step(draw.choice([Verb.SKIP_TO, Verb.SKIP_UNTIL]), (tag,)) for tag in (Tag("section"), *tags)]
    return Rule(tuple(steps[:1]), tuple(steps[1:]))


@pytest.mark.parametrize(
    "verb", [Verb.ENTER, Verb.SKIP_TO, Verb.SKIP_UNTIL, Verb.CHILD, "tag to tag", "tag by tag"]
)
@settings(max_examples=8)
@given(st.integers())
def test_records_that_are_alike_are_what_the_interpreter_finds(verb, seed):
    draw = random.Random(seed)
    record, gap = some_record(draw), [some_piece(draw) for _ in range(2)]
    fields, each = fields_into(draw, record), Rule((Step(verb, (Tag("section"),)),))
    if draw.random() < 0.4:  # a single rule seldom reads the whole item
        fields = dict(list(fields.items())[:1])
    if ends := {"tag to tag": 1, "tag by tag": draw.choice([2, 3])}.get(verb):
        each = rule_by_tags(draw, ends)
    with impatient:
        wrapper = Wrapper((Layout(Listing(group(fields), each=(each,))),), classes=TERMS)
        for _ in range(4):
            pieces = []
            for _ in range(8):
                pieces += [Piece("<section>", "open", "section"), *varied_copy(draw, record)]
                pieces += [Piece("</section>", "close", "section"), *varied_copy(draw, gap)]
            pieces.append(Piece(".", "text", ".", space=" "))
            expected = [expected_record(fields, pieces, *span) for span in oracle.items(each, pieces)]
            page = oracle.render(pieces)
            assert wrapper.extract(page) == list(filter(None, expected)), f"{wrapper}\n{page}"
            cut = Cutter(wrapper.layouts[0].root).spans(page, 0, len(page))
            assert wrapper.record_spans(page) == list(compress(cut, expected))


@settings(max_examples=15)
@given(st.integers())
def test_pages_that_are_alike_are_what_the_interpreter_finds(seed):
    draw = random.Random(seed)
    record = some_record(draw)
    fields = fields_into(draw, record)
    with impatient:
        wrapper = Wrapper((Layout(group(fields)),), classes=TERMS)
        for _ in range(30):
            pieces = [*varied_copy(draw, record), Piece("<hr>", "open", "hr"), Piece(".", "text", ".")]
            expected, page = expected_record(fields, pieces, 0, len(pieces)), oracle.render(pieces)
            assert wrapper.extract(page) == list(filter(None, [expected])), f"{wrapper}\n{page}"


@pytest.mark.parametrize("verb", [Verb.SKIP_TO, Verb.SKIP_UNTIL])
@settings(max_examples=8)
@given(st.integers())
def test_an_item_ends_only_at_a_tag_that_has_the_attributes_of_its_landmark(verb, seed):
    draw = random.Random(seed)
    wanted = draw.choice(
        [("href", "/book/*"), ("href", "/help"), ("class", "price"), ("class", "price !old")]
    )
    each, fields = Rule((Step(verb, (Tag("a", (wanted,)),)),)), {"all": (Rule(),)}
    with impatient:
        wrapper = Wrapper((Layout(Listing(group(fields), each=(each,))),))
        for _ in range(4):
            pieces = []
            for _ in range(12):
                href, name = draw.choice(["/book/1", "/book/2", "/help"]), draw.choice(CLASSES)
                tag = Piece(f'<a href="{href}" class="{name}">', "open", "a", {"href": href, "class": name})
                pieces += [tag, Piece("7", "text", "7"), Piece("</a>", "close", "a", space=" ")]
            expected = [expected_record(fields, pieces, *span) for span in oracle.items(each, pieces)]
            assert wrapper.extract(oracle.render(pieces)) == expected


def test_a_stencil_does_not_hold_where_an_open_paragraph_ends_its_element():
    wrapper = Wrapper((Layout(group({"name": (Rule((Step(Verb.ENTER, (Tag("a"),)),)),)})),))
    with impatient:
        for _ in range(3):
            assert wrapper.extract("<div><a>one<p>two</p></a></div>.") == [{"name": "one two"}]
        assert wrapper.extract("<p><a>one<p>two</p></a>.") == [{"name": "one"}]


def test_a_stencil_passes_a_script_whatever_it_holds():
    rule = Rule((Step(Verb.ENTER, (Tag("div"),)), Step(Verb.ENTER, (Tag("b"),))))
    wrapper = Wrapper((Layout(group({"name": (rule,)})),))
    with impatient:
        for code in ["a < b", "", "'<b>no</b></div>'", "'</script><b>yes</b><script>'"] * 2:
            page = f"<div><script>{code}</script><b>yes</b></div>."
            assert wrapper.extract(page) == [{"name": "yes"}]
        assert wrapper.extract("<div><script></script><b>first</b><script></script><b>no</b></div>.") == [
            {"name": "first"}
        ]


@pytest.mark.parametrize("around", ["", "<div>", "<font>", "<b>", "<li>", "<p>", "<svg>"])
def test_a_stencil_of_sloppy_markup_gives_what_the_tree_gives(around):
    fields = {name: (Rule((Step(Verb.ENTER, (Tag(name),)),)),) for name in ("font", "b", "span", "i")}
    layouts = (Layout(Listing(group(fields), each=(Rule((Step(Verb.SKIP_UNTIL, (Tag("hr"),)),)),))),)
    items = ["<b><font>a</b>b</font>", "<b>a<b>b</b>c", "<span>a</font>b</span>", "<span/>a<i>b</span>c</i>"]
    for item in items:
        with impatient:
            wrapper = Wrapper(layouts)
            for before in ("", "", "", around):
                page = f"{before}{f'<hr>{item} ' * 4}</b>."
                assert wrapper.extract(page) == Wrapper(layouts).locate(page), page


@pytest.mark.parametrize(
    "written", ['"nc"', "'nc'", "nc", " nc ", '"a\tnc\nb"', '"a\u2003nc\u2003b"', '"a\xa0nc"']
)
def test_a_short_class_is_found_whatever_stands_beside_it(written):
    rule = Rule((Step(Verb.ENTER, (Tag("span", (("class", "nc"),)),)),))
    page = '<span class="once">a nc b</span>' * 900 + f"<span class={written}>yes</span>."
    assert Wrapper((Layout(group({"name": (rule,)})),)).extract(page) == [{"name": "yes"}]


@pytest.mark.parametrize("before", ["", "<p>"])
def test_a_rare_tag_is_found_among_others_with_its_attribute(before):
    landmark = (Tag("p"),) * bool(before) + (Tag("b", (("class", "price"),)),)
    others = "<p><i class=price>price price</i><b>price</b>" * 20
    wrapper = Wrapper((Layout(group({"name": (Rule((Step(Verb.ENTER, landmark),)),)})),))
    assert wrapper.extract(f"{others}{before}<B class=price>yes</B>{others}") == [{"name": "yes"}]
    assert wrapper.extract(others) == []


@pytest.mark.parametrize("verb", [Verb.SKIP_TO, Verb.SKIP_UNTIL])
def test_items_that_begin_alike_may_go_on_in_any_way(verb):
    fields = {"name": (Rule((Step(Verb.ENTER, (Tag("b"),)),)),)}
    layouts = (Layout(Listing(group(fields), each=(Rule((Step(verb, (Tag("hr"),)),)),))),)
    rests = ["", "<p>a", "<!-- <hr><b>no</b> -->", "<script>'<hr>'</script>", '<i title="<hr>">', "<hrx>"]
    draw = random.Random(0)
    with impatient:
        wrapper = Wrapper(layouts)
        for _ in range(20):
            page = "".join(f"<hr><b>{n}</b>{''.join(draw.choices(rests, k=3))}" for n in range(8)) + "."
            assert wrapper.extract(page) == [{"name": str(n)} for n in range(8)], page
            assert wrapper.record_spans(page) == Cutter(layouts[0].root).spans(page, 0, len(page))
