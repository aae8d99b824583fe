-- Evidence and verdict share a row, so no question joins one large table to another to learn both.
-- More rows of a round, a correction or a re-audit each append a version and supersede the one before.
-- Naming a column's compression spares DuckDB from trying each kind, which is a third of the cost of writing.
-- Cards and actions are a byte each, as in ingest.model.cards. A round's few labels stay text: they come in long runs,
-- and a filter on text needs no join.

CREATE TABLE round_versions (
    change BIGINT NOT NULL USING COMPRESSION rle,
    block BIGINT NOT NULL USING COMPRESSION rle,
    version BIGINT NOT NULL USING COMPRESSION bitpacking,
    lineage BIGINT USING COMPRESSION rle,  -- the round's first version, on each later one
    round_id BIGINT NOT NULL USING COMPRESSION uncompressed,  -- shown as 16 hex digits
    by_import INTEGER USING COMPRESSION rle,  -- the import that made this version; null for a re-audit
    -- Evidence
    "table" TEXT NOT NULL,
    round TEXT NOT NULL,
    written BIGINT NOT NULL USING COMPRESSION bitpacking,  -- microseconds from 1970 on the clock as the log wrote it
    utc_offset INTEGER USING COMPRESSION rle,
    timed BOOLEAN NOT NULL USING COMPRESSION rle,  -- false if the log gave only a gaming day
    dealer TEXT,
    shoe TEXT,
    dealer_cards BLOB NOT NULL USING COMPRESSION uncompressed,
    void TEXT,
    doubt TEXT,
    lacks TINYINT USING COMPRESSION rle,  -- bits of ingest.model.marks.Lacks
    sequence TEXT,  -- the round's events in order, from an event log; see ingest.warehouse.sequence_text
    import_id INTEGER NOT NULL USING COMPRESSION rle,
    sheet TEXT,
    line BIGINT NOT NULL USING COMPRESSION bitpacking,
    -- Verdict
    time TIMESTAMP NOT NULL USING COMPRESSION bitpacking,
    instant TIMESTAMP NOT NULL USING COMPRESSION bitpacking,
    gaming_day DATE NOT NULL USING COMPRESSION rle,
    shift TEXT NOT NULL,
    pit TEXT,
    rule_set INTEGER NOT NULL USING COMPRESSION rle,
    status TEXT NOT NULL,  -- judged, void, other-game, unchecked or pending
    countable BOOLEAN NOT NULL USING COMPRESSION rle  -- its cards count towards its shoe
);

-- Amounts are in the least unit of the row's tender, unless they say that they are cents.
CREATE TABLE hand_versions (
    block BIGINT NOT NULL USING COMPRESSION rle,
    version BIGINT NOT NULL USING COMPRESSION bitpacking,
    gaming_day DATE NOT NULL USING COMPRESSION rle,  -- the round's, so that a search by day skips the rest
    -- Evidence
    seat TINYINT NOT NULL USING COMPRESSION bitpacking,
    spot SMALLINT NOT NULL USING COMPRESSION rle,
    hand TINYINT NOT NULL USING COMPRESSION bitpacking,
    player_id INTEGER USING COMPRESSION bitpacking,
    tender INTEGER USING COMPRESSION rle,  -- null for the casino's own currency
    bet BIGINT NOT NULL USING COMPRESSION bitpacking,
    stake BIGINT USING COMPRESSION rle,
    cards BLOB NOT NULL USING COMPRESSION uncompressed,
    actions BLOB NOT NULL,
    net BIGINT USING COMPRESSION bitpacking,
    insurance BIGINT USING COMPRESSION rle,
    insurance_net BIGINT USING COMPRESSION rle,
    tip BIGINT USING COMPRESSION rle,
    tip_net BIGINT USING COMPRESSION rle,
    promo BIGINT USING COMPRESSION rle,
    adjustment BIGINT USING COMPRESSION rle,
    result TINYINT USING COMPRESSION rle,  -- an ingest.model.marks.Result
    free BIGINT USING COMPRESSION rle,
    second_card UTINYINT USING COMPRESSION rle,
    noted TINYINT NOT NULL USING COMPRESSION rle,  -- bits of ingest.model.hands.Noted
    import_id INTEGER NOT NULL USING COMPRESSION rle,
    sheet TEXT,
    line BIGINT NOT NULL USING COMPRESSION bitpacking,
    -- Verdict
    opening_bet BIGINT NOT NULL USING COMPRESSION bitpacking,  -- cents: the original main bet, on a bettor's first hand
    win BIGINT NOT NULL USING COMPRESSION bitpacking,  -- cents: the house's, over every wager, as really paid
    owed BIGINT USING COMPRESSION bitpacking,  -- the main bet's net; null if unchecked
    owed_up_to BIGINT USING COMPRESSION rle,  -- set only where the dealer stopped short, so that what was owed is a range
    gaps SMALLINT NOT NULL USING COMPRESSION rle,  -- bits of ingest.rules.batch.Gap: what the log could not show
    theoretical BIGINT NOT NULL USING COMPRESSION bitpacking,  -- these two in ten-thousandths of a cent
    mistakes BIGINT NOT NULL USING COMPRESSION rle,
    decisions SMALLINT NOT NULL USING COMPRESSION bitpacking,
    errors SMALLINT NOT NULL USING COMPRESSION bitpacking
);

