"""A rule file's `ask`, `measure`, `say` and `show`."""

import re
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.balance import plan
from bluffsim.donut import make_view
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout_modes import BatchMode, StepMode
from bluffsim.sim.errors import InputError, RuleError, StrategyError
from bluffsim.sim.interactive.narration import Line, narrate
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up, reseated

SHIELD, BET, PEEK = "multi-card+shield.py", "number-bluff+second_life_bet.py", "multi-card+peek.py"

THRIFTY = """
BASE = "simple"
def shield(view, least=6):
    view.memory[0] += 1
    return view.options[1] if view.pile + len(view.my_pile) + view.memory[0] + view.luck >= least else False
"""
BETTOR = """
BASE = "simple"
def bet(view):
    return view.card.number + view.turn + len(view.discards) + view.dice.below(3) > 3 * view.neighbour.lives
"""
EVERY_STEP = {
    "cheat": """
        def _ask(table):
            for seat in table.seats:
                table.ask(seat, "pick", range(3), real_turn=table.turn, real_mover=table.mover,
                          held=len(table.hand(seat)), real_pile=len(table.pile))
        def after_deal(table): _ask(table)
        def first_mover(table): _ask(table); return 2
        def allowed_ranks(table): _ask(table); return table.allowed
        def cards_shown(table): _ask(table); return table.laid
        def counts_as_lie(table): _ask(table); return table.was_lie
        def taker(table): _ask(table); return table.taker
        def cards_taken(table): _ask(table); return table.pile
        def after_turn(table): _ask(table)
        def winner(table): _ask(table); return table.winner
        def next_mover(table): _ask(table); return table.next_mover
    """,
    "donut": """
        def _ask(table):
            for seat in table.seats:
                table.ask(seat, "pick", range(3), real_turn=table.turn, real_mover=table.speaker,
                          held=table.card(seat).number, real_pile=table.lives(seat))
        def after_deal(table): _ask(table)
        def first_speaker(table): _ask(table); return 2
        def style(table): _ask(table); return table.style
        def responder(table): _ask(table); return table.responder
        def lives_lost(table, seat): _ask(table); return table.loss(seat)
        def after_turn(table): _ask(table)
        def winner(table): _ask(table); return table.winner
        def next_speaker(table): _ask(table); return table.next_speaker
    """,
}
SHOWS_SPEAKER = """
def responder(table):
    if table.turn % 2:
        table.show(table.speaker, to=table.responder)
    return table.responder
"""


def strategy(source):
    Path("bot.py").write_text(dedent(source))
    return "bot.py"


def match_of(variant, strategies="simple", settings=None, compile=True):
    rules = ruleset(variant, settings, None, compile=compile)
    match = Match(rules, line_up(strategies, rules, compile=compile))
    prepare([match], require_compile=compile)
    return match


def columns(rows):
    return [column.tolist() for column in (rows.winner, rows.turns, *rows.counts.values(), *rows.measures.values())]


def choices_in(match, games):
    rollout, seen = match.start(1, range(games)), []
    rollout.on_event = lambda event: seen.append((event, event.usual_view()))
    rollout.finish()
    return seen


@pytest.mark.parametrize(("variant", "source"), [(SHIELD, THRIFTY), (BET, BETTOR), (PEEK, None)])
def test_games_are_the_same_however_they_are_played(write, variant, source):
    match = match_of(variant, [strategy(source), "simple"] if source else "simple")
    wide, deals = match.start(1, range(300)).finish(), range(284, 300)
    narrow = columns(match.start(1, deals, BatchMode(lanes=3)).finish())
    assert [np.array(column)[..., 284:].tolist() for column in columns(wide)] == narrow
    for but in (None, *match.users):
        assert columns(match.user_code_uncompiled(but).start(1, deals).finish()) == narrow


def test_a_strategy_decides_and_its_choices_are_measured(write):
    bots = [f"{strategy(THRIFTY)}:least={least}" for least in (0, 1000)]
    sums, counts = match_of(SHIELD, bots).play(1, range(200)).measures["cards turned away"]
    assert counts[0].max() == 1
    assert counts[0].mean() > 0.5
    assert not counts[1:].any()
    assert ((sums[0] > 0) == (counts[0] > 0)).all()


