"""A wrapper's runs and versions together, as `scrapy wrap status` shows them."""

from dataclasses import dataclass

from wrapspiders.store.database import Store
from wrapspiders.store.runs import Run, Runs, as_iso, as_local_time
from wrapspiders.store.versions import Lineage, Version

_TELLING = ("broken", "incomplete", "repaired", "accepted", "healthy", "killed", "running")


@dataclass(frozen=True)
class Health:
    name: str
    runs: list[Run]  # oldest first
    versions: list[Version]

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
        """The run of the last job that tells most. Other workers make up for one that was killed."""
        return min(reversed(self.last_job), key=lambda run: _TELLING.index(run.outcome), default=None)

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

    def version_rows(self) -> list[dict[str, object]]:
        return [
            {
                "version": version.number,
                "made": as_local_time(version.created),
                "origin": version.note,
                "in use": "pinned" if version.pinned else "yes" if version.current else "",
            }
            for version in self.versions
        ]

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "outcome": self.last.outcome if self.last else None,
            "version": self.current and self.current.number,
            "pinned": bool(self.current and self.current.pinned),
            "runs": [run.as_json() for run in self.runs],
            "versions": [
                {"version": version.number, "created": as_iso(version.created), "note": version.note}
                for version in self.versions
            ],
        }


def read_health(store: Store, name: str, lineage: Lineage | None, runs: int) -> Health:
    return Health(name, Runs(store).latest(name, runs)[::-1], lineage.versions() if lineage else [])
