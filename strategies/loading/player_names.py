"""Parses a player's name from a strategy, as in `Mum=expert`, for `loader.py`.

An `=` may also belong to a parameter or to a file's path, and those are left whole.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import is_file, match_choice, split_name
from bluffsim.sim.util.text import printable, quoted
from bluffsim.strategies.learned.player import is_players_name
from bluffsim.strategies.loading.strategy_like import DEFAULT, StrategyLike

LONGEST_NAME = 60
_VALUE = re.compile(r"\s*([-+−]?[\d.,_]+(e[-+]?\d+)?\s*%?|true|false)\s*(,.*)?", re.IGNORECASE)


def name_and_spec(spec: StrategyLike, built_in: Iterable[str]) -> tuple[str, StrategyLike]:
    """Return the player's name, which is empty if none is given, and the strategy. A `Path` is never split."""
    if isinstance(spec, Mapping):
        if len(spec) != 1:
            raise InputError(f"One player is wanted here, but the dict has {len(spec)}.")
        ((name, strategy),) = spec.items()
        return _checked(str(name), strategy), strategy
    if not isinstance(spec, str) or "=" not in spec or not _has_name(spec, list(built_in)):
        return "", spec
    name, _, rest = (part.strip() for part in spec.partition("="))
    if not rest:
        raise InputError(f"{quoted(spec)} has no strategy after its name. Write one as in Mum={DEFAULT}.")
    if _VALUE.fullmatch(rest) and not is_file(rest):
        raise InputError(
            f"{quoted(spec)} is no strategy. A parameter follows its strategy and a colon, as in simple:doubt=0.2, "
            f"and a player's name goes before one, as in Mum={DEFAULT}."
        )
    return _checked(name, rest), rest


def with_player_name(name: object, spec: StrategyLike) -> StrategyLike:
    """Return a name and a strategy as one value. It is text if possible, so that a printed command can repeat it."""
    name = _checked(str(name), spec)
    if isinstance(spec, str | Path) and not re.search(r"[:/\\]", name):
        return f"{name}={spec}"
    return {name: spec}


def _has_name(text: str, built_in: list[str]) -> bool:
    """Return whether what comes before the first `=` is a player's name."""

    def is_strategy(typed: str) -> bool:
        start = split_name(typed)[0]
        return match_choice(start, built_in) in built_in or is_players_name(start) or is_file(start)

    before, _, after = text.partition("=")
    if is_strategy(text):
        return False
    # With a colon or a slash, it is more likely a misspelt strategy or a missing file, and is reported as one.
    return is_strategy(after) or not re.search(r"[:/\\]", before)


def _checked(name: str, spec: StrategyLike) -> str:
    """Return the name in its normal form. Raise unless it is one short line of visible text."""
    name = unicodedata.normalize("NFC", name.strip())  # an accent can be typed in two ways
    if not name:
        raise InputError(f"The name before the strategy {quoted(spec)} is empty. Write one as in Mum={DEFAULT}.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"The name {quoted(name[:20] + '…')} is too long: the most is {LONGEST_NAME} characters.")
    if "=" in name or "\n" in name or printable(name) != name:
        raise InputError(f"The name {quoted(name)} must be one line of visible text, with no = in it.")
    return name
