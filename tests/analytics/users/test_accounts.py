import pytest

from analytics.users import accounts
from analytics.users.accounts import add_user, change_user, find_user, list_users, password_fits
from analytics.users.tokens import add_token, list_tokens, revoke_token
from ingest.errors import PitwatchError

PASSWORD = "caf\u00e9 au lait"


@pytest.fixture
def ann(casino, monkeypatch):
    monkeypatch.setattr(accounts, "HASHING", "scrypt:256:8:1")
    add_user(casino, "Ann", "reviewer", PASSWORD, "test")


def test_no_secret_is_stored_and_equal_passwords_hash_differently(casino, ann):
    add_user(casino, "bob", "viewer", PASSWORD, "test")
    token = add_token(casino, "nightly", "test", user="bob")
    stored = str([casino.store.rows(f"FROM {table}") for table in ("users", "api_tokens", "access_log")])
    assert PASSWORD not in stored and token[3:] not in stored
    assert casino.store.value("SELECT count(DISTINCT password_hash) FROM users") == 2


def test_a_password_fits_however_a_keyboard_composes_it(casino, ann):
    user = find_user(casino, "ANN")
    assert [password_fits(user, each) for each in ("cafe\u0301 au lait", "cafe au lait", "")] == [True, False, False]


def test_bad_users_are_refused(casino, ann):
    for name, role, password, words in (
        ("aNN", "viewer", PASSWORD, "already a user 'Ann'"),
        ("Local", "viewer", PASSWORD, "is kept for"),
        ("feed:shoes", "viewer", PASSWORD, "name is up to 64"),
        ("", "viewer", PASSWORD, "name is up to 64"),
        ("bob", "feed", PASSWORD, "viewer, reviewer or admin"),
        ("bob", "viewer", "short", "from 8"),
        ("bob", "viewer", "not text \udcff", "can be typed"),
    ):
        with pytest.raises(PitwatchError, match=words):
            add_user(casino, name, role, password, "test")
    with pytest.raises(PitwatchError, match="no user 'bob'"):
        change_user(casino, "bob", "test", role="admin")
    assert [user["name"] for user in list_users(casino)] == ["Ann"]


def test_bad_tokens_are_refused_and_a_revoked_name_can_be_used_again(casino, ann):
    add_token(casino, "shoes", "test", role="feed")
    for name, given, words in (
        ("x", {"role": "admin"}, "belongs to a user"),
        ("x", {"role": "feed", "user": "ann"}, "belongs to a user"),
        ("x", {"role": "admin", "user": "ann"}, "cannot do more"),
        ("x", {"role": "feed", "days": 0}, "from 1 to"),
        ("SHOES", {"role": "feed"}, "already a token"),
    ):
        with pytest.raises(PitwatchError, match=words):
            add_token(casino, name, "test", **given)
    revoke_token(casino, "shoes", "test")
    add_token(casino, "shoes", "test", role="feed")
    assert [token["status"] for token in list_tokens(casino)] == ["active", "revoked"]
