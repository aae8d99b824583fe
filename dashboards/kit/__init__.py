"""What every page is built from: its filters, links, lists, charts and answers."""

from dashboards.kit import charts, words
from dashboards.kit.answers import answer, page
from dashboards.kit.current import asked_scope, at_one_look, cached, casino, scope
from dashboards.kit.links import here, link, link_to
from dashboards.kit.listing import Column, ListView
from dashboards.kit.setup import register

__all__ = [
    "Column",
    "ListView",
    "answer",
    "asked_scope",
    "at_one_look",
    "cached",
    "casino",
    "charts",
    "here",
    "link",
    "link_to",
    "page",
    "register",
    "scope",
    "words",
]
