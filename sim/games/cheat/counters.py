"""Declares the events that are counted for each seat in Cheat, and the rates that results report from them.

`kernels/counting.py` does most of the counting.
"""

from bluffsim.sim.core.counters import CounterRegistry
from bluffsim.sim.games.cheat.rules import CheatRules

COUNTERS = CounterRegistry[CheatRules]()
counter, rate = COUNTERS.add, COUNTERS.rate

PLAYS = counter("plays")
LIES = counter("lies")
BLUFFS = counter("bluffs")  # lies by choice
CALLED = counter("called")
CAUGHT = counter("caught")
CHANCES = counter("chances")  # chances to call
CALLS = counter("calls")
RIGHT_CALLS = counter("right_calls")
TRUE_FINISHES = counter("true_finishes")
LYING_FINISHES = counter("lying_finishes")
MULTIPLES = counter("multiples", only_if=lambda rules: rules.most_cards > 1)
PASSES = counter("passes", only_if=lambda rules: rules.passing)
DETOURS = counter("detours", only_if=lambda rules: rules.direction in ("either", "any"))
REPEATS = counter("repeats", only_if=lambda rules: rules.repeat)
MISCOUNTS = counter("miscounts", only_if=lambda rules: rules.miscount)
JOKER_PLAYS = counter("joker_plays", only_if=lambda rules: rules.jokers)
FOURS = counter("fours", only_if=lambda rules: rules.discard_fours)
FOURS_FINISHES = counter("fours_finishes", only_if=lambda rules: rules.discard_fours)
DRAWS = counter("draws", only_if=lambda rules: rules.pass_draws)
CLEARS = counter("clears", only_if=lambda rules: rules.passes_clear)
RULE_FINISHES = counter("rule_finishes", only_if=lambda rules: rules.rule_files)
LAST_TWO = counter("last_two", only_if=lambda rules: rules.last_left and rules.players > 2)  # turns with two left
COUNTERS.turns = [PLAYS, PASSES]

rate("plays", "lies", "plays that are lies", LIES, [PLAYS])
rate("plays", "bluffs", "plays that are lies by choice", BLUFFS, [PLAYS])
rate("plays", "caught", "lies that are caught", CAUGHT, [LIES])
rate("plays", "calls", "chances to call that are taken", CALLS, [CHANCES])
rate("plays", "right_calls", "calls that are right", RIGHT_CALLS, [CALLS])
rate("end", "true_finish", "won with a true last play", TRUE_FINISHES)
rate("end", "lying_finish", "won with an uncalled lie", LYING_FINISHES)
rate("end", "fours_finish", "won by removing ranks", FOURS_FINISHES)
rate("end", "rule_finish", "won by a rule file", RULE_FINISHES)
rate("use", "multiples", "claims of several cards", MULTIPLES, [PLAYS], "max_cards")
rate("use", "passes", "turns that are passes", PASSES, [PLAYS, PASSES], "passing")
rate("use", "detours", "claims that don't go one rank up", DETOURS, [PLAYS], "direction")
rate("use", "repeats", "claims that repeat the rank", REPEATS, [PLAYS], "repeat")
rate("use", "miscounts", "plays that are miscounted", MISCOUNTS, [PLAYS], "miscount")
rate("use", "joker_plays", "plays with a joker", JOKER_PLAYS, [PLAYS], "jokers")
rate("use", "fours", "calls after which a rank is removed", FOURS, [CALLED], "discard_fours")
rate("use", "draws", "passes that draw a card", DRAWS, [PASSES], "leftover")
rate("use", "clears", "passes that clear the pile", CLEARS, [PASSES], "all_pass")
rate("use", "last_two", "turns with only two players left", LAST_TWO, [PLAYS, PASSES], "play_until")
