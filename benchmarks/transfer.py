"""Learn on one site, then get the same fields from another site with no labels.

    python benchmarks/transfer.py DATA/detail/*       a site's subject is the first word of its name
    python benchmarks/transfer.py DATA/courts/*       all have one subject

Each site is the target of two others of its subject, which --sources can name. Only the fields that
both have are scored. wrong is the share of extracted values that are wrong: to decline costs only F1.
"""

import argparse
import random
import time
import warnings
from functools import cache
from pathlib import Path
from statistics import mean, median

from corpus import columns, gold_lists_alternatives, labels, read_site, score
from learners import as_page, learn_wrapper

import wrappers

PAGES_GIVEN, SOURCES = 20, 2


def subject(folder: Path) -> str:
    return "courts" if folder.parent.name == "courts" else folder.name.split("-")[0]


def related(one: Path, other: Path) -> bool:
    """Courts whose names begin alike may share a template."""
    return one.name == other.name or (subject(one) == "courts" and one.name[:2] == other.name[:2])


@cache
def source_wrapper(folder: Path) -> tuple[wrappers.Wrapper | None, list[str]]:
    pages = read_site(folder)
    taught = pages[:1] if pages[0].is_list else pages[:3]
    given = labels(taught, gold_lists_alternatives(folder))
    try:
        return learn_wrapper(list(zip(taught, given, strict=True)), pages[len(taught) :][:PAGES_GIVEN]), list(
            columns(given)
        )
    except wrappers.LearningError:
        return None, list(columns(given))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--sources", nargs="+", type=Path)
    parser.add_argument("--by", choices=["adapt", "repair"], default="adapt", help="the function to call")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    scores, times = [], []
    for target in options.sites:
        pages = read_site(target)
        sources = [
            s
            for s in sorted(options.sources or options.sites)
            if subject(s) == subject(target) and not related(s, target)
        ]
        for source in random.Random(target.name).sample(sources, min(SOURCES, len(sources))):
            wrapper, fields = source_wrapper(source)
            if not (fields := [name for name in fields if name in columns([page.records for page in pages])]):
                continue
            found, started = [[] for _ in pages], time.process_time()
            try:
                if wrapper:
                    moved = getattr(wrappers, options.by)(
                        wrapper, [as_page(page) for page in pages[:PAGES_GIVEN]]
                    )
                    found = [moved.extract(as_page(page)) for page in pages]
            except wrappers.WrapperError:
                pass
            times.append(time.process_time() - started)
            scores.append(result := score(pages, found, fields, gold_lists_alternatives(target)))
            weak = " ".join(f"{name}={f1:.2f}" for name, f1 in result.by_field.items() if f1 < 0.95)
            print(f"{source.name:24} > {target.name:24} F1 {result.f1:.3f}  {weak}")
    print(
        f"pairs={len(scores)} f1={mean(s.f1 for s in scores):.3f} wrong={mean(s.wrong for s in scores):.3f}"
        f" seconds_median={median(times):.2f}"
    )


if __name__ == "__main__":
    main()
