"""/rounds, and the replayer for each one."""

from collections.abc import Iterable

from flask import Blueprint, Response, abort, request

from analytics.paging import Paging, Row
from analytics.rounds.lists import STATUSES, RoundFilter, every_round, rounds
from analytics.rounds.replay import replay_round
from dashboards.kit import answer, casino, felt, page, scope
from dashboards.kit.columns import round_list
from dashboards.kit.current import asked_name, asked_number, asked_paging

blueprint = Blueprint("rounds", __name__)
NO_SUCH_ROUND = (
    "There is no such round. An id is 16 hexadecimal digits; the search box also finds a round by its number."
)


@page(blueprint, "/rounds")
def index() -> Response:
    """{total, rounds}: 100 rounds, newest first.

    Takes the filters, and flagged=1, status, import, ids (with commas), sort, limit (up to 10,000) and offset.
    """
    ids = tuple(filter(None, request.args.get("ids", "").split(",")))
    flagged = asked_name("flagged") not in (None, "0", "false")
    which = RoundFilter(flagged, asked_name("status"), asked_number("import"), ids)
    chosen = scope(whole=bool(ids) or which.import_id is not None)

    def fetch(paging: Paging) -> Iterable[Row]:
        return (every_round if paging.limit is None else rounds)(casino(), chosen, which, paging)

    def as_json() -> Row:
        listed = rounds(casino(), chosen, which, asked_paging("-time", usual=100, most=10_000))
        return {"total": listed.total, "rounds": listed}

    return answer("rounds.html", as_json, rounds=round_list(fetch, "-time"), statuses=STATUSES)


@page(blueprint, "/rounds/<round_id>")
def replayer(round_id: str) -> Response:
    """One round: its hands, wagers (paid and owed), findings, steps, source lines, versions and conflicts.

    version picks an earlier version.
    """
    round_ = replay_round(casino(), round_id, asked_number("version")) or abort(404, NO_SUCH_ROUND)
    named = [finding["step"] for finding in round_["findings"] if finding["id"] == request.args.get("finding")]
    return answer("round.html", round_, opening=[*named, len(round_["steps"]) - 1][0], felt=felt)
