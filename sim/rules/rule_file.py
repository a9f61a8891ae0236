"""A TOML rule file: a name, the variant that it starts from, and some settings."""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from bluffsim.sim.errors import InputError
from bluffsim.sim.files import read_text
from bluffsim.sim.text import nearest, printable, quoted
from bluffsim.sim.typed import keyed

_KEYS = ("name", "base", "settings")


@dataclass(frozen=True)
class RuleFile:
    name: str
    base: str
    settings: dict[str, object]  # not yet checked


def is_rule_file(name: str) -> bool:
    return name.lower().endswith((".toml", ".txt"))  # Notepad likes to add .txt


def read_toml(path: str) -> dict[str, object]:
    # Pasted text may have no-break spaces, which TOML allows only within quotes.
    text = re.sub(r"""("[^"\n]*"|'[^'\n]*')|[^\S\n]""", lambda found: found[1] or " ", read_text(path, "rule file"))
    try:
        return tomllib.loads(text, parse_float=str)  # as typed, for 5.000 may not be five
    except tomllib.TOMLDecodeError as error:
        advice = _advice(text, str(error))
        raise InputError(f"The rule file {quoted(path)} is not valid TOML: {error}. {advice}".rstrip()) from None


def _advice(text: str, error: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.rstrip().split("\n")[int(place[1]) - 1 if place else -1 :] or [""]
    key, equals, value = (part.strip() for part in line[0].partition("#")[0].partition("="))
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


def rule_file(table: dict[str, object], path: str, settings: Collection[str]) -> RuleFile:
    """`settings` names those of every game. They may stand above [settings] too."""
    known = [*_KEYS, *settings]
    table = keyed(table, known)
    base, under = table.get("base"), table.get("settings", {})
    loose = {key: value for key, value in table.items() if key not in _KEYS}
    for key in loose:
        if key not in known:
            raise InputError(f"There is no key {quoted(key)}. {nearest(key, known)}")
    if not isinstance(base, str):
        raise InputError('The key base must name the variant to start from, as in base = "multi-card".')
    if not isinstance(under, dict):
        raise InputError("The key settings must be a table, headed [settings].")
    under = keyed(under, settings)
    if twice := sorted(loose.keys() & under.keys()):
        raise InputError(f"The key {twice[0]} stands both above and under [settings].")
    return RuleFile(_name(table["name"]) if "name" in table else Path(path).stem.strip(), base, loose | under)


def _name(given: object) -> str:
    """Without the invisible marks that come with pasted text, but for those that join emoji or letters."""
    letters = given if isinstance(given, str) else ""
    name = "".join(each for each in letters if unicodedata.category(each) != "Cf" or printable(each) == each).strip()
    if not name or any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name):
        raise InputError("The key name must be one line of text, in quotes, with no control character.")
    return name
