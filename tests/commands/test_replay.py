"""Tests `replay` against the golden transcripts.

After a deliberate change to the narration or the random streams, run BLUFFSIM_UPDATE_GOLDEN=1 pytest and read the diff.
"""

import json
import os
import re
from pathlib import Path

import pytest

import bluffsim
from bluffsim.cheat import make_cards
from bluffsim.reports.storage.result_file import with_checksum
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.match import Match
from bluffsim.sim.interactive.narration import Line, Narration
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

GOLDEN = Path(__file__).parents[1] / "golden"
EVERY_DONUT_RULE = "alternating+judge+open-season+animal-activity+donut-round"
PLAYTHROUGHS = {
    "multi-card": "--variant multi-card --strategy simple --seed 1 --game 2",
    "house-rules": "--variant same-rank+jokers+discard-fours --players 3 --strategy simple:doubt=0.3 --seed 1",
    "miscount-seat-2": "--variant multi-card+miscount --strategy simple:slip=0.4 --seed 1 --seat 2",
    "unfinished": "--variant passing:max_turns=6 --players 3 --strategy random --seed 1",
    "number-bluff": "--variant number-bluff --players 3 --strategy simple --seed 1",
    "every-donut-rule": f"--variant {EVERY_DONUT_RULE} --strategy simple:declare=0.1 --seed 1",
    "forgetful-seat-3": f"--variant {EVERY_DONUT_RULE}:recall=0.5,responses=simultaneous --strategy simple:declare=0 "
    "--seed 1 --seat 3",
}
BOT = "BASE = 'simple'\nLIMIT = 3\n\ndef doubt(view, nerve=0.3):\n    return view.luck < nerve and view.count < LIMIT\n"


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_golden_playthrough(cli, name):
    told, file = cli(f"replay {PLAYTHROUGHS[name]}").stdout, GOLDEN / f"{name}.txt"
    if os.environ.get("BLUFFSIM_UPDATE_GOLDEN"):
        file.write_text(told, encoding="utf-8")
    assert told == file.read_text(encoding="utf-8")


@pytest.mark.parametrize("fixed_seats", [False, True])
@pytest.mark.parametrize("variant", ["multi-card+miscount:max_turns=60", EVERY_DONUT_RULE])
def test_it_tells_the_games_of_the_run(variant, fixed_seats):
    table = {"variant": variant, "players": 3, "strategy": ["random", "simple"], "fixed_seats": fixed_seats, "seed": 7}
    result = bluffsim.run(**table, games=12, rows=True, progress=False)
    for row in result.rows.astype({"winner": "float"}).fillna({"winner": 0}).itertuples():
        told = bluffsim.replay(**table, game=row.deal)
        assert (told.winner or 0, told.turns) == (row.winner, row.turns)
        assert told.to_dict()["line_up"] == [row.seat_1, row.seat_2, row.seat_3]
    assert repr(bluffsim.replay(result, game=12)) == repr(told)


def test_the_words_account_for_every_card():
    variant = "same-rank+jokers+discard-fours+miscount:max_turns=80"
    for game in range(1, 6):
        lines = bluffsim.replay(variant=variant, strategy="simple:slip=0.3", seed=2, game=game).lines["text"].tolist()
        hands = {}
        for line in lines:
            if shown := re.fullmatch(r"seat (\d): (.*)", line):
                hand = make_cards(shown[2].replace("nothing", ""))
                assert hands.setdefault(shown[1], hand) == hand
            elif laid := re.match(r"Seat (\d) .* lays (.*):", line):
                hands[laid[1]] -= make_cards(laid[2])
            elif taken := re.match(r"Seat (\d) takes the pile: (.*)\.", line):
                hands[taken[1]] += make_cards(taken[2])
            elif removed := re.match(r"Seat (\d) removes all the (\w+)s", line):
                hands[removed[1]] -= make_cards([removed[2]] * 4)
        assert len(hands) == 4


def test_the_words_account_for_every_life():
    variant = f"{EVERY_DONUT_RULE}:speaker_loses=each,forget=0.2,misremember=0.3"
    for game in range(1, 30):
        rules = ruleset(variant)
        narration = Narration(Match(rules, line_up("random", rules)), 2, game)
        for line in narration.steps():
            if line.kind == "position" and (shown := re.match(r"seat (\d): (\d|out)", line.text)):
                player = GameKernels.of(rules.game).readers["me"](narration.rollout.block, 0, int(shown[1]) - 1)
                assert str(player.lives or "out") == shown[2]


