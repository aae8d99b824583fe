"""What each wager is owed."""

from tests.ingest.rules.felt import case, each_of, hand

SEVENS = [{"cards": "7 7 7", "pays": "3:1"}, {"cards": "AS TS", "pays": "2:1"}]
ORIGINAL = {"hole_card": "none", "dealer_blackjack_takes": "original"}

test_totals = each_of(
    case("a win", "T 8", hand("T 9", 10)),
    case("a push", "T 9", hand("T 9", 0)),
    case("a loss", "T T", hand("T 9", -10)),
    case("one cent over", "T 8", hand("T 9", "10.01"), finds="overpaid 0.01"),
    case("both aces count one", "T 7", hand("5 A A 5", -10, "hit hit stand")),
    case("one of three aces counts eleven", "T 7", hand("A A A 6", -10, "hit hit"), finds="underpaid 20"),
    case("a doubled 21 only ties 21", "T 6 5", hand("6 5 K", 20, "double"), finds="overpaid 20"),
    case("the player busts first", "T 6 9", hand("T 6 8", 0, "hit"), hand("9 9", 10, seat=2), finds="overpaid 10"),
    case("a tie pushed where ties lose", "T 9", hand("T 9", 0), dealer_wins_ties=True, finds="overpaid 10"),
    case("a tie taken where ties lose", "T 9", hand("T 9", -10), dealer_wins_ties=True),
    case("blackjacks push where ties lose", "T A", hand("A K", 0), dealer_wins_ties=True),
)

test_blackjack = each_of(
    case("three to two", "9 8", hand("A K", 15)),
    case("paid as a plain win", "9 8", hand("A K", 10), finds="underpaid 5"),
    case("paid although the dealer had one", "A Q", hand("A K", 15), finds="overpaid 15"),
    case("beats a drawn 21", "5 6 T", hand("A K", 15), hand("T T", -10, seat=2)),
    case("the dealer's beats a drawn 21", "A K", hand("7 7 7", 0, "hit"), hole_card="no-peek", finds="overpaid 10"),
    case("none after a split", "T 9", hand("A K", 15, "split"), hand("A 5", -10), finds="overpaid 5"),
    case("a split 21 ties 21", "5 6 T", hand("A K", 0, "split"), hand("A 5", -10)),
    case("six to five", "9 8", hand("A K", 12), blackjack_pays="6:5"),
    case("three to two at six to five", "9 8", hand("A K", 15), blackjack_pays="6:5", finds="overpaid 3"),
    case("even money against a blackjack", "A K", hand("A Q", 10, "even-money")),
    case("even money against none", "A 7", hand("A Q", 15, "even-money"), finds="overpaid 5"),
)

test_rounding = each_of(
    case("down to the cent", "9 8", hand("A K", "0.07", bet="0.05")),
    case("down to the chip", "9 8", hand("A K", 14, bet=12), blackjack_pays="6:5", chip="0.5"),
    case("not rounded", "9 8", hand("A K", "7.50", bet=5), chip=1, finds="overpaid 0.50"),
    case("up to the chip", "9 8", hand("A K", 8, bet=5), chip=1, rounding="up"),
    case("down where it goes up", "9 8", hand("A K", 7, bet=5), chip=1, rounding="up", finds="underpaid 1"),
    case("a plain win is never rounded", "9 8", hand("T K", "7.25", bet="7.25"), chip=5),
    case("a surrender returns less", "T 9", hand("T 6", -3, "surrender", bet=5), chip=1, surrender="late"),
    case("or more", "T 9", hand("T 6", -2, "surrender", bet=5), chip=1, rounding="up", surrender="late"),
    case("but not over the bet", "T 9", hand("T 6", 0, "surrender", bet=2), chip=5, rounding="up", surrender="late"),
    case("a bonus", "T 9", hand("7 7 7", 7, "hit", bet=5), chip=1, bonuses=[{"cards": "7 7 7", "pays": "3:2"}]),
    case("insurance", "A K", hand("T 9", -5, bet=5, insurance=2, insurance_net=4), chip=1),
    case("insurance of an exact half", "A K", hand("T 9", -5, bet=5, insurance="2.50", insurance_net=5), chip=1),
)

