"""The page of `scrapy wrap status --html`."""

from collections.abc import Iterator, Sequence
from importlib import resources
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from wrappers.upkeep import rule_changes
from wrapspiders.commands.support.markup import table, tag
from wrapspiders.commands.support.plots import key, plot
from wrapspiders.commands.support.terminal import counted
from wrapspiders.store.health import Health
from wrapspiders.store.runs import Incident, PageAccount, Run, as_local_time

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_TOTALS = {"records": "records exported", "pages": "pages exported", "withheld": "pages withheld"}
_MEASURES = {
    "presence": "records that have it",
    "count": "values a page",
    "length": "characters a value",
    "variety": "values that are distinct",
}
_SHARES = ("presence", "variety")
_FIELDS_HELP = (
    "Measured on up to 100 exported pages a run. A sudden step may mean that a rule now reads something else:"
    " few distinct values, for one, suggest a caption in place of the value."
)


def render_report(project: str, healths: Sequence[Health]) -> str:
    title = f"Wrappers of {project}"
    style = Element("style")
    style.text = resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        style,
    )
    sections = [tag("section", *_section(health)) for health in healths]
    body = tag("body", tag("h1", title), *(sections or [tag("p", "No wrapper has run yet.")]))
    page = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!DOCTYPE html>\n{page}\n"


def _section(health: Health) -> Iterator[Element]:
    runs = health.runs
    yield tag("h2", health.name, _badge(health.last.outcome if health.last else "not run"))
    if runs:
        yield key(runs)
        totals = {title: plot(runs, [getattr(run, name) for run in runs]) for name, title in _TOTALS.items()}
        yield table([totals], "plots totals")
    if eventful := [run for run in reversed(runs) if run.failed or run.report or run.listed]:
        yield tag("h3", "What happened")
        yield from (_account(health, run) for run in eventful)
    if rows := _field_rows(runs):
        yield from (tag("h3", "Fields"), tag("p", _FIELDS_HELP, class_="faint"), table(rows, "plots fields"))
    if runs:
        yield from (tag("h3", "Runs"), table([health.run_row(run) for run in reversed(runs)]))
    if health.versions:
        yield from (tag("h3", "Versions"), table(health.version_rows()), *_version_changes(health))


def _badge(outcome: str) -> Element:
    return tag("span", outcome, class_=f"outcome {outcome}")


def _account(health: Health, run: Run) -> Element:
    """A healthy run that only has notes or odd pages is folded."""
    counts = f"{counted(run.records, 'record')} from {counted(run.pages, 'page')}"
    counts += f", {counted(run.withheld, 'page')} withheld"
    version = f"; version {name}" if (name := health.version_of(run)) else ""
    summary = tag("summary", as_local_time(run.started), _badge(run.outcome), tag("span", counts + version))
    account = tag("details", summary, class_=f"run {run.outcome}")
    if run.outcome != "healthy":
        account.set("open", "")
    lines = ["it stopped giving signs of life"] if run.outcome == "killed" else []
    account.extend(tag("p", line, class_="report") for line in (*run.report, *lines))
    account.extend(part for incident in run.incidents for part in _incident(incident))
    if run.listed:
        title = f"{counted(len(run.listed), 'odd page')}, with reasons"
        account.append(tag("details", tag("summary", title), table(run.listed, "listed")))
    return account


def _incident(incident: Incident) -> Iterator[Element]:
    is_repaired, fields, pages = incident["repair"] is not None, incident["fields"], incident["pages"]
    names = ", ".join(field["name"] for field in fields if field["symptom"])
    yield tag("h4", f"{'Repaired' if is_repaired else 'Did not fit'}: {names or 'the page'}")
    rules: list[dict[str, object]] = [
        {"field": field["name"], "symptom": field["symptom"], **_sides(field["before"], field["after"])}
        for field in fields
    ]
    yield table(rules, "rules")
    values: list[dict[str, object]] = [
        {"field": name, "while it worked": _lines(field["usual"], field["usual"], "code")}
        | {page["url"]: _outcome(page, name) for page in pages}
        for field in fields
        if pages and (name := field["name"]) in pages[0]["before"]
    ]
    if values:
        sides = ", by the old rules (-) and by the new (+)" if is_repaired else ""
        yield from (tag("p", f"Values on example pages{sides}:", class_="faint"), table(values, "values"))


def _sides(before: list[str], after: list[str] | None) -> dict[str, Element]:
    if after is None:
        return {"rules": _lines(before, before, "code")}
    return {"rules before": _lines(before, after, "del"), "rules after": _lines(after, before, "ins")}


def _outcome(page: PageAccount, field: str) -> Element:
    """What the old rules found on a page, and under it what the new ones find, if that differs."""
    before, after = (
        side[field] or ["(nothing)"] for side in (page["before"], page["after"] or page["before"])
    )
    if before == after:
        return _lines(before, before, "code")
    return tag("div", _lines(before, [], "del"), _lines(after, [], "ins"))


def _lines(own: list[str], other: list[str], mark: str) -> Element:
    """Those that the other side lacks are marked."""
    return tag("div", *(tag("code" if line in other else mark, line) for line in own))


def _version_changes(health: Health) -> Iterator[Element]:
    """How each version's rules differ from the one before, whoever made it."""
    for (_, old), (name, new) in pairwise(health.named_versions().items()):
        if changes := rule_changes(old.wrapper, new.wrapper):
            rows = [{"field": field, **_sides(*sides)} for field, sides in changes.items()]
            title = f"Version {name} changed {', '.join(changes)}"
            yield tag("details", tag("summary", title), table(rows, "rules"))


def _field_rows(runs: list[Run]) -> list[dict[str, object]]:
    return [
        {"field": field}
        | {
            title: plot(runs, [run.fields.get(field, {}).get(name) for run in runs], name in _SHARES)
            for name, title in _MEASURES.items()
        }
        for field in dict.fromkeys(field for run in runs for field in run.fields)
    ]
