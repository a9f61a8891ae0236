"""Splits a variant, as typed, at each + that joins two parts. `variant_loader.py` calls it."""

import re
from collections.abc import Callable
from functools import cache

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import split_name

_MAX_PARTS = 100


def split_variant(text: str, exists: Callable[[str], bool]) -> list[str]:
    """Return the parts, each a variant or a file with any `:key=value,…`. A + within a path or a value is kept.

    `exists` says whether a name is a variant or a file.
    """

    @cache
    def known(part: str) -> bool:
        return exists(split_name(part)[0])

    @cache
    def split(rest: str) -> list[str]:
        name = split_name(rest)[0]
        pluses = [plus.start() for plus in re.finditer(r"\+", rest) if plus.start() >= len(name) or not known(rest)]
        splits = [[rest[:plus], *split(rest[plus + 1 :])] for plus in pluses]
        valid = (parts for parts in (*splits, [rest]) if all(map(known, parts)))
        # If no split is valid, the one with the least unknown text gives the best error message.
        return next(valid, None) or min([[rest], *splits], key=lambda parts: _unknown_length(parts, known))

    if text.count("+") >= _MAX_PARTS:
        raise InputError(f"A variant joins at most {_MAX_PARTS} parts.")
    return split(text)


def _unknown_length(parts: list[str], known: Callable[[str], bool]) -> int:
    return sum(len(part) + 1 for part in parts if not known(part))
