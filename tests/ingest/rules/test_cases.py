"""One log of small rounds, each with its findings in an `expect` column. The answers are model-labelled."""

import csv
import json
from collections import defaultdict
from pathlib import Path

import pytest

import pitwatch

CASES = Path(__file__).parent / "cases"
ON_THE_ROUND = ("dealer-", "missed-peek")

ROUNDS = defaultdict(list)
for row in csv.DictReader((CASES / "rounds.csv").read_text().splitlines()):
    ROUNDS[row["round"]].append(row)


@pytest.fixture(scope="module")
def result():
    return json.loads(pitwatch.audit(CASES / "rounds.csv", config=CASES / "casino.toml").to_json())


def as_labelled(finding):
    code = finding["code"]
    label = f"{code}:{finding['wager']}:{finding['amount']}" if code.endswith("paid") else code
    return label, finding["seat"], finding["hand"]


def test_every_round_is_judged(result):
    assert (result["rounds"], result["rejected"]) == (51, [])


@pytest.mark.parametrize("number", ROUNDS, ids=lambda number: f"{number} {ROUNDS[number][0]['why']}")
def test_a_round_has_just_its_findings(result, number):
    expected = [
        (label, None, None) if label.startswith(ON_THE_ROUND) else (label, int(row["seat"]), int(row["hand"]))
        for row in ROUNDS[number]
        for label in row["expect"].split()
    ]
    assert sorted(as_labelled(each) for each in result["findings"] if each["round"] == number) == sorted(expected)
