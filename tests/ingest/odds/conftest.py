import pytest

from ingest.odds.analysis import cache_key, odds_of
from ingest.rules.house_rules import HouseRules


@pytest.fixture(scope="session")
def odds():
    """odds(**rule_keys), worked out once for each rule set."""
    known = {}

    def of(**keys):
        rules = HouseRules(**keys)
        if (key := cache_key(rules)) not in known:
            known[key] = odds_of(rules)
        return known[key]

    return of
