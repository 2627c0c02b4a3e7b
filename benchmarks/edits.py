"""Make one small change to the markup of a real site, and see what leaves as good.

    python benchmarks/edits.py DATA/courts/* DATA/detail/* [--seeds 0 10] [--only badge] [--repair] [-v]

No edit changes what the right values are. A change is `silent` if a page that passes the checks gives
others, and a `false_alarm` if it harms nothing but stops the wrapper.
"""

import argparse
import random
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path

from corpus import Labelled, Record, gold_lists_alternatives, labels, read_site
from learners import learn_wrapper
from lxml import html
from lxml.html import HtmlElement

import wrappers
from wrappers.html.surroundings import text_start
from wrappers.html.tree import Tree
from wrappers.maintenance.inspection import inspect_page

MARK = "data-edited"
WORDS = ["New", "Published", "Audio", "Updated", "Featured", "Neu", "Archiv", "Nouveau", "Summary"]
LINES = ["Added last week", "See also the notes", "Corrected version", "Mehr dazu im Archiv"]
EDITS: dict[str, Callable[..., None]] = {}
LEAST_RECORDS = 6


def edit(function: Callable[..., None]) -> Callable[..., None]:
    """An edit takes the element that holds one value, and a word or two that the whole site shares."""
    EDITS[function.__name__] = function
    return function


def element(tag: str, text: str, name: str = "") -> HtmlElement:
    made = html.Element(tag, {"class": name} if name else {})
    made.text = text
    return made


def prepend(holder: HtmlElement, child: HtmlElement) -> None:
    child.tail, holder.text = f" {holder.text or ''}", ""
    holder.insert(0, child)


def twin(holder: HtmlElement, word: str) -> HtmlElement:
    return element(holder.tag, word, "extra" if holder.get("class") else "")


@edit
def badge_after(holder: HtmlElement, word: str) -> None:
    holder.append(element("span", f" {word}", "badge"))


@edit
def badge_before(holder: HtmlElement, word: str) -> None:
    prepend(holder, element("span", word, "flag"))


@edit
def bare_badge(holder: HtmlElement, word: str) -> None:
    holder.append(element("small", f" {word}"))


@edit
def inner_link(holder: HtmlElement, word: str) -> None:
    holder.append(element("button" if holder.tag == "a" else "a", f" {word}"))


@edit
def inner_caption(holder: HtmlElement, word: str) -> None:
    prepend(holder, element("b", f"{word}:"))


@edit
def second_line(holder: HtmlElement, word: str) -> None:
    holder.append(line := html.Element("br"))
    line.tail = LINES[len(word) % len(LINES)]


@edit
def twin_before(holder: HtmlElement, word: str) -> None:
    holder.addprevious(twin(holder, word))


@edit
def twin_after(holder: HtmlElement, word: str) -> None:
    holder.addnext(twin(holder, word))


@edit
def wrapped(holder: HtmlElement, word: str) -> None:
    inner = element("span", holder.text or "", word.lower())
    inner.extend(list(holder))
    holder.text = ""
    holder.append(inner)


@edit
def renamed(holder: HtmlElement, word: str) -> None:
    holder.set("class", f"c-{word.lower()}")


@edit
def retagged(holder: HtmlElement, _word: str) -> None:
    holder.tag = {"td": "th", "a": "a", "span": "em", "div": "p"}.get(holder.tag, "div")


def row_of(holder: HtmlElement) -> HtmlElement:
    """The outermost element that holds this marked value and no other."""
    around = (one for one in holder.iterancestors() if len(one.xpath(f".//*[@{MARK}]")) == 1)
    return [holder, *around][-1]


@edit
def row_renamed(holder: HtmlElement, word: str) -> None:
    row_of(holder).set("class", word.lower())


def add_headings(cells: list[HtmlElement], kind: str) -> None:
    """A new column also has a cell in the rows that are no records."""
    for table, cell in {next(cell.iterancestors("table"), cell): cell for cell in cells}.items():
        row = cell.getparent()
        for other in table.xpath(f"(tr | */tr)[count(*) = {len(row)} and not(.//*[@{MARK}])]"):
            EDITS[kind](other[row.index(cell)], "Remark")


