"""Names the roles that a user's function can have, with the words that messages about each role need."""

from typing import NamedTuple


class Role(NamedTuple):
    noun: str
    given: str  # the name of its first argument
    dice: str  # where its random numbers come from
    memory: str  # where it keeps what changes


STRATEGY = Role("strategy", "view", "view.luck or view.dice", "view.memory")
RULE = Role("rule", "table", "table.dice", "table.counters")
GAME = Role("game", "table", "table.dice", "a local variable of game()")