CREATE TABLE side_versions (
    block BIGINT NOT NULL USING COMPRESSION rle,
    version BIGINT NOT NULL USING COMPRESSION bitpacking,
    gaming_day DATE NOT NULL USING COMPRESSION rle,
    seat TINYINT NOT NULL USING COMPRESSION bitpacking,
    spot SMALLINT NOT NULL USING COMPRESSION rle,
    hand TINYINT NOT NULL USING COMPRESSION rle,
    name TEXT NOT NULL,
    bet BIGINT NOT NULL USING COMPRESSION bitpacking,  -- these two in its hand's tender
    net BIGINT USING COMPRESSION bitpacking,
    theoretical BIGINT NOT NULL,  -- its part of its hand's
    variance DOUBLE NOT NULL  -- in cents squared
);

CREATE TABLE finding_records (
    change BIGINT NOT NULL,
    block BIGINT NOT NULL,
    record BIGINT NOT NULL,
    version BIGINT NOT NULL,
    id TEXT NOT NULL,
    round_id BIGINT NOT NULL,
    code TEXT NOT NULL,
    severity TEXT NOT NULL,
    "table" TEXT NOT NULL,
    round TEXT NOT NULL,
    time TIMESTAMP NOT NULL,
    gaming_day DATE NOT NULL,
    shift TEXT NOT NULL,
    pit TEXT,
    rule_set INTEGER NOT NULL,
    dealer TEXT,
    seat TINYINT,
    spot SMALLINT,
    hand TINYINT,
    player_id INTEGER,
    wager TEXT,
    amount BIGINT,  -- cents
    outstanding BIGINT,  -- the part of `amount` that was not put right at the table
    currency TEXT,  -- these two only for a wager in another currency
    original_amount TEXT,  -- a decimal number
    message TEXT NOT NULL,
    of_shoe BOOLEAN NOT NULL,  -- found by following the shoe, not in the round alone
    import_id INTEGER NOT NULL,
    sheet TEXT,
    line BIGINT NOT NULL
);

-- A shoe's finding moves when more of the shoe arrives.
CREATE TABLE retracted_findings (change BIGINT NOT NULL, record BIGINT NOT NULL);

CREATE MACRO money(cents) AS CAST(CAST(cents AS DECIMAL(36, 0)) * 0.01 AS DECIMAL(38, 2));

