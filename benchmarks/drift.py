"""Score and time verification and repair on sites that were saved before and after a change.

    python benchmarks/drift.py SITE... [--unseen]

Each SITE has the folders before and after. Each of those has gold.jsonl, whose rows name a `page` file and
its `url`, and give its `fields` (each a list of values) or, for a list page, its `records`. Three teach,
and 27 more go unlabelled. Whether the wrapper is broken later is decided by its own score.
"""

import argparse
import json
import time
import unicodedata
from collections import Counter
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple
from urllib.parse import urljoin

import wrappers
from wrappers.induction.learning import induce

TAUGHT, KNOWN, GIVEN = 3, 30, 20
WORKS, BROKEN = 0.1, 0.3  # the largest drop of a field's F1
GOOD, WRONG = 0.9, 0.25  # a repair's mean F1, and the share of wrong values in its worst field


class Saved(NamedTuple):
    page: wrappers.Page
    gold: dict | list


def read_pages(folder):
    rows = map(json.loads, (folder / "gold.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Saved(
            wrappers.Page.from_bytes(
                (folder / row["page"]).read_bytes(),
                urljoin("http://site.test/", row.get("url") or row["page"]),
            ),
            row.get("records", row.get("fields")),
        )
        for row in rows
    ]


def examples_of(taught):
    if isinstance(taught[0].gold, list):
        return [wrappers.Example(*saved) for saved in taught]
    most = {name: max(len(saved.gold.get(name, ())) for saved in taught) for name in taught[0].gold}

    def label(name, values):
        return values if most[name] > 1 else next(iter(values), None)

    return [
        wrappers.Example(page, {name: label(name, gold.get(name, [])) for name in most if most[name]})
        for page, gold in taught
    ]


def leaves(found, name=""):
    if isinstance(found, dict):
        for key, inner in found.items():
            yield from leaves(inner, key)
    elif isinstance(found, list):
        for inner in found:
            yield from leaves(inner, name)
    elif found:
        yield name, "".join(unicodedata.normalize("NFKC", str(found)).split()).strip(":|,;")


def score(wrapper, saved, names):
    """Each field's F1, and the largest share of wrong values in any."""
    right, found, wanted = Counter(), Counter(), Counter()
    for page, gold in saved:
        ours, theirs = Counter(leaves(wrapper.extract(page))), Counter(leaves(gold))
        for total, values in ((right, ours & theirs), (found, ours), (wanted, theirs)):
            total.update(name for name, _ in values.elements())
    f1 = {n: 2 * right[n] / (found[n] + wanted[n]) if found[n] + wanted[n] else 1.0 for n in names}
    return f1, max((1 - right[name] / found[name] for name in names if found[name]), default=0.0)


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def repair_outcome(wrapper, saved, names):
    try:
        repaired = wrappers.repair(wrapper, [page for page, _ in saved[:GIVEN]])
    except wrappers.RepairError:
        return "declined"
    f1, wrong = score(repaired, saved, names)
    return (
        "repaired wrongly"
        if wrong > WRONG
        else "repaired"
        if mean(f1.values()) >= GOOD
        else "repaired partly"
    )


def run_site(folder, is_unseen, costs):
    before, after = read_pages(folder / "before"), read_pages(folder / "after")
    if is_unseen:
        seen = {page.url for page, _ in before[:KNOWN]}
        after = [saved for saved in after if saved.page.url not in seen]
    examples = examples_of(before[:TAUGHT])
    try:
        wrapper = induce(examples, [page for page, _ in before[TAUGHT:KNOWN]])
    except wrappers.LearningError:
        yield "not learned"
        return
    names = {name for example in examples for name, _ in leaves(example.labels)}
    was, _ = score(wrapper, before[:KNOWN], names)
    for saved in filter(None, (before[KNOWN:], after) if after else ()):
        pages = [page for page, _ in saved[:GIVEN]]
        now, _ = score(wrapper, saved[:GIVEN], names)
        drop, is_ok = max(was[name] - now[name] for name in names), wrappers.verify(wrapper, pages).ok
        if drop < WORKS:
            yield "quiet" if is_ok else "false alarm"
            extracting = seconds(lambda pages=pages: list(map(wrapper.extract, pages)))
            costs["verify"].append(seconds(lambda pages=pages: wrappers.verify(wrapper, pages)) / extracting)
        elif drop > BROKEN:
            yield "missed" if is_ok else "caught"
            started = time.process_time()
            yield repair_outcome(wrapper, saved, names)
            costs["repair"].append(time.process_time() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--unseen", action="store_true", help="give only pages that the learner never saw")
    options = parser.parse_args()
    total, costs = Counter(), {"verify": [], "repair": []}
    for folder in options.sites:
        outcomes = list(run_site(folder, options.unseen, costs))
        total.update(outcomes)
        print(f"{folder.name:40} {', '.join(outcomes)}", flush=True)
    broken, working = total["caught"] + total["missed"], total["quiet"] + total["false alarm"]
    print(f"caught {total['caught']} of {broken}; false alarms {total['false alarm']} of {working}")
    print(f"repaired {total['repaired']} of {broken}; wrongly {total['repaired wrongly']}")
    print(f"sites not learned: {total['not learned']}")
    if all(costs.values()):
        print(f"median: verify takes {median(costs['verify']):.1f} times as long as extract")
        print(f"median: a repair takes {median(costs['repair']):.1f} s")


if __name__ == "__main__":
    main()
