import csv
import io
from collections import defaultdict

import pytest
from pypdf import PdfReader
from python_calamine import CalamineWorkbook


class Read:
    """A report's bytes, as another program sees them."""

    @staticmethod
    def sections(data):
        found = defaultdict(list)
        for row in csv.DictReader(io.StringIO(data.decode()), strict=True):
            found[row["section"]].append(row)
        return found

    @staticmethod
    def sheets(data):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}

    @staticmethod
    def pages(data):
        return [page.extract_text() for page in PdfReader(io.BytesIO(data), strict=True).pages]

    @classmethod
    def text(cls, data, form):
        if form == "xlsx":
            return " ".join(str(cell) for sheet in cls.sheets(data).values() for row in sheet for cell in row)
        return " ".join((" ".join(cls.pages(data)) if form == "pdf" else data.decode()).split())


@pytest.fixture(scope="session")
def read():
    return Read


@pytest.fixture(scope="session")
def issue():
    """Issue a report, as CSV unless told otherwise."""
    from analytics.reports.issued import issue_report
    from analytics.reports.request import Request
    from analytics.scope import Scope

    def issue(casino, kind, first=None, last=None, form="csv", who="auditor", alert=None, round=None, **filters):
        return issue_report(casino, Request(kind, Scope.of(first, last or first, **filters), form, alert, round), who)

    return issue


@pytest.fixture(scope="session")
def log():
    """A hand log. Each round is (number, day of March 2026, net), a 20 against 19 on a bet of 25: owed 25."""

    def log(*rounds, table="BJ01", dealer="D1", void=""):
        heading = "table,round,time,dealer,seat,player,bet,cards,actions,dealer_cards,net,void\n"
        return heading + "".join(
            f"{table},{number},2026-03-{day:02}T12:{number:02}:00,{dealer},2,P1,25,KS QH,stand,9D TC,{net},{void}\n"
            for number, day, net in rounds
        )

    return log


@pytest.fixture(scope="session")
def ledger():
    def ledger(*rows):
        heading = "table,gaming_day,shift,opener,closer,fills,credits,drop,markers_issued,markers_repaid,marker_credits"
        return "\n".join([heading, *rows, ""])

    return ledger
