import json
import shlex

import numpy as np
import pytest

import bluffsim
from bluffsim import cheat
from bluffsim.analyses.advice import advise, like_positions
from bluffsim.analyses.advice.like_positions import LikePositions
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.sim.games.cheat.interactive.card_text import read_cards, read_claim
from bluffsim.sim.games.cheat.rules import RANK_NAMES
from bluffsim.sim.games.donut.interactive.card_text import STYLES
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load

EVERY_DONUT_RULE = "alternating+judge+open-season+animal-activity+donut-round"


@pytest.fixture(autouse=True)
def few_games(monkeypatch):
    monkeypatch.setattr(like_positions, "MAX_DECISIONS", 60_000)
    monkeypatch.setattr(advise, "_VIEWS", 12)


def flat(text):
    return " ".join(str(text).split())


@pytest.mark.parametrize(
    ("cards", "spellings"),
    [
        (
            "2 2 7 K",
            "2,2,7,k | 227K | 22 7 king | 2h 2d 7s Kc | 2♠ 2♥ 7♦ K♣ | two two seven king | 2-2-7-K | [2, 2, 7, 'K']",
        ),
        (
            "2 2 7 K",
            "two 2s, a seven and a king | a pair of twos, a 7 and a K | 2x2 7 K | 2 deuces, one 7, king of clubs",
        ),
        ("10 10 A A", "T T a a | 1010AA | A A 10 10 | two tens and two aces | an ace, an ace and 2 10s"),
        ("2 7 A", "A 2 7 | a 2 7 | 2s 7s As | A, 2 and 7 | A 2 and 7"),
        ("K joker", "k Joker | a king and a joker | a king, a joker | A king and a joker"),
        ("A joker", "A joker | joker a"),
    ],
)
def test_cards_as_people_type_them(cards, spellings):
    assert {text: str(read_cards(text)) for text in spellings.split(" | ")} == dict.fromkeys(
        spellings.split(" | "), cards
    )


@pytest.mark.parametrize(
    ("claim", "spellings"),
    [
        (
            (7, 3),
            "three 7s | 3 7s | 3 sevens | Three Sevens | three 7's | 3 7 | three 7 | 7 7 7 | 777 | 3x7 | 3 x 7s | 3×7",
        ),
        ((13, 1), "K | a king | one king | 1 K | king"),
        ((14, 1), "A | an ace | one A"),
        ((14, 2), "A A | two aces | a pair of aces | AA"),
        ((2, 2), "2 2 | two twos | 2 2s"),
        ((6, None), "sixes | 6s"),
        ((10, 4), "four 10s | 4 tens"),
    ],
)
def test_claims_as_people_type_them(claim, spellings):
    assert {text: read_claim(text) for text in spellings.split(" | ")} == dict.fromkeys(spellings.split(" | "), claim)


def test_a_call(cli):
    line = 'advise --variant multi-card --hand "2 2 7 K" --claim "two 7s" --pile 9 --strategy simple --among regular'
    page = flat(cli(f"{line} --out advice.json --chart advice.svg").stdout)
    assert "You hold 2 2 7 K. A player claims two 7s. The pile has 9 cards" in page
    assert "the player 'simple'" in page and "let it go 90% call 10%" in page
    assert "among regular players, such a claim was a lie" in page and "cards claimed: 2; cards of that rank" in page
    assert "cards that the claimant has left --left" in page and "not of the player's last cards" in page
    assert flat(cli("show advice.json").stdout) == page
    data = json.loads(cli(f"{line} --format json").stdout)
    assert data["lie"]["low"] < data["lie"]["value"] < data["lie"]["high"] and data["among"] == ["regular"]
    assert cli(f"{line} --format csv").stdout.startswith("option,chance,low,high,")


