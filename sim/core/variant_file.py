"""Parses a variant file: TOML with a name, a base variant and some settings, which may differ by number of players.

`variant_loader.py` calls it. Messages call such a file a rule file.
"""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.parsing import normalise_keys, parse_int_in_range, range_ends
from bluffsim.sim.util.text import printable, quoted, suggest

_KEYS = ("name", "base", "settings")
_MAX_PLAYERS = 99  # the game has the real limit


@dataclass(frozen=True)
class VariantFile:
    name: str
    settings: dict[str, object]  # not yet checked
    by_players: dict[int, dict[str, object]]  # the settings that differ for some numbers of players


def is_variant_file(name: str) -> bool:
    return name.lower().endswith((".toml", ".txt"))  # Notepad likes to add .txt


def read_toml(path: str) -> dict[str, object]:
    # Pasted text may have no-break spaces, which TOML allows only within quotes.
    text = re.sub(r"""("[^"\n]*"|'[^'\n]*')|[^\S\n]""", lambda match: match[1] or " ", read_text(path, "rule file"))
    try:
        return tomllib.loads(text, parse_float=str)  # kept as text, because 5.000 may mean five thousand
    except tomllib.TOMLDecodeError as error:
        advice = _advice(text, str(error))
        raise InputError(f"The rule file {quoted(path)} is not valid TOML: {error}. {advice}".rstrip()) from None


def _advice(text: str, error: str) -> str:
    """Return a sentence on how to mend the line that a TOML error points to, or "" for an unusual mistake."""
    place = re.search(r"at line (\d+)", error)
    line = text.rstrip().split("\n")[int(place[1]) - 1 if place else -1 :] or [""]
    key, equals, value = (part.strip() for part in line[0].partition("#")[0].partition("="))
    if "overwrite" in error and key.lower().startswith("[players"):
        return "Each [players.N] may stand once, and beside them the usual number of players goes under [settings]."
    if not equals:
        return "Each line needs the form key = value."
    if "overwrite" in error:
        return f"{quoted(key)} is given twice."
    if value.lower() in ("true", "false") and not value.islower():
        return f"Write it in lower case: {printable(key)} = {value.lower()}."
    if value.startswith('"') and "\\" in value:
        return "A path with backslashes needs single quotes, or else forward slashes."
    if value and value[0] not in "\"'[{" and not re.search(r"\s", key):
        bare = value.strip("“”„\u2018’«»")
        return f'All but plain numbers, true and false need straight quotes: {printable(key)} = "{printable(bare)}".'
    return ""


def base_of(table: dict[str, object], settings: Collection[str]) -> str:
    """Return the variant that a file starts from, or raise `InputError` if it names none."""
    base = normalise_keys(table, _KEYS).get("base")
    if not isinstance(base, str):
        _check_keys(table, [*_KEYS, *settings])
        raise InputError('The key base must name the variant to start from, as in base = "multi-card".')
    return base


def _check_keys(table: dict[str, object], known: Collection[str]) -> None:
    for key in normalise_keys(table, known):
        if key not in known:
            raise InputError(f"There is no key {quoted(key)}. {suggest(key, known)}")


def parse_variant_file(table: dict[str, object], path: str, settings: Collection[str]) -> VariantFile:
    """Return a file's name and settings, whose values are not yet checked.

    `settings` names the settings of every game and of the base's rule files. They may also stand above `[settings]`.
    """
    known = [*_KEYS, *settings]
    table = normalise_keys(table, known)
    _check_keys(table, known)
    under, loose = table.get("settings", {}), {key: value for key, value in table.items() if key not in _KEYS}
    if not isinstance(under, dict):
        raise InputError("The key settings must be a table, headed [settings].")
    under = normalise_keys(under, settings)
    sections = [where.pop("players") for where in (loose, under) if isinstance(where.get("players"), dict)]
    if twice := sorted(loose.keys() & under.keys()):
        raise InputError(f"The key {twice[0]} stands both above and under [settings].")
    name = _name(table["name"]) if "name" in table else Path(path).stem.strip()
    return VariantFile(name, loose | under, _by_players(sections, settings))


def _by_players(sections: list[Any], settings: Collection[str]) -> dict[int, dict[str, object]]:
    """Return the settings for each number of players, from sections such as `[players.2]` and `[players.5-6]`."""
    by_players: dict[int, dict[str, object]] = {}
    for sizes, overrides in (pair for section in sections for pair in section.items()):
        if not isinstance(overrides, dict):
            raise InputError(f"The key {quoted(sizes)} needs a heading with a number of players, as in [players.2].")
        overrides = normalise_keys(overrides["settings"] if overrides.keys() == {"settings"} else overrides, settings)
        if "players" in overrides:
            raise InputError(f"[players.{printable(sizes)}] cannot set players: its heading says how many.")
        low, high = (
            parse_int_in_range(end, "In [players.N], the number", 2, _MAX_PLAYERS)
            for end in (range_ends(sizes) or (sizes, sizes))[:2]
        )
        if low > high:
            raise InputError(f"[players.{printable(sizes)}] must go upwards, as in [players.{high}-{low}].")
        for count in range(low, high + 1):
            if twice := sorted(by_players.setdefault(count, {}).keys() & overrides.keys()):
                raise InputError(f"The key {quoted(twice[0])} is given twice for {count} players.")
            by_players[count] |= overrides
    return by_players


def _name(value: object) -> str:
    """Return a checked name, without the invisible marks of pasted text, except those that join emoji or letters."""
    letters = value if isinstance(value, str) else ""
    name = "".join(char for char in letters if unicodedata.category(char) != "Cf" or printable(char) == char).strip()
    if not name or any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name):
        raise InputError("The key name must be one line of text, in quotes, with no control character.")
    return name
