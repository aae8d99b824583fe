"""The `pitwatch` command. Each subcommand lives in `commands/`, and loads what it needs only when it runs."""

import gc
import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import click

import pitwatch.commands
from ingest import __version__
from ingest.errors import PitwatchError, is_disk_full, storage_error
from ingest.refusals import StaleError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(pitwatch.commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"pitwatch.commands.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="pitwatch")
def cli() -> None:
    """Audit blackjack hand logs: dealer procedure, every payout, and hold.

    New here? `pitwatch demo` shows a simulated casino, and `pitwatch audit LOG` checks a log of your own.

    Exit status: 0 done, 1 something was found or rejected, 2 could not run.
    """


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:  # names in arguments are UTF-8 all the same
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on cores that we need
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool holds 100 MB that numpy could use
    gc.set_threshold(50_000)  # loading the libraries makes many objects, and no garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        # On Windows, click would expand a pattern in any argument, even a reason. The commands expand their own.
        cli(prog_name="pitwatch", windows_expand_args=False)
    except Exception as error:
        from analytics.exports import visible

        if is_disk_full(error):
            message = str(storage_error(getattr(error, "filename", None) or "cannot write", error))
        elif not isinstance(error, PitwatchError | OSError):
            raise
        elif isinstance(error, OSError) and error.strerror:
            message = f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else error.strerror
        else:
            message = str(error)
        click.echo(f"Error: {visible(message)}", err=True)
        for change in error.changes if isinstance(error, StaleError) else ():
            click.echo(f"  {visible(change)}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # or Python spends a fifth of a second on garbage as it exits
