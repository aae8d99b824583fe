import time

import pytest

from analytics.users.accounts import change_user

OLD, NEW = "a long enough password", "another long password"


@pytest.fixture
def app(app_on, casino):
    return app_on(casino)


@pytest.fixture
def ann(app, user):
    return user(app, "viewer", "Ann")


def is_in(client):
    return {200: True, 401: False}[client.get("/api/imports").status_code]


def copy_of(app, client):
    name, twin = app.config["SESSION_COOKIE_NAME"], app.test_client()
    twin.set_cookie(name, client.get_cookie(name).value)
    return twin


def test_a_login_leads_back_to_the_page_that_was_asked_for(ann, client):
    login = client.get("/imports?sort=-file&table=A%26B").location
    assert client.submit(login, {"name": " ANN ", "password": OLD}).location == "/imports?sort=-file&table=A%26B"
    assert is_in(client)


@pytest.mark.parametrize(
    "target", ["https://x.example", "//x.example", "/\\x.example", "/\t/x.example", "x", "/a\r\nb"]
)
def test_a_login_never_leads_to_another_site(ann, client, target):
    assert client.log_in("Ann", query_string={"next": target}).location == "/"


def test_a_wrong_password_an_unknown_name_and_a_disabled_user_look_alike(app, ann, client, casino, user):
    user(app, "viewer", "gone")
    change_user(casino, "gone", "test", disabled=True)
    for name, password in (("Ann", NEW), ("nobody", OLD), ("gone", OLD), ("\x00<b>", "")):
        response = client.log_in(name, password)
        assert response.status_code == 401 and "The name or the password is wrong" in response.text
        assert "<b>" not in response.text
    assert not is_in(client)


def test_guessing_is_slowed_whatever_the_case_of_the_name(app, ann, client):
    clock = [time.monotonic()]
    app.extensions["guesses"].clock = lambda: clock[0]
    assert [client.log_in(name, NEW).status_code for name in ("ann", "Ann", "ANN", "aNN", "anN")] == [401] * 5
    refused = client.log_in("Ann")
    assert (refused.status_code, refused.headers["Retry-After"], is_in(client)) == (429, "5", False)
    clock[0] += 5
    assert client.log_in("Ann").status_code == 303


def test_a_session_expires(app, ann):
    for hours, expected in ((11.9, True), (12.1, False)):
        app.extensions["sessions"].clock = lambda hours=hours: time.time() + hours * 3600
        assert is_in(ann) is expected


def test_logging_out_ends_a_copied_cookie_too(app, ann):
    twin = copy_of(app, ann)
    assert is_in(twin)
    ann.submit("/logout")
    assert not is_in(ann) and not is_in(twin)


@pytest.mark.parametrize("changes", [[{"password": NEW}], [{"disabled": True}, {"disabled": False}]])
def test_a_new_password_or_a_disabling_ends_a_session_for_good(ann, casino, changes):
    for change in changes:
        change_user(casino, "Ann", "test", **change)
    assert not is_in(ann)


def test_changing_ones_own_password_needs_the_old_one_and_ends_other_sessions(ann, client):
    client.log_in("Ann")
    for given, status in (((NEW, NEW, NEW), 400), ((OLD, NEW, OLD), 400), ((OLD, "short", "short"), 400)):
        assert (
            ann.submit("/password", dict(zip(("password", "new", "again"), given, strict=True))).status_code == status
        )
    assert is_in(client)
    ann.submit("/password", {"password": OLD, "new": NEW, "again": NEW})
    assert is_in(ann) and not is_in(client)
    assert [client.log_in("Ann", password).status_code for password in (OLD, NEW)] == [401, 303]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_kept_from_scripts_and_other_sites(ann, client, scheme):
    cookie = client.get(f"{scheme}://localhost/login").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    assert ("Secure" in cookie) == (scheme == "https")
