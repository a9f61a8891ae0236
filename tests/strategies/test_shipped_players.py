"""The learned players that come with the package. Saved runs name them, so each plays the same games everywhere."""

from pathlib import Path

import pytest

import bluffsim
from bluffsim.sim.core.variants import games
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import has_caveat

# In games 1 to 100 of seed 1. They are the same compiled for x86-64-v2 as with AVX-512.
TURNS = {
    "classic": 10350,
    "multi-card": 4005,
    "passing": 13352,
    "up-down": 122906,
    "descending": 9770,
    "repeat": 24290,
    "miscount": 9254,
    "number-bluff": 1038,
    "clothing-bluff": 1042,
    "animal-bluff": 1050,
    "alternating": 1055,
    "donut-round": 819,
    "open-season": 938,
    "judge": 991,
    "animal-activity": 983,
    "number-bluff:players=2": 409,
}
NOT_HOLDING = {"passing", "repeat", "up-down"}


def test_every_printed_variant_has_one_and_they_are_small():
    printed = [name for game in games().values() for name, variant in game.variants.items() if variant.printed]
    assert [name for name in printed if not model_store.shipped(ruleset(name))] == []
    files = [file for game in games().values() for file in model_store.shipped_folder(game).glob("*.json")]
    assert len(files) == len(TURNS) and sum(file.stat().st_size for file in files) < 2_000_000


@pytest.mark.parametrize("variant", TURNS)
def test_each_plays_the_same_games_on_any_machine(variant):
    result = bluffsim.run(variant, strategy="learned", games=100, seed=1, rows=True, progress=False)
    assert result.rows["turns"].sum() == TURNS[variant]
    assert has_caveat(result.warnings) == (variant in NOT_HOLDING)


@pytest.mark.parametrize(("variant", "turns"), [("passing", 24929), ("open-season", 960)])
def test_a_player_of_the_first_release_plays_the_games_that_it_did(variant, turns):
    """Its networks are wider than today's, and in Dog Hat Donut read fewer features."""
    file = Path(__file__).parent / "players" / f"{variant}-4.json"
    result = bluffsim.run(variant, strategy=str(file), games=100, seed=1, rows=True, progress=False)
    assert result.rows["turns"].sum() == turns
