"""The pass from the last turn to the first: what each choice is worth, and a step towards the better ones.

This is counterfactual regret minimisation with discounted regrets (Brown and Sandholm, 2019), and half of the newest
regret counted again as a forecast of the next.
"""

import numpy as np

from bluffsim.sim.compiler.array_kernels import array_helper, array_kernel
from bluffsim.sim.games.donut.solver.cfr.infosets import EntryColumn, Floats, InfosetArrays
from bluffsim.sim.games.donut.solver.cfr.public_states import SPEAKER_WINS
from bluffsim.sim.games.donut.solver.cfr.tables import (
    ONE,
    TINY,
    ZERO,
    StateEntry,
    by_card,
    by_node,
    claims_of,
    guesses_of,
    in_proportion,
    sizes,
    transitions,
    weigh_claim,
)

SEAT, OPPONENT, NOBODY = range(3)
KEEP_OF_NEGATIVE_REGRET = np.float32(0.5)
FORECAST = np.float32(0.5)


@array_kernel
def update_regrets(
    layout: InfosetArrays,
    tables: Floats,
    regrets: Floats,
    values: Floats,
    speaker_reach: Floats,
    guesser_reach: Floats,
    learner: int,
    keep: np.float32,
) -> None:
    """Moves the learner's tables. `values` is left holding the speaker's chance of winning with each card."""
    for entry in layout.entries[::-1]:
        places, rows, choices, nodes = sizes(entry)
        claims, guesses, reach = claims_of(tables, entry), guesses_of(tables, entry), by_card(speaker_reach, entry)
        value, weight = by_card(values, entry), by_node(guesser_reach, entry)
        speaker_learns = learner == (SEAT if entry[EntryColumn.SPEAKS] else OPPONENT)
        guesser_learns = learner == (OPPONENT if entry[EntryColumn.SPEAKS] else SEAT)
        wins, apart = _shared_outcomes(layout, entry, values)
        said, worth = np.empty_like(reach), np.empty_like(reach)
        loss = np.empty((places * choices if guesser_learns else 0, nodes), np.float32)
        worths = np.empty((places if speaker_learns else 0, rows, nodes), np.float32)
        value[:] = 0
        for row in range(rows):
            np.dot(wins[row], guesses[row].reshape(places * choices, nodes), worth)
            if guesser_learns:
                weigh_claim(reach, claims, row, said)
                np.dot(wins[row].T, said, loss)
            if apart:
                _add_other_outcomes(layout, entry, row, values, guesses[row], said, worth, loss)
            for place in range(places):
                for node in range(nodes):
                    value[place, node] += worth[place, node] * claims[place, row, node]
            if guesser_learns:
                _step(loss.reshape(places, choices, nodes), -ONE, guesses[row], guesses_of(regrets, entry)[row], keep)
            if speaker_learns:
                for place in range(places):
                    for node in range(nodes):
                        worths[place, row, node] = worth[place, node] * weight[node]
        if speaker_learns:
            _step(worths, ONE, claims, claims_of(regrets, entry), keep)


@array_kernel
def add_to_average(
    layout: InfosetArrays, tables: Floats, speaker_reach: Floats, sums: Floats, weight: np.float32, opponent_too: bool
) -> None:
    """Adds the tables to their running sums, the seat's claims weighed by the guess that led to them."""
    for entry in layout.entries:
        places, rows, _, nodes = sizes(entry)
        speaks = entry[EntryColumn.SPEAKS]
        if speaks or opponent_too:
            claims, totals, reach = claims_of(tables, entry), claims_of(sums, entry), by_card(speaker_reach, entry)
            for place in range(places):
                for row in range(rows):
                    for node in range(nodes):
                        totals[place, row, node] += (
                            weight * (reach[place, node] if speaks else ONE) * claims[place, row, node]
                        )
        if not speaks or opponent_too:
            guesses, guess_totals = guesses_of(tables, entry).ravel(), guesses_of(sums, entry).ravel()
            for cell in range(len(guesses)):
                guess_totals[cell] += weight * guesses[cell]


@array_helper
def _shared_outcomes(layout: InfosetArrays, entry: StateEntry, values: Floats) -> tuple[Floats, bool]:
    """The speaker's prospects after each turn that leads on alike from every node, and whether there are other turns.

    They are laid out [row, place, guesser's place × guesses + guess], to multiply the guesser's table as a matrix.
    """
    places, rows, choices, _ = sizes(entry)
    follows, shared, _, moved = transitions(layout, entry)
    share, index = ONE / np.float32(places - 1), layout.entries
    wins = np.zeros((rows, places, places, choices), np.float32)
    for row in range(rows):
        for guess in range(choices):
            for place in range(places):
                following, link = follows[row, guess, place], shared[row, guess, place]
                if following == SPEAKER_WINS:
                    for held in range(places):
                        wins[row, place, held, guess] = share
                elif following >= 0 and link >= 0:
                    start, stride = index[following, EntryColumn.CARDS_AT] + link, index[following, EntryColumn.NODES]
                    for held in range(places):
                        wins[row, place, held, guess] = share * (
                            ONE - values[np.uint64(start + moved[place, held] * stride)]
                        )
                wins[row, place, place, guess] = 0
    return wins.reshape(rows, places, places * choices), shared.min() < 0


@array_helper
def _add_other_outcomes(
    layout: InfosetArrays,
    entry: StateEntry,
    row: int,
    values: Floats,
    guesses: Floats,
    said: Floats,
    worth: Floats,
    loss: Floats,
) -> None:
    """Adds the turns that lead on differently from different nodes. An empty `loss` is left alone."""
    places, _, choices, nodes = sizes(entry)
    follows, shared, links, moved = transitions(layout, entry)
    share, index = ONE / np.float32(places - 1), layout.entries
    wins = np.empty(nodes, np.float32)
    for guess in range(choices):
        for place in range(places):
            following = follows[row, guess, place]
            for held in range(places if shared[row, guess, place] < 0 else 0):
                if held == place:
                    continue
                start = (
                    index[following, EntryColumn.CARDS_AT] + moved[place, held] * index[following, EntryColumn.NODES]
                )
                for node in range(nodes):
                    wins[node] = share * (ONE - values[np.uint64(start + links[row, guess, place, node])])
                for node in range(nodes):
                    worth[place, node] += wins[node] * guesses[held, guess, node]
                for node in range(nodes if len(loss) else 0):
                    loss[held * choices + guess, node] += wins[node] * said[place, node]


@array_helper
def _step(worth: Floats, sign: np.float32, chances: Floats, regrets: Floats, keep: np.float32) -> None:
    """One step of regret matching along the middle axis. `worth` is used up."""
    cases, choices, nodes = worth.shape
    mean = np.empty(nodes, np.float32)
    for case in range(cases):
        for node in range(nodes):
            mean[node] = 0
        for choice in range(choices):
            for node in range(nodes):
                mean[node] += worth[case, choice, node] * chances[case, choice, node]
        for choice in range(choices):
            for node in range(nodes):
                missed = sign * (worth[case, choice, node] - mean[node])
                total = regrets[case, choice, node] + missed
                total *= keep if total > 0 else KEEP_OF_NEGATIVE_REGRET
                regrets[case, choice, node] = total if abs(total) > TINY else ZERO
                worth[case, choice, node] = total + FORECAST * missed
    in_proportion(worth, chances)
