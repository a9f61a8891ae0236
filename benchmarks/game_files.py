"""Times random play of a game file beside OpenSpiel's C++ version of the same game. It needs `pip install open_spiel`.

python benchmarks/game_files.py

Both play Liar's Dice with two players and one die each. They take turns on one core, and each figure is the median of
the rounds, in CPU time. It fails unless bluffsim is at least ten times as fast, and compiles in at most ten seconds.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pyspiel

import bluffsim

GAME = Path(__file__).parents[1] / "tests" / "reference" / "games" / "liars_dice.py"
ROUNDS, OUR_GAMES, THEIR_GAMES = 5, 2_000_000, 200_000
LEAST_RATIO, MOST_SECONDS = 10, 10


def ours(games: int) -> None:
    """Play a whole run, with its usual statistics."""
    bluffsim.run(GAME, players=2, games=games, seed=1, threads=1, progress=False, require_compile=True)


def theirs(games: int) -> None:
    """Play each game in one call to C++, and keep no statistics."""
    game = pyspiel.load_game("liars_dice")
    bots = [pyspiel.make_uniform_random_bot(seat, seat + 1) for seat in range(2)]
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)


def seconds(play: Callable[[int], None], games: int) -> float:
    started = time.process_time()
    play(games)
    return time.process_time() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as empty:
        os.environ["BLUFFSIM_CACHE"] = empty
        first = seconds(ours, 1)
        rounds = [
            (OUR_GAMES / seconds(ours, OUR_GAMES), THEIR_GAMES / seconds(theirs, THEIR_GAMES)) for _ in range(ROUNDS)
        ]
    ratio = median(our_rate / their_rate for our_rate, their_rate in rounds)
    for name, rates in zip(("bluffsim", "OpenSpiel"), zip(*rounds, strict=True), strict=True):
        print(f"{name:12}{median(rates):12,.0f} games a second")
    print(f"bluffsim is {ratio:.1f} times as fast. Its first run, on an empty cache, took {first:.1f} s.")
    if ratio < LEAST_RATIO or first > MOST_SECONDS:
        sys.exit(f"The targets are at least {LEAST_RATIO} times, and at most {MOST_SECONDS} s.")


if __name__ == "__main__":
    main()
