"""Score the two ways of saving labels.

    python benchmarks/assist.py discover DATA/list/* DATA/detail/*    no labels at all
    python benchmarks/assist.py suggest DATA/detail/* DATA/drift/*/after

discover: each gold field is scored against the discovered field that fits it best.
suggest: three labelled pages chosen by wrappers.suggest, beside the first three.
"""

import argparse
from pathlib import Path
from statistics import mean

from corpus import Labelled, columns, gold_lists_alternatives, labels, read_site, score
from learners import as_page, learn_wrapper

import wrappers

POOL = 25


def discovered(pages: list[Labelled], alternatives: bool) -> dict[str, float]:
    pages = pages[:10]
    try:
        wrapper = wrappers.discover([as_page(page) for page in pages])
    except wrappers.LearningError:
        return {"f1": 0, "fields": 0}
    found = [columns(wrapper.extract(as_page(page))) for page in pages]
    theirs = {name for values in found for name in values}

    def fit(name: str, candidate: str) -> float:
        return score(pages, [[{name: values.get(candidate)}] for values in found], [name], alternatives).f1

    gold = columns([page.records for page in pages])
    return {
        "f1": mean(max((fit(name, c) for c in theirs), default=0) for name in gold),
        "fields": len(theirs),
    }


def suggested(pages: list[Labelled], alternatives: bool) -> dict[str, float]:
    pool = pages[:POOL]
    by_url = {page.url: page for page in pool}

    def learn(taught: list[Labelled]) -> wrappers.Wrapper:
        rest = [page for page in pool if page not in taught]
        return learn_wrapper(list(zip(taught, labels(taught, alternatives), strict=False)), rest)

    def error(wrapper: wrappers.Wrapper) -> float:
        found = [wrapper.extract(as_page(page)) for page in pages]
        return 1 - score(pages, found, columns([page.records for page in pool[:3]]), alternatives).f1

    chosen = pool[:1]
    for _ in range(2):
        ranked = wrappers.suggest(learn(chosen), [as_page(page) for page in pool if page not in chosen])
        chosen.append(by_url[ranked[0].url])
    return {"error_first": error(learn(pool[:3])), "error_suggested": error(learn(chosen))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["discover", "suggest"])
    parser.add_argument("sites", nargs="+", type=Path)
    options = parser.parse_args()
    job, least = (discovered, 5) if options.job == "discover" else (suggested, POOL)
    results = []
    for folder in options.sites:
        if len(pages := read_site(folder)) >= least:
            results.append(job(pages, gold_lists_alternatives(folder)))
            print(f"{folder.parent.name}/{folder.name}", *(f"{k} {v:.3f}" for k, v in results[-1].items()))
    print(" ".join(f"{name}={mean(result[name] for result in results):.3f}" for name in results[0]))


if __name__ == "__main__":
    main()
