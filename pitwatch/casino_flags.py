"""--config and --db for commands that need only the casino file."""

from functools import wraps
from pathlib import Path
from typing import Any

from pitwatch.flags import DEFAULT_DB, Command, config_flag, db_flag


def casino_flags(command: Command) -> Command:
    """Passes on one `casino`. Having no database is no error, unless one was asked for."""

    @wraps(command)
    def run(config: Path | None, db: Path, **given: Any) -> Any:
        from pitwatch.api.odds import casino_file

        return command(casino=casino_file(config, db if db.exists() or str(db) != DEFAULT_DB else None), **given)

    decorated: Command = config_flag(db_flag(run))
    return decorated
