"""Cheat, also called Bullshit and I Doubt It."""

from bluffsim.sim.games.cheat.rules import CheatRules
from bluffsim.sim.rules.game import GAMES, Game, Rate, Variant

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
    rates=(
        Rate("lies", "plays that are lies", "plays", ("lies",), ("plays",)),
        Rate("bluffs", "plays that are lies by choice", "plays", ("bluffs",), ("plays",)),
        Rate("caught", "lies that are caught", "plays", ("caught",), ("lies",)),
        Rate("calls", "chances to call that are taken", "plays", ("calls",), ("chances",)),
        Rate("right_calls", "calls that are right", "plays", ("right_calls",), ("calls",)),
        Rate("true_finish", "won with a true last play", "end", ("true_finishes",), (GAMES,)),
        Rate("lying_finish", "won with an uncalled lie", "end", ("lying_finishes",), (GAMES,)),
        Rate("fours_finish", "won by removing ranks", "end", ("fours_finishes",), (GAMES,)),
        Rate("multiples", "claims of several cards", "use", ("multiples",), ("plays",), "max_cards"),
        Rate("passes", "turns that are passes", "use", ("passes",), ("plays", "passes"), "passing"),
        Rate("detours", "claims that don't go one rank up", "use", ("detours",), ("plays",), "direction"),
        Rate("repeats", "claims that repeat the rank", "use", ("repeats",), ("plays",), "repeat"),
        Rate("miscounts", "plays that are miscounted", "use", ("miscounts",), ("plays",), "miscount"),
        Rate("joker_plays", "plays with a joker", "use", ("joker_plays",), ("plays",), "jokers"),
        Rate("fours", "calls after which a rank is removed", "use", ("fours",), ("called",), "discard_fours"),
    ),
    usual_players=range(3, 7),
    seconds_per_turn=6,
)
