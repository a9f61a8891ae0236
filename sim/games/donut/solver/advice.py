"""Summarises a policy for a person: how often to lie, what to claim and what to guess. The solver calls `advise`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.solver_protocol import Advice, AdviceRow
from bluffsim.sim.games.donut.deck import CLOTHING as KINDS
from bluffsim.sim.games.donut.deck import Face
from bluffsim.sim.games.donut.solver.cfr.public_states import (
    ANIMAL,
    CLOTHING,
    NUMBER,
    SAME,
    TRUE,
    PublicState,
    TwoPlayerGame,
)
from bluffsim.sim.games.donut.solver.expected_value import Turns

STYLES = {NUMBER: "number", CLOTHING: "clothing", ANIMAL: "animal"}
THIRDS = ("low", "middling", "high")  # of the cards left
ABOUT = {NUMBER: "a number", CLOTHING: "clothing", ANIMAL: "an animal"}
OWN_CARD = ("above your own", "below your own", "your own")  # by the answer that is right for the guesser's card
COMPARISONS = ["higher than their card", "lower than their card", "the same"]
MIN_FREQUENCY = 0.0005  # a case that comes up in fewer games than this is left out

Choice = tuple[str, str, str, float]  # topic, case, choice, and how often a game has it


def advise(
    two_player: TwoPlayerGame,
    faces: Sequence[Face],
    states: list[PublicState],
    spoken: list[Turns],
    guessed: list[Turns],
) -> Advice:
    """Return the advice that describes one player's turns.

    `spoken` holds, for each public state, the turns in which that player speaks, and `guessed` those in which they
    guess.
    """
    stages = _stages(two_player, states, spoken)
    choices = list(_opening(two_player, faces, states[0], spoken[0]))
    guesses = [guess for pair in zip(states, guessed, strict=True) for guess in _guesses(two_player, *pair)]
    choices += sorted(guesses, key=lambda guess: (guess[0], [third in guess[1] for third in THIRDS[::-1]], guess[1]))
    return Advice(_tips(two_player, states, spoken), stages, _as_chances(choices))


def _claim_totals(two_player: TwoPlayerGame, state: PublicState, turns: Turns) -> NDArray[np.float64]:
    """Return how often a game has, in this state: a turn, a Donut Round, an ordinary lie, and a right guess."""
    ordinary, said = len(state.claims), turns.sum(axis=2)
    answers = state.answers[:ordinary, :, None]
    lies = answers[..., 0] != (SAME if two_player.styles[state.turn] == NUMBER else TRUE)
    right = np.take_along_axis(said[:ordinary], answers, axis=2)
    return np.array([said.sum(), said[ordinary:].sum(), said[:ordinary][lies].sum(), right.sum()])


def _stages(two_player: TwoPlayerGame, states: list[PublicState], spoken: list[Turns]) -> list[AdviceRow]:
    totals: dict[tuple[int, int, int], NDArray[np.float64]] = defaultdict(lambda: np.zeros(4))
    for state, turns in zip(states, spoken, strict=True):
        totals[state.turn, *state.lives] += _claim_totals(two_player, state, turns)
    rows: list[AdviceRow] = []
    for (turn, speaker_lives, guesser_lives), sums in sorted(totals.items()):
        reached, declares, lies, right = sums.tolist()
        if reached < MIN_FREQUENCY:
            continue
        row: AdviceRow = {"turn": turn + 1, "style": STYLES[two_player.styles[turn]]}
        row |= {"speaker_lives": speaker_lives, "guesser_lives": guesser_lives, "reached": min(reached, 1.0)}
        if two_player.donut_round and speaker_lives == 1:
            row["declares"] = declares / reached
        if reached - declares >= MIN_FREQUENCY:
            row |= {"lies": lies / (reached - declares), "guessed_right": right / (reached - declares)}
        rows.append(row)
    return rows


def _tips(two_player: TwoPlayerGame, states: list[PublicState], spoken: list[Turns]) -> list[str]:
    by_style = {style: np.zeros(4) for style in two_player.styles}
    last_life: dict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros(4))
    for state, turns in zip(states, spoken, strict=True):
        claim_totals = _claim_totals(two_player, state, turns)
        by_style[two_player.styles[state.turn]] += claim_totals
        if two_player.donut_round and state.lives[0] == 1:
            last_life[min(state.lives[1], 2)] += claim_totals
    tips = [
        f"Lie in {lies / (turns - declares):.0%} of your claims about {ABOUT[style]}. "
        f"They are then guessed right {right / (turns - declares):.0%} of the time."
        for style, (turns, declares, lies, right) in by_style.items()
        if turns - declares >= MIN_FREQUENCY
    ]
    tips += [
        f"On your last life, against {'one life' if lives == 1 else 'two or more'}, declare a Donut Round "
        f"{declares / turns:.0%} of the time."
        for lives, (turns, declares, _, _) in sorted(last_life.items())
        if turns >= MIN_FREQUENCY
    ]
    return tips


def _opening(two_player: TwoPlayerGame, faces: Sequence[Face], state: PublicState, turns: Turns) -> Iterator[Choice]:
    style, said = two_player.styles[0], turns.sum(axis=(2, 3))
    for place, card in enumerate(state.pool):
        face = faces[card]
        held = {NUMBER: str(face.number), CLOTHING: face.clothing or "no clothing", ANIMAL: "any animal"}[style]
        for row, claim in enumerate(state.claims):
            if style == ANIMAL:
                choice = "the truth" if claim == card else "another animal"
            else:
                choice = KINDS[claim] if style == CLOTHING else str(faces[claim].number)
            yield "The first claim", f"holding {held}", choice, said[row, place]
        if len(said) > len(state.claims):
            yield "The first claim", f"holding {held}", "Donut Round", said[len(state.claims) :, place].sum()


def _guesses(two_player: TwoPlayerGame, state: PublicState, turns: Turns) -> Iterator[Choice]:
    style, guessed = two_player.styles[state.turn], turns.sum(axis=1)
    for row, answers in enumerate(state.answers):
        for answer in np.unique(answers).tolist():
            chances = guessed[row, answers == answer].sum(axis=0).tolist()
            if row >= len(state.claims):
                topic, names = "a Donut Round", ["true", "a lie", "a lie"]
            else:
                topic, names = ABOUT[style], COMPARISONS if style == NUMBER else ["true", "a lie"]
            case = _case(state, style, row, answer)
            yield from (
                (f"Answering {topic}", case, name, chance) for name, chance in zip(names, chances, strict=False)
            )


def _case(state: PublicState, style: int, row: int, answer: int) -> str:
    """Describe a claim as the guesser sees it. `answer` would be right if it were about the guesser's own card."""
    if row >= len(state.claims) or style == CLOTHING:
        return "it is true of your own card" if answer == TRUE else "it is false of your own card"
    if style == ANIMAL:
        gone = state.claims[row] not in state.pool
        return "it is discarded" if gone else "you hold it" if answer == TRUE else "you have not seen it"
    rank = sum(np.sign(state.claims[row] - np.array(state.pool)) + 1) / 2
    return f"a {THIRDS[min(int(3 * rank / len(state.pool)), 2)]} number, {OWN_CARD[answer]}"


def _as_chances(choices: list[Choice]) -> list[AdviceRow]:
    cases: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for topic, case, choice, frequency in choices:
        cases[topic, case][choice] += float(frequency)
    return [
        {"topic": topic, "when": case, "choice": choice, "chance": frequency / sum(made.values())}
        for (topic, case), made in cases.items()
        if sum(made.values()) >= MIN_FREQUENCY
        for choice, frequency in made.items()
    ]
