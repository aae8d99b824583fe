"""Gaming days and shifts, as they are stored. Los Angeles goes forward on 8 March 2026, and back on 1 November."""

import pytest

FLOOR = """
[casino]
timezone = "{}"
gaming_day_starts = "{}"
shifts = {}
"""
THREE_SHIFTS = '{ day = "06:00", swing = "14:00", grave = "22:00" }'

CASES = {
    "no casino file": ("", {"2026-03-16T23:59:59": "2026-03-16 all", "2026-03-16T20:00:00-04:00": "2026-03-17 all"}),
    "days of 23 and 25 hours": (
        FLOOR.format("America/Los_Angeles", "06:00", THREE_SHIFTS),
        {
            "2026-03-07T13:59:59Z": "2026-03-06 grave",
            "2026-03-07T14:00:00Z": "2026-03-07 day",
            "2026-03-07T21:59:59": "2026-03-07 swing",
            "2026-03-08T02:30:00": "2026-03-07 grave",  # a time that the clock skipped
            "2026-03-08T12:59:59Z": "2026-03-07 grave",
            "2026-03-08T13:00:00Z": "2026-03-08 day",
            "2026-03-08T06:00:01": "2026-03-08 day",
            "2026-10-31T13:00:00Z": "2026-10-31 day",
            "2026-11-01T01:30:00": "2026-10-31 grave",
            "2026-11-01T13:59:59Z": "2026-10-31 grave",
            "2026-11-01T14:00:00Z": "2026-11-01 day",
        },
    ),
    "a day that starts in the skipped hour": (
        FLOOR.format("America/Los_Angeles", "02:30", '{ early = "02:30", late = "14:30" }'),
        {"2026-03-08T01:59:59-08:00": "2026-03-07 late", "2026-03-08T03:00:00-07:00": "2026-03-08 early"},
    ),
    "a day that starts in the repeated hour never goes back": (
        FLOOR.format("America/Los_Angeles", "01:30", '{ early = "01:30", late = "13:30" }'),
        {
            "2026-11-01T01:29:59-07:00": "2026-10-31 late",
            "2026-11-01T01:30:00-07:00": "2026-11-01 early",
            "2026-11-01T01:10:00-08:00": "2026-11-01 early",
        },
    ),
    "a day that starts as the repeated hour ends": (
        FLOOR.format("America/Los_Angeles", "02:00", "{}"),
        {"2026-11-01T01:59:59-08:00": "2026-10-31 all", "2026-11-01T02:00:00-08:00": "2026-11-01 all"},
    ),
    "a change of half an hour, in the south": (
        FLOOR.format("Australia/Lord_Howe", "06:00", THREE_SHIFTS),
        {
            "2026-04-03T19:00:00Z": "2026-04-04 day",
            "2026-04-04T19:29:59Z": "2026-04-04 grave",
            "2026-04-04T19:30:00Z": "2026-04-05 day",
        },
    ),
}


@pytest.mark.parametrize(("config", "expected"), CASES.values(), ids=CASES)
def test_a_round_falls_in_its_gaming_day_and_shift(casino, take, config, expected):
    rows = [f"BJ01,{number:02},{time},1,10,T 9,T 8,10\n" for number, time in enumerate(expected)]
    take(casino, "table,round,time,seat,bet,cards,dealer_cards,net\n" + "".join(rows), config=config)
    stored = casino.store.rows("SELECT gaming_day, shift FROM hands ORDER BY round")
    assert [f"{row['gaming_day']} {row['shift']}" for row in stored] == list(expected.values())