def test_the_lie_rate_is_that_of_the_games_rows():
    advice = bluffsim.advise("multi-card", hand="2 3 4 5 6 7 8 9 10", claim="one 7", pile=5, strategy="regular", seed=3)
    games = advice._advice.lie_rate.games
    rows = bluffsim.run("multi-card", strategy="regular", games=games, decisions=games, seed=3).decisions
    rows = rows[(rows["decision"] == "doubt") & (rows["count"] == 1) & ~rows["is_last_play"]]
    rows = rows[
        [cheat.make_cards(hand).count(rank) == 1 for hand, rank in zip(rows["hand"], rows["rank"], strict=True)]
    ]
    for column, label in (("me_hand_size", "cards in your hand"), ("pile_size", "cards in the pile")):
        ends = advice.like[label].split(" to ")
        rows = rows[rows[column].between(int(ends[0]), int(ends[-1]))]
    assert advice.like_positions == len(rows) >= 200 and advice.lie.value == pytest.approx(rows["true_lie"].mean())


def test_a_claim_that_my_cards_disprove_is_certainly_a_lie():
    advice = bluffsim.advise("multi-card", hand="7 K", my_pile="7", claim="three 7s", strategy="expert")
    assert advice.lie == (1, 1, 1) and advice.chances[True] == 1 and "only 2 of the 7s" in flat(advice)


def test_a_position_that_good_players_never_reach_comes_from_random_games():
    advice = bluffsim.advise("multi-card", hand="K", claim="a 5", others="0 20 20", strategy="regular")
    assert advice.among == ["random"] and advice.chances[True] == 1


def drawn_views(variant, **parts):
    rules, rng = ruleset(variant), np.random.default_rng(0)
    position = rules.game.module("interactive.position_reader").read_position(rules, parts)
    like = LikePositions(position, advise.table_of(load("regular", rules), rules), 1, lambda name: None)
    return [(view, position.fit(view, rng)) for view in like.closest_views(25, rng)]


def everything_typed(decision, view):
    """Return all that a person could type about a view."""
    parts = {"decision": decision, "seat": view.me.seat}
    if isinstance(view, cheat.View):
        parts |= {
            "hand": str(view.hand),
            "pile": view.pile_size,
            "my_pile": str(view.my_pile) if view.my_pile else "none",
        }
        parts["others"] = [other.hand_size for other in view.opponents]
        if decision == "doubt":
            return parts | {"claim": f"{view.count}x{RANK_NAMES[view.rank]}", "claimant": view.mover.seat}
        return parts if view.is_lead else parts | {"after": RANK_NAMES[view.rank]}
    parts["discards"] = [card.number for card in view.discards] or "none"
    parts["lives"] = [player.lives for player in (view.me, *view.opponents)]
    parts |= {"card": view.card.number} if view.card else {}
    if decision in ("claim", "declare"):
        return parts | {"style": STYLES[view.style]}
    heard = {"sound": "wrong"} if decision == "challenge" else {"claim": str(view.claim)}
    return parts | heard | {"claimant": view.speaker.seat}


@pytest.mark.parametrize(
    "variant",
    [
        "classic:max_turns=60",
        "multi-card:max_turns=60,players=3,deal=10,leftover=pile,after_call=winner-leads",
        "multi-card+passing+miscount:max_turns=60,jokers=2,all_pass=clear",
        "multi-card+discard-fours:max_turns=90,lowest_rank=10,play_until=last-left",
        "classic:max_turns=30,opening_rank=A,after_call=loser-leads",
        "number-bluff",
        "donut-round",
        "clothing-bluff:players=2",
        EVERY_DONUT_RULE,
    ],
)
def test_no_position_of_a_real_game_is_refused(variant):
    rules, seen = ruleset(variant, compile=False), 0
    read_position = rules.game.module("interactive.position_reader").read_position
    deals = range(2 if rules.game.name == "cheat" else 12)
    for name in ("random", "simple"):
        bot = load(name, rules, compile=False)
        rollout = advise.table_of(bot, rules).start(1, deals, StepMode(bot.decision_fns.values(), False))
        for question in rollout.steps():
            position = read_position(rules, everything_typed(question.decision.name, question.view))
            assert position.decision == question.decision.name
            seen += 1
            question.answer(question.ask_bot())
    assert seen > 10


