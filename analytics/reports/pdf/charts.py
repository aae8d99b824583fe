"""Bar charts and waterfalls, side by side."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from reportlab.lib.colors import Color, HexColor

from analytics.reports.document import Chart, Form, in_words
from analytics.reports.pdf.paper import GREY, NAVY, RULE, Paper

HEIGHT, GAP = 165.0, 28.0
COLOURS = [HexColor(code) for code in ("#2A7AB0", "#E69F00", "#8C979E")]  # told apart without red or green


class _Bar(NamedTuple):
    group: int
    series: int
    start: float
    end: float
    colour: Color


def draw_charts(paper: Paper, charts: Sequence[Chart]) -> None:
    drawn = [chart for chart in charts if any(bar.start != bar.end for bar in _bars(chart))]
    width = (paper.width - GAP) / 2
    for place, chart in enumerate(drawn):
        if place % 2 == 0:
            paper.need(HEIGHT + 14)
            paper.y -= HEIGHT + 14
        _draw(paper, chart, paper.left + place % 2 * (width + GAP), width)


def _bars(chart: Chart) -> list[_Bar]:
    if not chart.waterfall:
        return [
            _Bar(group, series, 0, float(value), COLOURS[series])
            for series, values in enumerate(chart.series.values())
            for group, value in enumerate(values)
            if value is not None
        ]
    *steps, total = map(float, next(iter(chart.series.values())))
    starts = [0.0, *accumulate(steps)]
    bars = [_Bar(n, 0, starts[n], starts[n + 1], COLOURS[step < 0]) for n, step in enumerate(steps)]
    return [*bars, _Bar(len(steps), 0, 0, total, NAVY)]


def _ticks(low: float, high: float, form: Form) -> list[float]:
    rough = max((high - low) / 4, 1 if form == "count" else 0.01)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    return [step * number for number in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _tick_label(value: float, form: Form) -> str:
    return f"{value:z,.0%}" if form == "share" else f"{value:z,.2f}".removesuffix(".00")


def _legend(paper: Paper, names: Sequence[str], right: float, y: float) -> None:
    for colour, name in reversed(list(zip(COLOURS, names, strict=False))):
        paper.text(right, y, name, 7, colour=GREY, align=1)
        right -= paper.letters.regular.width(name, 7) + 19
        paper.canvas.setFillColor(colour)
        paper.canvas.rect(right + 10, y - 0.5, 6, 6, stroke=0, fill=1)


def _draw(paper: Paper, chart: Chart, x: float, width: float) -> None:
    bars, top = _bars(chart), paper.y + HEIGHT
    paper.label(x, top - 9, chart.title, 9, width, True, colour=NAVY)
    if len(chart.series) > 1:
        _legend(paper, list(chart.series), x + width, top - 21)
    ends = [0, *(bar.end for bar in bars)]
    ticks = _ticks(min(ends), max(ends), chart.form)
    left = x + max(paper.letters.regular.width(_tick_label(tick, chart.form), 7) for tick in ticks) + 5
    floor, plot = paper.y + 22, x + width - left

    def level(value: float) -> float:
        return floor + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (HEIGHT - 52)

    for tick in ticks:
        paper.rule(level(tick), RULE if tick else GREY, left, plot)
        paper.text(left - 4, level(tick) - 2.4, _tick_label(tick, chart.form), 7, colour=GREY, align=1)
    slot, many = plot / len(chart.labels), len(chart.series)
    thick = min(slot * 0.72 / many, 36)
    for bar in bars:
        start = left + slot * (bar.group + 0.5) + thick * (bar.series - many / 2)
        paper.canvas.setFillColor(bar.colour)
        paper.canvas.rect(start, level(bar.start), thick, level(bar.end) - level(bar.start), stroke=0, fill=1)
        if many == 1 and len(bars) <= 8:
            value = in_words(next(iter(chart.series.values()))[bar.group], chart.form)
            paper.label(start + thick / 2, level(max(bar.start, bar.end)) + 3, value, 7, slot, align=0.5)
    widest = max(paper.letters.regular.width(paper.letters.legible(label), 6.5) for label in chart.labels)
    every = 1 if len(chart.labels) <= 12 else math.ceil(min(widest + 4, 44) / slot)
    for group in range(0, len(chart.labels), every):
        room, centre = slot * every - 2, left + slot * (group + 0.5)
        label = re.sub("(?<=[a-z]-)", " ", paper.letters.legible(chart.labels[group]))
        longest = max((paper.letters.regular.width(word, 1) for word in label.split()), default=1)
        size = min(6.5, max(5, (room - 0.5) / max(longest, 1)))  # smaller type before a broken name
        first, *rest = paper.lines_of(label, size, room)
        for row, line in enumerate((first, " ".join(rest))):
            paper.label(centre, floor - 9 - 8 * row, line.replace("- ", "-"), size, room, colour=GREY, align=0.5)
