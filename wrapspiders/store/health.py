"""A wrapper's runs and versions together, as `scrapy wrap status` shows them."""

from dataclasses import dataclass, field

from wrapspiders.store.database import Store
from wrapspiders.store.runs import Run, Runs, as_iso, as_local_time
from wrapspiders.store.versions import Lineage, Version

_WORST_FIRST = ("broken", "incomplete", "repaired", "accepted", "healthy", "killed", "running")


@dataclass(frozen=True)
class Health:
    name: str
    runs: list[Run]  # oldest first
    files: dict[str, list[Version]] = field(default_factory=dict)  # by lineage, oldest first
    lineage: str = ""  # of the file as it was last seen

    @property
    def versions(self) -> list[Version]:
        return self.files.get(self.lineage, [])

    @property
    def last_job(self) -> list[Run]:
        """The last run that has ended, with those of the workers and jobs that ran beside it."""
        ended = [run for run in self.runs if run.outcome != "running"] or self.runs[-1:]
        return [
            run
            for run in ended
            if (run.spider, run.arguments) == (ended[-1].spider, ended[-1].arguments)
            and run.updated >= ended[-1].started
        ]

    @property
    def last(self) -> Run | None:
        """The run of the last job with the worst outcome. Other workers make up for one that was killed."""
        return min(reversed(self.last_job), key=lambda run: _WORST_FIRST.index(run.outcome), default=None)

    @property
    def failed(self) -> bool:
        return self.last is not None and self.last.failed

    @property
    def current(self) -> Version | None:
        """None for a snowball crawl."""
        return next((version for version in self.versions if version.current), None)

    @property
    def version(self) -> str:
        if not (current := self.current):
            return ""
        return f"{current.number} (pinned)" if current.pinned else str(current.number)

    def file_of(self, run: Run) -> int | None:
        """Which content of the file a run used, from 1. A run in a store of format 1 does not say."""
        if run.lineage in self.files:
            return list(self.files).index(run.lineage) + 1
        return 1 if len(self.files) == 1 else None

    def version_of(self, run: Run) -> str:
        return self._name(run.version, self.file_of(run)) if run.version else ""

    def named_versions(self) -> dict[str, Version]:
        files = enumerate(self.files.values(), 1)
        return {self._name(version.number, file): version for file, own in files for version in own}

    def _name(self, number: int, file: int | None) -> str:
        return f"{number} of file {file}" if file and len(self.files) > 1 else str(number)

    def run_row(self, run: Run) -> dict[str, object]:
        return run.as_row() | {"version": self.version_of(run)}

    def version_rows(self) -> list[dict[str, object]]:
        return [
            {
                "version": name,
                "made": as_local_time(version.created),
                "origin": version.note,
                "in use": ("pinned" if version.pinned else "yes") if version is self.current else "",
            }
            for name, version in self.named_versions().items()
        ]

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "outcome": self.last.outcome if self.last else None,
            "version": self.current and self.current.number,
            "pinned": bool(self.current and self.current.pinned),
            "runs": [run.as_json() | {"file": self.file_of(run)} for run in self.runs],
            "versions": list(map(_as_json, self.versions)),
            "files": [list(map(_as_json, versions)) for versions in self.files.values()],
        }


def _as_json(version: Version) -> dict[str, object]:
    return {"version": version.number, "created": as_iso(version.created), "note": version.note}


def read_health(store: Store, name: str, lineage: Lineage | None, runs: int) -> Health:
    files = {one.key: one.versions() for one in Lineage.all_of(store, name)}
    return Health(name, Runs(store).latest(name, runs)[::-1], files, lineage.key if lineage else "")
