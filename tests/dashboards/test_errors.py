import pytest


@pytest.fixture
def app(app_on, casino):
    app = app_on(casino)
    app.config["PROPAGATE_EXCEPTIONS"] = False
    for url in ("/broken", "/api/broken"):
        app.add_url_rule(url, url, lambda: {}["a secret"])
    return app


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/nowhere", 404, "nothing at this address"),
        ("/imports/99999999999999999999", 404, "There is no import"),
        ("/access-log?from=<b>", 400, "b"),
        ("/imports/1/withdraw", 405, "does not take that kind of request"),
        ("/broken", 500, "output has the details"),
    ],
)
def test_an_error_is_a_page_in_plain_words_and_json_under_the_api(client, path, status, words):
    page, api = client.get(path), client.get(f"/api{path}")
    assert (page.status_code, page.mimetype, api.status_code) == (status, "text/html", status)
    assert words in page.text and words in api.json["error"]
    assert "<b>" not in page.text and "a secret" not in page.text + api.text


def test_health_fails_with_the_database_and_errors_are_still_explained(client, casino):
    assert client.get("/healthz").json == {"status": "ok"}
    casino.close()
    assert client.get("/healthz").status_code == 503
    assert "Something went wrong" in client.get("/imports").text


def test_a_damaged_or_unwritable_cache_of_templates_does_no_harm(app_on, casino, tmp_path, monkeypatch):
    def shown():
        return app_on(casino).jinja_env.get_template("error.html").name

    monkeypatch.setenv("PITWATCH_CACHE", str(tmp_path))
    shown()
    [kept] = (tmp_path / "templates").iterdir()
    kept.write_bytes(kept.read_bytes()[:30])
    assert shown() == "error.html"
    monkeypatch.setenv("PITWATCH_CACHE", str(kept))  # a file, so that no folder can be made in it
    assert shown() == "error.html"