def first_turn(variant, play):
    """What seat 3 is told of a first turn that nobody calls."""
    narration, lines = Narration(Match(ruleset(variant), [None] * 4), 1, 0, seat=2), []
    for step in narration.steps():
        if isinstance(step, Line):
            lines.append(step)
        elif step.view.turn == 2:
            return lines
        else:
            step.answer(step.decision.name == "play" and play(step.view.hand))


@pytest.mark.parametrize("notice", [0, 1])
def test_a_seat_is_told_of_a_miscount_only_if_it_notices(notice):
    from bluffsim.cheat import lay

    variant = f"miscount:notice={notice}"
    honest = first_turn(variant, lambda hand: lay(hand.lowest, hand.ranks.lowest))
    sly = first_turn(variant, lambda hand: lay(make_cards(list(hand)[-2:]), hand.ranks.lowest, 1))
    assert [line.text for line in sly if line not in honest] == ["You notice that the count is wrong."] * notice
    assert [line for line in honest if line not in sly] == []


def test_a_seat_is_shown_no_card_of_another_player():
    for game in range(1, 10):
        table = {"variant": EVERY_DONUT_RULE, "strategy": "simple", "seed": 3, "game": game}
        lines = bluffsim.replay(**table, seat=2).lines["text"]
        private = [line for line in lines if re.search("holding|draw|owe|seems", line)]
        assert private
        assert [line for line in private if "you" not in line.lower() and "lower" not in line] == []


def test_a_saved_result_never_runs_the_file_that_it_names(cli):
    Path("bot.py").write_text("open('ran', 'w').close()\n" + BOT)
    table = "--variant multi-card --strategy bot.py:nerve=0.6 --strategy simple --seed 4"
    assert cli(f"run {table} --games 5 --no-compile --out result.json").exit_code == 0
    Path("ran").unlink()
    refused = cli("replay result.json --game 3")
    assert refused.exit_code == 2 and "--strategy" in refused.stderr and "bot.py" in refused.stderr
    saved = json.loads(Path("result.json").read_text())
    saved["checkpoint"]["strategies"][0]["built_in"] = True
    Path("edited.json").write_text(json.dumps(with_checksum(saved)))
    assert cli("replay edited.json").exit_code == 2
    assert not Path("ran").exists()

    Path("bot.py").rename("moved.py")
    told = cli("replay result.json --game 3 --strategy moved.py").stdout
    Path("bot.py").write_text(BOT)
    assert "wins after" in told and told == cli(f"replay {table} --game 3").stdout
    Path("bot.py").write_text(BOT.replace("LIMIT = 3", "LIMIT = 2"))
    assert "has changed" in cli("replay result.json --strategy bot.py").stderr


def test_a_result_of_an_engine_that_played_differently_is_refused(cli):
    cli("run --variant multi-card --strategy simple --games 5 --seed 1 --out result.json")
    assert "from 1 to 5" in cli("replay result.json --game 6").stderr
    assert "Leave out --seed" in cli("replay result.json --seed 1").stderr
    assert "did not play" in cli("replay result.json --strategy random").stderr
    saved = json.loads(Path("result.json").read_text())
    saved["checkpoint"]["probe"] = "0" * 24
    Path("result.json").write_text(json.dumps(with_checksum(saved)))
    assert "played differently" in cli("replay result.json").stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--game 3", "--seed"),
        ("--seed 1 --game 0", "The game cannot be '0'"),
        ("--seed 1 --seat 5", "from 1 to 4"),
        ("multi-card", "--variant"),
        ("missing.json", "missing.json"),
    ],
)
def test_wrong_input(cli, line, cause):
    refused = cli(f"replay {line}")
    assert (refused.exit_code, refused.stdout) == (2, "") and cause in refused.stderr


def test_a_failing_game_is_told_up_to_the_failure(cli):
    Path("bot.py").write_text("def doubt(view):\n    print('thinking')\n    return 1 / (3 - view.turn) > 5\n")
    failed = cli("replay --strategy bot.py --seed 1")
    assert failed.exit_code == 1 and "ZeroDivisionError" in failed.stderr
    assert failed.stdout.index("Turn 1") < failed.stdout.index("thinking") < failed.stdout.index("Turn 3")


def test_json_and_html_keep_names_as_text(cli):
    Path("deck.csv").write_text("number,animal,clothing,donut\n1,<b>,hat,no\n2,<i>,hat,no\n3,<u>,,yes\n")
    told = bluffsim.replay(variant="animal-bluff:deck=deck.csv", players=2, seed=1)
    assert "&lt;b&gt;" in told._repr_html_() and "<b>" not in told._repr_html_()
    printed = cli("replay --variant animal-bluff:deck=deck.csv --players 2 --seed 1 --format json").stdout
    assert json.loads(printed) == told.to_dict()