test_a_dealer_blackjack_after_play = each_of(
    case("takes a double", "T A", hand("6 5 9", -20, "double"), hole_card="none"),
    case("takes a split", "T A", hand("8 3 9", -20, "split double"), hand("8 T", -10), hole_card="no-peek"),
    case("takes a split 21", "T A", hand("A K", 0, "split"), hand("A 5", -10), hole_card="none", finds="overpaid 10"),
    case("spares a double", "T A", hand("6 5 9", -10, "double"), **ORIGINAL),
    case(
        "took too much", "T A", hand("8 3 9", -20, "split double"), hand("8 T", -10), finds="underpaid 20", **ORIGINAL
    ),
    case("from either hand", "T A", hand("8 3 9", 0, "split double"), hand("8 T", -10), **ORIGINAL),
    case("one bet of two busts", "T A", hand("8 5 T", -10, "split hit"), hand("8 6 T", 0, "hit"), **ORIGINAL),
    case("unseen under a ten", "T A", hand("6 5 9", -20, "double"), hole_card="peek-ace"),
    case("missed under an ace", "A T", hand("6 5 9", -10, "double"), hole_card="peek-ace", finds="missed-peek"),
    case("missed, and taken in full", "K A", hand("6 5 9", -20, "double"), finds="missed-peek, underpaid 10"),
    case("missed before a split", "K A", hand("8 9", -10, "split"), hand("8 T", 0), finds="missed-peek"),
    case("standing is no missed peek", "K A", hand("T 9", -10, "stand")),
)

test_surrender = each_of(
    case("half back", "T 9", hand("T 6", -5, "surrender"), surrender="late"),
    case("none back", "T 9", hand("T 6", -10, "surrender"), surrender="late", finds="underpaid 5"),
    case("late, against a blackjack", "A K", hand("T 6", -5, "surrender"), surrender="late", finds="overpaid 5"),
    case("early, against a blackjack", "A K", hand("T 6", -5, "surrender"), surrender="early", hole_card="no-peek"),
    case("early, before a peek", "A K", hand("T 6", -5, "surrender"), surrender="early"),
    case("with insurance", "A 8", hand("T 6", -5, "surrender", insurance=5, insurance_net=-5), surrender="late"),
)

test_insurance = each_of(
    case("two to one", "A K", hand("T 9", -10, insurance=5, insurance_net=10)),
    case("one to one", "A K", hand("T 9", -10, insurance=5, insurance_net=5), finds="underpaid insurance 5"),
    case("lost to a drawn 21", "A 5 5", hand("T 9", -10, insurance=5, insurance_net=10), finds="overpaid insurance 15"),
    case("on a blackjack", "A K", hand("A Q", 0, insurance=5, insurance_net=10)),
    case("accepted under a king", "K A", hand("T 9", -10, insurance=5, insurance_net=10), finds="illegal-insurance"),
    case("with no result", "A 8", hand("T T", 10, insurance=5), finds="unchecked"),
    case("whose result is in the net", "A K", hand("T 9", 0, insurance=5), finds="unchecked"),
)

