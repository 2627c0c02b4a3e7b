"""The plots of the health report: one dot a run, in the colour of its outcome, on a scale from zero."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from wrapspiders.commands.support.markup import tag
from wrapspiders.store.runs import Run, as_local_time

_WIDTH, _HEIGHT = 250, 76
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 244, 8, 56  # of the area for the dots


def plot(runs: Sequence[Run], values: Sequence[float | None], is_share: bool = False) -> Element:
    """A run with no value is a ring. The caption has the last run's value."""
    top = 1 if is_share else max(filter(None, values), default=1)
    step = (_RIGHT - _LEFT) / max(len(runs) - 1, 1)
    points, dots = [], []
    for number, (run, value) in enumerate(zip(runs, values, strict=True)):
        x, y = f"{_LEFT + number * step:.1f}", f"{_BOTTOM - (value or 0) / top * (_BOTTOM - _TOP):.1f}"
        points += [] if value is None else [f"{x},{y}"]
        label = tag("title", f"{as_local_time(run.started)}, {run.outcome}: {_shown(value, is_share)}")
        kind = f"{run.outcome} missing" if value is None else run.outcome
        dots.append(tag("circle", label, cx=x, cy=y, r="3", class_=kind))
    first, last = (as_local_time(run.started) for run in (runs[0], runs[-1]))
    part = slice(None) if first[:10] == last[:10] else slice(10)  # within one day, the times tell more
    labels = [
        (_shown(top, is_share), _LEFT - 7, _TOP + 4, "end"),
        ("0", _LEFT - 7, _BOTTOM + 3, "end"),
        (first[part], _LEFT - 4, _HEIGHT - 3, "start"),
        (last[part] if len(runs) > 1 else "", _RIGHT + 4, _HEIGHT - 3, "end"),
    ]
    chart = tag(
        "svg",
        tag("path", d=f"M{_LEFT} {_TOP}H{_RIGHT}M{_LEFT} {_BOTTOM}H{_RIGHT}"),
        *(tag("text", text, x=str(x), y=str(y), text_anchor=anchor) for text, x, y, anchor in labels),
        tag("polyline", points=" ".join(points)),
        *dots,
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
    )
    return tag("figure", tag("figcaption", _shown(values[-1], is_share)), chart)


def key(runs: Sequence[Run]) -> Element:
    outcomes = (tag("span", one, class_=f"dot {one}") for one in dict.fromkeys(run.outcome for run in runs))
    words = "One dot a run, oldest first; the figure above a plot is the last run's."
    return tag("p", words, *outcomes, tag("span", "nothing to measure", class_="dot missing"), class_="faint")


def _shown(value: float | None, is_share: bool) -> str:
    if value is None:
        return "not measured"
    return f"{value:.0%}" if is_share else f"{value:,.1f}".removesuffix(".0")
