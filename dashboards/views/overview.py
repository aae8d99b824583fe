"""The front page."""

from datetime import date, timedelta

from flask import Blueprint, Response

from analytics.scope import Scope
from analytics.summaries.overview import Win, overview
from dashboards.kit import answer, at_one_look, cached, casino, charts, link, page, scope, words
from dashboards.kit.answers import json_response, wants_json
from dashboards.kit.current import revision
from dashboards.kit.hold_charts import luck_band, within

blueprint = Blueprint("overview", __name__)
LABELLED_DAYS = 14  # with more, the cells are too narrow to hold their figures


@page(blueprint, "/", api="/api/overview")
@at_one_look
def index() -> Response:
    """The period's totals and headline, the top open alerts, win by table and day, and each table's latest data.

    Takes the filters.
    """
    chosen = scope()
    glance = cached(overview, chosen)
    if wants_json():
        return json_response(glance)
    return answer(
        "overview.html",
        glance,
        course=luck_band(chosen),
        heat=_heat(chosen, glance["wins_by"], glance["wins"]) if glance["wins"] else None,
        now=casino().local_now,
    )


@blueprint.get("/api/revision")
def latest_revision() -> Response:
    """{revision}: a number that goes up with every import, decision or other change to the record."""
    return json_response({"revision": revision()})


def _heat(chosen: Scope, period: str, wins: list[Win]) -> charts.Figure:
    cells = {(row["table"], row["day"]): row["win"] for row in wins}
    tables, days = (sorted(set(keys)) for keys in zip(*cells, strict=True))
    grid = [[cells.get((table, day)) for day in days] for table in tables]
    # There may be thousands of cells, so each table's address is built once.
    rounds = [link("/rounds", table=table, first_day=None, last_day=None) for table in tables]
    spans = ["&from={first_day}&to={last_day}".format(**within(chosen, period, day)) for day in days]
    links = [[address + span for span in spans] for address in rounds]
    labelled = len(days) <= LABELLED_DAYS
    trace = charts.heatmap("House win", _named(days), tables, grid, links)
    if labelled:
        text = [["" if win is None else words.number(win, plus=True) for win in row] for row in grid]
        trace |= {"text": text, "texttemplate": "%{text}", "textfont": {"color": charts.INK, "size": 12}}
    else:
        trace |= {"showscale": True, "colorbar": {"thickness": 8, "outlinewidth": 0, "tickformat": "+~s"}}
        trace |= {"xgap": 1 if len(days) < 100 else 0, "ygap": 1}
    row_height = 40 if len(tables) <= 10 else 22 if len(tables) <= 30 else 16
    return charts.figure(
        trace,
        height=max(110, 40 + row_height * len(tables)),
        margin={"t": 28},
        xaxis={"side": "top", "tickangle": 0, "nticks": 8},
        yaxis={"autorange": "reversed", "showgrid": False, "dtick": 1},
    )


def _named(days: list[date]) -> list[str]:
    within_a_year = days[-1] - days[0] < timedelta(365)
    return [f"{day.day} {day:%b}" if within_a_year else words.day(day) for day in days]