test_charlie = each_of(
    case("six cards", "T K", hand("2 3 2 4 2 3", 10, "hit hit hit hit"), charlie=6),
    case("six cards, where seven win", "T K", hand("2 3 2 4 2 3", -10, "hit hit hit hit"), charlie=7),
    case("one short and soft", "T K", hand("A 2 2 A 2", -10, "hit hit hit"), charlie=6, finds="underpaid 20"),
    case("one short on 11", "T K", hand("2 3 2 4", 10, "hit hit"), charlie=5),
    case("one short on 12", "T K", hand("2 3 3 4", 10, "hit hit"), charlie=5, finds="overpaid 20"),
    case("bust on the last card", "T K", hand("2 3 3 4 T", -10, "hit hit hit"), charlie=5),
    case("after a split", "T K", hand("2 3 3 4 2", 10, "split hit hit hit"), hand("2 T", -10), charlie=5),
    case("doubled", "T K", hand("2 3 2 4 2", 20, "hit hit double"), charlie=5, double_any_cards=True),
    case("loses to a blackjack", "T A", hand("2 3 3 4 2", -10, "hit hit hit"), charlie=5, hole_card="none"),
    case("needs no dealer's draw", "T 4", hand("2 3 3 4 2", 10, "hit hit hit"), charlie=5),
)

test_bonuses = each_of(
    case("paid", "T 9", hand("7 7 7", 30, "hit"), bonuses=SEVENS),
    case("paid as a plain win", "T 9", hand("7 7 7", 10, "hit"), bonuses=SEVENS, finds="underpaid 20"),
    case("in any order", "T 9", hand("TS AS", 20), bonuses=SEVENS),
    case("a king is not the ten", "T 9", hand("KS AS", 20), bonuses=SEVENS, finds="overpaid 5"),
    case("the wrong suit", "T 9", hand("TH AS", 15), bonuses=SEVENS),
    case("no suits logged", "T 9", hand("T A", 20), bonuses=SEVENS, finds="unchecked"),
    case("no suit could make it", "T 9", hand("K A", 20), bonuses=SEVENS, finds="overpaid 5"),
    case("not doubled", "T 9", hand("7 7 7", 20, "double"), bonuses=SEVENS),
    case("not split", "T 9", hand("7 7 7", 10, "split hit"), hand("7 T", -10), bonuses=SEVENS),
    case("against a drawn 21", "5 6 T", hand("7 7 7", 30, "hit"), hand("T T", -10, seat=2), bonuses=SEVENS),
    case("against a blackjack", "T A", hand("7 7 7", -10, "hit"), bonuses=SEVENS, hole_card="none"),
    case("two blackjacks", "T A", hand("TS AS", 0), bonuses=SEVENS),
    case(
        "the better of two", "T 9", hand("7H 7H 7H", 50, "hit"), bonuses=[*SEVENS, {"cards": "7H 7H 7H", "pays": "5:1"}]
    ),
    case("for cards that bust", "T 9", hand("8 8 8", 20, "hit"), bonuses=[{"cards": "8 8 8", "pays": "2:1"}]),
    case("lost by hitting on", "T 9", hand("7 7 7 2", -10, "hit hit"), bonuses=SEVENS),
)

test_tip_bets = each_of(
    case("wins with the hand", "T 8", hand("T 9", 10, tip=5, tip_net=5)),
    case("paid on a loser", "T 9", hand("T 7", -10, tip=5, tip_net=5), finds="overpaid tip 10"),
    case("on a blackjack", "T 9", hand("A K", 15, tip=5, tip_net="7.50")),
    case("never doubled", "T 9", hand("6 5 9", 20, "double", tip=5, tip_net=10), finds="overpaid tip 5"),
    case("on a surrender", "T 9", hand("T 6", -5, "surrender", tip=2, tip_net=-1), surrender="late"),
)

test_adjustments = each_of(
    case("puts a mispay right", "T 8", hand("T 9", 0, adjustment=10), finds="underpaid 10"),
    case("with no mispay", "T 8", hand("T 9", 10, adjustment=10), finds="unexplained-adjustment 10"),
    case("for too much", "T 8", hand("T 9", 0, adjustment=15), finds="underpaid 10, unexplained-adjustment 5"),
    case("on a hand that cannot be checked", "T", hand("T 9", 0, adjustment=10), finds="unchecked"),
)

