"""Score the two ways of saving labels.

    python benchmarks/assist.py discover SITE... [--pages 10]
    python benchmarks/assist.py suggest SITE...

Each SITE is a folder with gold.jsonl, as drift.py describes it.

discover: each true field is scored against the discovered field that fits it best, on the given pages and on
up to ten others. Its time stands beside that of learning the true fields from three labelled pages.
suggest: the error after three labelled pages, two of them suggested, beside that after the first three.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from drift import TAUGHT, examples_of, leaves, read_pages, score

import wrappers
from wrappers.induction.learning import induce

POOL, UNSEEN = 25, 10


def columns(pages_of_records):
    found = defaultdict(Counter)
    for number, records in enumerate(pages_of_records):
        for name, value in leaves(records):
            found[name][number, value] += 1
    return found


def best_fit(wrapper, saved):
    ours = columns(wrapper.extract(page) for page, _ in saved).values()
    return mean(
        max((2 * (own & true).total() / (own.total() + true.total()) for own in ours), default=0)
        for true in columns(gold for _, gold in saved).values()
    )


def learned(taught, pool):
    return induce(examples_of(taught), [one.page for one in pool if one not in taught])


def measure_discovery(saved, options):
    given = saved[: options.pages]
    began = time.process_time()
    try:
        wrapper = wrappers.discover([page for page, _ in given])
    except wrappers.LearningError:
        wrapper = None
    discovered = time.process_time()
    learned(given[:TAUGHT], given)
    times = {"seconds": discovered - began, "learning_seconds": time.process_time() - discovered}
    return {
        "f1": best_fit(wrapper, given) if wrapper else 0,
        "f1_unseen": best_fit(wrapper, saved[options.pages :][:UNSEEN] or given) if wrapper else 0,
        "fields": len(columns(wrapper.extract(page) for page, _ in given)) if wrapper else 0,
    } | times


def measure_suggestion(saved, options):
    pool, chosen = saved[:POOL], saved[:1]
    while len(chosen) < TAUGHT:
        rest = {one.page: one for one in pool if one not in chosen}
        chosen.append(rest[wrappers.suggest(learned(chosen, pool), rest, [one.page for one in chosen])[0]])
    names = list(columns(gold for _, gold in pool[:TAUGHT]))
    return {
        name: 1 - mean(score(learned(taught, pool), saved, names)[0].values())
        for name, taught in (("error_first", pool[:TAUGHT]), ("error_suggested", chosen))
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["discover", "suggest"])
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=10, help="how many pages discover is given")
    options = parser.parse_args()
    measure, least = (measure_discovery, 5) if options.job == "discover" else (measure_suggestion, POOL)
    results = []
    for folder in options.sites:
        if len(saved := read_pages(folder)) >= least:
            results.append(measure(saved, options))
            print(f"{folder.parent.name}/{folder.name}", *(f"{k}={v:.3f}" for k, v in results[-1].items()))
    if not results:
        parser.error(f"no site has {least} pages")
    print("mean", *(f"{name}={mean(result[name] for result in results):.3f}" for name in results[0]))


if __name__ == "__main__":
    main()
