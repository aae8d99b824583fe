"""Users and their passwords."""

import re
import secrets
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from analytics.casino import Casino
from analytics.users.access_log import record
from analytics.users.roles import LOCAL, ROLES
from ingest.errors import PitwatchError
from ingest.logs.rows import Row
from ingest.warehouse.store import now

COLUMNS = ("name", "role", "status", "created_at", "last_login")
MIN_PASSWORD, MAX_PASSWORD = 8, 1_000
HASHING = "scrypt:32768:8:3"

_NAME = re.compile(r"\w([\w .@'+-]{0,62}[\w.])?")
_editing = threading.Lock()


@contextmanager
def editing(casino: Casino) -> Iterator[None]:
    """One edit to users or tokens at a time. Not the store's own lock, which an import holds for as long as it runs."""
    with _editing, casino.store.transaction():
        yield


def checked_name(name: str, what: str) -> str:
    name = unicodedata.normalize("NFKC", name).strip()
    if not _NAME.fullmatch(name):
        raise PitwatchError(
            f"a {what}'s name is up to 64 letters, digits, spaces and . _ - + @ ', unlike {name[:80]!r}"
        )
    return name


def has_users(casino: Casino) -> bool:
    """Disabled users count."""
    return bool(casino.store.value("SELECT count(*) FROM users"))


def folded(name: str) -> str:
    """Two names that fold alike are one name."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def find_user(casino: Casino, name: str) -> Row | None:
    key = folded(name).encode(errors="replace").decode()
    return next(iter(casino.store.rows("FROM users WHERE folded = ?", [key])), None)


def existing_user(casino: Casino, name: str) -> Row:
    if user := find_user(casino, name):
        return user
    raise PitwatchError(f"there is no user {name!r}")


def list_users(casino: Casino) -> list[Row]:
    return casino.store.rows(
        """SELECT name, role, if(disabled, 'disabled', 'active') AS status, created_at,
                  (SELECT max(time) FROM access_log WHERE action = 'login' AND who = name) AS last_login
           FROM users ORDER BY lower(name)"""
    )


def add_user(casino: Casino, name: str, role: str, password: str, who: str) -> str:
    """Gives the name as it is stored."""
    name = checked_name(name, "user")
    if folded(name) == LOCAL:
        raise PitwatchError(f"the name {LOCAL!r} is kept for what was done before there were users")
    _check_role(role)
    hashed = _hashed(password)
    with editing(casino):
        if taken := find_user(casino, name):
            raise PitwatchError(f"there is already a user {taken['name']!r}")
        casino.store.execute(
            "INSERT INTO users VALUES (?, ?, ?, ?, false, 1, ?)", [name, folded(name), role, hashed, now()]
        )
        record(casino, who, "user-added", f"{name}: {role}")
    return name


def change_user(
    casino: Casino,
    name: str,
    who: str,
    role: str | None = None,
    password: str | None = None,
    disabled: bool | None = None,
) -> list[str]:
    """Gives what changed, in words. A new password ends the user's sessions; disabling revokes their tokens too."""
    if role is not None:
        _check_role(role)
    hashed = None if password is None else _hashed(password)
    with editing(casino):
        user, changes = existing_user(casino, name), []
        if role not in (None, user["role"]):
            changes.append(f"{user['role']} to {role}")
            user["role"] = role
        if hashed:
            changes.append("new password")
            user["password_hash"] = hashed
        if disabled not in (None, user["disabled"]):
            changes.append("disabled" if disabled else "enabled")
            user["disabled"] = disabled
        casino.store.execute(
            "UPDATE users SET role = ?, password_hash = ?, disabled = ?, generation = generation + ? WHERE name = ?",
            [user["role"], user["password_hash"], user["disabled"], int(bool(hashed or disabled)), user["name"]],
        )
        if disabled:
            casino.store.execute(
                'UPDATE api_tokens SET revoked_at = ? WHERE "user" = ? AND revoked_at IS NULL', [now(), user["name"]]
            )
        if changes:
            record(casino, who, "user-changed", f"{user['name']}: {', '.join(changes)}")
    return changes


def password_fits(user: Row | None, password: str) -> bool:
    """It takes as long for an unknown or disabled user, so the time tells nobody which names exist."""
    stored = user["password_hash"] if user else _decoy()
    fits = check_password_hash(stored, unicodedata.normalize("NFKC", password[: MAX_PASSWORD + 1]))
    return fits and user is not None and not user["disabled"]


@cache
def _decoy() -> str:
    return f"{HASHING}${secrets.token_hex(8)}${secrets.token_hex(64)}"


def _hashed(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise PitwatchError(f"a password has from {MIN_PASSWORD} to {MAX_PASSWORD:,} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in password):
        raise PitwatchError("a password is one line of text that can be typed")
    return generate_password_hash(unicodedata.normalize("NFKC", password), HASHING)


def _check_role(role: str) -> None:
    if role not in ROLES:
        raise PitwatchError(f"a user's role is {', '.join(ROLES[:-1])} or {ROLES[-1]}, not {role!r}")
