"""The backward pass of CFR: the counterfactual value of each choice, and a step towards the better ones.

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
    updated_side: int,
    keep: np.float32,
) -> None:
    """Update one side's regrets and tables. Leave the speaker's chance of winning with each card in `values`."""
    for entry in layout.entries[::-1]:
        places, rows, choices, nodes = sizes(entry)
        claims, guesses, reach = claims_of(tables, entry), guesses_of(tables, entry), by_card(speaker_reach, entry)
        value, weight = by_card(values, entry), by_node(guesser_reach, entry)
        updates_speaker = updated_side == (SEAT if entry[EntryColumn.SPEAKS] else OPPONENT)
        updates_guesser = updated_side == (OPPONENT if entry[EntryColumn.SPEAKS] else SEAT)
        wins, apart = _shared_outcomes(layout, entry, values)
        said, choice_values = np.empty_like(reach), np.empty_like(reach)
        loss = np.empty((places * choices if updates_guesser else 0, nodes), np.float32)
        claim_values = np.empty((places if updates_speaker else 0, rows, nodes), np.float32)
        value[:] = 0
        for row in range(rows):
            np.dot(wins[row], guesses[row].reshape(places * choices, nodes), choice_values)
            if updates_guesser:
                weigh_claim(reach, claims, row, said)
                np.dot(wins[row].T, said, loss)
            if apart:
                _add_other_outcomes(layout, entry, row, values, guesses[row], said, choice_values, loss)
            for place in range(places):
                for node in range(nodes):
                    value[place, node] += choice_values[place, node] * claims[place, row, node]
            if updates_guesser:
                _step(loss.reshape(places, choices, nodes), -ONE, guesses[row], guesses_of(regrets, entry)[row], keep)
            if updates_speaker:
                for place in range(places):
                    for node in range(nodes):
                        claim_values[place, row, node] = choice_values[place, node] * weight[node]
        if updates_speaker:
            _step(claim_values, ONE, claims, claims_of(regrets, entry), keep)


@array_kernel
def add_to_average(
    layout: InfosetArrays, tables: Floats, speaker_reach: Floats, sums: Floats, weight: np.float32, opponent_too: bool
) -> None:
    """Add the tables to their running sums, weighting the seat's claims by the guess that led to them."""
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
    """Return the speaker's chance after each turn whose link is shared by all nodes, and whether others exist.

    The chances are indexed [row, place, guesser's place × guesses + guess], to multiply the guesser's table as a
    matrix.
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
    choice_values: Floats,
    loss: Floats,
) -> None:
    """Add the values of the turns whose links differ between nodes. An empty `loss` is left alone."""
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
                    choice_values[place, node] += wins[node] * guesses[held, guess, node]
                for node in range(nodes if len(loss) else 0):
                    loss[held * choices + guess, node] += wins[node] * said[place, node]


@array_helper
def _step(choice_values: Floats, sign: np.float32, chances: Floats, regrets: Floats, keep: np.float32) -> None:
    """Take one step of regret matching along the middle axis. This overwrites `choice_values`."""
    cases, choices, nodes = choice_values.shape
    mean = np.empty(nodes, np.float32)
    for case in range(cases):
        for node in range(nodes):
            mean[node] = 0
        for choice in range(choices):
            for node in range(nodes):
                mean[node] += choice_values[case, choice, node] * chances[case, choice, node]
        for choice in range(choices):
            for node in range(nodes):
                regret = sign * (choice_values[case, choice, node] - mean[node])
                total = regrets[case, choice, node] + regret
                total *= keep if total > 0 else KEEP_OF_NEGATIVE_REGRET
                regrets[case, choice, node] = total if abs(total) > TINY else ZERO
                choice_values[case, choice, node] = total + FORECAST * regret
    in_proportion(choice_values, chances)
