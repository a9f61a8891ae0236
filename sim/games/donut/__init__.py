"""Dog Hat Donut. `GAME` gives its title and its named variants.

Start with `rules.py` for the settings and `kernels/turn.py` for a turn. A strategy gets the classes of `view.py` and
`cards.py`, and a rule file those of `table.py`. `binding.py`, `hooks.py` and `encoding.py` connect the game to
strategies, rule files and RL environments, and `interactive/` connects it to a person. `solver/` solves the game for
two players.
"""

from bluffsim.sim.core.game import Game, Variant
from bluffsim.sim.games.donut.counters import COUNTERS
from bluffsim.sim.games.donut.rules import DonutRules

GAME = Game(
    name="donut",
    title="Dog Hat Donut",
    rules=DonutRules,
    variants={
        "number-bluff": Variant("Claim a number; is it higher, lower or the same?", {"style": "number"}),
        "clothing-bluff": Variant("Claim glasses, a hat or a bowtie; true or lie?", {"style": "clothing"}),
        "animal-bluff": Variant("Claim an animal; true or lie?", {"style": "animal"}),
        "alternating": Variant("Number, clothing and animal in turn.", {"style": "alternating"}),
        "donut-round": Variant("A player on their last life may stake the game on one bluff.", {"donut_round": True}),
        "open-season": Variant("Every player may respond to a claim.", {"open_season": True}),
        "judge": Variant("The first player out responds to every claim.", {"judge": True}),
        "animal-activity": Variant("Make your last animal's sound, or lose a life.", {"animal_activity": True}),
    },
    counters=COUNTERS,
    usual_players=range(2, 7),
    seconds_per_turn=20,
    printed_minutes=(5, 15),
    idle_counter="idle",
    solvable=True,
)
