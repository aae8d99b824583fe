CREATE TABLE ledger_versions (
    change BIGINT NOT NULL,
    version BIGINT NOT NULL,
    "table" TEXT NOT NULL,
    gaming_day DATE NOT NULL,
    shift TEXT,  -- null for the whole day. A table's day has either one such row or rows by shift.
    opener BIGINT NOT NULL,
    closer BIGINT NOT NULL,
    fills BIGINT NOT NULL,
    credits BIGINT NOT NULL,
    "drop" BIGINT NOT NULL,
    markers_issued BIGINT,
    markers_repaid BIGINT,
    marker_credits BIGINT,
    import_id INTEGER NOT NULL,
    sheet TEXT,
    line BIGINT NOT NULL
);

CREATE VIEW now_ledger AS
SELECT *,
       closer + credits + coalesce(marker_credits, 0) + "drop" - opener - fills AS ledger_win,
       "drop" + coalesce(markers_issued, 0) - coalesce(markers_repaid, 0) AS statistical_drop
FROM ledger_versions l ANTI JOIN superseded s USING (version);
