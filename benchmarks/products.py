"""Price, SKU and brand on real shops, beside the systems that Zyte evaluated on the same pages.

    python benchmarks/products.py DATA/shops/* [--no-labels] [-v]

Each page is tested once. The learner gets the shop's other pages (one, or at most three) with their
labels, the price as a number. With --no-labels it gets only the pages and the fields' names, as
the peers did. A price that comes back as text is read with price-parser.
"""

import argparse
import time
import warnings
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from statistics import median
from typing import Any

from corpus import f1, read_jsonl
from price_parser import Price

import wrappers

FIELDS = ("price", "sku", "brand")
TAUGHT = 3


def canonical(name: str, value: Any) -> Any:
    if value in (None, "", []):
        return None
    if name != "price" or isinstance(value, list):
        return " ".join(str(value).casefold().split())
    return Price.fromstring(value).amount if isinstance(value, str) else Decimal(str(value))


def label(page: wrappers.Page, gold: dict[str, list[str]]) -> dict[str, Any]:
    """Of a field's right values, the first that the page holds. An unlabelled field says nothing."""
    found = {name: next((v for v in gold[name] if v in page.text), None) for name in ("sku", "brand")}
    found["price"] = float(gold["price"][0]) if gold["price"] else None
    return {name: value for name, value in found.items() if value is not None}


def predict(pages: list[wrappers.Page], rows: list[Any], tested: int, no_labels: bool) -> dict[str, Any]:
    if no_labels:
        wrapper = wrappers.discover(pages, fields=list(FIELDS))
    else:
        others = [i % len(pages) for i in range(tested + 1, tested + len(pages))][:TAUGHT]
        examples = [wrappers.Example(pages[i], label(pages[i], rows[i]["fields"])) for i in others]
        wrapper = wrappers.learn(examples, unlabelled=[p for i, p in enumerate(pages) if i not in others])
    return next(iter(wrapper.extract(pages[tested])), {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="+", type=Path)
    parser.add_argument("--no-labels", action="store_true")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each miss")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    counts: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    times, refused = [], 0
    for shop in options.shops:
        rows = read_jsonl(shop / "gold.jsonl")
        pages = [wrappers.Page((shop / row["page"]).read_text("utf-8-sig"), row["url"]) for row in rows]
        for tested, row in enumerate(rows if rows[1:] or options.no_labels else ()):
            started, note = time.process_time(), ""
            try:
                ours = predict(pages, rows, tested, options.no_labels)
            except wrappers.LearningError as error:
                ours, note, refused = {}, str(error)[-120:], refused + 1
            times.append(time.process_time() - started)
            for name in FIELDS:
                gold = {canonical(name, Decimal(v) if name == "price" else v) for v in row["fields"][name]}
                for system, found in {"ours": ours, **row["peers"]}.items():
                    value = found.get(name)
                    value = canonical(
                        name, Decimal(value) if value and name == "price" and found is not ours else value
                    )
                    count = counts[system, name]
                    count[:] = (
                        count[0] + (value in gold),
                        count[1] + (value is not None),
                        count[2] + bool(gold),
                    )
                    if options.verbose and found is ours and value not in (gold or {None}):
                        print(
                            f"{shop.name}/{row['page']} {name}: {str(ours.get(name))[:50]!r},"
                            f" not {row['fields'][name]} {note}"
                        )
    for system in dict.fromkeys(system for system, _ in counts):
        print(f"{system:8}", *(f"{name} {f1(*counts[system, name]):.3f}" for name in FIELDS))
    right, found, _ = map(sum, zip(*(counts["ours", name] for name in FIELDS), strict=True))
    print(
        f"pages={len(times)}",
        *(f"{name}={f1(*counts['ours', name]):.3f}" for name in FIELDS),
        f"wrong={1 - right / max(found, 1):.3f} refused={refused / len(times):.3f}",
        f"learn_median={median(times):.2f} learn_max={max(times):.2f}",
    )


if __name__ == "__main__":
    main()
