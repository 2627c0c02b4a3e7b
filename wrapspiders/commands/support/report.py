"""The page of `scrapy wrap status --html`. It is built as a tree, so no text can become markup."""

from collections.abc import Mapping, Sequence
from importlib import resources
from xml.etree.ElementTree import Element, tostring

from wrapspiders.safety.text import one_line
from wrapspiders.store.health import Health
from wrapspiders.store.runs import Run, as_local_time

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_WIDTH, _HEIGHT, _MARGIN = 220, 56, 6
_SHARES = ("presence", "variety")

_Series = list[tuple[Run, float | None]]


def render_report(project: str, healths: Sequence[Health]) -> str:
    title = f"Wrappers of {project}"
    style = Element("style")
    style.text = resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", title),
        style,
    )
    sections = list(map(_section, healths)) or [_tag("p", "No wrapper has run yet.")]
    page = _tag("html", head, _tag("body", _tag("h1", title), *sections), lang="en")
    return f"<!DOCTYPE html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _section(health: Health) -> Element:
    outcome = health.last.outcome if health.last else "not run"
    section = _tag("section", _tag("h2", health.name, _tag("span", outcome, class_=f"outcome {outcome}")))
    if last := health.last:
        section.extend(_tag("p", line, class_="report") for line in last.report)
        totals = {
            key: _plot([(run, getattr(run, key)) for run in health.runs])
            for key in ("records", "pages", "withheld")
        }
        section.extend([_table([totals]), _tag("h3", "Fields"), _table(_field_rows(health.runs))])
        section.extend([_tag("h3", "Runs"), _table([run.as_row() for run in reversed(health.runs)])])
        if last.listed:
            section.extend([_tag("h3", "Odd pages of the last run"), _table(last.listed)])
    if health.versions:
        section.extend([_tag("h3", "Versions"), _table(health.version_rows())])
    return section


def _field_rows(runs: list[Run]) -> list[dict[str, object]]:
    fields = dict.fromkeys(field for run in runs for field in run.fields)
    measures = dict.fromkeys(key for run in runs for summary in run.fields.values() for key in summary)
    return [
        {"field": field}
        | {
            key: _plot([(run, run.fields.get(field, {}).get(key)) for run in runs], is_share=key in _SHARES)
            for key in measures
        }
        for field in fields
    ]


def _plot(series: _Series, is_share: bool = False) -> Element:
    """One dot a run, in the colour of its outcome, on a scale from zero. A run with no value is a ring."""
    values = [value for _, value in series if value is not None]
    top = 1 if is_share else max(values, default=0) or 1
    step = (_WIDTH - 2 * _MARGIN) / max(len(series) - 1, 1)
    points, dots = [], []
    for number, (run, value) in enumerate(series):
        x = f"{_MARGIN + number * step:.1f}"
        y = f"{_HEIGHT - _MARGIN - (value or 0) / top * (_HEIGHT - 2 * _MARGIN):.1f}"
        if value is not None:
            points.append(f"{x},{y}")
        label = _tag("title", f"{as_local_time(run.started)}, {run.outcome}: {_shown(value, is_share)}")
        dots.append(
            _tag("circle", label, cx=x, cy=y, r="3", class_=run.outcome + " missing" * (value is None))
        )
    line = _tag("polyline", points=" ".join(points))
    chart = _tag("svg", line, *dots, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img")
    return _tag("figure", chart, _tag("figcaption", _shown(series[-1][1], is_share)))


def _shown(value: float | None, is_share: bool) -> str:
    if value is None:
        return "none"
    return f"{value:.0%}" if is_share else f"{value:,.1f}".removesuffix(".0")


def _table(rows: Sequence[Mapping[str, object]]) -> Element:
    header = _tag("tr", *(_tag("th", name) for name in (rows[0] if rows else ())))
    body = (_tag("tr", *(_tag("td", cell) for cell in row.values())) for row in rows)
    return _tag("div", _tag("table", header, *body), class_="scroll")


def _tag(name: str, /, *content: object, **attributes: str) -> Element:
    element = Element(name, {key.strip("_").replace("_", "-"): value for key, value in attributes.items()})
    element.text = " ".join(one_line(str(part)) for part in content if not isinstance(part, Element))
    element.extend(part for part in content if isinstance(part, Element))
    return element