def split_list(holders: list[HtmlElement], word: str) -> None:
    """The second half of a list goes into a box of its own, under a heading."""
    rows = [row_of(holder) for holder in holders[len(holders) // 2 :]]
    box = rows[0].getparent()
    outer = box.getparent() if box.tag == "tbody" else box
    second = html.Element("table" if rows[0].tag == "tr" else box.tag.replace("td", "div"), {"class": "more"})
    second.extend([rows[0], *rows[0].itersiblings()])
    section = element("section", "")
    section.extend([element("h3", word), second])
    outer.addnext(section)


def marked(page: wrappers.Page, wrapper: wrappers.Wrapper, name: str) -> HtmlElement:
    """The page's tree, in which the elements whose whole text is a value of the field have a mark."""
    text, tree = page.text, Tree(page.text)
    values = [one for record in wrapper.locate(page) if isinstance(one := record.get(name), str)]
    for value in reversed(values):
        holder = next(tree.ancestors(text_start(page.text, value, value.start)), None)
        if holder is not None:
            at = tree.starts[holder] + 1 + len(tree.names[holder])
            text = f"{text[:at]} {MARK}{text[at:]}"
    root, wanted = parsed(text), {"".join(value.split()) for value in values}
    for holder in root.xpath(f"//*[@{MARK}]"):
        if "".join(holder.text_content().split()) not in wanted or holder.tag in ("title", "option"):
            del holder.attrib[MARK]
    return root


def parsed(text: str) -> HtmlElement:
    return html.document_fromstring(text.encode(errors="replace"), html.HTMLParser(encoding="utf-8"))


def written(root: HtmlElement, url: str | None) -> wrappers.Page:
    for holder in root.xpath(f"//*[@{MARK}]"):
        del holder.attrib[MARK]
    return wrappers.Page(html.tostring(root, encoding="unicode"), url)


class Site:
    def __init__(self, folder: Path) -> None:
        given = [
            Labelled(written(parsed(one.text), None).text, one.url, one.records, one.is_list, one.space)
            for one in read_site(folder)[:26]
            if one.records
        ]
        if given[0].is_list:
            self.wrapper = learn_wrapper([(given[0], given[0].records[:3])], given[1:3])
            given = given[:4]
        else:
            taught = labels(given[:3], gold_lists_alternatives(folder))
            self.wrapper = learn_wrapper(list(zip(given, taught, strict=False)), given[3:12])
            given = given[6:] or given
        pages = (wrappers.Page(one.text, one.url) for one in given)
        self.pages = [page for page in pages if not inspect_page(self.wrapper, page).suspect]
        self.truth = [self.wrapper.texts(page) for page in self.pages]
        self._trees = {}
        for name in self.wrapper.field_names:
            trees = [marked(page, self.wrapper, name) for page in self.pages]
            if sum(len(tree.xpath(f"//*[@{MARK}]")) for tree in trees) >= LEAST_RECORDS:
                self._trees[name] = trees

    def changes(self, seeds: range, site: str) -> Iterator[tuple[str, list[wrappers.Page]]]:
        for seed in seeds if self._trees else ():
            rng = random.Random(f"{site} {seed}")
            name, words = rng.choice(sorted(self._trees)), rng.sample(WORDS, rng.choice([1, 2]))
            kind = rng.choice([*EDITS, *["split_list"] * self.wrapper.is_list])
            trees = deepcopy(self._trees[name])
            own = [tree.xpath(f"//*[@{MARK}]") for tree in trees]
            holders = [holder for page in own for holder in page]
            is_cell = "twin" in kind and any(one.tag in ("td", "th") for one in holders)
            step = 1 if kind == "split_list" or is_cell else rng.choice([1, 1, 5])
            if is_cell:
                add_headings(holders, kind)
            if kind == "split_list":
                for page in own:
                    if len(page) >= LEAST_RECORDS:
                        split_list(page, words[0])
            elif kind != "row_renamed" or self.wrapper.is_list:
                for holder in holders[step // 2 :: step]:
                    EDITS[kind](holder, rng.choice(words))
            pages = [written(tree, page.url) for tree, page in zip(trees, self.pages, strict=True)]
            yield f"{kind} {name} seed={seed} every={step}", pages

    def faults(self, wrapper: wrappers.Wrapper, pages: list[wrappers.Page]) -> tuple[list[str], bool, bool]:
        """What is wrong on pages that pass, whether any page is wrong, and whether the wrapper is stopped."""
        seen = [inspect_page(wrapper, page) for page in pages]
        wrong = [(one, true) for one, true in zip(seen, self.truth, strict=True) if one.records != true]
        is_stopped = not wrappers.verify(wrapper, pages).ok
        passing = [difference(one.records, true) for one, true in wrong if not (one.suspect or is_stopped)]
        return passing, bool(wrong), is_stopped or any(one.suspect for one in seen)

    def outcome(self, pages: list[wrappers.Page], repairs: bool) -> tuple[str, str]:
        passing, is_harmed, is_stopped = self.faults(self.wrapper, pages)
        if passing or not is_stopped:
            return ("silent", passing[0]) if passing else ("unharmed", "")
        if repairs:
            try:
                passing, is_wrong, _ = self.faults(wrappers.repair(self.wrapper, pages), pages)
            except wrappers.RepairError as error:
                return "stopped" if is_harmed else "false_alarm", str(error)[:150]
            if passing or not is_wrong:
                return ("repaired_wrongly", passing[0]) if passing else ("repaired", "")
        return "stopped" if is_harmed else "false_alarm", str(wrappers.verify(self.wrapper, pages))[:150]


def difference(found: list[Record], true: list[Record]) -> str:
    if len(found) != len(true):
        return f"{len(found)} records of {len(true)}"
    one, other = next(pair for pair in zip(found, true, strict=True) if pair[0] != pair[1])
    name = next(name for name in {**one, **other} if one.get(name) != other.get(name))
    return f"{name}: {str(one.get(name))[-60:]!r} for {str(other.get(name))[-40:]!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 10), metavar=("FIRST", "END"))
    parser.add_argument("--only", default="", help="the changes with this in their names")
    parser.add_argument("--repair", action="store_true", help="also repair what is stopped")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="name each change that did not end right"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    outcomes: Counter[str] = Counter()
    for folder in options.sites:
        try:
            site = Site(folder)
        except wrappers.LearningError:
            continue
        for change, pages in site.changes(range(*options.seeds), folder.name):
            if options.only in change:
                outcome, detail = site.outcome(pages, options.repair)
                outcomes[outcome] += 1
                if options.verbose and outcome not in ("unharmed", "repaired"):
                    print(outcome, change, folder.name, "|", " ".join(detail.split()), flush=True)
    print(f"changes={outcomes.total()}", *(f"{name}={count}" for name, count in sorted(outcomes.items())))


if __name__ == "__main__":
    main()
