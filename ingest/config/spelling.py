"""Values as a casino file spells them, each on one line."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import tomlkit
from pydantic import BaseModel
from tomlkit.items import Item


def spelled(value: Any) -> str:
    return _printable(_item(value).as_string())


def as_key(name: str) -> str:
    return _printable(tomlkit.key(name).as_string())


def settings(keys: Mapping[str, object]) -> list[str]:
    """A line for each key that has a value."""
    return [f"{as_key(key)} = {spelled(value)}" for key, value in keys.items() if value is not None]


def _item(value: Any) -> Item:
    if isinstance(value, BaseModel | Mapping):
        table = tomlkit.inline_table()
        table.update({key: _item(each) for key, each in dict(value).items() if each is not None})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array
    found: Item = tomlkit.value(f"{value:f}".removesuffix(".00")) if isinstance(value, Decimal) else tomlkit.item(value)
    return found


def _printable(text: str) -> str:
    """tomlkit lets through marks that a terminal obeys, and writes escape as \\e, which TOML 1.0 lacks."""
    text = "\\\\".join(part.replace("\\e", "\\u001b") for part in text.split("\\\\"))
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)
