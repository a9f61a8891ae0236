"""Writes a learned player as JSON, and reads it back. The file holds rules and numbers, and nothing in it is run."""

import json
import re
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, StrictBool, ValidationError

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.game_file import saved_game
from bluffsim.sim.core.house_rule import RULE_FILES_KEY
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.packing import pack, unpack
from bluffsim.sim.util.text import join_words, quoted
from bluffsim.strategies.learned.choice_layout import ChoiceLayout
from bluffsim.strategies.learned.player import Layers, LearnedPlayer, feature_counts, learner_of, shapes_of

FORMAT = 1  # covers the sizes and the scales in policy_net.py
MAX_BYTES = 10_000_000
_SIGNS = re.compile(r'"command"\s*:\s*"learn"|"learner"\s*:')  # the first is found even in a file that was cut short


class _Saved(BaseModel):
    name: str
    learner: int
    game: str
    variant: str
    rules: dict[str, Any]
    networks: list[list[tuple[str, str]]]
    layouts: dict[str, ChoiceLayout] = {}
    weak: StrictBool | None = None


def as_data(player: LearnedPlayer) -> dict[str, Any]:
    """Return what a file holds under the key `player`."""
    ruleset = player.ruleset
    layouts = {name: layout.model_dump(mode="json") for name, layout in player.layouts.items()}
    return {
        "format": FORMAT,
        "name": player.name,
        "learner": learner_of(ruleset.game).version,
        "game": ruleset.game.name,
        "variant": ruleset.name,
        "rules": ruleset.rules.model_dump(mode="json"),
        "networks": [packed(layers) for layers in player.networks],
        **({"layouts": layouts} if layouts else {}),
        **({} if player.is_weak is None else {"weak": player.is_weak}),
    }


def packed(layers: Layers) -> list[list[str]]:
    return [[pack(weights.ravel()), pack(biases)] for weights, biases in layers]


def unpacked(texts: list[tuple[str, str]], features: int, outputs: int) -> Layers:
    """Return the layers that `packed` encoded. Raise ValueError if they are damaged."""
    try:
        return [
            (unpack(weights, np.int16, inputs * units).reshape(inputs, units), unpack(biases, np.int32, units))
            for (weights, biases), (inputs, units) in zip(texts, shapes_of(features, outputs), strict=True)
        ]
    except (ValueError, zlib.error):
        raise ValueError("its weights are not whole") from None


def holds_player(path: Path) -> bool:
    """Return whether the file seems to hold a learned player, even a damaged one."""
    with suppress(InputError):
        return bool(_SIGNS.search(read_text(path, "player file", MAX_BYTES)))
    return False


def read_player(path: Path) -> LearnedPlayer:
    text, name = read_text(path, "player file", MAX_BYTES), f"The player file {quoted(path)}"
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{name} is damaged: it is not valid JSON.") from None
    return player_in(data, name)


def player_in(data: Any, name: str) -> LearnedPlayer:
    parts = data.get("player") if isinstance(data, dict) else None
    if not isinstance(parts, dict):
        raise InputError(f"{name} holds no player. `bluffsim learn --out FILE` writes one.")
    upgrade = "which this release does not read. Upgrade bluffsim."
    if parts.get("format") != FORMAT:
        raise InputError(f"{name} has format {quoted(parts.get('format'))}, {upgrade}")
    try:
        saved = _Saved.model_validate(parts)
    except ValidationError as errors:
        raise InputError(f"{name} is damaged at {errors.errors()[0]['loc'][0]}.") from None
    try:
        game = saved_game(saved.game, saved.rules) if saved.layouts else games().get(saved.game)
        if game and saved.learner == learner_of(game).version:
            return replace(_player(saved, game), is_weak=_weak_by_result(data) if saved.weak is None else saved.weak)
    except ValidationError:
        raise InputError(f"{name} is damaged at {RULE_FILES_KEY}.") from None
    except ValueError as error:
        raise InputError(f"{name} is damaged: {str(error).rstrip('.')}.") from None
    raise InputError(f"{name} has version {saved.learner} of the features of {quoted(saved.game)}, {upgrade}")


def _weak_by_result(data: dict[str, Any]) -> bool | None:
    """Return whether a result of `learn` found its player weak, or None if it cannot tell.

    Doing well against the opponents that it trained on shows nothing about other tables.
    """
    if data.get("weak") is False and not data.get("against"):
        return False
    return True if data.get("weak") is True else None


def _player(saved: _Saved, game: Game) -> LearnedPlayer:
    ruleset = Ruleset(saved.variant, game, game.rules.saved(saved.rules))
    if saved.layouts.keys() != set(ruleset.rules.choices):
        raise ValueError("its layouts are not those of its decisions")
    layouts = {name: saved.layouts[name] for name in ruleset.rules.choices}
    if max(features := feature_counts(ruleset, layouts)) > 8 * MAX_ROW_WORDS:
        raise ValueError("it has too many features")
    networks = [unpacked(texts, count, ACTIONS) for texts, count in zip(saved.networks, features, strict=False)]
    player = LearnedPlayer(ruleset, networks, layouts=layouts)
    if len(networks) < len(features) or player.name != saved.name:
        raise ValueError("its weights are not those that its name stands for")
    return player


def check_fit(player: LearnedPlayer, ruleset: Ruleset, given_as: object) -> None:
    own, rules = player.ruleset.rules, ruleset.rules
    if not own.plays_as(rules):
        same_game = player.ruleset.game is ruleset.game
        changed = join_words(own.differences(rules)) if same_game else "the game"
        raise IncompatibleError(
            f"The player {quoted(given_as)} was learned for other rules (the difference: {changed}). "
            f"It plays {own.sentence()} --strategy learned gives any rules a player of their own."
        )
