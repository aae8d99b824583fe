"""Which preset a table's rules look like, so that it can fill in what the log does not show."""

from collections.abc import Sequence

from ingest.infer.rules.evidence import Evidence
from ingest.infer.rules.questions import Question
from ingest.rules.house_rules import PRESETS, HouseRules
from ingest.rules.settings import Keys

# The presets that are games of their own, each with the keys that mark it.
GAMES = {
    "free-bet": ("free_double", "free_split"),
    "spanish-21": ("deck",),
    "double-exposure": ("hole_card",),
    "switch": ("switch",),
}

# Whether a table deals another game altogether. Nearly every round that tells the two apart must fit it.
GAME = Question(
    "like", lambda play: play.sound, lambda _: [PRESETS[name] for name in GAMES], agreement=0.95, least_use=0.004
)


def game_of(keys: Keys) -> str | None:
    return next((name for name in GAMES if keys is PRESETS[name]), None)


def game_shown(evidence: Sequence[Evidence], standing: HouseRules) -> Evidence | None:
    """One whose mark the log shows and the standing rules lack, and that two in three of its known rules fit."""
    known = {item.rule: item.value for item in evidence if item.certainty != "unknown"}
    fitting: dict[str, tuple[int, int]] = {}
    for name, marks in GAMES.items():
        preset = PRESETS[name]
        fits = [bool(known[key]) if key == "bonuses" else known[key] == preset[key] for key in preset if key in known]
        marked = any(known.get(key) == preset[key] != getattr(standing, key) for key in marks)
        if marked and sum(fits) >= max(2, 2 * len(fits) / 3):
            fitting[name] = sum(fits), len(fits)
    if not fitting:
        return None
    name = max(fitting, key=fitting.__getitem__)
    seen = "the log shows {2} of the rules of {0}, and {1} fit".format(name, *fitting[name])
    return Evidence("like", name, "likely", seen)


def filled_in(name: str, evidence: Sequence[Evidence], standing: HouseRules) -> Keys:
    """The preset's keys that neither the log nor the standing rules settle. Its bonuses are tried against the log."""
    settled = {item.rule for item in evidence if item.certainty != "unknown"} - {"bonuses"}
    settled |= standing.model_dump(exclude_defaults=True).keys()
    return {key: value for key, value in PRESETS[name].items() if key not in settled}
