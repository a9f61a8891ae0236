"""What a rule file does to the games."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import bluffsim
from bluffsim.donut import ANIMAL, NUMBER
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up, load
from bluffsim.strategies.loading.reading import roster
from tests.reference.probes import PROBES
from tests.reference.samples import RULES, WILD

AS_PRINTED = {
    "cheat": """
        def after_deal(table): pass
        def first_mover(table): return 1
        def allowed_ranks(table): return table.allowed
        def taker(table): return table.mover if table.was_lie else table.caller
        def cards_taken(table): return table.pile
        def after_turn(table): table.dice.random()
        def winner(table): return table.winner
        def next_mover(table): return table.next_mover
    """,
    "donut": """
        def after_deal(table): pass
        def first_speaker(table): return 1
        def style(table): return table.style
        def responder(table): return table.left_of(table.speaker)
        def lives_lost(table, seat): return table.loss(seat)
        def after_turn(table): table.dice.random()
        def winner(table): return table.winner
        def next_speaker(table): return table.next_speaker
    """,
}


def rows(variant, games=40, **more):
    given = {"strategy": "simple", "compile": False, "progress": False} | more
    return bluffsim.run(variant, games=games, seed=3, rows=True, **given).rows


@pytest.mark.parametrize("game", games())
def test_restating_the_printed_steps_plays_the_same_games(write, game):
    """The probe's choices turn on all that it sees, so the views are the same too."""
    write(AS_PRINTED[game], game)
    restated = ruleset("rule.py").rules.house_rules
    probe = load(PROBES[game], ruleset("rule.py"))
    for number in range(60):
        printed = RULES[game](Random(number))
        ruled = replace(printed, rules=printed.rules.with_house_rules(restated))
        before, after = (Match(each, [probe] * each.rules.players).play(1, range(80)) for each in (printed, ruled))
        assert np.array_equal(before.winner, after.winner) and np.array_equal(before.turns, after.turns), printed
        for name, counts in after.counts.items():
            assert np.array_equal(counts, before.counts.get(name, 0 * counts)), (name, printed)


@pytest.mark.parametrize(("game", "name"), [(game.name, name) for game in games().values() for name in roster(game)])
def test_every_built_in_strategy_stays_legal(game, name):
    """The engine raises at an illegal move."""
    random = Random(name)
    bot, turns = load(name, RULES[game](random)), 0
    for number in range(40):
        rules = RULES[game](random, [WILD[game]])
        turns += Match(rules, [bot] * rules.rules.players).play(number, range(20)).turns.sum()
    assert turns > 2000


@pytest.mark.parametrize("game", games())
def test_every_fact_reads_the_same_compiled_or_not(write, game):
    """They are stirred into a counter, on which the probe's choices turn."""
    facts = {
        "cheat": "left_of(seat) right_of(seat) hand(seat).bits pile.bits stock.bits out.bits in_play.bits leader mover "
        "rank count passes allowed.bits laid.bits was_lie caller taker winner next_mover rules.max_cards turn",
        "donut": "left_of(seat) right_of(seat) lives(seat) starting_lives(seat) card(seat).number discards.bits leader "
        "speaker responder style claim.value shown.number was_lie answer(seat) was_right(seat) lost(seat) loser winner",
    }[game]
    steps = (f"    table.counters[0] = (table.counters[0] * 31 + table.{fact} % 997) % 10007" for fact in facts.split())
    write("\n".join(["def after_turn(table):", "    seat = table.turn % table.rules.players + 1", *steps]), game)
    rule, probe = ruleset("rule.py").rules.house_rules, load(PROBES[game], ruleset("rule.py"))
    for number in range(20):
        printed = RULES[game](Random(number))
        rules = replace(printed, rules=printed.rules.with_house_rules(rule))
        seats = [probe] * rules.rules.players
        compiled, plain = (Match(each, seats).play(1, range(2)) for each in (rules, rules.uncompiled()))
        assert all(np.array_equal(counts, plain.counts[name]) for name, counts in compiled.counts.items()), printed


