"""Finds and stores learned players: those that are shipped, and those in the cache folder.

The loader reads from here, and training writes. Once some rules have a player `learned`, it changes only to one
with better evidence, so that runs can be resumed and replayed.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.compiler.cache import folder as cache_folder
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.files import check_writable, read_text, write_atomically
from bluffsim.sim.util.output_guard import untracked_reads
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import quoted
from bluffsim.strategies.learned.on_demand import TRAIN_CALLBACK
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.learned.player_file import MAX_BYTES, as_data, holds_player, read_player

_NO_CACHE = "the cache folder cannot be written"

_unsaved: dict[str, LearnedPlayer] = {}  # by file name, where the cache cannot be written


def shipped_folder(game: Game) -> Path:
    return Path(__file__).parents[1] / game.package / "models"


def shipped(ruleset: Ruleset) -> LearnedPlayer | None:
    """Return the shipped player for these rules, or None."""
    return _first_for(iter(_all_shipped(shipped_folder(ruleset.game))), ruleset)


def nearest(ruleset: Ruleset) -> LearnedPlayer | None:
    """Return the shipped player whose rules differ from these in the fewest settings, or None for a game file."""

    def distance(player: LearnedPlayer) -> int:
        return len(player.ruleset.rules.differences(ruleset.rules))

    return shipped(ruleset) or min(_all_shipped(shipped_folder(ruleset.game)), key=distance, default=None)


def found_for(ruleset: Ruleset) -> LearnedPlayer | None:
    """Return the player `learned` for these rules, shipped or cached, or None if there is none yet."""
    return shipped(ruleset) or _first_for(iter(sorted(_cached(_prefix(ruleset)), key=_standing, reverse=True)), ruleset)


def best_for(ruleset: Ruleset, given: Iterable[LearnedPlayer]) -> LearnedPlayer | None:
    """Return the first of the `given` players that fits these rules, unless `found_for` has a better proven one."""
    return max(filter(None, (_first_for(iter(given), ruleset), found_for(ruleset))), key=_standing, default=None)


def learned_for(ruleset: Ruleset) -> LearnedPlayer:
    """Return the player `learned` for these rules, training it now if need be and if that is allowed."""
    if player := found_for(ruleset):
        return player
    if (train := TRAIN_CALLBACK.get()) is None:
        raise IncompatibleError(
            f"No player has been learned for {ruleset.rules.sentence()} `bluffsim learn` makes one."
        )
    player = train(ruleset)
    return found_for(ruleset) or player  # another process may have been quicker


def named(name: str, game: Game) -> LearnedPlayer:
    """Return the shipped or cached player with this name, or raise an InputError."""
    for player in (*_all_shipped(shipped_folder(game)), *_cached(name)):
        if player.name == name:
            return player
    raise InputError(
        f"The player {quoted(name)} is neither shipped nor in this machine's cache. Give its file with --strategy. "
        "If an earlier release shipped it, only that release can play its games again."
    )


def store(player: LearnedPlayer, *, as_learned: bool = False) -> None:
    """Store a player under its name and, if `as_learned`, as `learned` unless its rules have one as well proven."""
    found = (found_for(player.ruleset) if as_learned else None) or player
    is_first = as_learned and (found.name == player.name or _standing(player) > _standing(found))
    for name in [player.name, *([_prefix(player.ruleset) + player.name] if is_first else [])]:
        _store_as(name, player)


def _standing(player: LearnedPlayer) -> tuple[bool, bool]:
    return player.holds, player.evidence is not None


def store_rival(learned: LearnedPlayer, kind: str, rival: LearnedPlayer) -> None:
    """Store a rival: a player that was trained against a table of the `learned` player."""
    _store_as(_rival_name(learned, kind), rival)


def rival_of(learned: LearnedPlayer, kind: str) -> LearnedPlayer | None:
    """Return the stored rival of this kind for the `learned` player, or None."""
    return _first_for(_cached(_rival_name(learned, kind)), learned.ruleset)


def _rival_name(learned: LearnedPlayer, kind: str) -> str:
    return f"rival-{kind}-{learned.name}"


def _store_as(name: str, player: LearnedPlayer) -> None:
    try:
        write_player(player, _players_folder() / f"{name}.json")
        _unsaved.pop(name, None)
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        if not _unsaved:
            print_stderr(f"Warning: {_NO_CACHE}, so it keeps no learned player for next time. BLUFFSIM_CACHE moves it.")
        _unsaved[name] = player


def can_keep() -> bool:
    """Return whether a player could be written to the cache now."""
    with suppress(OSError, RuntimeError, InputError):
        _players_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        return bool(check_writable(_players_folder() / "player.json", "player file"))
    return False


def is_saved(player: LearnedPlayer) -> bool:
    """Return whether a player that was given to `store` reached the disk, so that a later program finds it."""
    return not any(name.endswith(player.name) for name in _unsaved)


@untracked_reads()
def rescue(path: Path) -> LearnedPlayer | None:
    """Copy the player in a file that is about to be replaced to the cache, and return it, or None if there is none.

    Raise an InputError if the player would be lost.
    """
    if not holds_player(path) or '"networks"' not in read_text(path, "player file", MAX_BYTES):
        return None
    try:
        player = read_player(path)
        write_player(player, _players_folder() / f"{player.name}.json")
        return player
    except InputError as error:
        reason = str(error)
    except (OSError, RuntimeError):
        reason = f"Replacing {quoted(path)} would lose the player in it, since {_NO_CACHE}."
    raise InputError(
        f"{reason} It was left as it is. Choose another name, or discard it with --overwrite (overwrite=True)."
    )


def write_player(player: LearnedPlayer, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    write_atomically(path, json.dumps({"player": as_data(player)}).encode() + b"\n")


def _prefix(ruleset: Ruleset) -> str:
    return f"{ruleset.game.name}-{ruleset.rules.players}-"


def _first_for(players: Iterator[LearnedPlayer], ruleset: Ruleset) -> LearnedPlayer | None:
    return next((player for player in players if player.ruleset.rules.plays_as(ruleset.rules)), None)


@cache
def _all_shipped(folder: Path) -> list[LearnedPlayer]:
    return [read_player(path) for path in sorted(folder.glob("*.json"))]


def _players_folder() -> Path:
    return cache_folder() / "players"


def policy_path(ruleset: Ruleset) -> Path:
    """Return where the solved policy that gives advice under these rules is kept."""
    return cache_folder() / "policies" / f"{digest(ruleset.rules.model_dump(mode='json'))}.json"


def _cached(prefix: str) -> Iterator[LearnedPlayer]:
    """Yield the cached players whose file names have this prefix, oldest first, skipping damaged files."""
    with suppress(OSError, RuntimeError):
        for path in sorted(_players_folder().glob(f"{prefix}*.json"), key=lambda path: path.stat().st_mtime):
            with suppress(InputError):
                yield read_player(path)
    yield from (player for name, player in _unsaved.items() if name.startswith(prefix))
