"""Crawl generated shops after one small change each, and compare the output with the known truth.

python benchmarks/changes.py [--seeds 0 200] [--only sale] [-v]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.support.many_crawls import Crawl, crawl_all
from tests.support.small_changes import Shop

AT_ONCE = 8  # repairs run in threads, and many would starve the downloads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 200), metavar=("FIRST", "END"))
    parser.add_argument("--only", default="", help="the changes with this in their names")
    parser.add_argument("-v", "--verbose", action="store_true", help="also say why runs stopped")
    options = parser.parse_args()
    shops = [shop for shop in map(Shop, range(*options.seeds)) if options.only in shop.change]
    outcomes: Counter[str] = Counter()
    for first in range(0, len(shops), AT_ONCE):
        crawls = {shop: Crawl(shop.learn(), shop.site()) for shop in shops[first : first + AT_ONCE]}
        with tempfile.TemporaryDirectory() as folder:
            crawl_all(Path(folder), crawls)
        for shop, crawl in crawls.items():
            outcome = shop.outcome(crawl.items, crawl.outcome not in ("healthy", "repaired"))
            outcomes.update([outcome, "harmful"] if not shop.is_harmless else [outcome])
            outcomes["harmful and right"] += outcome == "right" and not shop.is_harmless
            if outcome != "right" and (options.verbose or outcome != "stopped"):
                print(f"{outcome:12} {shop}", *crawl.report[-2:] if options.verbose else (), sep=" | ")
    print(f"shops: {len(shops)}", *(f"{name}: {count}" for name, count in sorted(outcomes.items())), sep=", ")


if __name__ == "__main__":
    main()
