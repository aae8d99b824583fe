"""pitwatch demo"""

from pathlib import Path

import click
from click.core import ParameterSource

from pitwatch.serving import host_flag, port_flag, run_dashboard


@click.command()
@host_flag
@port_flag
@click.option(
    "--db",
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    help="Where to keep the demo's database. Default: the cache folder. PITWATCH_DB is ignored.",
)
@click.pass_context
def demo(context: click.Context, host: str, port: int, db: Path | None) -> None:
    """Serve the dashboard on a simulated casino.

    The demo has a database of its own, and never touches yours. If the usual port is in use, it takes another.
    """
    from dashboards.server import is_exposed
    from dashboards.settings import Settings
    from pitwatch.demo_floor import demo_folder, hints, running_demo

    settings = Settings(host, port, or_any_port=context.get_parameter_source("port") is ParameterSource.DEFAULT)
    spares = not db and not is_exposed(settings)  # a spare database would not have the users
    with demo_folder() as folder:
        path = db or folder / "demo.duckdb"
        run_dashboard(path, lambda: running_demo(path, spares), settings, hints())
