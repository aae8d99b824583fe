-- For analysts' own SQL and for exports, in the casino's currency, beside `rounds`, `hands` and `findings`.
-- docs/views.md describes them. Columns may be added at the end, and are never removed or renamed.

CREATE VIEW ledger AS
SELECT gaming_day, r.shift, "table", pit, rules, money(l.opener) AS opener, money(l.closer) AS closer,
       money(fills) AS fills, money(credits) AS credits, money(l."drop") AS "drop",
       money(markers_issued) AS markers_issued, money(markers_repaid) AS markers_repaid,
       money(marker_credits) AS marker_credits, money(statistical_drop) AS statistical_drop,
       money(l.ledger_win) AS ledger_win, i.file, sheet, l.line
FROM ledger_rollups r JOIN now_ledger l USING (version, gaming_day, "table")
JOIN import_records i ON i.import_id = l.import_id;

CREATE VIEW hold AS
SELECT gaming_day, shift, "table", pit, money("drop") AS statistical_drop, money(ledger_win) AS ledger_win,
       CASE WHEN "drop" > 0 THEN ledger_win / "drop" END AS hold, hands, money(bet) AS bet, money(win) AS win,
       money(theoretical) AS theoretical, money(mistakes) AS player_mistakes, money(dealer_errors) AS dealer_errors,
       money(win - theoretical - mistakes - dealer_errors) AS luck, money(ledger_win - win) AS tray_difference
FROM tray_rollups;

CREATE VIEW alerts AS
SELECT id, kind, severity, status, "table", dealer, player, money(amount) AS amount, title, message, first_day, last_day,
       chance, assignee, money(recovered) AS recovered, stands, raised_at, updated_at
FROM now_alerts;
