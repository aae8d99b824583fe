"""Plotly figures as plain dicts. The browser adds the theme, and turns each var(--name) into its colour."""

import html
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from analytics.exports import visible

Trace = dict[str, Any]
Figure = dict[str, Any]
Links = Iterable[str | None] | None

# Blue against orange reads the same under every common colour blindness.
BLUE, ORANGE, GREY = "var(--blue)", "var(--orange)", "var(--grey)"
INK, BAND = "var(--ink)", "var(--band)"
UP, DOWN = BLUE, ORANGE
DIVERGING = [[0, "var(--heat-down)"], [0.5, "var(--heat-none)"], [1, "var(--heat-up)"]]
MONEY = ",.2f"
DAY_MS = 86_400_000


def label(text: object) -> str:
    """Plotly reads markup and %{...} in any label, so text from a log is escaped."""
    return html.escape(visible(str(text)), quote=False).replace("%", "&#37;")


def points(values: Iterable[Any]) -> list[Any]:
    def drawn(value: Any) -> Any:
        if isinstance(value, date):
            return value.isoformat()
        return float(value) if isinstance(value, Decimal) else label(value) if isinstance(value, str) else value

    return [drawn(value) for value in values]


def _trace(kind: str, name: str, x: Iterable[Any], y: Iterable[Any], links: Links, hover: str) -> Trace:
    x, y = list(x), list(y)
    return {
        "type": kind,
        "name": label(name),
        "x": points(x),
        "y": points(y),
        "customdata": None if links is None else list(links),
        "hovertemplate": f"{hover}<extra></extra>",
        # Plotly would guess, and take a table called 007 for a number.
        "meta": {"x": _axis_type(x), "y": _axis_type(y)},
    }


def _axis_type(values: Sequence[Any]) -> str | None:
    first = next((value for value in values if value is not None), None)
    return "category" if isinstance(first, str) else "day" if type(first) is date else None


def bars(
    name: str,
    x: Iterable[Any],
    y: Iterable[Any],
    links: Links = None,
    color: str | list[str] = BLUE,
    form: str = MONEY,
    across: bool = False,
    **more: Any,
) -> Trace:
    """`form` is a d3 number format. `across` lays the bars flat, with `x` still their names."""
    if across:
        trace = _trace("bar", name, y, x, links, f"%{{y}}<br>{label(name)} <b>%{{x:{form}}}</b>") | {"orientation": "h"}
    else:
        trace = _trace("bar", name, x, y, links, f"%{{x}}<br>{label(name)} <b>%{{y:{form}}}</b>")
    return trace | {"marker": {"color": color}} | more


def line(
    name: str,
    x: Iterable[Any],
    y: Iterable[Any],
    links: Links = None,
    color: str = BLUE,
    form: str = MONEY,
    dash: str = "solid",
    **more: Any,
) -> Trace:
    trace = _trace("scatter", name, x, y, links, f"%{{x}}<br>{label(name)} <b>%{{y:{form}}}</b>")
    dotted = len(trace["x"]) == 1 or (dash == "solid" and len(trace["x"]) <= 45)
    style = {"line": {"color": color, "width": 2, "dash": dash}, "marker": {"color": color, "size": 6}}
    return trace | style | {"mode": "lines+markers" if dotted else "lines"} | more


def band(name: str, x: Iterable[Any], low: Iterable[Any], high: Iterable[Any]) -> Trace:
    """The area between two lines."""
    x = list(x)
    outline = _trace("scatter", name, x + x[::-1], [*low, *list(high)[::-1]], None, "")
    style = {"mode": "lines", "fill": "toself", "fillcolor": BAND, "line": {"width": 0}}
    return outline | style | {"hoverinfo": "skip", "hovertemplate": None}


def heatmap(
    name: str, x: Iterable[Any], y: Iterable[Any], z: Iterable[Iterable[Any]], links: Iterable[Links], **more: Any
) -> Trace:
    """`z` and `links` have a row for each of `y`. Above zero is blue, and below it orange."""
    trace = _trace("heatmap", name, x, y, None, f"%{{y}}, %{{x}}<br>{label(name)} <b>%{{z:{MONEY}}}</b>")
    cells = {"z": [points(row) for row in z], "customdata": [list(row or ()) for row in links], "hoverongaps": False}
    return trace | cells | {"colorscale": DIVERGING, "zmid": 0, "xgap": 3, "ygap": 3, "showscale": False} | more


def figure(*traces: Trace, **layout: Any) -> Figure:
    """`layout` is Plotly's, and need only say what differs from the theme."""
    for axis in "xy":
        kinds = {trace.get("meta", {}).get(axis) for trace in traces}
        settings: dict[str, Any] = {"type": "category"} if "category" in kinds else {}
        if "day" in kinds:
            days = {date.fromisoformat(day[:10]) for trace in traces for day in trace[axis] if day}
            settings = {"type": "date", "tickformat": "%-d %b", "hoverformat": "%a %-d %b %Y"}
            settings |= {"dtick": DAY_MS} if (max(days) - min(days)).days < 10 else {}
        layout[f"{axis}axis"] = settings | layout.get(f"{axis}axis", {})
    return {"data": list(traces), "layout": {"showlegend": len(traces) > 1} | layout}
