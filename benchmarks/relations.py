"""Grow a relation from its seeds, and score the tuples against an independent table.

    python benchmarks/relations.py DATA/webs/* DATA/relations/*      over saved pages or sentences
    python benchmarks/relations.py DATA/webs/* --crawl               with the spider, from the project's root

precision counts tuples whose key is in the table; strict also counts the others as wrong, which is
fair only where the table is complete (capitals, elements, HTTP statuses). Seeds are not scored.
"""

import argparse
import csv
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from pathlib import Path
from statistics import mean

from corpus import Record, read_jsonl
from serve import serve


def read_table(path: Path) -> list[Record]:
    with path.open(encoding="utf-8", newline="") as rows:
        return list(csv.DictReader(rows))


def fold(value: str) -> str:
    return "".join(re.findall(r"[^\W_]", unicodedata.normalize("NFKD", value).casefold()))


def offline(folder: Path) -> tuple[list[Record], str]:
    import wrappers

    if (folder / "sites").exists():
        paths = {file: file.relative_to(folder / "sites").parts for file in sorted(folder.rglob("*.html"))}
        pages = [
            wrappers.Page.from_bytes(file.read_bytes(), url=f"http://{site}.test/{'/'.join(rest)}")
            for file, (site, *rest) in paths.items()
        ]
    else:
        rows = read_jsonl(folder / "docs.jsonl")
        pages = [wrappers.Page(r["text"], url=f"http://text.test/{r['id']}", plain=True) for r in rows]
    relation = wrappers.snowball(wrappers.Corpus(pages), read_table(folder / "seeds.csv"))
    return [fact.values for fact in relation.facts], f"{len(pages)} pages"


def crawled(folder: Path) -> tuple[list[Record], str]:
    with serve(folder) as web, tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "facts.jsonl")
        command = [sys.executable, "-m", "scrapy", "crawl", "snowball", "-O", str(output), "-L", "ERROR"]
        command += ["-a", f"seeds={folder.resolve() / 'seeds.csv'}", "-a", f"search={web.search}"]
        for setting in (f"WRAP_STORE={scratch}/store.db", "DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=0"):
            command += ["-s", setting]
        subprocess.run(command, check=True, timeout=300)
        return read_jsonl(output), f"{len(web.served)} requests"


def judge(folder: Path, facts: list[Record]) -> dict[str, float]:
    seeds = read_table(folder / "seeds.csv")
    key, value = seeds[0]

    def pairs(rows: list[Record]) -> set[tuple[str, str]]:
        given = {fold(seed[key]) for seed in seeds}
        return {(fold(row[key]), fold(row[value])) for row in rows if fold(row[key]) not in given}

    found, gold = pairs(facts), pairs(read_table(folder / "gold.csv"))
    reachable = folder / "reachable.csv"
    wanted = {k for k, _ in (pairs(read_table(reachable)) if reachable.exists() else gold)}
    keys, right = {k for k, _ in gold}, found & gold
    return {
        "precision": len(right) / max(sum(k in keys for k, _ in found), 1),
        "strict": len(right) / max(len(found), 1),
        "recall": len({k for k, _ in right} & wanted) / len(wanted),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--crawl", action="store_true")
    options = parser.parse_args()
    results = []
    for folder in options.folders:
        started = time.perf_counter()
        facts, cost = (crawled if options.crawl else offline)(folder)
        results.append(judge(folder, facts))
        figures = " ".join(f"{name} {value:.2f}" for name, value in results[-1].items())
        print(
            f"{folder.name:24} {figures}  {len(facts)} tuples, {cost}, {time.perf_counter() - started:.1f} s"
        )
    print(" ".join(f"{name}={mean(result[name] for result in results):.3f}" for name in results[0]))


if __name__ == "__main__":
    main()
