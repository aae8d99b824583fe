"""Changes values in a casino file's text, and keeps its comments and its order."""

import tomllib
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any, TypeAlias

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, InlineTable, Item

from ingest.config.casino_file import SECTION_NAMES, CasinoFile, TableEntry, local_start
from ingest.config.mistakes import Where
from ingest.errors import PitwatchError
from ingest.rules.settings import Keys as Keys

Value: TypeAlias = "str | int | bool | Decimal | date | time | list[Value] | dict[str, Value]"

_BY_NAME = ("rules", "layouts", "currencies", "channels")  # each of their entries gets a heading of its own


def written(text: str) -> Keys:
    return tomllib.loads(text, parse_float=Decimal)


def value_at(keys: Keys, where: Where) -> Any:
    """None if nothing is written there."""
    found: Any = keys
    for part in where:
        try:
            found = found[part]
        except (KeyError, IndexError, TypeError):
            return None
    return found


def with_value(text: str, where: Where, value: "Value | None") -> str:
    """None removes what is there. A place one past the end of a list adds to it."""
    return with_keys(text, _replaced(written(text), where, value))


def with_patch(text: str, patch: Keys) -> str:
    """A JSON merge patch: null removes a key, and a list is replaced whole."""
    return with_keys(text, _patched(written(text), patch))


def with_keys(text: str, keys: Keys) -> str:
    """The text with the fewest changes that make it say `keys`."""
    try:
        document = tomlkit.parse(text)
        _update(document, written(text), keys, ())
        edited = tomlkit.dumps(document).lstrip("\n")
        if written(edited) == keys:
            kept = _tidied(text, edited)
            return kept if written(kept) == keys else edited
    except (TOMLKitError, ValueError):
        pass
    raise PitwatchError(
        "the casino file cannot be changed in place as it is written; download it, edit it and upload it"
    )


def with_table_rules(file: CasinoFile, table: str, rules: Keys, begins: datetime | date | None = None) -> str:
    """One table plays these keys from `begins` on, or has always played them. No other table changes."""
    keys, start = written(file.text), local_start(begins, file.casino)
    entries: list[Keys] = keys.setdefault("tables", [])
    own = {
        local_start(TableEntry.model_validate(entry).begins, file.casino): entry
        for entry in entries
        if table in entry["ids"]
    }
    if start not in own:
        before = own[max(earlier)] if (earlier := [moment for moment in own if moment < start]) else {}
        own[start] = before | {"ids": [table]} | ({"from": begins} if begins else {})
        entries.append(own[start])
    for entry in (entry for moment, entry in own.items() if moment >= start):
        if others := [name for name in entry["ids"] if name != table]:
            entries.append(entry | {"ids": [table]} | rules)
            entry["ids"] = others
        else:
            entry.update(rules)
    return with_keys(file.text, keys)


def _replaced(old: Any, where: Where, value: "Value | None") -> Any:
    if not where:
        return value
    part, rest = where[0], where[1:]
    if isinstance(part, int):
        items = list(old or [])
        new = _replaced(items[part] if part < len(items) else None, rest, value)
        items[part : part + 1] = [] if new is None else [new]
        return items or None
    keys = dict(old or {})
    keys[part] = _replaced(keys.get(part), rest, value)
    if keys[part] is None or (rest and keys[part] == {} and part in (*_BY_NAME, "side_bets")):
        del keys[part]
    return keys


def _patched(old: Any, patch: Any) -> Any:
    if isinstance(patch, list):
        return [_patched(None, item) for item in patch if item is not None]
    if not isinstance(patch, dict):
        return patch
    keys = old if isinstance(old, dict) else {}
    merged = keys | {key: _patched(keys.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in merged.items() if value is not None}


def _update(item: Any, old: Keys, new: Keys, where: Where) -> None:
    for key in sorted(new, key=SECTION_NAMES.index) if not where and set(new) <= set(SECTION_NAMES) else new:
        was, now = old.get(key), new[key]
        if was == now and type(was) is type(now):
            continue
        if isinstance(was, dict) and isinstance(now, dict) and now:
            _update(item[key], was, now, (*where, key))
        elif isinstance(was, list) and isinstance(now, list) and was and now and _all_tables([*was, *now]):
            _update_list(item[key], was, now, (*where, key))
        else:
            item[key] = _item(now, (*where, key), inline=isinstance(item, InlineTable))
    for key in old.keys() - new.keys():
        del item[key]


def _update_list(items: AoT | Array, old: list[Keys], new: list[Keys], where: Where) -> None:
    changes = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False).get_opcodes()
    for _, start, end, new_start, new_end in reversed(changes):
        shared = min(end - start, new_end - new_start)
        for step in range(shared):
            _update(items[start + step], old[start + step], new[new_start + step], (*where, start + step))
        for place in reversed(range(start + shared, end)):
            del items[place]
        for step in range(shared, new_end - new_start):
            added: Any = _item(new[new_start + step], (*where, start + step), inline=isinstance(items, Array))
            items.insert(start + step, added)


def _all_tables(values: list[Any]) -> bool:
    return all(isinstance(value, dict) for value in values)


def _item(value: Any, where: Where, inline: bool) -> Item:
    if isinstance(value, Mapping):
        headed = len(where) == 1 or where[-1] in (*_BY_NAME, "webhook") or where[-2] in _BY_NAME
        headed = not inline and (headed or isinstance(where[-1], int))
        table = tomlkit.table(bool(value) and where[-1] in _BY_NAME) if headed else tomlkit.inline_table()
        for key, each in value.items():
            table[key] = _item(each, (*where, key), inline=not headed)
        return table
    if isinstance(value, list):
        headed = not inline and bool(value) and _all_tables(value) and len(where) == 1
        items = tomlkit.aot() if headed else tomlkit.array()
        for place, each in enumerate(value):
            items.append(_item(each, (*where, place), inline=not headed))
        return items
    if isinstance(value, Decimal):
        return tomlkit.value(f"{value:f}")
    if isinstance(value, str):
        return tomlkit.string(value, multiline="\n" in value)
    found: Item = tomlkit.item(value)
    return found


def _tidied(old: str, new: str) -> str:
    """Puts a blank line above each new heading, and back the comment lines that tomlkit drops with a removed one."""
    before, after, lines = old.splitlines(keepends=True), new.splitlines(keepends=True), list[str]()
    kept = {line.strip() for line in after}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        lost = [line.strip() for line in before[start:end] if line.lstrip().startswith("#")]
        for line in after[new_start:new_end]:
            crowded = tag != "equal" and line.startswith("[") and lines and lines[-1].strip()[:1] not in ("", "#")
            lines.append(f"\n{line}" if crowded else line)
        lines += [f"{line}\n" for line in lost if line not in kept]
    return "".join(lines)
