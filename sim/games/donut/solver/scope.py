"""Decides which rules the solver can handle, and reduces them to what matters for two players."""

from functools import lru_cache

from bluffsim.sim.engine.solver_protocol import NotSolvableError
from bluffsim.sim.games.donut.deck import CLOTHING as KINDS
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver.cfr.infosets import cells_at_node
from bluffsim.sim.games.donut.solver.cfr.public_states import (
    ANIMAL,
    CLOTHING,
    NUMBER,
    PublicState,
    TwoPlayerGame,
    enumerate_states,
)
from bluffsim.sim.util.text import format_value, quoted

MAX_STATES = 12_000
MAX_STARTING_CELLS = 80_000_000  # for both seats' infosets, with one plan for each public state


def two_player_game(rules: DonutRules, *, merge: bool = True) -> TwoPlayerGame:
    """Return the part of these rules that the solver models, or raise NotSolvableError with the reason.

    With two players nobody else can respond, and nobody is out before the end. So `open_season`, `judge`, `responses`,
    `speaker_loses`, `judge_is` and `donut_when` change nothing.
    """
    if rules.house_rules:
        name = quoted(rules.house_rules[0].name)
        raise NotSolvableError(f"The rule {name} cannot be solved: the solver has its own model of the printed game.")
    if rules.players != 2:
        raise NotSolvableError(f"Only a game for 2 players can be solved, and this one is for {rules.players}.")
    first, second = rules.starting_lives
    if rules.animal_activity:
        raise NotSolvableError("Animal Activity cannot be solved: the solver needs every life to be lost by a guess.")
    if rules.recall < 1:
        raise NotSolvableError(
            f"recall={rules.recall} cannot be solved: the solver needs both players to know every discard."
        )
    if rules.next_speaker == "most-lives" and first + second > 3:  # with fewer, nobody can speak twice running
        raise NotSolvableError(
            "next_speaker=most-lives cannot be solved: the solver needs the players to speak in turn."
        )
    cycle = {"number": [NUMBER], "clothing": [CLOTHING], "animal": [ANIMAL]}.get(
        rules.style, [NUMBER, CLOTHING, ANIMAL]
    )
    turns_per_style = 2 if rules.alternate_every == "lap" else 1
    styles = tuple(cycle[turn // turns_per_style % len(cycle)] for turn in range(first + second - 1))
    return TwoPlayerGame(
        tuple(KINDS.index(face.clothing) if face.clothing and CLOTHING in styles else -1 for face in rules.faces),
        tuple(face.donut and rules.donut_round for face in rules.faces),
        (first, second),
        styles,
        rules.donut_round,
        merge,
    )


@lru_cache(maxsize=2)
def public_states_of(two_player: TwoPlayerGame) -> list[PublicState]:
    """Return the game's public states. Raise NotSolvableError as soon as the game proves too large."""
    states: list[PublicState] = []
    nodes = {0: 2}  # a plan for one seat, and the speaking points for the other
    cells = 0
    for index, state in enumerate(enumerate_states(two_player)):
        states.append(state)
        cells += nodes.pop(index) * cells_at_node(state)
        for following, edges in state.successors().items():
            nodes[following] = nodes.get(following, 1) + edges
        if cells > MAX_STARTING_CELLS or index + len(nodes) >= MAX_STATES:
            limit = f"{MAX_STARTING_CELLS:,} choices" if cells > MAX_STARTING_CELLS else f"{MAX_STATES:,} situations"
            raise NotSolvableError(
                f"With {two_player.cards} cards and {format_value(two_player.lives)} lives this game is too large "
                f"to solve: it is over the limit of {limit}. Fewer cards or lives would fit."
            )
    return states