def test_a_rule_starts_and_turns_the_game_round(write):
    variant = write("""
        def first_mover(table): return 3
        def next_mover(table): return table.right_of(table.mover)
    """)
    asked = bluffsim.run(variant, games=1, decisions=1, seed=1, compile=False).decisions
    assert asked.query("decision == 'play'")["seat"].tolist()[:6] == [3, 2, 1, 4, 3, 2]


def test_cards_that_a_rule_moves_are_where_it_put_them(write):
    variant = write("""
        def after_deal(table):
            for seat in table.seats:
                table.move(table.hand(seat).of(ACE), seat, 2)
                table.move(table.hand(seat).of(KING), seat, STOCK)
                table.move(table.hand(seat).of(2), seat, OUT, shown=True)
    """)
    first = next(Match(ruleset(variant), [None] * 4).start(1, range(1)).steps())
    assert [hand.count(14) for hand in first.hidden_state()["hands"]] == [0, 4, 0, 0]
    assert (first.view.stock_size, first.view.unseen.count(13), first.view.unseen.count(2)) == (4, 4, 0)


def test_a_hand_that_a_rule_empties_wins(write):
    played = rows(write("def after_turn(table): table.move(table.hand(3), 3, OUT)"))
    assert set(played["winner"]) == {3} and set(played["turns"]) == {1}


def test_a_rule_can_keep_a_winner_in_the_game(write):
    variant = write("""
        def after_turn(table):
            if table.winner == 1:
                table.move(table.hand(2).lowest, 2, 1)
    """)
    assert 1 in set(rows("multi-card")["winner"]) - set(rows(variant)["winner"])


def test_a_player_who_is_out_is_not_asked_to_call(write):
    variant = write("""
        def after_turn(table): table.move(table.hand(3), 3, OUT)
        def winner(table): return DRAW if table.turn == 9 else NOBODY
        def next_mover(table): return 4 if table.mover == 2 else table.next_mover
    """)
    asked = bluffsim.run(variant, games=5, decisions=5, seed=1, compile=False).decisions
    assert set(asked.query("decision == 'doubt' and turn > 1")["seat"]) == {1, 2, 4}


@pytest.mark.parametrize(
    "source",
    [
        "def taker(table): return NOBODY if table.was_lie else table.taker",
        "def cards_taken(table): return NO_CARDS if table.was_lie else table.pile",
    ],
)
def test_a_liar_who_is_caught_and_spared_wins_by_the_rule(write, source):
    played = rows(write(source), 20)  # `simple` calls every last play
    ends = {kind: played.filter(regex=f"{kind}_finishes").to_numpy().sum() for kind in ("true", "lying", "rule")}
    assert ends["lying"] == 0 and 0 < ends["rule"] == 20 - ends["true"] < 20


def test_a_card_can_be_shown_and_kept(write):
    variant = write("def after_deal(table): table.move(table.hand(2).lowest, 2, 2, shown=True)")
    first = next(Match(ruleset(variant), [None] * 4).start(1, range(1)).steps())
    hand, second = first.hidden_state()["hands"][1], first.view.opponents[0]
    assert list(second.seen) == [min(hand)] and second.hand_size == len(hand) == 13


def test_if_the_last_players_fall_together_the_game_is_drawn(write):
    source = """
        def after_turn(table):
            for seat in table.seats:
                table.lose_life(seat, 3)
    """
    assert rows(write(source, "donut"))["drawn"].all()


def test_style_responder_and_lives(write):
    source = """
        def style(table): return ANIMAL if table.turn % 2 else NUMBER
        def responder(table): return table.right_of(table.speaker)
        def lives_lost(table, seat): return 3 * table.loss(seat)
    """
    result = bluffsim.run(write(source, "donut"), games=20, decisions=1, rows=True, seed=1, compile=False)
    assert result.decisions["seat"].tolist()[:2] == [1, 4] and set(result.rows["turns"]) == {3}
    assert result.decisions["style"].tolist()[:4] == [ANIMAL, ANIMAL, NUMBER, NUMBER]


