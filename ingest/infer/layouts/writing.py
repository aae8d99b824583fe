"""Writes a draft as a layout, and a layout as a casino file."""

import re
import textwrap
from collections.abc import Sequence

import tomlkit

from ingest.config.columns import SYNONYMS
from ingest.config.layouts import Layout
from ingest.config.spelling import settings
from ingest.infer.layouts.hands import Hands
from ingest.infer.layouts.sql import name_in_sql, operand

NAME = "proposed"
UNNAMED_TABLE = "main"
WIDTH = 116
_ORDER = list(SYNONYMS)


def layout_of(hands: Hands) -> Layout:
    sample, draft = hands.sample, hands.draft
    words = dict(hands.pair.player.notation.words)
    if any(not word.isdigit() for word in words):  # a language's words: only those in use, and their kin
        seen = " ".join((*hands.pair.player.field.distinct, *hands.pair.dealer.field.distinct)).lower()
        words = {word: ours for word, ours in words.items() if word in seen}
    query = _query(hands)
    return Layout.model_validate(
        {
            "query": query,
            "header": sample.header,
            "records": sample.list_key,
            "headings": [name for name in sample.headings if _mentions(query, name)] if sample.header else [],
            "table": None if "table" in draft.columns else UNNAMED_TABLE,
            "actions": draft.actions,
            "results": draft.results,
            "cards": words,
            "lacks": draft.lacks,
            **draft.settings,
        }
    )


def _mentions(query: str, heading: str) -> bool:
    taken = re.sub(r" as \S+?(?=,?\n)", "", query)
    return re.search(rf"(?<!\w){re.escape(heading)}(?!\w)", taken) is not None


def _query(hands: Hands) -> str:
    draft = hands.draft
    names = sorted(draft.columns, key=lambda name: (_ORDER.index(name) if name in _ORDER else len(_ORDER), name))
    columns = ",\n       ".join(["line", *(f"{draft.columns[name].sql} as {name_in_sql(name)}" for name in names)])
    clauses = [f"select {columns}", "from source"]
    for level in hands.chain[1:]:
        number = f"{level.alias}_no"
        ordinality = " with ordinality" * (number in columns or number in " ".join(draft.conditions))
        aliases = f"{level.alias}, {number}" if ordinality else level.alias
        clauses[1] += f",\n     unnest({level.items_sql}){ordinality} as {level.alias}s({aliases})"
    late = list(draft.late_conditions)
    if draft.last_of:
        table = f"{draft.columns['table'].sql}, " if "table" in draft.columns else ""
        late.append(f"line = max(line) over (partition by {table}{operand(draft.last_of.sql)})")
    has_window = " over (" in " ".join([columns, *late])
    for word, conditions in (("where", draft.conditions + late * (not has_window)), ("qualify", late * has_window)):
        clauses += [f"{word} {' and '.join(conditions)}"] * bool(conditions)
    query = "\n".join(clauses) + "\n"
    return _in_runs(query, '"table"' if "table" in draft.columns else "") if draft.in_runs else query


def _in_runs(query: str, table: str) -> str:
    """A round is named by the line on which the dealer's cards changed."""
    order = f"({f'partition by {table} ' if table else ''}order by line)"
    return (
        f"with hands as (\n{textwrap.indent(query, '  ')}), marked as (\n"
        f"  select *, dealer_cards is distinct from lag(dealer_cards) over {order} as opens from hands\n)\n"
        f"select * exclude (opens) replace (max(if(opens, line, 0)) over {order} as round)\n"
        "from marked\norder by line\n"
    )


def casino_file(layout: Layout, comments: Sequence[str]) -> str:
    """A comment that starts with spaces keeps them, and hangs when it is wrapped."""
    lines = []
    for comment in comments:
        text = "".join(letter if letter.isprintable() else "?" for letter in comment)
        indent = " " * (len(text) - len(text.lstrip()))
        lines += textwrap.wrap(text, WIDTH, subsequent_indent=indent * 2, break_on_hyphens=False) or [""]
    keys = layout.model_dump(exclude_defaults=True)
    query = keys.pop("query", None)
    lines = [*(f"# {line}".rstrip() for line in lines), "", f"[layouts.{NAME}]", *settings(keys)]
    if query is not None:
        plain = "'''" not in query and query.replace("\n", "").isprintable()
        quoted = f"'''\n{query}'''" if plain else tomlkit.string(query, multiline=True).as_string()
        lines.append(f"query = {quoted}")
    return "\n".join(lines) + "\n"
