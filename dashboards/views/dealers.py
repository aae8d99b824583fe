"""/dealers, and a page for each."""

from flask import Blueprint, Response, abort

from analytics.hold.people import dealers
from analytics.summaries.people import dealer_detail
from dashboards.kit import Column, ListView, answer, cached, casino, link_to, page, scope
from dashboards.kit.columns import down_to, finding_list, findings_by_day, session_list
from dashboards.kit.current import asked_paging, held

blueprint = Blueprint("dealers", __name__)
COLUMNS = (
    Column("dealer", "Dealer", "dealer"),
    Column("hands", "Hands", "number", down_to("/rounds")),
    Column("hours", "Hours", "tenths", minor=True),
    Column("rounds_per_hour", "Rounds an hour", "number", minor=True),
    Column("pace", "Pace", "percent0", hint="Against the usual speed for as many players"),
    Column(
        "errors", "Errors", "number", down_to("/findings"), hint="Findings, less those of a table on the wrong rules"
    ),
    Column("errors_per_1000", "Per 1,000 hands", "tenths"),
    Column("overpaid", "Overpaid", "money", down_to("/findings", code="overpaid")),
    Column("underpaid", "Underpaid", "money", down_to("/findings", code="underpaid")),
    Column("bet", "Bet", "money", down_to("/rounds"), minor=True),
    Column("win", "House win", "signed", down_to("/rounds")),
)


@page(blueprint, "/dealers")
def index() -> Response:
    """A list of each dealer's pace, errors and money. Takes the filters, and sort, limit and offset."""
    chosen = scope()
    listing = ListView(
        lambda paging: cached(dealers, chosen, paging),
        COLUMNS,
        "-errors_per_1000",
        lambda row: link_to("dealer", row["dealer"]),
    )
    return answer("dealers.html", lambda: dealers(casino(), chosen, asked_paging()), dealers=listing)


@page(blueprint, "/dealers/<name:dealer>")
def detail(dealer: str) -> Response:
    """One dealer's figures, open alerts, findings by code and day, and play by day and table. Takes the filters."""
    if dealer not in held().names["dealer"]:
        abort(404, f"No log names a dealer {dealer}.")
    chosen = scope(dealer=dealer)
    found = cached(dealer_detail, chosen)
    return answer(
        "dealer.html",
        found,
        findings=finding_list(chosen, without=("dealer",), name="findings", size=10),
        days=session_list(found["days"]),
        by_day=findings_by_day(found["findings"]["days"]),
    )
