"""Writes a learned player as JSON, and reads it back. The file holds rules and numbers, and nothing in it is run."""

import json
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from bluffsim.sim.compiler.sparse_layer import WIDTHS
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.game_file import saved_game
from bluffsim.sim.core.house_rule import RULE_FILES_KEY
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.packing import pack, unpack_at_most
from bluffsim.sim.util.text import join_words, quoted
from bluffsim.strategies.learned.choice_layout import ChoiceLayout
from bluffsim.strategies.learned.evidence import Evidence
from bluffsim.strategies.learned.player import Layers, LearnedPlayer, feature_counts, learner_of

FORMAT = 2  # covers the scales in policy_net.py. Format 1 had no evidence, and every network had the same size
MAX_BYTES = 10_000_000
_NOT_WHOLE = "its weights are not whole"
_SIGNS = re.compile(r'"command"\s*:\s*"learn"|"learner"\s*:')  # the first is found even in a file that was cut short


class _Saved(BaseModel):
    name: str
    learner: int
    game: str
    variant: str
    rules: dict[str, Any]
    networks: list[list[tuple[str, str]]]
    layouts: dict[str, ChoiceLayout] = {}
    evidence: Evidence | None = None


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
        **({"evidence": player.evidence.model_dump(mode="json")} if player.evidence else {}),
    }


def packed(layers: Layers) -> list[list[str]]:
    return [[pack(weights.ravel()), pack(biases)] for weights, biases in layers]


def unpacked(texts: list[tuple[str, str]], features: int) -> Layers:
    """Return the layers that `packed` encoded, which may read fewer `features`, or raise ValueError if damaged."""
    layers = []
    try:
        for weights, biases in texts:
            units = unpack_at_most(biases, np.int32, max(WIDTHS))
            layers.append(
                (unpack_at_most(weights, np.int16, 8 * MAX_ROW_WORDS * len(units)).reshape(-1, len(units)), units)
            )
        (inputs, first), middle, (second, last) = (weights.shape for weights, _ in layers)
    except (ValueError, zlib.error):
        raise ValueError(_NOT_WHOLE) from None
    reads_a_row = inputs in range(8, features + 1, 8)
    if not (reads_a_row and middle == (first, second) and {first, second} <= set(WIDTHS) and last <= ACTIONS):
        raise ValueError(_NOT_WHOLE)
    return layers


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
    if parts.get("format") not in range(1, FORMAT + 1):
        raise InputError(f"{name} has format {quoted(parts.get('format'))}, {upgrade}")
    try:
        saved = _Saved.model_validate(parts)
    except ValidationError as errors:
        raise InputError(f"{name} is damaged at {errors.errors()[0]['loc'][0]}.") from None
    try:
        game = saved_game(saved.game, saved.rules) if saved.layouts else games().get(saved.game)
        if game and saved.learner == learner_of(game).version:
            return _player(saved, game)
    except ValidationError:
        raise InputError(f"{name} is damaged at {RULE_FILES_KEY}.") from None
    except ValueError as error:
        raise InputError(f"{name} is damaged: {str(error).rstrip('.')}.") from None
    raise InputError(f"{name} has version {saved.learner} of the features of {quoted(saved.game)}, {upgrade}")


def _player(saved: _Saved, game: Game) -> LearnedPlayer:
    ruleset = Ruleset(saved.variant, game, game.rules.saved(saved.rules))
    if saved.layouts.keys() != set(ruleset.rules.choices):
        raise ValueError("its layouts are not those of its decisions")
    layouts = {name: saved.layouts[name] for name in ruleset.rules.choices}
    if max(features := feature_counts(ruleset, layouts)) > 8 * MAX_ROW_WORDS:
        raise ValueError("it has too many features")
    networks = [unpacked(texts, count) for texts, count in zip(saved.networks, features, strict=False)]
    player = LearnedPlayer(ruleset, networks, saved.evidence, layouts)
    heads = learner_of(game).heads
    fitting = [*(head.feature_counts(ruleset.rules) for head in heads), *([count] for count in features[len(heads) :])]
    sizes = [(len(layers[0][0]), len(layers[-1][1])) for layers in networks]
    if len(sizes) < len(fitting) or any(
        n not in fits or m != ACTIONS for (n, m), fits in zip(sizes, fitting, strict=True)
    ):
        raise ValueError(_NOT_WHOLE)
    if player.name != saved.name:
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