def test_a_player_who_gains_a_life_is_back_in(write):
    source = """
        def after_deal(table): table.lose_life(2, 3)
        def after_turn(table):
            if table.turn == 2:
                table.gain_life(2, 30)
    """
    assert set(rows(write(source, "donut"))["winner"]) == {2}


def test_a_game_that_a_rule_keeps_going_is_unfinished_and_not_dropped(write):
    result = bluffsim.run(write("def lives_lost(table, seat): return 0", "donut"), games=3, compile=False)
    assert (result.games, result.unfinished, result.drawn, result.turns["median"]) == (3, 3, 0, 250)


def test_players_see_the_counters_of_each_file_and_cannot_change_them(write):
    write("def after_turn(table): table.counters[0] += 1", name="first.py")
    write("def after_deal(table): table.counters[3] = 7", name="second.py")
    for question in Match(ruleset("multi-card+first.py+second.py:max_turns=3"), [None] * 4).start(1, range(2)).steps():
        view = question.view
        assert (len(view.counters), view.counters[0], view.counters[19]) == (32, view.turn - 1, 7)
        with pytest.raises(TypeError, match="only a rule"):
            view.counters[0] = 1
        question.answer(question.decision.name == "play" and bluffsim.cheat.lay(view.hand.lowest, view.allowed.lowest))


def test_a_rules_dice_are_fair_and_repeat(write):
    """Four standard errors of 20,000 games are 1.3 points."""
    rules = ruleset(write("def winner(table, bias=0.3): return 1 if table.dice.chance(bias) else DRAW", "donut"))
    first, again, other = (Match(rules, line_up("simple", rules)).play(seed, range(20_000)) for seed in (1, 1, 2))
    assert np.mean(first.winner == 0) == pytest.approx(0.3, abs=0.013)
    assert np.array_equal(first.winner, again.winner) and not np.array_equal(first.winner, other.winner)


def test_a_setting_needs_no_new_compile(write):
    compiled = []
    for turns in (8, 3, 5):
        rules = ruleset("number-bluff+eight_turns.py", {"turns": turns})
        match = Match(rules, line_up("simple", rules))
        match.compile(compiled.append if turns != 8 else print)
        assert set(match.play(1, range(50)).turns) == {turns}
    assert not compiled


def test_every_way_to_name_a_rule_plays_the_same_games(write, tmp_path):
    def after_turn(table, turns=8):
        if table.turn == turns:
            table.end(winner=table.leader)

    (tmp_path / "club").mkdir()
    (tmp_path / "club" / "short.toml").write_text('base = "number-bluff+../eight_turns.py"\n[settings]\nturns = 5')
    expected = rows("number-bluff+eight_turns.py:turns=5")
    assert set(expected["turns"]) == {5}
    assert expected.equals(rows("club/short.toml"))
    assert expected.equals(rows("eight_turns.py", settings={"Turns": "5"}))
    assert expected.equals(rows(["number-bluff", after_turn], settings={"turns": 5}, compile=True))


def test_the_first_line_of_its_docstring_joins_the_rules(write):
    sentence = ruleset("multi-card+soft_call.py").rules.sentence()
    assert "A caller who is wrong takes only the cards just played‡ (soft_call.py)." in sentence


def test_a_number_that_is_stored_in_few_bits_reaches_a_rule_in_all_64(write):
    variant = write(
        """
        def after_turn(table):
            numbers = np.array([table.style])
            numbers[0] = 65536 + table.turn
            if numbers[0] > 65537:
                table.end(winner=1)
        import numpy as np
        """,
        "donut",
    )
    assert set(rows(variant, compile=True)["turns"]) == {2}
