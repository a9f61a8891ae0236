"""Writes a solved policy as JSON, and reads it back for the `solved` strategy. Nothing in the file is ever run."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from bluffsim.sim.engine.solver_protocol import NotSolvableError
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver.cfr.infosets import MAX_CELLS, Infosets, cells_of_plan
from bluffsim.sim.games.donut.solver.cfr.public_states import PublicState
from bluffsim.sim.games.donut.solver.policy import SeatPolicy, SolvedPolicy
from bluffsim.sim.games.donut.solver.scope import public_states_of, two_player_game
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.packing import pack, unpack
from bluffsim.sim.util.text import quoted

FORMAT = 1  # covers the order in which public states, rows and nodes are numbered
MAX_BYTES = 200_000_000


class _Seat(BaseModel):
    plans: list[Annotated[int, Field(ge=1)]]  # how many, for each public state in which the seat guesses
    links: str  # from each speaking point and turn to the next plan
    weights: str


class _Saved(BaseModel):
    rules: dict[str, Any]
    seats: tuple[_Seat, _Seat]


def as_data(policy: SolvedPolicy) -> dict[str, Any]:
    """Return what a result file holds under the key `policy`."""
    seats = []
    for seat in policy.seats:
        infosets = seat.infosets
        links = [infosets.links(index).ravel() for index in infosets.speaking if infosets.goes_on[index]]
        packed = pack(np.concatenate([np.zeros(0, np.int32), *links])), pack(seat.weights)
        seats.append({"plans": infosets.nodes[infosets.guessing].tolist(), "links": packed[0], "weights": packed[1]})
    return {"format": FORMAT, "rules": policy.rules.model_dump(mode="json"), "seats": seats}


def read_policy(path: str | Path, rules: DonutRules) -> SolvedPolicy:
    """Return the policy in a file. Raise an InputError if it is damaged, or was solved for a different game."""
    name = f"The policy file {quoted(path)}"
    file = _parse(read_text(path, "policy file", MAX_BYTES), name)
    try:
        solved = DonutRules.saved(file.rules)
        two_player = two_player_game(solved)
        states = public_states_of(two_player)
    except (InputError, NotSolvableError) as error:
        raise InputError(f"{name} is damaged. {error}") from None
    check_fit(path, solved, rules)
    try:
        return SolvedPolicy(solved, two_player, (_seat(states, 0, file.seats[0]), _seat(states, 1, file.seats[1])))
    except (ValueError, zlib.error) as error:
        raise InputError(f"{name} is damaged: {error}. Solve the game again.") from None


def check_fit(path: str | Path, solved: DonutRules, rules: DonutRules) -> None:
    """Raise IncompatibleError unless the two sets of rules are the same game for two players."""
    with suppress(NotSolvableError):
        if two_player_game(rules) == two_player_game(solved):
            return
    changed = ", ".join(solved.differences(rules))
    raise IncompatibleError(
        f"The policy file {quoted(path)} was solved for other rules (the difference: {changed}). "
        f"It plays {solved.sentence()}"
    )


def _parse(text: str, name: str) -> _Saved:
    try:
        parts = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from None
    parts = parts.get("policy") if isinstance(parts, dict) else None
    if not isinstance(parts, dict):
        raise InputError(f"{name} holds no policy. `bluffsim solve --out FILE` writes one.")
    if parts.get("format") != FORMAT:
        raise InputError(f"{name} has format {quoted(parts.get('format'))}, and this release reads format {FORMAT}.")
    try:
        return _Saved.model_validate(parts)
    except ValidationError as errors:
        where = ".".join(map(str, errors.errors()[0]["loc"]))
        raise InputError(f"{name} is damaged at {where}. Solve the game again.") from None


def _seat(states: list[PublicState], seat: int, saved: _Seat) -> SeatPolicy:
    guessing = [index for index, state in enumerate(states) if state.speaker != seat]
    cells = sum(plans * cells_of_plan(states, index) for index, plans in zip(guessing, saved.plans, strict=False))
    if len(saved.plans) != len(guessing) or cells > 2 * MAX_CELLS:
        raise ValueError("its plans don't fit the game")
    infosets = Infosets(states, seat, saved.plans)
    linked = [index for index in infosets.speaking if infosets.goes_on[index]]
    links = unpack(saved.links, np.int32, sum(infosets.links(index).size for index in linked))
    for index in linked:
        shape, follows = infosets.links(index).shape, states[index].follows
        mine, links = np.split(links, [np.prod(shape)])
        if (
            mine.min() < 0
            or (mine.reshape(shape).max(axis=-1) >= np.where(follows < 0, 1, infosets.nodes[follows.clip(0)])).any()
        ):
            raise ValueError("it leads to a plan that it doesn't have")
        infosets.link(index, mine.reshape(shape))
    policy = SeatPolicy(infosets, unpack(saved.weights, np.uint16, sum(map(np.prod, infosets.own_shapes()))))
    if not all(weights.any(axis=-2).all() for weights in policy.by_state()):
        raise ValueError("it leaves a choice unmade")
    return policy