@pytest.mark.parametrize("game", ["cheat", "donut"])
def test_every_step_can_ask_and_the_view_is_true_there(write, game):
    settings = {"max_turns": 25} if game == "cheat" else {"recall": 0.5}
    seen = choices_in(match_of(write(EVERY_STEP[game], game), settings=settings, compile=False), 4)
    for question, view in seen:
        facts, is_dealing = question.facts, question.turn == 0
        assert (view.me.seat, view.turn) == (question.seat + 1, max(facts["real_turn"], 1))
        if game == "cheat":
            assert (view.mover.seat, len(view.hand), view.pile_size) == (
                facts["real_mover"],
                facts["held"],
                facts["real_pile"],
            )
            assert not is_dealing or (view.allowed == view.in_play and not view.is_last_play)
        else:
            assert (view.speaker.seat, view.card.number, view.me.lives) == (
                facts["real_mover"],
                facts["held"],
                facts["real_pile"],
            )
            assert not is_dealing or not (view.responses or view.discards)
    # A strategy with no function chooses evenly. The tolerance is about four standard errors.
    shares = np.bincount([question.place for question, _ in seen]) / len(seen)
    assert np.abs(shares - 1 / 3).max() < 1.9 / len(seen) ** 0.5


def test_asking_changes_nothing_else(write):
    settings, variant = (
        {"recall": 0.5, "responses": "simultaneous", "open_season": True},
        write(EVERY_STEP["donut"], "donut"),
    )
    asked = match_of(variant, "counter", settings, compile=False).play(1, range(6))
    variant = write(EVERY_STEP["donut"].replace("in table.seats", "in ()"), "donut", "quiet.py")
    assert columns(match_of(variant, "counter", settings, compile=False).play(1, range(6))) == columns(asked)


@pytest.mark.parametrize("game", ["cheat", "donut"])
def test_a_seat_with_no_bot_plays_the_game_that_a_bot_would(write, game):
    source = "calls = []\n" + dedent(EVERY_STEP[game]).replace("    for seat", "    calls.append(1)\n    for seat")
    source = source.replace("range(3)", "range(3), calls=len(calls)")
    match = match_of(write(source, game), settings={"max_turns": 6} if game == "cheat" else None, compile=False)
    told, answers = narrate(match, 1, 0, 0), []
    told.rollout.on_event = lambda event: answers.append(event) if event.seat == 0 else None
    expected = [step.text for step in told.steps() if step.kind != "position"]
    rollout, decisions = match.start(1, range(1), StepMode(match.decision_fns)), []
    for question in filter(None, rollout.steps()):
        question.answer(question.ask_bot())
        decisions += [question.accepted_answer] if question.seat == 0 else []

    heard = []
    for step in (person := narrate(Match(match.ruleset, [None, *match.bots[1:]]), 1, 0, 0)).steps():
        if isinstance(step, ChoiceQuestion):
            answer = answers.pop(0)
            assert step.facts == answer.facts
            step.place = answer.place
        elif isinstance(step, Question):
            step.answer(decisions.pop(0))
        elif step.kind != "position":
            heard.append(step.text)
    assert not answers
    assert sorted(text for text in heard if not re.fullmatch(r"(You call|Seat . calls)\.", text)) == sorted(expected)
    assert columns(person.rollout.rows) == columns(rollout.rows)


@pytest.mark.parametrize(
    ("step", "usual", "last_line"), [("cards_shown", "laid", r"calls?\.$"), ("taker", "taker", "and the play is shown")]
)
def test_a_person_hears_the_turn_as_far_as_the_choice(write, step, usual, last_line):
    variant = write(f"def {step}(table):\n    table.ask(1, 'pick', [0, 1], size=7)\n    return table.{usual}")
    match, heard = match_of(variant, compile=False), []
    narration = narrate(Match(match.ruleset, [None, *match.bots[1:]]), 1, 0, 0)
    for told in narration.steps():
        if isinstance(told, ChoiceQuestion):
            break
        if isinstance(told, Line):
            heard.append(told.text)
        else:
            told.answer(match.bots[0].decision_fns[told.decision.name].function(told.view))
    assert re.search(last_line, heard[-1])
    assert narration.position()[-1] == "size: 7"


def test_a_person_is_asked_in_play(write, cli):
    shown = cli(f"play --variant {BET} --strategy simple --seed 1", input="maybe\ny\nquit\n").stdout
    assert re.search(
        r"(?s)Bet\? \[no/yes\].*'maybe' will not do.*you choose bet: yes.*Seat 1 bets a second life", shown
    )


def test_decision_rows_have_the_choices_in_their_order(write):
    result = bluffsim.run(SHIELD, strategy=[strategy(THRIFTY), "simple"], games=8, seed=1, decisions=8, progress=False)
    rows = result.decisions
    chosen = rows[rows["decision"] == "shield"]
    assert len(chosen) > 20
    assert (chosen["fact_pile"] == chosen["pile_size"]).all()
    assert (chosen["chose_yes"] == (chosen["chose"] == "yes")).all()
    assert (rows.loc[chosen.index - 1, "chose"] == "True").all()  # each follows a call
    assert chosen[chosen["chose_yes"]].groupby(["deal", "seating", "seat"]).size().max() == 1
    assert rows.loc[rows["decision"] != "shield", "fact_pile"].isna().all()


