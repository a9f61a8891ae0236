"""Where learned players are found: those that are shipped, and those that are kept in the cache.

`learned` never changes once there is one for some rules, so that runs can be resumed and replayed.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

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
    return Path(__file__).parents[1] / game.name / "models"


def shipped(ruleset: Ruleset) -> LearnedPlayer | None:
    return _fitting(iter(_all_shipped(shipped_folder(ruleset.game))), ruleset)


def found_for(ruleset: Ruleset) -> LearnedPlayer | None:
    """`learned`, if there is one yet."""
    return shipped(ruleset) or _fitting(_kept(_prefix(ruleset)), ruleset)


def learned_for(ruleset: Ruleset) -> LearnedPlayer:
    """It is learned now, if need be."""
    if player := found_for(ruleset):
        return player
    if (teach := TRAIN_CALLBACK.get()) is None:
        raise IncompatibleError(
            f"No player has been learned for {ruleset.rules.sentence()} `bluffsim learn` makes one."
        )
    player = teach(ruleset)
    return found_for(ruleset) or player  # another process may have been quicker


def named(name: str, game: Game) -> LearnedPlayer:
    for player in (*_all_shipped(shipped_folder(game)), *_kept(name)):
        if player.name == name:
            return player
    raise InputError(
        f"The player {quoted(name)} is neither shipped nor in this machine's cache. Give its file with --strategy."
    )


def store(player: LearnedPlayer, *, as_learned: bool = False) -> None:
    """Under its name; and, if `as_learned`, as `learned` for its rules too, unless they have another."""
    is_first = as_learned and (found_for(player.ruleset) or player).name == player.name
    for name in [player.name, *([_prefix(player.ruleset) + player.name] if is_first else [])]:
        _keep_as(name, player)


def store_rival(learned: LearnedPlayer, kind: str, rival: LearnedPlayer) -> None:
    """One that has learned against a table of the `learned` player."""
    _keep_as(_rivals_name(learned, kind), rival)


def rival_of(learned: LearnedPlayer, kind: str) -> LearnedPlayer | None:
    return _fitting(_kept(_rivals_name(learned, kind)), learned.ruleset)


def _rivals_name(learned: LearnedPlayer, kind: str) -> str:
    return f"rival-{kind}-{learned.name}"


def _keep_as(name: str, player: LearnedPlayer) -> None:
    try:
        write_player(player, _kept_in() / f"{name}.json")
        _unsaved.pop(name, None)
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder
        if not _unsaved:
            print_stderr(f"Warning: {_NO_CACHE}, so it keeps no learned player for next time. BLUFFSIM_CACHE moves it.")
        _unsaved[name] = player


def can_keep() -> bool:
    """Whether a player could be written to the cache now."""
    with suppress(OSError, RuntimeError, InputError):
        _kept_in().mkdir(parents=True, exist_ok=True, mode=0o700)
        return bool(check_writable(_kept_in() / "player.json", "player file"))
    return False


def is_saved(player: LearnedPlayer) -> bool:
    """Whether a player that was given to `keep` reached the disk, so that a later program finds it."""
    return not any(name.endswith(player.name) for name in _unsaved)


@untracked_reads()
def rescue(path: Path) -> LearnedPlayer | None:
    """Copy to the cache the player in a file that is about to be replaced. An InputError says why that failed."""
    if not holds_player(path) or '"networks"' not in read_text(path, "player file", MAX_BYTES):
        return None
    try:
        player = read_player(path)
        write_player(player, _kept_in() / f"{player.name}.json")
        return player
    except InputError as error:
        why = str(error)
    except (OSError, RuntimeError):
        why = f"Replacing {quoted(path)} would lose the player in it, since {_NO_CACHE}."
    raise InputError(
        f"{why} It was left as it is. Choose another name, or discard it with --overwrite (overwrite=True)."
    )


def write_player(player: LearnedPlayer, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    write_atomically(path, json.dumps({"player": as_data(player)}).encode() + b"\n")


def _prefix(ruleset: Ruleset) -> str:
    return f"{ruleset.game.name}-{ruleset.rules.players}-"


def _fitting(players: Iterator[LearnedPlayer], ruleset: Ruleset) -> LearnedPlayer | None:
    return next((player for player in players if player.ruleset.rules.plays_as(ruleset.rules)), None)


@cache
def _all_shipped(folder: Path) -> list[LearnedPlayer]:
    return [read_player(path) for path in sorted(folder.glob("*.json"))]


def _kept_in() -> Path:
    return cache_folder() / "players"


def _kept(start: str) -> Iterator[LearnedPlayer]:
    """Those whose files' names start so, the oldest first. A damaged one is passed over."""
    with suppress(OSError, RuntimeError):
        for path in sorted(_kept_in().glob(f"{start}*.json"), key=lambda path: path.stat().st_mtime):
            with suppress(InputError):
                yield read_player(path)
    yield from (player for name, player in _unsaved.items() if name.startswith(start))
