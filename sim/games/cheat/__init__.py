"""Cheat, also called Bullshit and I Doubt It. `GAME` gives its title and its named variants.

Start with `rules.py` for the settings and `kernels/turn.py` for a turn. A strategy gets the classes of `view.py` and
`cards.py`, and a rule file those of `table.py`. `binding.py`, `hooks.py` and `encoding.py` connect the game to
strategies, rule files and RL environments, and `interactive/` connects it to a person.
"""

from bluffsim.sim.core.game import Game, Variant
from bluffsim.sim.games.cheat.counters import COUNTERS
from bluffsim.sim.games.cheat.rules import CheatRules

GAME = Game(
    name="cheat",
    title="Cheat",
    rules=CheatRules,
    variants={
        "classic": Variant("One card a turn, each a rank higher than the last."),
        "multi-card": Variant("Several cards of a rank may be claimed at once.", {"max_cards": "all"}),
        "passing": Variant("A player may pass instead of lying.", {"passing": True}),
        "up-down": Variant("The rank may go one up or one down.", {"direction": "either"}),
        "descending": Variant("Ranks go down instead of up.", {"direction": "down"}),
        "repeat": Variant("The last rank may be claimed again.", {"repeat": True}),
        "miscount": Variant("A player may lay one card more or fewer than claimed.", {"miscount": 1}),
        "same-rank": Variant(
            "Everyone claims the rank that was led, or passes; the winner of a call leads.",
            {"direction": "same", "max_cards": "all", "passing": True, "after_call": "winner-leads"},
            printed=False,
        ),
        "jokers": Variant("Two jokers a deck count as any rank.", {"jokers": 2}, printed=False),
        "discard-fours": Variant(
            "Whoever takes the pile removes every rank that they hold all of.", {"discard_fours": True}, printed=False
        ),
    },
    counters=COUNTERS,
    usual_players=range(3, 7),
    seconds_per_turn=6,
    patience=1000,
)
