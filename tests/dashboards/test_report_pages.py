import hashlib

import pytest

HEADING = "table,round,time,dealer,seat,bet,cards,actions,dealer_cards,net\n"


@pytest.fixture
def app(app_on, casino, take):
    take(casino, HEADING + "T1,1,2026-03-16T10:00:00,D1,1,100,KS QH,stand,TD 9C,125\n")
    return app_on(casino)


def test_issue_download_and_sign_a_report(client, casino, take):
    assert "No report has been issued yet" in client.get("/reports").text
    asked = {"kind": "exceptions", "from": "2026-03-16", "to": "2026-03-16", "table": "T1", "format": "pdf"}
    assert client.submit("/reports", asked).location == "/reports/1"
    file = client.get("/reports/1/file")
    assert file.headers["Content-Disposition"] == "attachment; filename=pitwatch-exceptions-2026-03-16-no1.pdf"
    assert file.mimetype == "application/pdf"
    page = client.submit("/reports/1/sign", {"name": "<b>Audit</b>"}, follow_redirects=True).text
    assert hashlib.sha256(file.data).hexdigest() in page and "&lt;b&gt;Audit" in page and "has not changed" in page

    take(casino, HEADING + "T1,2,2026-03-16T11:00:00,D1,1,100,KS QH,stand,TD 9C,100\n")
    assert "Its data has changed" in client.get("/reports/1").text
    assert client.get("/reports/1/file").data == file.data
    [record] = client.get("/api/reports").json
    assert (record["filters"], record["changed_since"]) == ({"table": "T1"}, True)
    assert "table T1" in client.get("/reports").text


def test_a_refused_request_keeps_what_was_typed(client):
    page = client.submit("/reports", {"kind": "case", "round": "r77"}, follow_redirects=True).text
    assert "There is no round" in page and 'value="r77"' in page
    assert client.get("/api/reports").json == []
    for address in ("/reports/1", "/reports/99999999999999999999/file", "/reports?kind=weekly"):
        assert client.get(address).status_code == 404


def test_a_viewer_may_issue_and_only_a_reviewer_sign(app, user):
    viewer, reviewer = user(app, "viewer"), user(app, "reviewer")
    assert viewer.submit("/reports", {"kind": "dealers", "format": "csv"}).status_code == 303
    assert "Sign off" not in viewer.get("/reports/1").text
    assert viewer.submit("/reports/1/sign", {"name": "Me"}).status_code == 403
    reviewer.submit("/reports/1/sign")
    record = viewer.get("/api/reports/1").json
    assert (record["issued_by"], record["signed_by"]) == ("viewer", ["reviewer"])
