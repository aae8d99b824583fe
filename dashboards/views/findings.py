"""/findings"""

from functools import partial

from flask import Blueprint, Response

from analytics.rounds.findings import FindingFilter, finding_summary, findings
from dashboards.kit import answer, cached, casino, page, scope
from dashboards.kit.answers import json_list, wants_json
from dashboards.kit.columns import finding_list, findings_by_day
from dashboards.kit.current import asked_flag, asked_name, asked_number
from ingest.rules.catalogue import SEVERITIES

blueprint = Blueprint("findings", __name__)


@page(blueprint, "/findings")
def index() -> Response:
    """The same list as `pitwatch findings`, over all days unless from or to is given.

    Takes the filters, and code, severity, wager, absorbed, import, sort, limit and offset.
    """
    code, severity, wager = map(asked_name, ("code", "severity", "wager"))
    which = FindingFilter(code, severity, wager, asked_number("import"), asked_flag("absorbed"))
    chosen = scope(whole_in_api=True, whole=which.import_id is not None)
    if wants_json():
        return json_list(partial(findings, casino(), chosen, which))
    summary = cached(finding_summary, chosen, which)
    return answer(
        "findings.html",
        summary,
        findings=finding_list(chosen, which),
        summary=summary,
        by_day=findings_by_day(summary["days"], code=code, wager=wager, absorbed=asked_name("absorbed")),
        severities=SEVERITIES[::-1],
    )