test_a_seat_given_as_a_sum = each_of(
    case("right", "T 8", hand("8 T", 10, "split"), hand("8 3 9", "", "hit")),
    case("wrong", "T 8", hand("8 T", 20, "split"), hand("8 3 9", "", "hit"), finds="overpaid 10"),
    case("hand 1 has no result", "T 8", hand("8 3 9", "", "split hit"), hand("8 T", 0), finds="unchecked"),
    case("one of three has none", "T 8", hand("8 T", 0, "split"), hand("8 K", 0), hand("8 9", ""), finds="unchecked"),
)

test_payouts_include_the_stake = each_of(
    case("a win", "T 8", hand("T 9", None, payout=20)),
    case("a loss", "T T", hand("T 9", None, payout=0)),
    case("a blackjack, short", "T 9", hand("A K", None, payout=20), finds="underpaid 5"),
    case("a double", "T 9", hand("6 5 9", None, "double", payout=40)),
    case("a double paid single", "T 9", hand("6 5 9", None, "double", payout=30), finds="underpaid 10"),
    case("a double for less", "T 9", hand("6 5 9", None, "double", stake=15, payout=30), double_for_less=True),
    case("a double returned", "T A", hand("6 5 9", None, "double", payout=10), **ORIGINAL),
    case("a surrender", "T 9", hand("T 6", None, "surrender", payout=5), surrender="late"),
    case("a split as a sum", "T 8", hand("8 T", None, "split", payout=50), hand("8 3 9", None, "double", payout="")),
)

test_a_log_without_actions = each_of(
    case("a hit", "T 9", hand("6 5 9", 10, None)),
    case("a double", "T 9", hand("6 5 9", 20, None)),
    case("a double, as a payout", "T 9", hand("6 5 9", None, None, payout=40)),
    case("a double that the table bars", "T 9", hand("6 6 8", 20, None), double_on="9-11", finds="overpaid 10"),
    case("a double on three cards", "T 9", hand("2 4 5 9", 20, None), finds="overpaid 10"),
    case("a stake shows the double", "T 9", hand("6 5 9", 10, None, stake=20), finds="underpaid 10"),
    case("a surrender", "T 5", hand("T 6", -5, None), surrender="late"),
    case("a surrender that is not offered", "T 9", hand("T 6", -5, None), finds="overpaid 5"),
    case("even money", "A K", hand("A Q", 10, None)),
    case("even money with no ace up", "9 9", hand("A Q", 10, None), finds="underpaid 5"),
    case("a split with one double, as a sum", "T 8", hand("8 3 9", 10, None), hand("8 4 5", "", None)),
    case("a blackjack is never surrendered", "T 8", hand("A K", -5, None), surrender="late", finds="underpaid 20"),
    case("a card after a bust", "T 9", hand("T 6 T 2", -10, None), finds="illegal-hit"),
)

test_what_the_log_cannot_show = each_of(
    case("a player's card", "T 9", hand("T ?", 500), finds="unchecked"),
    case("a card that does not matter", "T 9", hand("T ?", -10, "surrender"), surrender="late", finds="underpaid 5"),
    case(
        "the other seats are checked",
        "T 9",
        hand("T ?", 10),
        hand("T 8", 0, seat=2),
        finds="unchecked, overpaid 10 seat 2",
    ),
    case("the hole card", "T", hand("T 9", 10), finds="unchecked"),
    case("the hole card, against a blackjack", "A", hand("A K", 15), finds="unchecked"),
    case("a dealer's draw", "T 4 ?", hand("T 9", 10), finds="unchecked"),
    case("the up card is enough after a bust", "T", hand("T 6 8", -10, "hit")),
    case("and for a blackjack against a five", "5", hand("A K", 10), finds="underpaid 5"),
    case("which tens were split", "T 7", hand("T 9", 10, "split"), hand("T 8", 10), split_by="rank", finds="unchecked"),
)
