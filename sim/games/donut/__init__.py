"""Dog Hat Donut."""

from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.rules.game import GAMES, Game, Rate, Variant

_LOSSES = {
    "lost_speaking": "a claim that was seen through",
    "lost_guessing": "a wrong guess",
    "lost_donut": "a failed Donut Round",
    "lost_forgetting": "a forgotten sound",
    "lost_sound": "a wrong sound",
    "lost_challenge": "a wrong challenge",
}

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
    rates=(
        Rate("lies", "claims that are lies", "plays", ("lies",), ("claims",)),
        Rate("caught", "lies that are caught", "plays", ("caught",), ("lies",)),
        Rate("calls", "guesses that call a lie", "plays", ("doubts",), ("guesses",)),
        Rate("right_guesses", "guesses that are right", "plays", ("right_guesses",), ("guesses",)),
        Rate("declares", "Donut Rounds declared, of those possible", "plays", ("donuts",), ("donuts", "declined")),
        Rate("declaring_wins", "wins after declaring one", "plays", ("donut_wins",), ("donuts",)),
        Rate("declining_wins", "wins after declining one (other positions)", "plays", ("declined_won",), ("declined",)),
        Rate("last_standing", "won by the last one standing", "end", ("last_standing",), (GAMES,)),
        Rate("donut_finish", "won in a Donut Round", "end", ("donut_wins",), (GAMES,)),
        *(Rate(name, f"lives lost to {label}", "costs", (name,), tuple(_LOSSES)) for name, label in _LOSSES.items()),
        Rate("donuts", "turns that are Donut Rounds", "use", ("donuts",), ("claims",), "donut_round"),
        Rate("joins", "chances to join in that are taken", "use", ("joins",), ("join_chances",), "open_season"),
        Rate("judgements", "turns with a Judge", "use", ("judgements",), ("claims",), "judge"),
        Rate("sounds", "turns with a sound owed", "use", ("sounds",), ("claims",), "animal_activity"),
    ),
    usual_players=range(2, 7),
    seconds_per_turn=20,
    printed_minutes=(5, 15),
    idle_counter="idle",
    solvable=True,
)
