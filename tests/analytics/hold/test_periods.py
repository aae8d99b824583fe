from datetime import date

import pytest

from analytics.hold.periods import base_from, base_period, to_date
from analytics.scope import Scope
from ingest.errors import PitwatchError


def held(day, win, drop):
    return {"gaming_day": day, "closer": 5000 + win - drop, "drop": drop}


def test_day_month_and_year_against_the_month_before(casino, count):
    days = {"2025-12-31": 900, "2026-02-10": 150, "2026-03-01": 100, "2026-03-16": 20, "2026-03-17": 700}
    count(*(held(day, win, 1000) for day, win in days.items()))
    [row] = to_date(casino, Scope(date(2026, 3, 15), date(2026, 3, 16)))
    assert [row[f"{span}_hold"] for span in ("day", "month", "year", "base")] == [0.02, 0.06, 0.09, 0.15]
    assert (row["month_change"], row["year_change"]) == pytest.approx((-0.09, -0.06))
    assert (row["base_from"], row["base_to"]) == (date(2026, 2, 1), date(2026, 2, 28))
    [latest] = to_date(casino, Scope(), (), base_from("2025-01-01", "2025-12-31"))
    assert (latest["as_at"], latest["month_win"], latest["base_hold"]) == (date(2026, 3, 17), 820, 0.9)


def test_the_base_is_the_year_before_once_there_are_twelve_months(casino, count):
    count(held("2025-03-20", 1, 10))
    assert base_period(casino, date(2026, 1, 5)) == (date(2025, 12, 1), date(2025, 12, 31))
    assert base_period(casino, date(2026, 3, 5)) == (date(2025, 1, 1), date(2025, 12, 31))


def test_without_a_ledger_there_is_only_win_over_bet(casino, deal):
    assert to_date(casino, Scope()) == []
    deal({})
    [row] = to_date(casino, Scope())
    assert (row["month_hold"], row["month_win_over_bet"]) == (None, -1)


def test_a_base_needs_both_ends_in_order():
    for first, last in (("2026-01-01", None), ("2026-02-01", "2026-01-01")):
        with pytest.raises(PitwatchError):
            base_from(first, last)
