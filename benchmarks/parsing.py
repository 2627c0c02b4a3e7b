"""Compare the tree, the scanner and the visible text with lexbor, an HTML5 parser, on saved pages.

    python parsing.py DATA/*

Prints, for each folder, how many of its elements and pages differ. With `--show`, it also prints where.
"""

import argparse
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from corpus import read_jsonl
from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from wrappers.html.text import visible_text
from wrappers.html.tree import Tree
from wrappers.rules.runtime.elements import closer

UNDRAWN = (
    "script, style, title, textarea, noscript, iframe, noframes, noembed, template, video, audio, canvas,"
    " datalist, rp, desc, metadata, dialog:not([open]), [hidden]"
)
HIDING = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
MARK = re.compile(r"\ue000(\d+)")


def differences(text: str) -> Iterator[tuple[str, bool, int]]:
    """Yield each thing compared: its kind, whether it differs, and where it stands."""
    tree = Tree(text)
    for element in tree.elements():
        end = closer(tree.names[element]).end(text, tree.ends[element], len(text))
        yield "scanner", end != tree.content_end(element), tree.starts[element]
    yield from element_differences(tree)
    parser = LexborHTMLParser(with_scripting(text))
    for node in reversed(parser.css(f"{UNDRAWN}, [style]")):
        if is_undrawn(node) or HIDING.search(node.attributes.get("style") or ""):
            node.decompose(recursive=False)
    # A table's stray text moves in front of it, so the order is left out.
    ours, theirs = visible_text(f" {text}"), parser.root.text() if parser.root else ""
    yield "text", letters(ours) != letters(theirs), 0


def is_undrawn(node: LexborNode) -> bool:
    is_open_dialog = node.tag == "dialog" and "open" in node.attributes
    return "hidden" in node.attributes or (node.tag in re.findall(r"\w+", UNDRAWN) and not is_open_dialog)


def letters(text: str) -> Counter[str]:
    return Counter("".join(text.replace("\ufeff", "").replace("\0", "").split()))


def with_scripting(text: str) -> str:
    """lexbor parses as if scripts were off. It reads <noembed> as a browser reads <noscript>."""
    return re.sub(r"(?i)(</?)noscript", r"\1noembed", text)


def element_differences(tree: Tree) -> Iterator[tuple[str, bool, int]]:
    """Number the elements and texts in the source, and see which text the parser puts last in each."""
    text, elements, parts, places = tree.text, set(tree.elements()), [], []
    for tag, start in enumerate(tree.starts):
        low, high = tree.text_before(tag)
        if text[low:high].strip():
            parts.append(f"\ue000{low}")
            places.append(low)
        name_end = start + 1 + len(tree.names[tag])
        markup = text[start : tree.ends[tag]]
        parts.append(
            f"{text[start:name_end]} data-n={tag} {text[name_end : tree.ends[tag]]}"
            if tag in elements
            else markup
        )
    for node in LexborHTMLParser(with_scripting("".join(parts))).css("[data-n]"):
        element = int(node.attributes["data-n"] or 0)
        if node.tag not in ("html", "head", "body"):
            held = [int(place) for place in MARK.findall(node.text())]
            if element in elements:  # not a copy that the parser made
                elements.remove(element)
                ours = places[
                    bisect_left(places, tree.ends[element]) : bisect_left(places, tree.content_end(element))
                ]
                yield "tree", ours[-1:] != sorted(held)[-1:], tree.starts[element]


def saved_pages(folder: Path) -> Iterator[tuple[str, str]]:
    """The name and the text of each HTML file, and of each recorded HTML response."""
    for path in filter(Path.is_file, sorted(folder.rglob("*.htm*"))):
        yield str(path), html_to_unicode(None, path.read_bytes())[1]
    for path in sorted(folder.rglob("responses.jsonl")):
        for response in read_jsonl(path):
            if "html" in str(response["headers"].get("Content-Type")) and response.get("body"):
                yield f"{path} {response['url']}", response["body"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="take only every so manyth page")
    arguments = parser.parse_args()
    total = Counter[tuple[str, bool]]()
    for folder in arguments.folders:
        counts = Counter[tuple[str, bool]]()
        for name, text in islice(saved_pages(folder), 0, None, arguments.every):
            for kind, differs, at in differences(text):
                counts[kind, differs] += 1
                if differs and arguments.show:
                    print(kind, name, at, repr(text[at : at + 100]))
        print(f"{folder.name:14}", summary(counts))
        total += counts
    print(summary(total))


def summary(counts: Counter[tuple[str, bool]]) -> str:
    kinds = ("tree", "scanner", "text")
    return " ".join(
        f"{kind}={counts[kind, True]}/{counts[kind, True] + counts[kind, False]}" for kind in kinds
    )


if __name__ == "__main__":
    main()
