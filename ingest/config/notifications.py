"""The casino file's `[notifications]` section: Slack, Teams and e-mail."""

import re
from datetime import time
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ingest.config.alerts import Number, Severity
from ingest.config.alerts import web_address as web_address
from ingest.rules.house_rules import Settings

WEBHOOK = "webhook"  # what `[alerts.webhook]` is called in a list of channels
_NEEDED = {"slack": ("url",), "teams": ("url",), "email": ("server", "sender", "to")}
OF_CHAT = ("url", "url_env")
OF_EMAIL = ("server", "port", "security", "user", "password_env", "sender", "to")


def _mailbox(address: str) -> str:
    if not re.fullmatch(r"[\w.+'-]+@[\w-]+(\.[\w-]+)*", address):
        raise ValueError('should be an e-mail address, like "surveillance@example.com"')
    return address


WebAddress = Annotated[str, AfterValidator(web_address)]
Mailbox = Annotated[str, AfterValidator(_mailbox)]


class Channel(Settings):
    kind: Literal["slack", "teams", "email"] = Field(description="Where the messages go.")
    url: WebAddress | None = Field(
        None,
        title="Webhook address",
        description="Slack and Teams: the address of the incoming webhook.",
        json_schema_extra={"secret": True},
    )
    url_env: str | None = Field(
        None, title="Address variable", description="An environment variable holding that address, in its place."
    )
    server: str | None = Field(None, min_length=1, description="E-mail: the SMTP server's host name.")
    port: int | None = Field(None, ge=1, le=65535, description="E-mail: its port, if not the usual one.")
    security: Literal["starttls", "ssl", "none"] = Field("starttls", description="E-mail: how it is encrypted.")
    user: str | None = Field(None, description="E-mail: the name to log in to the server with.")
    password_env: str | None = Field(
        None, title="Password variable", description="E-mail: an environment variable holding the password."
    )
    sender: Mailbox | None = Field(None, description="E-mail: the address that it comes from.")
    to: list[Mailbox] = Field(default_factory=list, description="E-mail: the addresses that it goes to.")
    severity: Severity | Literal["off"] = Field("high", description="The least severity that is announced at once.")
    digest: bool = Field(True, description="Send the daily digest here.")
    quiet_tables: bool = Field(True, description="Say here when a table's log has gone quiet.")
    timeout: Number = Field(5, gt=0, le=60, description="Seconds to wait for an answer.")
    attempts: int = Field(12, ge=1, le=100, description="Tries before a delivery is given up.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        given = {name for name in self.model_fields_set if getattr(self, name) != type(self).model_fields[name].default}
        given -= set() if self.to else {"to"}
        if stray := given & set(OF_CHAT if self.kind == "email" else OF_EMAIL):
            raise ValueError(f"is of the kind {self.kind}, which takes no {min(stray)}")
        if self.url and self.url_env:
            raise ValueError("has both url and url_env; keep one")
        if missing := [name for name in _NEEDED[self.kind] if name not in given and not self.url_env]:
            raise ValueError(f"is of the kind {self.kind}, which needs {' and '.join(missing)}")
        return self


class NotificationSettings(Settings):
    address: WebAddress | None = Field(
        None, title="Pitwatch's address", description="Where people open Pitwatch, for the links in messages."
    )
    digest_at: str = Field(
        "08:00", title="Daily digest at", description='The local time of the daily digest, like "08:00".'
    )
    quiet_minutes: int = Field(
        60,
        ge=0,
        le=1440,
        title="Quiet after",
        description="Minutes with no round before a live table's log is called quiet. 0 is never.",
    )
    channels: dict[str, Channel] = Field(default_factory=dict, description="Each place that is told, by name.")

    @field_validator("digest_at", mode="before")
    @classmethod
    def _time_of_day(cls, value: object) -> str:
        if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", str(value))):
            raise ValueError('should be a time of day, like "08:00"')
        return f"{time(int(found[1]), int(found[2])):%H:%M}"

    @field_validator("channels")
    @classmethod
    def _usable_names(cls, channels: dict[str, Channel]) -> dict[str, Channel]:
        if WEBHOOK in channels or not all(map(str.strip, channels)):
            raise ValueError(f"needs a name for each channel, other than {WEBHOOK!r}")
        return channels
