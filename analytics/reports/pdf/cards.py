"""A round with its cards laid out: the dealer's hand, then each seat's."""

from itertools import islice

from analytics.reports.document import DrawnHand, DrawnRound
from analytics.reports.pdf.paper import GREY, INK, NAVY, RED, RULE, TINT, WASH, WHITE, Paper

SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
ACROSS, GAP, CARD_WIDTH, CARD_HEIGHT = 4, 8.0, 23.0, 31.0


def draw_round(paper: Paper, drawn: DrawnRound) -> None:
    width = (paper.width - GAP * (ACROSS - 1)) / ACROSS
    hands, rows = iter(drawn.hands), []
    while row := list(islice(hands, ACROSS)):
        words = [[line for text in hand.lines for line in paper.lines_of(text, 7.5, width - 14)] for hand in row]
        rows.append((row, words, CARD_HEIGHT + 25 + 9.5 * max(map(len, words))))
    paper.heading(drawn.title, keep=min(sum(height + GAP for *_, height in rows) + 14 * len(drawn.remarks), 300))
    paper.bullets(drawn.remarks, 8.5)
    for row, words, height in rows:
        paper.need(height + GAP)
        paper.y -= GAP / 2
        for place, (hand, lines) in enumerate(zip(row, words, strict=True)):
            _hand(paper, hand, lines, paper.left + place * (width + GAP), width, height)
        paper.y -= height + GAP / 2


def _hand(paper: Paper, hand: DrawnHand, lines: list[str], x: float, width: float, height: float) -> None:
    top = paper.y
    paper.band(x, top, width, height, TINT if hand.at_fault else WASH)
    if hand.at_fault:
        paper.band(x, top, 2, height, RED)
        paper.text(x + width - 7, top - 13, "FINDING", 6.5, True, RED, align=1)
    paper.label(x + 7, top - 13, hand.who, 8, width - (50 if hand.at_fault else 14), True, colour=NAVY)
    step = min(CARD_WIDTH + 3, (width - 14 - CARD_WIDTH) / max(len(hand.cards) - 1, 1))
    for place, card in enumerate(hand.cards):
        _card(paper, card, x + 7 + place * step, top - 18)
    for number, line in enumerate(lines):
        paper.text(x + 7, top - CARD_HEIGHT - 28 - 9.5 * number, line, 7.5)


def _card(paper: Paper, card: str, x: float, top: float) -> None:
    canvas, rank, suit = paper.canvas, card[0], card[1:]
    canvas.setFillColor(RULE if rank == "?" else WHITE)
    canvas.setStrokeColor(GREY)
    canvas.setLineWidth(0.5)
    canvas.roundRect(x, top - CARD_HEIGHT, CARD_WIDTH, CARD_HEIGHT, 3, stroke=1, fill=1)
    colour = RED if suit in ("H", "D") else INK
    # A T with no suit may be any ten-value card, so it stays a T.
    paper.text(x + 3, top - 11, "10" if rank == "T" and suit else rank, 9.5, True, colour)
    paper.text(x + CARD_WIDTH / 2, top - 26.5, SUITS.get(suit, ""), 16, colour=colour, align=0.5)
