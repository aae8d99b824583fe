"""Recognises a header row, and says which of our columns each of its cells is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from ingest.logs.advice import Advice, ReadingError
from ingest.logs.layouts.columns import UNIT, Form, squeezed
from ingest.logs.layouts.sheets import listed, shown

Wanted = tuple[str, ...]  # a column, or columns of which any one will do


@dataclass
class Header:
    form: Form
    places: dict[str, int]
    width: int
    ignored: list[str]
    units: list[str]  # the currencies that headings such as "Bet (EUR)" name
    widths: Counter[int] = field(default_factory=Counter)  # of the records below it, so far
    pads: bool = False  # a record has ended in an empty cell, so the file does not trim its rows


def header_score(forms: Sequence[Form], cells: Sequence[str]) -> int:
    return max(len(_named(form, cells)) for form in forms)


def _named(form: Form, cells: Sequence[str]) -> set[str]:
    return {found[0] for cell in cells if (found := form.column(cell))}


def best_form(forms: Sequence[Form], cells: Sequence[str]) -> tuple[Form, list[Wanted]]:
    """The kind of table that a header is most like, and the columns that it lacks to be one."""
    form = max(forms, key=lambda form: (not _missing(form, cells), len(_named(form, cells))))
    return form, _missing(form, cells)


def _missing(form: Form, cells: Sequence[str]) -> list[Wanted]:
    have, headings = _named(form, cells), set(map(squeezed, cells))
    missing = [names for names in form.needed if have.isdisjoint(names) and names[0] not in form.declared]
    return missing + [(shown(heading),) for heading in form.declared.values() if squeezed(heading) not in headings]


def lacking(where: str, form: Form, missing: list[Wanted], cells: Sequence[str]) -> ReadingError:
    close = get_close_matches(missing[0][0], [cell for cell in cells if not form.column(cell)], n=1)
    found = [shown(cell.strip()) for cell in cells if cell.strip()]
    # A result will do in place of money, but is not what to suggest.
    named = [" or ".join(name for name in names if name != "result") for names in missing]
    return ReadingError(
        f"{where}: the {form.name} has no {', no '.join(named)} column"
        f"{f' (is it {shown(close[0])}?)' if close else ''}. Found: {listed(found)}. {Advice.PROPOSE}"
    )


def header_of(where: str, form: Form, cells: Sequence[str], width: int) -> Header:
    claims: dict[str, list[tuple[int, int]]] = {}
    for place, cell in enumerate(cells):
        if found := form.column(cell):
            claims.setdefault(found[0], []).append((found[1], place))
    places = {}
    for name, rivals in claims.items():
        first, *others = [place for strength, place in rivals if strength == max(rivals)[0]]
        if others:
            raise ReadingError(
                f"{where}: both {shown(cells[first])} and {shown(cells[others[0]])} could be the {name} column. "
                "Rename one, or say which in a layout in the casino file"
            )
        places[name] = first
    if "net" in places and "payout" in places:
        del places["net" if "payout" in form.declared and "net" not in form.declared else "payout"]
    ignored = [cell.strip() for place, cell in enumerate(cells) if place not in places.values() and squeezed(cell)]
    amounts = [cells[places[name]] for name in ("bet", "net", "payout", "opener", "drop") if name in places]
    units = [unit[1] for cell in amounts if (unit := re.search(UNIT, cell))]
    return Header(form, places, width, ignored, units)
