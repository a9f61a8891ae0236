"""A speed baseline counts only if it plays the same game."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
GAMES = 400_000

# Games played, seat shares, and the mean and standard deviation of turns, from separate implementations.
KNOWN = {
    "cheat": (1_000_000, [0.257624, 0.252878, 0.249402, 0.240096], 83.6519, 37.4),
    "donut": (400_000, [0.331225, 0.207355, 0.221242, 0.240178], 10.4898, 0.657),
}


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("game", KNOWN)
def test_a_baseline_is_within_four_standard_errors_of_the_known_answer(game, tmp_path):
    subprocess.run(["cc", "-O2", BENCHMARKS / f"{game}.c", "-o", tmp_path / game], check=True)
    result = json.loads(subprocess.check_output([tmp_path / game, str(GAMES)]))
    known_games, shares, turns, spread = KNOWN[game]
    tolerance = 4 * math.sqrt(1 / GAMES + 1 / known_games)
    assert result["games"] == sum(result["wins"]) == GAMES
    assert result["turns"] / GAMES == pytest.approx(turns, abs=tolerance * spread)
    for wins, share in zip(result["wins"], shares, strict=True):
        assert wins / GAMES == pytest.approx(share, abs=tolerance * math.sqrt(share * (1 - share)))
