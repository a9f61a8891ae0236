"""The rules of a crib sheet: their English, their two forms of Python, and what imitation recovers."""

from fractions import Fraction
from functools import partial
from pathlib import Path
from random import Random

import pytest

import bluffsim
from bluffsim.analyses.explain.imitation import Sample
from bluffsim.analyses.explain.search import imitation
from bluffsim.analyses.explain.watch import watch
from bluffsim.donut import NUMBER
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.crib import source
from bluffsim.strategies.crib.rules import CHANCES, Condition, Count, Flag, Move, Rule
from bluffsim.strategies.loading.loader import load

EXAMPLES = Path(__file__).parents[3] / "examples"
# Its facts and choices hide `dice`, `max` and a word of Python's own.
AWKWARD = """
def game(table):
    cards = table.shuffled(range(1, 9))
    raised = table.ask(1, "raise", [False, True], card=cards[0], dice=2, odds=cards[0] / 9, seen=[])
    most = table.ask(2, "max", range(30), hand=cards[1:4], luck=cards[4], raised=raised)
    last = table.ask(1, "last", [3, 4, 5], luck=most, dice=cards[5], flags=[raised, most > 3])
    return 1 + (most + last + raised) % 2
"""
VARIANTS = [
    "multi-card+passing+miscount:jokers=2,max_turns=40",
    "up-down:max_turns=40",
    "descending+discard-fours:lowest_rank=9,players=3,play_until=last-left,max_turns=40",
    "same-rank:max_turns=40",
    f"multi-card+{EXAMPLES}/rules/shield.py:max_turns=40",
    "alternating+donut-round+open-season+judge+animal-activity",
    "clothing-bluff:recall=0.5",
    f"number-bluff+{EXAMPLES}/rules/second_life_bet.py",
    f"{EXAMPLES}/games/liars_dice.py",
    "awkward.py",
]


def samples_of(rules, bot, decisions):
    observed = watch(rules, bot, [load(rules.game.default_strategy, rules)], 1, range(decisions), decisions)
    return {vocabulary: Sample(rules.game, vocabulary, cases) for vocabulary, cases in observed.items()}


def sentences(sheet, decision):
    (rules,) = [rules for vocabulary, rules in sheet.items() if vocabulary.decision == decision]
    return [rule.sentence(place == 0) for place, rule in enumerate(rules)]


def test_a_rule_reads_as_english():
    pile, empty = Count("the pile has {}", "", "card"), Flag("it is over", "", opposite="it goes on")
    call, truth = Move("call", ""), Move("be honest", "", "needed", "you can")
    few = Rule((Condition(pile, "<=", 1), Condition(empty, "<=", 0)), truth)
    assert few.sentence(True) == "If the pile has at most 1 card, it goes on and you can, be honest."
    mixed = Rule((Condition(pile, "<=", 0),), call, Fraction(1, 3))
    assert mixed.sentence(True) == "If the pile has no cards, then about one time in three call."
    assert [Rule((), call).sentence(is_first) for is_first in (True, False)] == ["Always call.", "Otherwise, call."]
    assert Rule((), Move("do not call", "")).sentence(True) == "Never call."


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.rpartition("/")[2])
def test_any_sheet_plays_legally_and_its_file_plays_as_the_interpreter_does(variant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(source, "load", partial(load, compile=False))
    Path("awkward.py").write_text(AWKWARD)
    rules, random = ruleset(variant, players=2 if variant == "awkward.py" else None, compile=False), Random(1)
    samples = samples_of(rules, load(rules.game.default_strategy, rules), 240)
    assert {vocabulary.decision for vocabulary in samples} == set(rules.rules.decisions())
    interpreter = source.Interpreter(rules, list(samples))

    def random_rule(vocabulary, move):
        conditions = samples[vocabulary]._conditions
        chance = random.choice(list(CHANCES)[3:]) if vocabulary.chance else Fraction(1)
        return Rule(tuple(random.sample(conditions, min(random.choice([1, 1, 2]), len(conditions)))), move, chance)

    for first in range(4):  # so that every move has its turn
        sheet = {each: tuple(random_rule(each, move) for move in each.moves[first::4][:10]) for each in samples}
        Path(f"crib{first}.py").write_text(source.strategy_file(rules.game, sheet, "A test."), encoding="utf-8")
        written, interpreted = (
            Match(rules, [bot] * rules.rules.players).play(1, range(5))
            for bot in (load(f"crib{first}.py", rules, compile=False), interpreter.bot(sheet))
        )
        assert written.winner.tolist() == interpreted.winner.tolist()
        assert all((written.counts[name] == interpreted.counts[name]).all() for name in written.counts)


def counts_in(variant, decision, words):
    """Return a count, and its value at each view that was watched."""
    rules = ruleset(variant, compile=False)
    observed = watch(
        rules, load("random", rules, compile=False), [load("simple", rules, compile=False)], 1, range(999), 999
    )
    (vocabulary,) = [each for each in observed if each.decision == decision]
    place, evaluate = (
        [count.words for count in vocabulary.counts].index(words),
        source.evaluator_of(rules.game, vocabulary),
    )
    return (
        vocabulary,
        vocabulary.counts[place],
        [(case.view, evaluate(case.view)[0][place]) for case in observed[vocabulary]],
    )


def test_a_condition_on_a_number_holds_only_in_a_turn_of_numbers():
    vocabulary, count, values = counts_in("alternating", "guess", "the number claimed has {} below it")
    assert {(view.style == NUMBER, value <= 99) for view, value in values} == {(True, True), (False, False)}
    rule = Rule((Condition(count, "<=", 1),), vocabulary.moves[0])
    assert rule.sentence(True).startswith("If it is a turn of numbers and the number claimed has at most 1 unseen")
    assert "if view.style == NUMBER and len(" in source.strategy_file(
        ruleset("alternating").game, {vocabulary: (rule,)}, ""
    )


def test_who_plays_next_passes_over_players_who_are_out():
    variant = "multi-card:play_until=last-left,deal=3/9/3/9,max_turns=60"
    skips = 0
    for view, value in counts_in(variant, "doubt", "you play next")[2]:
        between = view.opponents[[each.seat for each in view.opponents].index(view.mover.seat) + 1 :]
        assert value == (not any(each.hand_size for each in between))
        skips += bool(value and between)
    assert skips


def test_imitation_recovers_a_threshold_and_a_chance():
    def doubt(view):
        return view.is_last_play or (view.count >= 2 and view.luck < 1 / 3)

    rules = ruleset("multi-card")
    sheet = imitation(samples_of(rules, load(bluffsim.Strategy(doubt, base="simple"), rules, compile=False), 4000))[-1]
    assert sentences(sheet, "doubt") == [
        "If the play empties their hand, call.",
        "If they claim at least 2 cards, then about one time in three call.",
    ]
    opening, *rest = sentences(sheet, "play")
    assert opening.startswith("If you open the game")
    assert "If you can play truly, play all your true cards." in rest


def test_a_strategy_that_never_calls_gets_no_rule_that_calls():
    rules = ruleset("multi-card")
    assert sentences(imitation(samples_of(rules, load("trusting", rules), 1200))[-1], "doubt") == []


def test_an_edited_file_is_told_from_one_as_written():
    text = source.strategy_file(ruleset("classic").game, {}, 'Its name has """ and\na new line.')
    compile(text, "crib.py", "exec")
    assert source.is_unedited(text) and source.is_unedited(text.replace("\n", "\r\n"))
    assert not any(map(source.is_unedited, ["", f"{text}x = 1\n", text.replace("first rule", "last rule")]))
