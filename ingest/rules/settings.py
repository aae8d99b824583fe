"""What the sections of the casino file are made of: the base of each, and ratios and amounts."""

import re
from decimal import Decimal
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from ingest.model.money import MAX_CENTS, from_cents

MAX_RATIO_TERM = 10_000
Keys: TypeAlias = dict[str, Any]  # a TOML table as it is written, which no model has checked


class Settings(BaseModel):
    """A section of the casino file. An unknown key is an error, and nothing is coerced."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class SparseSettings(Settings):
    """Dumped as it is written: without the keys that are not set."""

    @model_serializer(mode="wrap")
    def _as_written(self, dump: SerializerFunctionWrapHandler) -> Keys:
        return {key: value for key, value in dump(self).items() if value is not None}


def ratio(pays: str) -> tuple[int, int]:
    """Split "3:2" into what is won and what is staked."""
    wins, stakes = pays.split(":")
    return int(wins), int(stakes)


def check_ratio(pays: str) -> str:
    pays = pays.replace(" ", "")
    if not re.fullmatch(r"[0-9]{1,5}:[0-9]{1,5}", pays) or not all(0 < n <= MAX_RATIO_TERM for n in ratio(pays)):
        raise ValueError(f'should be two whole numbers from 1 to {MAX_RATIO_TERM:,}, like "3:2"')
    return "{}:{}".format(*ratio(pays))


def _check_amount(amount: Decimal) -> Decimal:
    if amount > from_cents(MAX_CENTS) or amount != round(amount, 2):
        raise ValueError("should be an amount with at most two decimal places")
    return round(amount, 2)


Ratio = Annotated[str, AfterValidator(check_ratio)]
Amount = Annotated[Decimal, Field(gt=0, strict=False), AfterValidator(_check_amount)]
