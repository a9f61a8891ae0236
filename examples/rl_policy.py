"""Plays a policy written for PettingZoo against each built-in Cheat strategy. It needs the `rl` extra.

python examples/rl_policy.py [games against each]
"""

import sys

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from bluffsim import rl

VARIANT, PLAYERS = "multi-card:max_turns=500", 4
ROSTER = ["random", "simple", "casual", "trusting", "suspicious", "liar", "honest"]
ROSTER += ["regular", "adaptive", "counter", "planner", "expert", "champion"]


def policy(seen: dict[str, NDArray[np.float32]], env: rl.Environment) -> int:
    """Lays every true card, lies with its lowest, and calls a last play or an impossible one."""
    field = {name: seen["observation"][where] for name, where in env.fields.items()}
    action, legal = env.action_names.index, np.flatnonzero(seen["action_mask"])
    if action("yes") in legal:
        impossible = field["count"][0] > field["unseen"][field["rank"].argmax()]
        return action("yes" if impossible or field["is_last_play"][0] else "no")
    rank = int(((field["hand"] + field["laid"] + 1)[:13] * field["allowed"]).argmax())
    if action("lay 2") + rank in legal:
        return action("lay 2") + rank
    return action("claim 2") + rank if field["laid"].any() else int(legal[0])


def play(opponent: str, games: int) -> tuple[int, int]:
    """The games won and the games cut off. The policy takes each seat in turn."""
    line_ups = [[None if seat == mine else opponent for seat in range(PLAYERS)] for mine in range(PLAYERS)]
    tables = [rl.env(VARIANT, players=PLAYERS, strategy=line_up) for line_up in line_ups]
    wins = unfinished = 0
    for game in range(games):
        env = tables[game % PLAYERS]
        env.reset(seed=1, options={"game": game + 1})
        for _ in env.agent_iter():
            seen, reward, terminated, truncated, _ = env.last()
            wins, unfinished = wins + (reward > 0), unfinished + truncated
            env.step(None if terminated or truncated else policy(seen, env))
    return wins, unfinished


def main(games: int = 200, roster: list[str] = ROSTER) -> None:
    print(f"{VARIANT}, {games} games against each. A fair share is {1 / PLAYERS:.0%}, and intervals are 95%.")
    for opponent in roster:
        wins, unfinished = play(opponent, games)
        low, high = binomtest(wins, games).proportion_ci(method="wilson")
        print(f"{opponent:>10}: wins {wins / games:4.0%} ({low:.0%} to {high:.0%}), {unfinished} unfinished")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
