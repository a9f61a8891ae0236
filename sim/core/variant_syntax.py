"""Splits a variant, as typed, at each + that joins two parts."""

import re
from collections.abc import Callable
from functools import cache

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import split_name

_MAX_PARTS = 100


def split_variant(text: str, exists: Callable[[str], bool]) -> list[str]:
    """Each is a variant or a file, and then any `:key=value,…`. A + in a path or a value stays."""

    @cache
    def known(part: str) -> bool:
        return exists(split_name(part)[0])

    @cache
    def split(rest: str) -> list[str]:
        name = split_name(rest)[0]
        pluses = [plus.start() for plus in re.finditer(r"\+", rest) if plus.start() >= len(name) or not known(rest)]
        ways = [[rest[:plus], *split(rest[plus + 1 :])] for plus in pluses]
        sound = (way for way in (*ways, [rest]) if all(map(known, way)))
        # Failing that, the way that leaves the least to complain of.
        return next(sound, None) or min([[rest], *ways], key=lambda way: _doubt(way, known))

    if text.count("+") >= _MAX_PARTS:
        raise InputError(f"A variant joins at most {_MAX_PARTS} parts.")
    return split(text)


def _doubt(parts: list[str], known: Callable[[str], bool]) -> int:
    return sum(len(part) + 1 for part in parts if not known(part))
