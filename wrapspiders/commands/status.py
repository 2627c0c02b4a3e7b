"""Show how each wrapper has fared in its runs, and manage its versions.

  scrapy wrap status                        every wrapper's last run
  scrapy wrap status books                  its runs, its versions and the last run's report
  scrapy wrap status --html health.html     one page: each break and repair, and plots
  scrapy wrap status books -o books-2.json  write the current version to a file
  scrapy wrap status books --rollback 1     go back to a version, and stay there

The exit code is 1 if the last run of a wrapper that is shown ended broken or incomplete, or was killed.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from wrappers.errors import WrapperError
from wrappers.files import write_atomically
from wrapspiders.commands.support.files import add_output_arguments, output_path, writable_path
from wrapspiders.commands.support.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from wrapspiders.store.database import Store
    from wrapspiders.store.health import Health
    from wrapspiders.store.runs import Runs
    from wrapspiders.store.versions import Lineage

_LISTED_PAGES = 20
_MOST_RUNS = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="WRAPPER", help="a wrapper's name, or its file")
    parser.add_argument(
        "--runs", type=int, default=30, metavar="N", help="show the last N runs (default: 30)"
    )
    actions = parser.add_mutually_exclusive_group()
    actions.add_argument("--json", action="store_true", help="print the status as JSON")
    actions.add_argument("--html", metavar="FILE", help="write the status as one self-contained page")
    actions.add_argument("--rollback", type=int, metavar="N", help="use version N, and never repair it")
    actions.add_argument("--unpin", action="store_true", help="allow repairs again after a rollback")
    actions.add_argument("--accept", action="store_true", help="take the last run as right, and as the norm")
    add_output_arguments(parser, "a version of the wrapper")
    parser.add_argument(
        "--export", type=int, metavar="N", help="the version for -o (default: the current one)"
    )
    parser.add_argument("--file", type=int, metavar="N", help="export from an earlier content of the file")


def run(args: argparse.Namespace, settings: Settings) -> int:
    from wrapspiders.store.database import Store
    from wrapspiders.store.health import read_health
    from wrapspiders.store.runs import Runs
    from wrapspiders.store.versions import Lineage

    output = output_path(args)
    is_change = args.rollback is not None or args.unpin or args.accept
    is_export = output is not None or args.export is not None or args.file is not None
    if (is_change or is_export) and not args.name:
        raise WrapperError("name the wrapper, as in: scrapy wrap status books --rollback 1")
    if not 1 <= args.runs <= _MOST_RUNS:
        raise WrapperError(f"--runs takes a number from 1 to {_MOST_RUNS:,}")
    with Store.from_settings(settings) as store:
        lineages: dict[str, Lineage | None] = {}
        if store.exists():
            lineages = {**dict.fromkeys(Runs(store).names_without_wrapper()), **Lineage.last_used(store)}
        if args.name:
            name = _known_name(args.name, list(lineages), f"project {store.project} in {store}")
            lineages = {name: lineages[name]}
            if is_change:
                _change(
                    read_health(store, name, lineages[name], args.runs), lineages[name], Runs(store), args
                )
            if is_export:
                lineage = _of_wrapper(name, lineages[name])
                if args.file is not None:
                    lineage = _of_file(Lineage.all_of(store, name), args.file)
                _export(lineage, args.export, output)
            if is_change or is_export:
                return 0
        healths = [read_health(store, name, lineages[name], args.runs) for name in sorted(lineages)]
    _show(store, healths, args)
    return int(any(health.failed for health in healths))


def _show(store: Store, healths: list[Health], args: argparse.Namespace) -> None:
    if args.json:
        is_ok = not any(health.failed for health in healths)
        print_json({"project": store.project, "ok": is_ok, "wrappers": [h.as_json() for h in healths]})
    elif args.html:
        _write_report(store.project, healths, args)
    elif args.name:
        _print_history(healths[0])
    elif healths:
        _print_overview(healths)
    else:
        say(f"No wrapper of project {store.project} has run yet. The store is {store}.")


def _known_name(given: str, names: list[str], where: str) -> str:
    for name in (given, Path(given.rpartition(":")[2]).stem):
        if name in names:
            return name
    raise WrapperError(f"no wrapper {given} has run for {where}; there is {', '.join(names) or 'none'}")


def _of_wrapper(name: str, lineage: Lineage | None) -> Lineage:
    if lineage is None:
        raise WrapperError(f"{name} has no wrapper, and so no versions")
    return lineage


def _of_file(lineages: list[Lineage], number: int) -> Lineage:
    if not 1 <= number <= len(lineages):
        raise WrapperError(f"there is no file {number}; the latest is {len(lineages)}")
    return lineages[number - 1]


def _change(health: Health, lineage: Lineage | None, runs: Runs, args: argparse.Namespace) -> None:
    name = health.name
    if args.rollback is not None:
        _of_wrapper(name, lineage).pin(args.rollback)
        say(f"{name} is pinned to version {args.rollback}: crawls use it, and stop rather than repair it.")
    elif args.unpin:
        lineage = _of_wrapper(name, lineage)
        lineage.unpin()
        say(f"{name} stays at version {lineage.current().number}, and crawls may repair it again.")
    else:
        if not health.failed:
            raise WrapperError(f"the last run of {name} has not failed, so there is nothing to accept")
        for failed in (run for run in health.last_job if run.failed):
            failed.outcome = "accepted"
            runs.save(failed)
        say(f"The last run of {name} now counts as right, and later runs are compared with it.")


def _export(lineage: Lineage, number: int | None, output: Path | None) -> None:
    version = lineage.current() if number is None else lineage.version(number)
    if output is None:
        raise WrapperError("--export and --file need -o FILE")
    version.wrapper.save(output)
    say(f"Saved version {version.number} to {output}")


def _write_report(project: str, healths: list[Health], args: argparse.Namespace) -> None:
    from wrapspiders.commands.support.report import render_report

    path = writable_path(args.html, replace=args.force)
    write_atomically(path, render_report(project, healths))
    say(f"Saved to {path}")


def _print_overview(healths: list[Health]) -> None:
    print_table(
        [
            {
                "wrapper": health.name,
                **(health.last.as_row() if health.last else {}),
                "version": health.version,
            }
            for health in healths
        ]
    )
    for health in healths:
        if health.last and health.failed:
            say(f"\n{health.name}: {'; '.join(health.last.report) or health.last.outcome}", "red")


def _print_history(health: Health) -> None:
    if health.runs:
        print_table(list(map(health.run_row, health.runs)), title=f"Runs of {health.name}")
    if health.versions:
        print_table(health.version_rows(), title="\nVersions")
    if (last := health.last) and (last.report or last.listed):
        say("\nLast run", "bold")
        for line in last.report:
            say(f"  {line}")
        for page in last.listed[:_LISTED_PAGES]:
            say(f"  {page['fate']}: {page['url']}: {page['reason']}")
        if len(last.listed) > _LISTED_PAGES:
            say("  --json and --html list more.")