def test_drawn_cheat_views_agree_with_what_was_typed_and_lose_no_card():
    pack = cheat.make_cards([*range(2, 15)] * 4)
    for _, view in drawn_views("multi-card", hand="2 2 7 K", claim="three 7s", pile=9, left=5, seat=2):
        assert (str(view.hand), view.rank, view.count, view.pile_size) == ("2 2 7 K", 7, 3, 9)
        assert (view.mover.hand_size, view.me.seat, view.me.hand_size, list(view.allowed)) == (5, 2, 4, [7])
        assert view.hand + view.my_pile + view.unseen == pack and view.pile_claims.count(7) >= 3
        assert 4 + 9 + sum(other.hand_size for other in view.opponents) == 52
        assert view.history[-1].rank == 6 and not any(other.seen - view.unseen for other in view.opponents)


@pytest.mark.parametrize(("variant", "claim"), [("number-bluff", "7"), ("clothing-bluff", "hat")])
def test_drawn_donut_views_keep_who_lied_and_who_was_right(variant, claim):
    def story(view):
        return [(it.card in it.claim.cards, it.guess == it.claim.answer_for(it.card)) for it in view.history]

    for real, view in drawn_views(variant, card=3, claim=claim, discards="1, owl and twelve", lives="2 3 2 2"):
        assert (view.card.number, str(view.claim), str(view.discards)) == (3, claim, "1 8 12")
        assert sorted(turn.card.number for turn in view.history) == [1, 8, 12] and story(view) == story(real)
        assert [player.lives for player in (view.me, *view.opponents)] == [2, 3, 2, 2] and len(view.unseen) == 8