def test_replay_tells_a_choice_and_a_shown_card_only_to_those_who_may_know(write):
    whole, own = (
        str(bluffsim.replay(variant=PEEK, strategy="simple:doubt=0.3", settings={"max_turns": 60}, seed=1, seat=seat))
        for seat in (None, 1)
    )
    assert "By peek.py, seat 3 chooses peek:" in whole
    assert "By peek.py, seat 3 sees" in whole
    assert "Seat 3 looks at a card" in own
    assert "By peek.py, you see" in own
    assert "By peek.py, seat" not in own


def test_cheat_shows_a_card_to_one_seat_alone(write):
    variant = write("""
        def after_deal(table):
            for _ in range(2):
                table.show(table.hand(3).lowest, 3, to=2)
            for seat in table.seats:
                table.ask(seat, "look", [0], lowest=table.hand(3).nth(0))
    """)
    for question, view in choices_in(match_of(variant, settings={"max_turns": 1}, compile=False), 2):
        seen = {player.seat: list(player.seen) for player in view.opponents if player.seen}
        assert seen == ({3: [question.facts["lowest"]]} if view.me.seat == 2 else {})


def test_donut_shows_a_card_to_one_seat_until_it_is_discarded(write):
    match, shown = match_of(write(SHOWS_SPEAKER, "donut"), compile=False), 0
    for question in filter(None, match.start(1, range(5), StepMode(match.decision_fns)).steps()):
        view = question.view
        knows = question.decision.name == "guess" and view.turn % 2 == 1
        assert [player.seat for player in view.opponents if view.seen.of(player)] == [view.speaker.seat] * knows
        if knows:
            assert view.seen.of(view.speaker) == question.hidden_state()["speakers_card"]
            shown += 1
        question.answer(question.ask_bot())
    assert shown > 10


def test_a_bot_that_moves_to_other_rules_chooses_evenly(write):
    moved = reseated(line_up("simple", ruleset("multi-card", None, None)), ruleset(SHIELD, None, None))
    assert moved[0].inherited["shield"] == "random"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("while True: table.ask(1, 'more', [0, 1])", "asks more than 1,000 times in one call"),
        ("table.ask(9, 'more', [0, 1])", "names seat 9"),
        ("table.ask(1, 'more', [])", "with no options"),
        ("table.ask(1, 'more', [0], hand=table.hand(1))", "A fact is a number"),
        ("table.measure('size', 'big')", "a measure is a number"),
        ("table.show(table.hand(1), 2, 3)", "from seat 2, where there is"),
    ],
)
def test_a_mistake_names_the_line_and_the_game(write, line, message):
    with pytest.raises(RuleError, match=f"(?s){message}.*rule.py, line 3.*seed 1, game 1, turn 1.*--game 1"):
        match_of(write(f"def after_turn(table):\n    {line}"), compile=False).play(1, range(2))


def test_a_compiled_rule_that_goes_on_asking_is_stopped(write):
    variant = write("def after_turn(table):\n    while table.ask(1, 'more', (0, 1)) < 2:\n        pass")
    with pytest.raises(RuleError, match="asks more than 1,000 times"):
        match_of(variant).play(1, range(2))


def test_a_strategy_is_blamed_for_its_own_answer(write):
    bot = strategy("BASE = 'simple'\ndef shield(view):\n    return view.pile + 5")
    with pytest.raises(
        StrategyError, match=r"'bot.py' failed: shield\(\) returned \d+, which is not one of view.options"
    ):
        match_of(SHIELD, bot).play(1, range(2))


def test_a_choice_may_not_take_the_name_of_a_decision(write):
    with pytest.raises(InputError, match="the choice 'judge' has the name of a decision"):
        ruleset(write("def after_turn(table):\n    table.ask(1, 'judge', [0, 1])", "donut"), None, None)


def test_a_name_that_is_not_written_out_is_found(write):
    variant = write("def after_turn(table):\n    table.ask(1, ['even', 'odd'][table.turn % 2], [0, 1])", "donut")
    assert set(ruleset(variant, None, None).rules.choices) == {"even", "odd"}


def test_a_view_by_hand_can_have_a_shown_card():
    view = make_view("guess", seen={4: 7})
    assert [view.seen.of(player).number for player in view.opponents] == [-1, -1, 7]


def test_a_report_finds_a_strategys_choice_under_a_later_variant(write, monkeypatch):
    seated = []

    def stop_at_the_shield(rules, bots, *arguments, **options):
        if rules.rules.choices:
            seated.extend(bots)
            raise KeyboardInterrupt

    monkeypatch.setattr(plan, "Case", stop_at_the_shield)
    with pytest.raises(KeyboardInterrupt):
        bluffsim.report(["multi-card", SHIELD], players=4, strategy=strategy(THRIFTY), out="report", progress=False)
    assert seated[0].decision_fns["shield"].owner == "bot.py"
