"""What a user's function is there for, in the words that messages about it need."""

from typing import NamedTuple


class Role(NamedTuple):
    noun: str
    given: str  # its first argument
    dice: str  # where its random numbers come from
    memory: str  # where it keeps what changes
    or_else: str = ""  # another place, for plain Python alone


STRATEGY = Role(
    "strategy",
    "view",
    "view.luck or view.dice",
    "view.memory",
    ", or in what a class's __init__ puts on self: each seat gets a new object in each game",
)
RULE = Role("rule", "table", "table.dice", "table.counters")