CREATE MACRO half_to_even(worth, per) AS
CAST(sign(worth) * (abs(worth) // per + CAST(2 * (abs(worth) % per) + abs(worth) // per % 2 > per AS INTEGER)) AS BIGINT);

CREATE MACRO in_cents(units, times, per) AS
CASE WHEN times IS NULL THEN units ELSE half_to_even(units * CAST(times AS HUGEINT), CAST(per AS HUGEINT)) END;

CREATE MACRO spelled_cards(cards) AS
array_to_string(list_transform(regexp_extract_all(hex(cards), '..'), lambda card:
    '?A23456789TJQK'[instr('0123456789ABCD', card[2])] || ['', 'S', 'H', 'D', 'C'][instr('01234', card[1])]), ' ');

CREATE MACRO spelled_actions(actions) AS
CASE WHEN actions <> unhex('07') THEN array_to_string(list_transform(regexp_extract_all(hex(actions), '..'), lambda action:
    ['hit', 'stand', 'double', 'split', 'surrender', 'even-money', '', 'switch', 'cash-out'][CAST(action AS INTEGER)]), ' ')
END;

-- Every version, in words and cents.

CREATE VIEW all_rounds AS SELECT * REPLACE (spelled_cards(dealer_cards) AS dealer_cards) FROM round_versions;

CREATE VIEW all_hands AS
SELECT version, gaming_day, seat, spot, hand, player, currency, rate,
       in_cents(bet, times, "over") AS bet, in_cents(stake, times, "over") AS stake, spelled_cards(cards) AS cards,
       spelled_actions(actions) AS actions, actions <> unhex('07') AS actions_logged, in_cents(net, times, "over") AS net,
       in_cents(insurance, times, "over") AS insurance, in_cents(insurance_net, times, "over") AS insurance_net,
       in_cents(tip, times, "over") AS tip, in_cents(tip_net, times, "over") AS tip_net,
       in_cents(promo, times, "over") AS promo, in_cents(adjustment, times, "over") AS adjustment,
       ['win', 'lose', 'push', 'blackjack', 'bust', 'surrender'][result] AS result, in_cents(free, times, "over") AS free,
       import_id, sheet, line, opening_bet, win, in_cents(owed, times, "over") AS owed,
       in_cents(owed_up_to, times, "over") AS owed_up_to, gaps, theoretical, mistakes, decisions, errors, times, "over"
FROM hand_versions LEFT JOIN player_names USING (player_id) LEFT JOIN tenders USING (tender);

CREATE VIEW all_findings AS
SELECT f.* EXCLUDE (player_id, block), player FROM finding_records f LEFT JOIN player_names USING (player_id);

-- What counts now.

CREATE VIEW now_rounds AS
SELECT * FROM all_rounds r ANTI JOIN superseded s USING (version) WHERE status <> 'pending';

CREATE VIEW now_hands AS
SELECT h.*, r.change, r.round_id, r."table", r.round, r.time, r.instant, r.shift, r.pit, r.dealer, r.shoe,
       r.dealer_cards, r.rule_set, r.status
FROM all_hands h JOIN now_rounds r ON h.version = r.version AND h.gaming_day = r.gaming_day;

CREATE VIEW now_side_bets AS
SELECT version, gaming_day, round_id, "table", seat, spot, hand, player, name, in_cents(s.bet, times, "over") AS bet,
       in_cents(s.net, times, "over") AS net, s.theoretical
FROM side_versions s JOIN now_hands USING (version, gaming_day, seat, spot, hand);

CREATE VIEW now_findings AS
SELECT * FROM all_findings f ANTI JOIN superseded s USING (version) ANTI JOIN retracted_findings x USING (record);

-- The same for analysts' own SQL, in the casino's currency. docs/database.md describes these.

CREATE VIEW rounds AS
SELECT printf('%016x', round_id) AS round_id, "table", round, time, gaming_day, shift, pit, dealer, shoe, dealer_cards,
       s.name AS rules, status, void, i.file, line
FROM now_rounds JOIN rule_sets s USING (rule_set) JOIN import_records i USING (import_id);

CREATE VIEW hands AS
SELECT printf('%016x', round_id) AS round_id, "table", round, time, gaming_day, shift, pit, dealer, shoe,
       s.name AS rules, status, seat, spot, hand, player, money(bet) AS bet, money(stake) AS stake, cards, actions,
       dealer_cards, money(net) AS net, money(owed) AS owed, money(owed_up_to) AS owed_up_to,
       money(insurance) AS insurance, money(insurance_net) AS insurance_net, money(tip) AS tip, money(tip_net) AS tip_net,
       money(promo) AS promo, money(adjustment) AS adjustment,
       '{' || array_to_string(list_transform(list_sort(sides), lambda side: concat(
           to_json(side.name), ':[', in_cents(side.bet, times, "over"), ',',
           coalesce(CAST(in_cents(side.net, times, "over") AS TEXT), 'null'), ']')), ',') || '}' AS side_bets_cents,
       money(opening_bet) AS opening_bet, money(win) AS win, i.file, line, result, money(free) AS free, h.currency, rate
FROM now_hands h JOIN rule_sets s USING (rule_set) JOIN import_records i USING (import_id)
LEFT JOIN (
    SELECT version, gaming_day, seat, spot, hand, list({'name': name, 'bet': bet, 'net': net}) AS sides
    FROM side_versions GROUP BY ALL
) USING (version, gaming_day, seat, spot, hand);

CREATE VIEW findings AS
SELECT id, printf('%016x', round_id) AS round_id, code, severity, "table", round, time, dealer, seat, hand, player, wager,
       money(amount) AS amount, message, i.file, line, sheet, spot, coalesce(outstanding <> amount, false) AS corrected,
       money(outstanding) AS outstanding, gaming_day, shift, pit, f.currency, original_amount
FROM now_findings f JOIN import_records i USING (import_id);
