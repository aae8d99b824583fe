"""The casino file: the property's clock, its rule sets, which table plays which, and how its logs are written."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from ingest.config.alerts import AlertSettings
from ingest.config.currencies import CurrencySettings
from ingest.config.layouts import Layout
from ingest.config.mistakes import Mistake, Where, explain, hint
from ingest.config.notifications import NotificationSettings
from ingest.config.reports import ReportSettings
from ingest.config.retention import RetentionSettings
from ingest.config.sign_in import SignIn
from ingest.config.video import VideoSettings
from ingest.errors import PitwatchError
from ingest.rules.house_rules import PRESETS, HouseRules, Settings
from ingest.rules.settings import Keys
from ingest.runtime.decoding import text_of

MAX_BYTES = 10_000_000
_MISPLACED = "is a rule key; put it under [rules.default]"
S = TypeVar("S")


def _clock_time(value: object) -> object:
    if isinstance(value, time):
        return value
    if isinstance(value, str) and (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", value)):
        return time(int(found[1]), int(found[2]))
    raise ValueError('should be a time of day, like "06:00"')


def _day_or_moment(value: object) -> object:
    if isinstance(value, str):
        try:
            value = date.fromisoformat(value) if len(value) <= 10 else datetime.fromisoformat(value)
        except ValueError:
            value = None
    if not isinstance(value, date) or not date.min.year < value.year < date.max.year:
        raise ValueError("should be a gaming day like 2026-03-01, or a local time like 2026-03-01T14:00:00")
    return value


ClockTime = Annotated[time, BeforeValidator(_clock_time)]


class Property(Settings):
    """The `[casino]` section."""

    name: str | None = Field(None, description="The property's name, as pages and reports show it.")
    timezone: str = Field("UTC", title="Time zone", description="A time with no offset is in this zone.")
    currency: str | None = Field(None, description="A three-letter code. Every total is in this currency.")
    gaming_day_starts: ClockTime = Field(time(0), description="Play before this time counts for the day before.")
    shifts: dict[str, ClockTime] = Field(default_factory=dict, description="Each shift's name, and when it starts.")

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError('should be a time zone, like "America/Los_Angeles"') from None
        return name

    @field_validator("currency")
    @classmethod
    def _currency_code(cls, code: str) -> str:
        if not re.fullmatch("[A-Za-z]{3}", code):
            raise ValueError('should be a three-letter code, like "USD"')
        return code.upper()

    @field_validator("shifts")
    @classmethod
    def _distinct_starts(cls, shifts: dict[str, time]) -> dict[str, time]:
        if len(set(shifts.values())) < len(shifts):
            raise ValueError("has two shifts that start at the same time")
        if not all(map(str.strip, shifts)):
            raise ValueError("has a shift with no name")
        return shifts


class TableEntry(Settings):
    model_config = ConfigDict(extra="allow")  # the other keys override rules

    ids: list[str] = Field(min_length=1, title="Tables", description="As the logs name them.")
    rules: str = Field("default", title="Rule set", description="One of your rule sets, or a preset.")
    pit: str | None = Field(None, description="Left empty, the tables stay in the pit that they were in.")
    audit: bool = Field(True, description="Off for another game: its money counts, and nothing is judged.")
    begins: Annotated[datetime | date | None, BeforeValidator(_day_or_moment)] = Field(
        None, alias="from", description="A gaming day like 2026-03-01, or a local time like 2026-03-01 14:00."
    )


@dataclass(frozen=True)
class Posting:
    """The rules posted at a table from some local time on."""

    name: str
    rules: HouseRules
    pit: str | None = None
    audit: bool = True
    begins: datetime = datetime.min


@dataclass(frozen=True)
class CasinoFile:
    """Every field after `tables` is the section of that name, read and edited by its type alone."""

    text: str = ""
    casino: Property = field(default_factory=Property)
    rule_sets: dict[str, HouseRules] = field(default_factory=lambda: {"default": HouseRules()})
    tables: dict[str, list[Posting]] = field(default_factory=dict)
    currencies: dict[str, CurrencySettings] = field(default_factory=dict)
    layouts: dict[str, Layout] = field(default_factory=dict)
    alerts: AlertSettings = field(default_factory=AlertSettings)
    reports: ReportSettings = field(default_factory=ReportSettings)
    notifications: NotificationSettings = field(default_factory=NotificationSettings)
    video: VideoSettings = field(default_factory=VideoSettings)
    retention: RetentionSettings = field(default_factory=RetentionSettings)
    sign_in: SignIn | None = None

    def postings(self, table: str | None) -> list[Posting]:
        """What a table has played, oldest first. The first one has always been in force."""
        listed = self.tables.get(table or "", [])
        if listed and listed[0].begins == datetime.min:
            return listed
        return [Posting("default", self.rule_sets["default"], listed[0].pit if listed else None), *listed]

    @property
    def other_games(self) -> list[str]:
        """The tables that are set to `audit = false`, now or at some time."""
        return [table for table, postings in self.tables.items() if not all(posting.audit for posting in postings)]

    def rules_named(self, name: str) -> HouseRules:
        if name in self.rule_sets:
            return self.rule_sets[name]
        if name in PRESETS:
            return HouseRules(**PRESETS[name])
        raise PitwatchError(f"there is no rule set or preset {name!r}{hint(name, [*self.rule_sets, *PRESETS])}")


SECTIONS: dict[str, Any] = {
    each.name: each.type for each in fields(CasinoFile) if each.name not in ("text", "rule_sets", "tables")
}
SECTION_NAMES = list(dict.fromkeys(["casino", "rules", "tables", *SECTIONS]))


def read_casino_file(path: str | Path) -> CasinoFile:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PitwatchError(f"{path}: cannot read the casino file: {error.strerror}") from None
    return casino_file_from(data, str(path))


def casino_file_from(data: bytes, name: str) -> CasinoFile:
    if len(data) > MAX_BYTES:
        raise PitwatchError(f"{name}: too large to be a casino file")
    return parse_casino_file(text_of(data).replace("\r\n", "\n").replace("\r", "\n"), name)


def parse_casino_file(text: str, name: str = "the casino file") -> CasinoFile:
    try:
        document = _toml(text)
    except ValueError as error:
        raise PitwatchError(f"{name}: not valid TOML: {error}") from None
    try:
        return _read(text, document)
    except Mistake as mistake:
        raise mistake.within(name, text) from None


def _read(text: str, document: Keys) -> CasinoFile:
    for key, value in document.items():
        if key in HouseRules.model_fields and key not in SECTION_NAMES:
            raise Mistake((key,), _MISPLACED)
        for name, keys in value.items() if key == "rules" and isinstance(value, dict) else ():
            if name in HouseRules.model_fields and not isinstance(keys, dict):
                raise Mistake((key, name), _MISPLACED)
        if key not in SECTION_NAMES:
            raise Mistake((key,), f"is an unknown key{hint(key, SECTION_NAMES)}")
    sections = {key: _section(shape, document[key], (key,)) for key, shape in SECTIONS.items() if key in document}
    sets = _section(dict[str, Keys], document.get("rules", {}), ("rules",))
    rule_sets = {key: _rule_set(key, sets, ()) for key in dict.fromkeys(["default", *sets])}
    result = CasinoFile(text, rule_sets=rule_sets, **sections)
    for number, keys in enumerate(_section(list[Keys], document.get("tables", []), ("tables",))):
        _post(result, keys, ("tables", number))
    for postings in result.tables.values():
        _stay_in_the_pit(postings)
    return result


def _toml(text: str) -> Keys:
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError:
        raise
    except (ValueError, ArithmeticError, RecursionError):
        raise ValueError("a value is too long, too large or nested too deeply") from None


def changes_from(settings: Iterable[str]) -> Keys:
    """Each is KEY=VALUE, as in the casino file, though text needs no quotes."""
    changes = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise PitwatchError(f"{setting!r} is not a change of rule; write it like blackjack_pays=6:5")
        try:
            changes[key] = _toml(f"value = {value}")["value"]
        except ValueError:
            changes[key] = value
    return changes


def with_changes(rules: HouseRules, changes: Mapping[str, object] | None) -> HouseRules:
    """Some keys replaced, with a slip explained as it would be in the file."""
    return _changed(rules, dict(changes or {}), ())


@cache
def _checker(shape: type[S]) -> TypeAdapter[S]:
    return TypeAdapter(shape)


def _section(shape: type[S], keys: object, where: Where) -> S:
    try:
        return _checker(shape).validate_python(keys)  # type: ignore[arg-type, no-any-return]
    except ValidationError as error:
        raise explain(error, where, shape) from None


def _changed(base: HouseRules, keys: Keys, where: Where, *models: type[Settings]) -> HouseRules:
    try:
        return base.changed(**keys)
    except ValidationError as error:
        raise explain(error, where, HouseRules, *models) from None


def _rule_set(name: str, sets: dict[str, Keys], followed: tuple[str, ...]) -> HouseRules:
    keys = dict(sets.get(name, {}))
    like, where = keys.pop("like", None), ("rules", name)
    if like is None:
        base = HouseRules()
    elif not isinstance(like, str):
        raise Mistake((*where, "like"), "should be the name of a rule set or preset, in quotes")
    elif like in PRESETS and (like == name or like not in sets):
        base = HouseRules(**PRESETS[like])
    elif like in (name, *followed):
        raise Mistake((*where, "like"), f"goes round in a circle: {' -> '.join([*followed, name, like])}")
    elif like in sets or like == "default":
        base = _rule_set(like, sets, (*followed, name))
    else:
        raise Mistake((*where, "like"), f"names no rule set or preset: {like!r}{hint(like, [*sets, *PRESETS])}")
    return _changed(base, keys, where)


def _post(file: CasinoFile, keys: Keys, where: Where) -> None:
    entry = _section(TableEntry, keys, where)
    try:
        base = file.rules_named(entry.rules)
    except PitwatchError as error:
        raise Mistake((*where, "rules"), f"is wrong: {error}") from None
    rules = _changed(base, entry.model_extra or {}, where, TableEntry)
    begins = local_start(entry.begins, file.casino)
    for table in dict.fromkeys(entry.ids):
        postings = file.tables.setdefault(table, [])
        if any(posting.begins == begins for posting in postings):
            raise Mistake((*where, "ids"), f"lists {table!r} again; give each of its entries a different `from`")
        postings.append(Posting(entry.rules, rules, entry.pit, entry.audit, begins))
        postings.sort(key=lambda posting: posting.begins)


def _stay_in_the_pit(postings: list[Posting]) -> None:
    """A change of rules that names no pit does not move the table."""
    for number in range(1, len(postings)):
        if postings[number].pit is None:
            postings[number] = replace(postings[number], pit=postings[number - 1].pit)


def local_start(begins: datetime | date | None, casino: Property) -> datetime:
    if begins is None:
        return datetime.min
    if not isinstance(begins, datetime):
        return datetime.combine(begins, casino.gaming_day_starts)
    return begins.astimezone(ZoneInfo(casino.timezone)).replace(tzinfo=None) if begins.tzinfo else begins
