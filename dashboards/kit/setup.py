"""Fits the kit to an app."""

from typing import Any

from flask import Flask
from markupsafe import Markup

from analytics.exports import to_json, visible
from dashboards.kit import assets, current, filter_bar, links, navigation, words
from dashboards.kit.compiled import CompiledTemplates
from ingest.rules.catalogue import CODES


def _printed(value: Any) -> Any:
    """Everything that a template prints passes here: no text may reorder the page, and None prints as nothing."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return value if value.isprintable() else "\n".join(map(visible, value.replace("\r\n", "\n").split("\n")))
    return "" if value is None else value


def register(app: Flask) -> None:
    """Call this before any blueprint is registered."""
    app.extensions["answers"] = current.kept_answers()
    app.url_map.converters["name"] = links.NameConverter
    app.view_functions["static"] = assets.send_asset

    templates = app.jinja_env
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.bytecode_cache = CompiledTemplates()
    templates.finalize = _printed
    templates.filters.update({word.__name__: word for word in words.FILTERS}, json=to_json)
    helpers = (
        *(links.link, links.nav_link, links.link_to, links.here, assets.asset),
        *(current.held, current.revision, navigation.navigation),
        *(filter_bar.shown_scope, filter_bar.spans, filter_bar.choices),
    )
    templates.globals.update({helper.__name__: helper for helper in helpers}, casino=current.casino)
    templates.globals["titles"] = {name: code.title for name, code in CODES.items()}
