"""How often "more labels would change nothing" is true, and after how many pages it comes.

    python benchmarks/stopping.py DATA/detail/* DATA/list/* DATA/courts/*

A simulated user labels the first page (of a list, two records), with up to 20 more open. Each time the
labeller doubts something, the user labels that page rightly: a list down to the doubtful record, or all of it
if the doubt is about the list. The user gives up after ten rounds. A site is right if every open page is.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

from corpus import Labelled, columns, gold_lists_alternatives, labels, read_site, score
from learners import as_page

from wrappers.examples import Listed
from wrapspiders.labeller.cells import is_doubtful
from wrapspiders.labeller.labels import Work, ended
from wrapspiders.labeller.lesson import Lesson, OpenPages, learn_lesson

PAGES, ROUNDS, FIRST_RECORDS = 21, 10, 2


def with_absences(records: list[dict[str, Any]], names: list[str]) -> list[dict[str, Any]]:
    return [dict.fromkeys(names) | record for record in records]


def simulate(folder: Path) -> tuple[bool, bool, int, Lesson]:
    """Whether the labeller says stop, whether the site is then right, and the number of labelled pages."""
    site, alternatives = read_site(folder)[:PAGES], gold_lists_alternatives(folder)
    names = list(dict.fromkeys(n for record in site[0].records[:FIRST_RECORDS] for n in record if record[n]))
    site = [replace(p, records=[{n: r[n] for n in names if n in r} for r in p.records]) for p in site]
    fields = list(columns([page.records for page in site]))
    gold = {str(number): own for number, own in enumerate(labels(site, alternatives))}
    pages, is_list = OpenPages({str(n): as_page(page) for n, page in enumerate(site)}), site[0].is_list

    def is_right(page: Labelled, records: list[Any]) -> bool:
        return score([page], [records], fields, alternatives).exact == 1

    def labelled(work: Work, name: str, count: int | None, found: list[Any] | None = None) -> Work:
        records = gold[name] if is_list else [gold[name]]
        records = with_absences(found if found and is_right(site[int(name)], found) else records, names)
        records = list(map(ended, records))
        is_part = count is not None and count < len(records)
        return work.with_page(name, Listed(records[:count], is_part) if is_list else records)

    work = labelled(Work(is_list=is_list), "0", FIRST_RECORDS)
    for _ in range(ROUNDS):
        lesson = learn_lesson(work, pages)
        if lesson.failure or not lesson.doubts:
            break
        name, (doubt, *_) = next(iter(lesson.doubts.items()))
        count = max(int(doubt.path[0]) + 1, len(work.labels.get(name, ())) + 1) if doubt.path else None
        work = labelled(work, name, count, lesson.found[name])
    stops = not (lesson.failure or any(is_doubtful(lesson.sheet(name).root) for name in pages))
    right = all(is_right(page, lesson.found.get(str(number), [])) for number, page in enumerate(site))
    return stops, right, len(lesson.work.labels), lesson


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path)
    results = []
    for folder in parser.parse_args().sites:
        stops, right, count, lesson = simulate(folder)
        results.append((stops, right, count, len(lesson.pages)))
        verdict = f"{'stop' if stops else 'no stop':8}{'right' if right else 'wrong'}"
        print(f"{folder.name:28}{count:3} pages  {verdict}")
    stopped = [(right, count) for stops, right, count, _ in results if stops]
    large = [count for stops, _, count, pages in results if stops and pages > 5]
    print(
        f"sites={len(results)} stop={len(stopped)} right_at_stop={mean(right for right, _ in stopped):.3f}"
        f" median_pages={median(count for _, count in stopped)} right={mean(one[1] for one in results):.3f}"
        f" median_pages_where_over_5_are_open={median(large or [0])}"
    )


if __name__ == "__main__":
    main()
