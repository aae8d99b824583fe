-- Each distinct file that was issued, whole. Asking again for the same bytes adds nothing.
CREATE TABLE report_records (
    change BIGINT NOT NULL,
    report_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    format TEXT NOT NULL,
    first_day DATE,  -- null where the period was left open and there was no data to close it
    last_day DATE,
    filters TEXT NOT NULL,  -- JSON: shift, pit, table, dealer, player, alert, round
    reach TEXT NOT NULL,  -- JSON: what it drew on, which may begin before its period
    as_of BIGINT NOT NULL,  -- the last change to its data, or 0
    head TEXT NOT NULL,  -- of that change, as the report prints it
    size BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    data BLOB NOT NULL
);

CREATE TABLE report_sign_offs (change BIGINT NOT NULL, report_id INTEGER NOT NULL, name TEXT NOT NULL, note TEXT);
