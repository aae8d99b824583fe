"""Scripts and styles, at addresses that change with their content so that a browser may keep them."""

import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from flask import Response, current_app, request, url_for

A_YEAR = 365 * 24 * 3600
PLOTLY = "plotly.min.js"


@cache
def _plotly_file() -> Path:
    return Path(str(distribution("plotly").locate_file(f"plotly/package_data/{PLOTLY}")))


@cache
def _plotly_packed() -> bytes:
    return gzip.compress(_plotly_file().read_bytes(), compresslevel=2)


def asset(name: str) -> str:
    stat = (_plotly_file() if name == PLOTLY else Path(current_app.static_folder or "", name)).stat()
    return url_for("static", filename=name, v=f"{int(stat.st_mtime):x}{stat.st_size:x}")


def send_asset(filename: str) -> Response:
    """A static file. plotly.js comes from the installed package, so no page reaches another host."""
    if filename != PLOTLY:
        response = current_app.send_static_file(filename)
    elif request.accept_encodings["gzip"]:
        response = Response(_plotly_packed(), mimetype="text/javascript", headers={"Content-Encoding": "gzip"})
    else:
        response = Response(_plotly_file().read_bytes(), mimetype="text/javascript")
    response.vary.add("Accept-Encoding")
    if "v" in request.args or filename.endswith(".woff2"):
        response.headers["Cache-Control"] = f"public, max-age={A_YEAR}, immutable"
    return response
