"""The learner's three promises, on generated sites."""

import random
from dataclasses import dataclass, field

import pytest

from tests.support.learning import present
from wrappers import Example, Page
from wrappers.induction.learn import induce

WORDS = "amber salt winter harbour glass iron paper orchard lantern river moss north garden stone".split()
CLASSES = ["", "", "", "item", "info", "box", "part"]


@dataclass
class Node:
    """A part of a template. A leaf shows new words on each page."""

    tag: str
    name: str
    children: list = field(default_factory=list)
    repeats: bool = False


def some_template(draw, depth=0):
    if depth > 1 and (depth == 4 or draw.random() < 0.4):
        return Node(draw.choice(["span", "div", "b"]), draw.choice(CLASSES))
    children = [some_template(draw, depth + 1) for _ in range(draw.randint(1, 3))]
    return Node(draw.choice(["div", "div", "section"]), draw.choice(CLASSES), children)


def nodes(node):
    return [node, *(inner for child in node.children for inner in nodes(child))]


def render(draw, node, shown, cut=""):
    """The markup of a node. `shown` gets each leaf's values, by the leaf's id."""
    parts = []
    for _ in range(draw.randint(1, 4) if node.repeats else 1):
        content = "".join(render(draw, child, shown, cut) for child in node.children)
        if not node.children:
            value = " ".join(draw.sample(WORDS, 2)).title() + f" {draw.randint(10, 9999)}"
            shown.setdefault(id(node), []).append(value)
            content = cut.format(value, word=draw.choice(WORDS)) if cut else value
        named = f' class="{node.name}"' if node.name else ""
        parts.append(f"<{node.tag}{named}>{content}</{node.tag}>")
    return "\n".join(parts)


def some_site(draw, template, label, cut=""):
    site = []
    for number in range(7):
        shown = {}
        text = f"<html><body><main>{render(draw, template, shown, cut)}</main><p>Imprint</p></body></html>"
        site.append((Page(text, f"https://site.test/{number}"), label(shown)))
    return site


def learned(site, taught=4):
    return induce([Example(*pair) for pair in site[:taught]], [page for page, _ in site[taught:]])


def assert_gives_back(wrapper, site):
    assert not wrapper.problems
    for page, labels in site:
        assert wrapper.extract(page) == present(labels if isinstance(labels, list) else [labels]), str(
            wrapper
        )


@pytest.mark.parametrize("seed", range(30))
def test_a_path_and_a_cut_that_give_the_labels_are_learned(seed):
    draw = random.Random(seed)
    template = some_template(draw)
    leaf = draw.choice([node for node in nodes(template) if not node.children])
    cut = draw.choice(["", "", "{word}, {}", "{} ({word})", "{word} {} {word}"])
    site = some_site(draw, template, lambda shown: {"value": shown[id(leaf)][0]}, cut)
    assert_gives_back(learned(site), site[:4])


@pytest.mark.parametrize("seed", range(30))
def test_a_list_of_children_is_learned(seed):
    draw = random.Random(seed)
    template = some_template(draw)
    item = draw.choice(nodes(template)[1:])
    item.repeats, item.tag = True, "article"
    for twin in draw.sample(nodes(template), 2):  # look-alikes that are no items
        twin.children += [Node("aside", "", [Node("article", item.name)])] if twin.children else []
    leaves = [node for node in nodes(item) if not node.children][:2]

    def label(shown):
        rows = zip(*(shown[id(leaf)] for leaf in leaves), strict=True)
        return {
            "items": [dict(zip("ab", row, strict=False)) for row in rows]
            if leaves[1:]
            else shown[id(leaves[0])]
        }

    site = some_site(draw, template, label)
    assert_gives_back(learned(site), site[:4])


@pytest.mark.parametrize("seed", range(20))
def test_each_label_is_given_back_or_named(seed):
    """Some labels are slips: from another place, or absent where the page has a value."""
    draw = random.Random(seed)
    template = some_template(draw)
    leaves = [node for node in nodes(template) if not node.children]
    chosen = {name: draw.choice(leaves) for name in "ab"}
    site = some_site(
        draw, template, lambda shown: {name: shown[id(leaf)][0] for name, leaf in chosen.items()}
    )
    page, labels = draw.choice(site[:4])
    labels["b"] = draw.choice([None, "Imprint", "Nowhere", labels["b"].split()[1], labels["a"]])
    wrapper = learned(site)
    named = {(problem.page, problem.field) for problem in wrapper.problems}
    for page, labels in site[:4]:
        [record] = wrapper.extract(page)
        assert {(page.url, name) for name in labels if record.get(name) != labels[name]} <= named
    assert len(named) <= 1


BOXES = [
    '<div class="product"><h1>{title}</h1>{own}</div><div class="recent">{other}</div>',
    '<div class="recent">{other}</div><article><h1>{title}</h1>{own}</article>',
    '<main><h1>{title}</h1><div class="facts">{own}</div><div class="text">{other}</div></main>',
]
VALUES = [
    '<p class="stock">{}</p>',
    "<p><b>{}</b></p>",
    "<dl><dt>Stock</dt><dd>{}</dd></dl>",
    "<p>Stock: <em>{}</em></p>",
    "<ul><li>{}</li></ul>",
    '<table><tr><th>Stock</th><td class="odd">{}</td></tr></table>',
]


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("seed", range(18))
def test_a_missing_value_is_absent_and_not_a_neighbours(seed, several):
    draw = random.Random(seed)
    frame, markup = BOXES[seed % 3], VALUES[seed // 3]

    def page(number, own):
        title = " ".join(draw.sample(WORDS, 3)).title()
        other = markup.format(f"{draw.randint(100, 999)} left") if number % 3 != 1 else ""
        text = frame.format(title=title, own=own and markup.format(own), other=other)
        return Page(f"<html><body>{text}</body></html>"), {
            "title": title,
            "stock": [own] if several and own else own,
        }

    site = [page(number, f"{draw.randint(2, 99)} left") for number in range(6)]
    assert_gives_back(learned(site, taught=3), [*site, page(6, "")])


@pytest.mark.parametrize("seed", range(6))
def test_an_empty_cell_is_absent(seed):
    draw = random.Random(seed)
    rows = [{name: str(draw.randint(100, 9999)) for name in "abcd"} for _ in range(24)]
    for row in rows[3:]:
        row[draw.choice("bcd")] = ""
    cell = ["<td>{}</td>", '<td class="{kind}">{}</td>', "<td><span>{}</span></td>"][seed % 3]

    def cells(row):
        return "".join(
            cell.format(value, kind="number") if value else '<td class="none">&nbsp;</td>'
            for value in row.values()
        )

    page = Page(f"<h1>Figures</h1><table>{''.join(f'<tr>{cells(row)}</tr>' for row in rows)}</table>")
    assert_gives_back(induce([Example(page, rows[:3])]), [(page, rows)])
