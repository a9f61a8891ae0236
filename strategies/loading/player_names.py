"""`Mum=expert`: a strategy under a player's name, told apart from a parameter and from a path that has an `=`."""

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
    """The name is empty if none is given. A `Path` is never split."""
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


def joined(name: object, spec: StrategyLike) -> StrategyLike:
    """An item of `{"Mum": "expert"}`. It is text where it can be, so that a printed command can repeat it."""
    name = _checked(str(name), spec)
    if isinstance(spec, str | Path) and not re.search(r"[:/\\]", name):
        return f"{name}={spec}"
    return {name: spec}


def _has_name(text: str, built_in: list[str]) -> bool:
    def is_strategy(typed: str) -> bool:
        start = split_name(typed)[0]
        return match_choice(start, built_in) in built_in or is_players_name(start) or is_file(start)

    before, _, after = text.partition("=")
    if is_strategy(text):
        return False
    # With a colon or a slash, it is more likely a misspelt strategy or a missing file, and is reported as one.
    return is_strategy(after) or not re.search(r"[:/\\]", before)


def _checked(name: str, spec: StrategyLike) -> str:
    name = unicodedata.normalize("NFC", name.strip())  # an accent can be typed in two ways
    if not name:
        raise InputError(f"The name before the strategy {quoted(spec)} is empty. Write one as in Mum={DEFAULT}.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"The name {quoted(name[:20] + '…')} is too long: the most is {LONGEST_NAME} characters.")
    if "=" in name or "\n" in name or printable(name) != name:
        raise InputError(f"The name {quoted(name)} must be one line of visible text, with no = in it.")
    return name
