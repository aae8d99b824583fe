"""Words for events, and for what their order shows."""

from collections.abc import Callable, Sequence

from ingest.model.events import DEALER, WAGERS, Event, Kind
from ingest.model.money import Denomination

_DOES = {"even-money": "takes even money", "cash-out": "cashes out", "switch": "switches its second card"}


def bettor(seat: int, spot: int = 1, hand: int = 1) -> str:
    if seat == DEALER:
        return "the dealer"
    return f"spot {spot} behind " * (spot > 1) + f"seat {seat}" + f" (hand {hand})" * (hand > 1)


def wager_name(wager: str) -> str:
    return {"main": "bet", "promo": "coupon"}.get(wager) or f"{wager} {'bet' if wager in WAGERS else 'side bet'}"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def caption(event: Event, again: bool, spoken: Callable[[str], str]) -> str:
    """`again` says that the wager has been bet, or settled, before."""
    who, amount = bettor(event.seat, event.spot, event.hand), event.amount or 0
    wager, money = wager_name(event.what), event.money.spell(abs(amount))
    on = "" if event.what == "main" else f" on the {wager}"
    if event.kind is Kind.BET:
        text = f"{who} changes the {wager} to {money}" if again else f"{who} bets {money}{on}"
    elif event.kind is Kind.SETTLE and again:
        text = f"{money} is {'given to' if amount >= 0 else 'taken from'} {who} as an adjustment"
    elif event.kind is Kind.SETTLE:
        text = f"{who} {'wins' if amount > 0 else 'loses'} {money}{on}" if amount else f"{who} is settled at 0.00{on}"
    elif event.kind is Kind.ACTION:
        text = f"{who} {_DOES.get(event.what, f'{event.what}s')}" + f" for {money}" * bool(amount)
    else:
        text = {
            Kind.ROUND: "the round begins" + f", dealt by {event.name}" * bool(event.name),
            Kind.CARD: f"{'an unread card' if event.what == '?' else spoken(event.what)} to {who}",
            Kind.VOID: f"the round is void: {event.name}",
            Kind.SHUFFLE: "the cards are shuffled" + f", for shoe {event.name}" * bool(event.name),
            Kind.BURN: f"{'a card' if event.what == '?' else spoken(event.what)} is burned",
            Kind.CUT_CARD: "the cut card comes out",
        }.get(event.kind, "a line of the log could not be read")
    return _capital(text)


def late_wagers(late: Sequence[tuple[Event, Event | None]], when: str) -> str:
    """One bettor's late bets, each with the bet that it replaced."""
    deeds = []
    for bet, before in late:
        wager, amount = wager_name(bet.what), bet.money.spell(bet.amount or 0)
        if before and before.amount:
            way = "raised" if (bet.amount or 0) > before.amount else "lowered"
            deeds.append(f"{way} the {wager} from {before.money.spell(before.amount)} to {amount}")
        else:
            deeds.append(f"placed {'an' if wager[0] in 'aeiou' else 'a'} {wager} of {amount}")
    return _capital(f"{bettor(bet.seat, bet.spot)} {' and '.join(deeds[:4])} after {when}.")


def wrong_deal(events: Sequence[Event], place: int, due: int) -> str:
    number = sum(event.kind is Kind.CARD for event in events[: place + 1])
    return f"Card {number} of the deal went to {bettor(events[place].seat)}; it was due to {bettor(due)}."


def wrong_turn(early: Event, waiting: Event) -> str:
    did = "was dealt a card" if early.kind is Kind.CARD and early.seat == waiting.seat else "played"
    deed = "the dealer drew" if early.seat == DEALER else f"{bettor(early.seat, hand=early.hand)} {did}"
    passed = f"its hand {waiting.hand}" if early.seat == waiting.seat else bettor(waiting.seat, hand=waiting.hand)
    return _capital(f"{deed} before {passed} had finished.")


def too_few_burned(burned: int, due: int) -> str:
    count = {0: "No card was", 1: "Only 1 card was"}.get(burned, f"Only {burned} cards were")
    return f"{count} burned after the shuffle; the table burns {due}."


def never_settled(who: str, wager: str, owed: int, money: Denomination) -> str:
    result = f"won {money.spell(owed)}" if owed > 0 else f"lost {money.spell(-owed)}"
    return f"The {wager_name(wager)} of {who} {result}, but the log shows no settlement for it."
