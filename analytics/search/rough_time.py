"""A day and a time as someone in a hurry would type them."""

import re
from dataclasses import dataclass
from datetime import date, time, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?(?![\d:]|\.\d| ?[ap]\.?m)", r"(?:,? (?P<year>\d{4})\b)?"
_DATES = (
    r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t|\b)",
    rf"(?<![\d:.])\b{_DAY} {_MONTH}{_YEAR}",
    rf"\b{_MONTH} {_DAY}{_YEAR}",
)
_SLASHED = r"\b(\d\d?)/(\d\d?)(?:/(\d{4}|\d\d))?\b"
_CLOCK = r"(\d\d?)(?:[:.h]?(\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m?\.?)?"
_FILLER = r"\b(?:at|on|about|around|near|approx|roughly)\b|[~@,]"
_NAMED_DAYS = {"today": 0, "tonight": 0, "yesterday": 1, "last night": 1}


@dataclass(frozen=True)
class RoughTime:
    """Every reading is kept: 9:15 may be morning or evening, and 3/4 March or April."""

    days: tuple[date, ...]
    times: tuple[time, ...]


def _real_days(readings: list[tuple[str | None, int, int]], latest: date) -> tuple[date, ...]:
    """With no year, the last such day that the data could hold."""
    days = []
    for year, month, day in readings:
        guessed = latest.year - ((month, day) > ((latest + timedelta(1)).month, (latest + timedelta(1)).day))
        try:
            days.append(date(int(year) + 2000 * (len(year) == 2) if year else guessed, month, day))
        except ValueError:
            continue
    return tuple(dict.fromkeys(day for day in days if date.min < day < date.max))


def _take_days(text: str, today: date, latest: date) -> tuple[tuple[date, ...] | None, str]:
    """None if the text names no day, and no days if it names one that does not exist."""
    for word, back in _NAMED_DAYS.items():
        if word in text:
            return (today - timedelta(back),), text.replace(word, " ")
    for pattern in _DATES:
        if found := re.search(pattern, text, re.ASCII):
            month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.index(found["month"]) + 1
            return _real_days([(found["year"], month, int(found["day"]))], latest), text.replace(found[0], " ", 1)
    if found := re.search(_SLASHED, text, re.ASCII):
        one, other = int(found[1]), int(found[2])
        return _real_days([(found[3], one, other), (found[3], other, one)], latest), text.replace(found[0], " ", 1)
    return None, text


def _times(text: str) -> tuple[time, ...]:
    found = re.fullmatch(_CLOCK, {"noon": "12pm", "midnight": "12am"}.get(text, text), re.ASCII)
    if not found:
        return ()
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if hour > 23 or minute > 59 or second > 59:
        return ()
    hours = [hour]
    if found[4] and 1 <= hour <= 12:
        hours = [hour % 12 + 12 * (found[4] == "p")]
    elif 1 <= hour <= 12 and found[1][0] != "0":
        hours.append((hour + 12) % 24)
    return tuple(time(each, minute, second) for each in hours)


def rough_time(text: str, today: date, latest: date) -> RoughTime | None:
    """None unless the whole text is a day, a time or both. A bare number is a round's, not a time."""
    days, rest = _take_days(" ".join(text.lower().split()), today, latest)
    rest = " ".join(re.sub(_FILLER, " ", rest).split())
    times = _times(rest) if days or not text.strip().isdecimal() else ()
    if days == () or (rest and not times) or not (days or times):
        return None
    return RoughTime(days or (), times)