@pytest.mark.parametrize(
    ("variant", "typed", "decision", "option"),
    [
        ("multi-card", "--hand '8 8 K' --due 8", "play", "lay 8 8 as two 8s"),
        ("descending", "--hand '8 K' --after 9", "play", "lay 8 as one 8"),
        ("passing", "--hand '8 K' --due queen", "play", "pass"),
        ("multi-card", "--hand 2223456789TJQ", "play", "lay 2 2 2 as three 2s"),
        (EVERY_DONUT_RULE, "--card dog --style clothing", "claim", 'claim "glasses"'),
        (EVERY_DONUT_RULE, "--hand 'the owl' --style donut --lives 1", "claim", 'claim "nothing" (a lie)'),
        (EVERY_DONUT_RULE, "--card 1 --claim twelve", "guess", 'say "higher"'),
        (EVERY_DONUT_RULE, "--card 8 --decision declare --style number", "declare", "declare a Donut Round"),
        (EVERY_DONUT_RULE, "--claim 'bow tie' --decision join --responses 'a lie'", "join", "respond too"),
        (EVERY_DONUT_RULE, "--claim owl --discards owl --decision judge", "judge", 'say "a lie"'),
        (EVERY_DONUT_RULE, "--sound wrong", "challenge", "challenge the sound"),
    ],
)
def test_each_decision(cli, variant, typed, decision, option):
    """`simple` is certain of these options, or takes them half the time."""
    data = json.loads(cli(f"advise --variant {variant} {typed} --strategy simple --format json").stdout)
    chances = {row["option"]: row["chance"] for row in data["options"]}
    assert data["decision"] == decision and chances[option] >= 0.499 and sum(chances.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "Say which cards you hold"),
        ("--hand '' --claim 7", "no cards is out"),
        ("--hand '2 zebra' --claim 7", "'zebra' is not a card"),
        ("--hand '7 7 7 7 7' --claim 7", "five 7s, but the pack has 4"),
        ("--hand '7 7 7' --my-pile '7 7' --claim 7", "five 7s, but the pack has 4"),
        ("--hand joker --claim 7", "the pack has none"),
        ("--hand K --claim 'three 7s'", "use --variant multi-card"),
        ("--hand K --claim joker", "is not a claim"),
        ("--hand K --claim 2 --set lowest_rank=7", "no 2s"),
        ("--variant multi-card --hand K --claim 'five 7s'", "1 to 4 cards"),
        ("--variant multi-card --hand K --claim '0 7s'", "1 to 4 cards"),
        ("--variant multi-card --hand K --claim sevens", "Say how many"),
        ("--variant multi-card --hand K --claim '3 3'", "may be two cards or 3"),
        ("--variant multi-card --hand K --claim 'K Q'", "is not a claim"),
        ("--variant multi-card --hand K --claim 'three 7s' --pile 2", "the 3 just claimed"),
        ("--hand K --claim 7 --pile 6 --my-pile '3 4 5'", "3 of your cards has at least 10 in all"),
        ("--hand K --due 7 --pile 4 --my-pile none", "none of your cards has at most 3 in all"),
        ("--hand K --claim 7 --pile -1", "from 0 to 52"),
        ("--hand 'K K' --claim 7 --pile 48", "make 53, but this game has 52"),
        ("--hand K --claim 7 --pile 5 --others '9 9 9'", "make 33, but this game has 52"),
        ("--hand K --claim 7 --others '9 9'", "needs 3 numbers"),
        ("--hand K --claim 7 --others '9 9 9' --left 4", "--others gives them 9"),
        ("--hand K --due 7 --others '9 0 9'", "the game is over"),
        ("--hand K --claim 7 --left 0 --set call_last_play=false", "cannot be called"),
        ("--hand K --claim 7 --seat 2 --claimant 2", "your own claim"),
        ("--hand K --claim 7 --due 8", "--due cannot be given for a call"),
        ("--hand K", "Only the opening play"),
        ("--variant up-down --hand K --due 8", "with --after"),
        ("--hand K --claim 7 --lives 2", "--lives cannot be given in Cheat"),
        ("--variant number-bluff --card 3 --pile 2", "--pile cannot be given in Dog Hat Donut"),
        ("--variant number-bluff", "Say which card"),
        ("--variant number-bluff --card 13", "'13' is not a card"),
        ("--variant number-bluff --card 3 --claim hat", "use --variant clothing-bluff"),
        ("--variant number-bluff --card 3 --claim donut", "no Donut Round"),
        ("--variant number-bluff --card 3 --discards '1 3'", "cannot be among the discards"),
        ("--variant number-bluff --card 3 --discards '1 dog'", "named twice"),
        ("--variant number-bluff --card 3 --discards '1 2' --lives '3 3 3 3'", "0 discards, not 2"),
        ("--variant number-bluff --card 3 --discards '1 2' --lives '3 0 3 3'", "3 to 4 discards, not 2"),
        ("--variant number-bluff --card 3 --lives 4", "never regained"),
        ("--variant number-bluff --card 3 --lives 0", "no lives is out"),
        ("--variant number-bluff --card 3 --lives '1 0 0 0'", "the game is over"),
        ("--variant number-bluff --card 3 --claim 5 --responses higher", "At most 0 players"),
        ("--variant number-bluff --claim 5 --decision judge", "Add +judge"),
        ("--variant alternating --card 3", "with --style"),
        ("--variant donut-round --card 3 --decision declare --lives 2", "one life left"),
        ("--variant animal-activity --sound loud", "--sound wrong or --sound right"),
        ("--variant number-bluff --players 2 --card 3 --lives '3 3' --seat 2 --strategy simple", "Nothing like this"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(cli, typed, cause):
    refusal = cli(["advise", *shlex.split(typed)])
    assert refusal.exit_code == 2 and cause in refusal.stderr and not refusal.stdout
