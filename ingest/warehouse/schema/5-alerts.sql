-- What happened to each alert. A row also holds the state that it left the alert in.
CREATE TABLE alert_history (
    change BIGINT NOT NULL,
    alert_id TEXT NOT NULL,
    action TEXT NOT NULL,  -- `decided` by a person; raised, reopened, lapsed or returned by the evidence
    status TEXT NOT NULL,
    assignee TEXT,
    recovered BIGINT,  -- all of it so far
    note TEXT  -- the person's note or reason; or else what the alert then said
);

-- Each alert as its detector last saw it. One whose evidence has gone keeps its row, and no longer `stands`.
CREATE TABLE alert_records (
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    test TEXT NOT NULL,  -- which of the kind's tests raised it
    subject TEXT NOT NULL,  -- what that test looks at in one go
    severity TEXT NOT NULL,
    "table" TEXT,
    dealer TEXT,
    player TEXT,
    seat TINYINT,  -- of an unrated player
    tables TEXT[] NOT NULL,
    pits TEXT[] NOT NULL,
    shifts TEXT[] NOT NULL,  -- empty if it is about no shift in particular
    first_day DATE NOT NULL,
    last_day DATE NOT NULL,
    amount BIGINT,
    title TEXT NOT NULL,
    message TEXT NOT NULL,
    chance DOUBLE,
    marks TEXT[] NOT NULL,  -- a name for each piece of evidence; a new one reopens a closed alert
    evidence TEXT NOT NULL,  -- JSON
    stands BOOLEAN NOT NULL,
    raised_at TIMESTAMP NOT NULL,
    updated_at TIMESTAMP NOT NULL,
    others TEXT[],  -- more players that it names
    grew_in BIGINT  -- the last change that added evidence after it was raised
);

CREATE TABLE absorbed_findings (
    record BIGINT NOT NULL,
    alert_id TEXT NOT NULL,
    "table" TEXT NOT NULL,
    gaming_day DATE NOT NULL
);

CREATE TABLE alert_outbox (
    delivery TEXT NOT NULL,
    body TEXT NOT NULL,  -- JSON
    queued_at TIMESTAMP NOT NULL,
    attempts INTEGER NOT NULL,
    due_at TIMESTAMP,  -- null once delivered or given up
    delivered_at TIMESTAMP,
    error TEXT
);

CREATE VIEW alert_states AS
SELECT alert_id, status, assignee, recovered, change FROM alert_history WHERE action <> 'raised'
QUALIFY change = max(change) OVER (PARTITION BY alert_id);

-- `version` is the last change in its history. Most alerts have only been raised, so the first join is small, and DuckDB
-- leaves out the second unless its columns are asked for.
CREATE VIEW now_alerts AS
SELECT a.*, coalesce(status, 'open') AS status, assignee, recovered, version, raised_in, decided_in, decided_as
FROM alert_records a LEFT JOIN (
    SELECT alert_id, max(change) FILTER (action = 'decided') AS decided_in,
           arg_max(status, change) FILTER (action = 'decided') AS decided_as,
           arg_max_null(COLUMNS('^(status|assignee|recovered)$'), change)
    FROM alert_history WHERE action <> 'raised' GROUP BY alert_id
) s ON s.alert_id = a.id LEFT JOIN (
    SELECT alert_id, max(change) AS version, min(change) AS raised_in FROM alert_history GROUP BY alert_id
) h ON h.alert_id = a.id;

-- Each finding with the alert that holds it: a wrong-rules alert if `absorbed`, or else its mispay or procedure group.
CREATE VIEW alerted_findings AS
SELECT f.*, a.record IS NOT NULL AS absorbed,
       coalesce(a.alert_id, left(md5(concat_ws(chr(31), f.code, f.gaming_day, f."table", f.dealer)), 12)) AS alert_id
FROM now_findings f LEFT JOIN absorbed_findings a USING (record);
