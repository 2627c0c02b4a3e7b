"""Learn on a site before a change, then verify and repair on it after.

    python benchmarks/drift.py DATA/drift/* [--unseen]

Whether a wrapper is broken is decided by its own score on the later pages, not by the pair's name.
"""

import argparse
from collections import Counter
from pathlib import Path

from corpus import Labelled, Score, columns, labels, read_site, score
from learners import as_page, learn_wrapper

import wrappers

PAGES_GIVEN = 20
GOOD = 0.9
WRONG_FIELD = 0.25  # one field with this share of wrong values spoils a repair


def judge(wrapper: wrappers.Wrapper, pages: list[Labelled], fields: list[str]) -> Score:
    return score(pages, [wrapper.extract(as_page(page)) for page in pages], fields)


def alarms(wrapper: wrappers.Wrapper, pages: list[Labelled]) -> bool:
    return not wrappers.verify(wrapper, [as_page(page) for page in pages[:PAGES_GIVEN]]).ok


def repair_outcome(wrapper: wrappers.Wrapper, pages: list[Labelled], fields: list[str]) -> str:
    try:
        repaired = wrappers.repair(wrapper, [as_page(page) for page in pages[:PAGES_GIVEN]])
    except wrappers.RepairError:
        return "declined"
    result = judge(repaired, pages, fields)
    if result.worst_wrong > WRONG_FIELD:
        return "repaired_wrongly"
    return "repaired" if result.f1 >= GOOD else "repaired_partly"


def run_pair(folder: Path, unseen: bool) -> list[str]:
    before, after = read_site(folder / "before"), read_site(folder / "after")
    taught, known, later = before[:3], before[3:30], before[30:]
    if unseen:
        urls = {page.url for page in taught + known}
        after = [page for page in after if page.url not in urls]
    if not after:
        return []
    given = labels(taught)
    try:
        wrapper = learn_wrapper(list(zip(taught, given, strict=False)), known)
    except wrappers.LearningError:
        return ["not_learned", "missed"]
    fields = list(columns(given))
    was = judge(wrapper, taught + known, fields).by_field
    outcomes = []
    for pages in filter(None, (later, after)):
        now = judge(wrapper, pages[:PAGES_GIVEN], fields).by_field
        drop = max(was[name] - now[name] for name in fields)
        if drop < 0.1:
            outcomes.append("false_alarm" if alarms(wrapper, pages) else "quiet")
        elif drop > 0.3:
            outcomes.append("caught" if alarms(wrapper, pages) else "missed")
            outcomes.append(repair_outcome(wrapper, pages, fields))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", type=Path)
    parser.add_argument("--unseen", action="store_true", help="only URLs that the learner never saw")
    options = parser.parse_args()
    n: Counter[str] = Counter()
    for folder in options.pairs:
        outcomes = run_pair(folder, options.unseen)
        n.update(outcomes)
        print(f"{folder.name:32} {' '.join(outcomes)}")
    broken, working = max(n["caught"] + n["missed"], 1), max(n["quiet"] + n["false_alarm"], 1)
    print(
        f"broken={n['caught'] + n['missed']} caught={n['caught'] / broken:.2f}"
        f" false_alarms={n['false_alarm'] / working:.2f} repaired={n['repaired'] / broken:.2f}"
        f" repaired_wrongly={n['repaired_wrongly']} not_learned={n['not_learned']}"
    )


if __name__ == "__main__":
    main()
