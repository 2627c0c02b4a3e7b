"""Time the labeller's answer to each click, beside one call of the learner with the same labels.

    python benchmarks/labeller.py SITE_FOLDER...

A site's folder has `gold.jsonl`: a line for each page, with `page`, and `fields` or `records`. The values of
the first two items of each list on the first page are clicked in turn, with 20 other pages open.
"""

import argparse
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from wrappers import Example, Page, WrapperError
from wrappers.induction.document import Document
from wrappers.induction.labels.locating import Locator
from wrappers.induction.learn import induce
from wrapspiders.labeller.api import Api
from wrapspiders.labeller.cells import values_in
from wrapspiders.labeller.draft import Draft
from wrapspiders.labeller.labels import Work
from wrapspiders.labeller.session import Files, Session

PAGES = 21


def first_two(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: first_two(child) for name, child in data.items()}
    return list(map(first_two, data[:2])) if isinstance(data, list) else data


def clicks(page: Page, records: list[Any]) -> Iterator[dict[str, Any]]:
    """Each value at its likeliest place after the record before it."""
    locator, reached = Locator(Document(page)), 0
    for number, record in enumerate(records):
        start, seen = reached, set()
        for field, value in values_in(record):
            places = [place for place in locator.occurrences(str(value)) if place.start >= start]
            if places:
                place = min(places, key=lambda place: round(place.cost))
                reached = max(reached, place.end)
                answer = "record" if number and not seen else "value" if field in seen else "replace"
                seen.add(field)
                yield {"field": list(field), "value": str(value), "at": place.start, "answer": answer}


def measure(folder: Path, scratch: Path) -> list[float]:
    rows = [json.loads(line) for line in (folder / "gold.jsonl").read_bytes().splitlines()[:PAGES]]
    pages = {
        row["page"]: Page.from_bytes((folder / row["page"]).read_bytes(), row.get("url")) for row in rows
    }
    first, *others = pages.values()
    records = first_two(rows[0]["records"] if "records" in rows[0] else [rows[0]["fields"]])
    session = Session(pages, Work(), None, Draft([]), Files(scratch / "w.json", scratch / "w.jsonl"))
    api, seconds = Api(session, pages.__getitem__, lambda *_: ""), []
    for click in clicks(first, records):
        started = time.process_time()
        reply = api.call("pick", click | {"answer": ""})
        if "taken" in reply:
            reply = api.call("pick", click)
        json.dumps(reply)
        seconds.append(time.process_time() - started)
    labels = session.work.labels.get(rows[0]["page"], [])
    is_placed = len(labels) == len(records) and all(
        set(values_in(record)) <= set(values_in(own)) for record, own in zip(records, labels, strict=True)
    )
    started = time.process_time()
    try:
        induce([Example(first, *session.work.examples().values())], others)
    except WrapperError as error:
        print(f"{folder.name}: {error}")
    print(
        f"{folder.name:36}{len(seconds):7}{median(seconds):8.2f}{max(seconds):8.2f}"
        f"{time.process_time() - started:8.2f}  {'yes' if is_placed else 'no'}"
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path)
    folders = parser.parse_args().sites
    print(f"{'CPU seconds':36}{'clicks':>7}{'median':>8}{'worst':>8}{'learn':>8}  in the right records")
    with TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        seconds = [taken for folder in folders for taken in measure(folder, Path(scratch))]
    quick = sum(taken < 1 for taken in seconds) / len(seconds)
    slow = quantiles(seconds, n=10)[-1]
    print(f"median {median(seconds):.2f} s, 90% under {slow:.2f} s, {quick:.0%} under 1 s")


if __name__ == "__main__":
    main()
