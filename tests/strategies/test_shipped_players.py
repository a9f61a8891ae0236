"""The learned players that come with the package. Saved runs name them, so each plays the same games everywhere."""

from pathlib import Path

import pytest

import bluffsim
from bluffsim.sim.core.variants import games
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store

# In games 1 to 100 of seed 1. They are the same compiled for x86-64-v2 as with AVX-512.
TURNS = {
    "classic": 10388,
    "multi-card": 4015,
    "passing": 24929,
    "up-down": 40557,
    "descending": 9924,
    "repeat": 38398,
    "miscount": 9090,
    "number-bluff": 1033,
    "clothing-bluff": 1045,
    "animal-bluff": 1045,
    "alternating": 1057,
    "donut-round": 858,
    "open-season": 960,
    "judge": 995,
    "animal-activity": 987,
    "number-bluff:players=2": 419,
}
NOT_HOLDING = set()


def test_every_printed_variant_has_one_and_they_are_small():
    printed = [name for game in games().values() for name, variant in game.variants.items() if variant.printed]
    assert [name for name in printed if not model_store.shipped(ruleset(name))] == []
    files = [file for game in games().values() for file in model_store.shipped_folder(game).iterdir()]
    assert len(files) == len(TURNS) and sum(file.stat().st_size for file in files) < 2_000_000


@pytest.mark.parametrize("variant", TURNS)
def test_each_plays_the_same_games_on_any_machine(variant):
    result = bluffsim.run(variant, strategy="learned", games=100, seed=1, rows=True, progress=False)
    assert result.rows["turns"].sum() == TURNS[variant]
    assert bool(result.warnings) == (variant in NOT_HOLDING)


@pytest.mark.parametrize(("variant", "turns"), [("passing", 24929), ("open-season", 960)])
def test_a_player_of_the_first_release_plays_the_games_that_it_did(variant, turns):
    """Its networks are wider than today's, and in Dog Hat Donut read fewer features."""
    file = Path(__file__).parent / "players" / f"{variant}-4.json"
    result = bluffsim.run(variant, strategy=str(file), games=100, seed=1, rows=True, progress=False)
    assert result.rows["turns"].sum() == turns
