"""/findings"""

from functools import partial

from flask import Blueprint, Response

from analytics.rounds.findings import FindingFilter, finding_summary, findings
from dashboards.kit import answer, cached, casino, page, scope
from dashboards.kit.answers import json_list, wants_json
from dashboards.kit.columns import finding_list, findings_by_day
from dashboards.kit.current import asked_name, asked_number
from ingest.rules.catalogue import SEVERITIES

blueprint = Blueprint("findings", __name__)


@page(blueprint, "/findings")
def index() -> Response:
    """The same list as `pitwatch findings`, over all days unless from or to is given.

    Takes the filters, and code, severity, wager, import, sort, limit and offset.
    """
    which = FindingFilter(asked_name("code"), asked_name("severity"), asked_name("wager"), asked_number("import"))
    chosen = scope(whole_in_api=True, whole=which.import_id is not None)
    if wants_json():
        return json_list(partial(findings, casino(), chosen, which))
    summary = cached(finding_summary, chosen, which)
    return answer(
        "findings.html",
        summary,
        findings=finding_list(chosen, which),
        summary=summary,
        by_day=findings_by_day(summary["days"], code=which.code, wager=which.wager),
        severities=SEVERITIES[::-1],
    )
