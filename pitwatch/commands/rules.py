"""`pitwatch rules`: list, explain and start writing house rules."""

import textwrap
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import click

from ingest.errors import PitwatchError
from pitwatch.casino_flags import casino_flags
from pitwatch.detect_command import detect
from pitwatch.flags import format_flag
from pitwatch.terminal import print_csv, print_json, print_rows, say

if TYPE_CHECKING:
    from ingest.config.casino_file import CasinoFile
    from ingest.rules.house_rules import HouseRules


class RuleWords(TypedDict):
    topic: str
    words: str


class Described(TypedDict):
    name: str
    summary: str
    words: list[RuleWords]
    keys: dict[str, object]  # every rule key


class _Rules(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command, it lists."""
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Rules)
def rules() -> None:
    """List the presets, explain a rule set, or start a casino file.

    With no command, it lists. Without --config, the casino file is the one stored in the database, if there is one.
    """


rules.add_command(detect)


@rules.command("list")
@casino_flags
@format_flag
def list_sets(casino: "CasinoFile", form: str) -> None:
    """List the presets, and the casino file's own rule sets."""
    from ingest.rules.house_rules import PRESETS

    rows = [
        {
            "source": "preset" if name not in casino.rule_sets or not casino.text else "casino file",
            "tables": " ".join(table for table, history in casino.tables.items() if history[-1].name == name),
            **_described(name, casino.rules_named(name)),
        }
        for name in dict.fromkeys([*casino.rule_sets, *PRESETS])
    ]
    print_rows(form, rows, ("name", "source", "summary", "tables"), () if casino.text else ("name", "summary"))
    if form == "text":
        say()
        say("Presets are textbook games to start from. `pitwatch rules show NAME` explains one.")


@rules.command()
@click.argument("name", default="default")
@casino_flags
@format_flag
def show(casino: "CasinoFile", name: str, form: str) -> None:
    """Explain a rule set in plain words.

    NAME is a preset, a rule set in the casino file, or a table listed there.
    """
    from ingest.rules.house_rules import PRESETS

    notes = []
    if name in casino.tables and name not in (*casino.rule_sets, *PRESETS):
        latest = casino.postings(name)[-1]
        since = "" if latest.begins == datetime.min else f" from {latest.begins:%Y-%m-%d %H:%M}"
        notes = [
            f"Table {name} plays {latest.name}{since}." if latest.audit else f"Table {name} is not audited{since}."
        ]
        shown = _described(name, latest.rules)
    else:
        shown = _described(name, casino.rules_named(name))
    if form == "json":
        print_json({**shown, "notes": notes})
    elif form == "csv":
        print_csv(shown["words"], ("topic", "words"))
    else:
        say(f"{name}: {shown['summary']}", bold=True)
        for line in [*notes, ""]:
            say(line)
        width = 2 + max(len(rule["topic"]) for rule in shown["words"])
        for rule in shown["words"]:
            for line in textwrap.wrap(f"{rule['topic']:<{width}}{rule['words']}", 100, subsequent_indent=" " * width):
                say(line)


@rules.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, dir_okay=False, readable=False))
@click.option("--like", default="default", metavar="PRESET", help="The preset to start from.")
def starter(file: Path | None, like: str) -> None:
    """Write a casino file to edit, with every rule explained.

    It goes to FILE, which must not exist yet, or else to standard output.
    """
    from ingest.config.starter import starter_file

    text = starter_file(like)
    if file is None:
        click.echo(text, nl=False)
        return
    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(text)
    except FileExistsError:
        raise PitwatchError(f"{file} already exists; choose another name") from None
    say(f"Wrote {file}. Edit it, then check it with: pitwatch rules list --config {file}", err=True)


@rules.command()
@format_flag
def codes(form: str) -> None:
    """List the finding codes, and when each is raised."""
    from ingest.rules.catalogue import CODES

    rows = [{"code": name, **code._asdict()} for name, code in CODES.items()]
    print_rows(form, rows, ("code", "title", "on", "severity", "when"), ("code", "severity", "when"))


def _described(name: str, house: "HouseRules") -> Described:
    from ingest.rules.wording.plain_words import describe, summary

    words = [RuleWords(topic=rule.topic, words=rule.words) for rule in describe(house)]
    return {"name": name, "summary": summary(house), "words": words, "keys": house.model_dump()}
