"""Declares the events that are counted for each seat in Dog Hat Donut, and the rates that results report from them.

The kernels do the counting, mostly in `kernels/counting.py`.
"""

from bluffsim.sim.core.counters import CounterRegistry
from bluffsim.sim.games.donut.rules import DonutRules

COUNTERS = CounterRegistry[DonutRules]()
counter, rate = COUNTERS.add, COUNTERS.rate

CLAIMS = counter("claims")
LIES = counter("lies")
CAUGHT = counter("caught")
GUESSES = counter("guesses")
DOUBTS = counter("doubts")
RIGHT_GUESSES = counter("right_guesses")
LOST_SPEAKING = counter("lost_speaking")
LOST_GUESSING = counter("lost_guessing")
LAST_STANDING = counter("last_standing")
IDLE = counter("idle")  # the turns that the first player out sits through
DONUTS = counter("donuts", only_if=lambda rules: rules.donut_round)
DONUT_WINS = counter("donut_wins", only_if=lambda rules: rules.donut_round)
DECLINED = counter("declined", only_if=lambda rules: rules.donut_round)
DECLINED_WON = counter("declined_won", only_if=lambda rules: rules.donut_round)
LOST_DONUT = counter("lost_donut", only_if=lambda rules: rules.donut_round)
JOIN_CHANCES = counter("join_chances", only_if=lambda rules: rules.open_season)
JOINS = counter("joins", only_if=lambda rules: rules.open_season)
JUDGEMENTS = counter("judgements", only_if=lambda rules: rules.judge)
SOUNDS = counter("sounds", only_if=lambda rules: rules.animal_activity)
LOST_FORGETTING = counter("lost_forgetting", only_if=lambda rules: rules.animal_activity)
LOST_SOUND = counter("lost_sound", only_if=lambda rules: rules.animal_activity)
LOST_CHALLENGE = counter("lost_challenge", only_if=lambda rules: rules.animal_activity)
LOST_TO_RULE = counter("lost_to_rule", only_if=lambda rules: rules.rule_files)
RULE_FINISHES = counter("rule_finishes", only_if=lambda rules: rules.rule_files)
COUNTERS.turns = [CLAIMS]

_LOSSES = {
    LOST_SPEAKING: "a claim that was seen through",
    LOST_GUESSING: "a wrong guess",
    LOST_DONUT: "a failed Donut Round",
    LOST_FORGETTING: "a forgotten sound",
    LOST_SOUND: "a wrong sound",
    LOST_CHALLENGE: "a wrong challenge",
    LOST_TO_RULE: "a rule file",
}

rate("plays", "lies", "claims that are lies", LIES, [CLAIMS])
rate("plays", "caught", "lies that are caught", CAUGHT, [LIES])
rate("plays", "calls", "guesses that call a lie", DOUBTS, [GUESSES])
rate("plays", "right_guesses", "guesses that are right", RIGHT_GUESSES, [GUESSES])
rate("plays", "declares", "Donut Rounds declared, of those possible", DONUTS, [DONUTS, DECLINED])
rate("plays", "declaring_wins", "wins after declaring one", DONUT_WINS, [DONUTS])
rate("plays", "declining_wins", "wins after declining one (other positions)", DECLINED_WON, [DECLINED])
rate("end", "last_standing", "won by the last one standing", LAST_STANDING)
rate("end", "donut_finish", "won in a Donut Round", DONUT_WINS)
rate("end", "rule_finish", "won by a rule file", RULE_FINISHES)
for _loss, _cause in _LOSSES.items():
    rate("costs", COUNTERS.names[_loss], f"lives lost to {_cause}", _loss, list(_LOSSES))
rate("use", "donuts", "turns that are Donut Rounds", DONUTS, [CLAIMS], "donut_round")
rate("use", "joins", "chances to join in that are taken", JOINS, [JOIN_CHANCES], "open_season")
rate("use", "judgements", "turns with a Judge", JUDGEMENTS, [CLAIMS], "judge")
rate("use", "sounds", "turns with a sound owed", SOUNDS, [CLAIMS], "animal_activity")
